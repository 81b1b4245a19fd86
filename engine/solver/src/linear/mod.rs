//! The back end for lengths, offsets and addresses that may have any size. To bit-blasting,
//! `a + b <= c` is 64 carries, and a chain of such claims takes minutes; as integers it is a few
//! additions. It knows only the linear part of a query, so it may end without an answer.

mod arithmetic;
mod encode;
mod form;
mod fraction;
mod problem;
mod products;
mod quotients;
mod simplex;
mod theory;

use std::collections::hash_map::Entry;

use membound_ops::BinaryOp::{Mul, SDiv, SRem, UDiv, URem};
use membound_ops::Bits;
use membound_term::{Model, Node, Term, Terms};
use rustc_hash::FxHashMap;

use encode::Encoding;

use crate::backend::{Backend, Decision, Stop};
use crate::query::{Query, Setting, Solution};
use crate::work::{Budget, Work};

/// Splitting on fractions, and adding facts about products, need not end.
const MOST_REFINEMENTS: usize = 60;

const TRYING_A_FACT: Work = Work::nanos(60);

/// Up to this many values, bit-blasting compares well.
const NARROW: u128 = 1 << 16;
const MOST_PARTS: usize = 10_000;

/// Whether the query is small, and compares numbers that are large.
pub fn suits(terms: &mut Terms, query: &Query) -> bool {
    if query.parts.len() > MOST_PARTS {
        return false;
    }
    let ranges = terms.ranges_given(&query.parts, &query.conds);
    let is_large = |term| ranges.get(&term).is_some_and(|&(low, high)| high - low > NARROW);
    query.terms().any(|term| match *terms.node(term) {
        Node::Order(_, a, b) | Node::Overflows(_, a, b) => is_large(a) || is_large(b),
        Node::Sum(..) => is_large(term),
        Node::Binary(Mul | UDiv | URem | SDiv | SRem, a, _) => is_large(a) || is_large(term),
        _ => false,
    })
}

/// The work on one query, which goes on where it was paused.
#[derive(Default)]
pub struct Linear {
    encoding: Option<Encoding>,
    refinements: usize,
}

impl Backend for Linear {
    fn check(&mut self, terms: &mut Terms, query: &Query, budget: Budget) -> Decision {
        let not_linear = || Stop::Failed("the query is not linear".to_owned());
        let encoding = match &mut self.encoding {
            Some(encoding) => encoding,
            empty => empty.insert(Encoding::new(terms, query).ok_or_else(not_linear)?),
        };
        while self.refinements < MOST_REFINEMENTS {
            if !encoding.problem.may_hold(budget).ok_or(Stop::Exhausted)? {
                return Ok(None);
            }
            let mut model = encoding.candidate(terms, query).ok_or_else(not_linear)?;
            if let Some(solution) = query.solution_in(terms, &mut model) {
                return Ok(Some(solution));
            }
            encoding.refine(terms, query, budget).ok_or_else(not_linear)?;
            self.refinements += 1;
        }
        Err(not_linear())
    }
}

impl Encoding {
    /// Rules out the latest solution, which is none of the query.
    fn refine(&mut self, terms: &Terms, query: &Query, budget: Budget) -> Option<()> {
        if self.relate_reads(terms, query)? {
            return Some(());
        }
        let products = self.arithmetic.products();
        budget.spend(TRYING_A_FACT * products.candidates() as u64);
        let is_refined = products.refine(&mut self.problem)?;
        self.problem.exclude_fraction().or(is_refined.then_some(()))
    }

    fn value(&self, term: Term) -> Option<i128> {
        self.problem.value(self.forms.get(&term)?)
    }

    /// The inputs of the problem's solution. An unknown's bounds are whole, so rounding keeps them.
    fn candidate(&self, terms: &Terms, query: &Query) -> Option<Model> {
        let mut settings = Vec::new();
        for term in query.terms() {
            settings.push(match *terms.node(term) {
                Node::Variable { .. } => {
                    Setting::Variable(term, Bits::new(terms.width(term), self.value(term)? as u128))
                }
                Node::Select(array, index) => {
                    Setting::Byte(array, self.value(index)? as u64, self.value(term)? as u8)
                }
                _ => continue,
            });
        }
        Some(settings.into_iter().collect::<Solution>().to_model(terms))
    }

    /// Where the solution has two bytes at one index, requires that those reads agree at equal
    /// indices. Tells whether there were any.
    fn relate_reads(&mut self, terms: &Terms, query: &Query) -> Option<bool> {
        let (mut readers, mut clashes) = (FxHashMap::default(), Vec::new());
        for read in query.terms() {
            let Node::Select(array, index) = *terms.node(read) else { continue };
            match readers.entry((array, self.value(index)?)) {
                Entry::Vacant(place) => _ = place.insert((read, index)),
                Entry::Occupied(first) if self.value(first.get().0)? == self.value(read)? => {}
                Entry::Occupied(first) => clashes.push((*first.get(), (read, index))),
            }
        }
        let mut is_new = false;
        for ((first, first_index), (read, index)) in clashes {
            if self.related.insert((first, read)) {
                let distance = self.forms[&index].plus(-1, &self.forms[&first_index])?;
                let meet = self.problem.between(&distance, 0, 0)?;
                self.problem.require_equal(meet, &self.forms[&first], &self.forms[&read])?;
                is_new = true;
            }
        }
        Some(is_new)
    }
}
