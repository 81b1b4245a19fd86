//! Narrowing: the simplest form that a term has where a guard holds.

use membound_ops::mask;
use smallvec::SmallVec;

use crate::manager::{Shape, Support};
use crate::rewrite::CaseList;
use crate::{Cond, Model, Node, Term, Terms};

/// How many levels of operands are searched for cases to drop and inputs to fix.
const DEPTH: u32 = 3;
/// Below a choice that keeps more cases than this, nothing is searched.
const MANY_CASES: usize = 24;
/// A function of one input is spelled out if the input has this few values,
const INPUT_VALUES: usize = 20;
/// and the function is no longer a chain than this.
const FUNCTION_DEPTH: u16 = 10;
/// A term as wide as an address is spelled out if it has this few values.
const ADDRESS_VALUES: usize = 17;

impl Terms {
    /// A term that equals `term` wherever `guard` holds. It lacks the cases that the guard
    /// excludes and the inputs that it fixes; if few values remain, it is cases of constants.
    #[inline]
    pub fn narrow(&mut self, term: Term, guard: Cond) -> Term {
        if self.may_restrict(guard, term) {
            self.narrow_cached(term, guard)
        } else if self.has_few_values(term) {
            self.narrow_cached(term, Cond::TRUE)
        } else {
            term
        }
    }

    /// A quick test for whether narrowing might spell a term out with no help from a guard.
    fn has_few_values(&self, term: Term) -> bool {
        let info = self.info(term);
        let span = |term| self.facts(term).high - self.facts(term).low;
        match info.dependencies.support {
            _ if self.is_constant_set(term) => false,
            Support::One(input) if span(input) < INPUT_VALUES as u128 => true,
            // Strides are the sizes of elements.
            _ => info.width >= 64 && span(term) >> self.trailing_zeros(term).min(127) < 1 << 12,
        }
    }

    fn narrow_cached(&mut self, term: Term, guard: Cond) -> Term {
        self.caches.narrowed.get(&(term, guard)).unwrap_or_else(|| {
            if self.is_strained() && !self.is_constant_set(term) {
                return term;
            }
            let pruned = self.prune(term, guard, DEPTH);
            let result = self.spell_out(pruned, guard).unwrap_or(pruned);
            self.caches.narrowed.put((term, guard), result)
        })
    }

    fn prune(&mut self, term: Term, guard: Cond, depth: u32) -> Term {
        if !self.may_restrict(guard, term) {
            return term;
        }
        if let Some(&[(low, high)]) = self.allowed(term, guard).as_deref()
            && low == high
        {
            return self.constant(self.width(term), low.into());
        }
        if self.is_constant_set(term) {
            return self.prune_cases(term, guard, depth);
        }
        if self.is_input(term) || (depth == 0 && !matches!(self.node(term), Node::Cases(_))) {
            return term;
        }
        self.caches.pruned.get(&(term, guard, depth)).unwrap_or_else(|| {
            let result = match self.node(term) {
                Node::Cases(_) => self.prune_cases(term, guard, depth),
                _ => self.prune_operands(term, guard, depth),
            };
            self.caches.pruned.put((term, guard, depth), result)
        })
    }

    fn prune_cases(&mut self, term: Term, guard: Cond, depth: u32) -> Term {
        let cases = self.own_cases(term);
        let (mut kept, mut dropped) = (CaseList::new(), SmallVec::<[Cond; 8]>::new());
        for &(cond, leaf) in &cases {
            if self.intersects(cond, guard) {
                kept.push((cond, leaf));
            } else {
                dropped.push(cond);
            }
        }
        match kept[..] {
            [] => return term,
            [(_, only)] => return self.prune(only, guard, depth),
            _ if self.is_circuit() && !self.has_only_constants(term) => return term,
            _ if depth == 0 || kept.len() > MANY_CASES => {}
            _ => kept.iter_mut().for_each(|case| case.1 = self.prune(case.1, guard, depth - 1)),
        }
        if kept == cases {
            term
        } else if dropped.len() < kept.len() {
            // What the guard excludes may go to any leaf; this is the cheaper way to hand it over.
            let unused = self.any(&dropped);
            let last = kept.last_mut().expect("several are kept");
            last.0 = self.or(last.0, unused);
            self.partition(kept)
        } else {
            self.cases(&kept)
        }
    }

    fn prune_operands(&mut self, term: Term, guard: Cond, depth: u32) -> Term {
        if let Some(whole) = self.needlessly_truncated(term, guard) {
            return self.prune(whole, guard, depth - 1);
        }
        let operands = self.node(term).operands();
        let pruned: SmallVec<[Term; 4]> =
            operands.iter().map(|&operand| self.prune(operand, guard, depth - 1)).collect();
        if pruned == operands { term } else { self.rebuild(term, &pruned) }
    }

    /// `x`, if `term` is `x` with high bits cleared that the guard shows to be zero, as
    /// `4 * x / 4` is.
    fn needlessly_truncated(&mut self, term: Term, guard: Cond) -> Option<Term> {
        let Node::Concat(pieces) = self.node(term) else { return None };
        let [low, high] = pieces[..] else { return None };
        let Node::Extract(whole, 0) = *self.node(low) else { return None };
        let width = self.width(term);
        let fits = self.is_zero(high)
            && self.width(whole) == width
            && width <= 128
            && self.facts_under(whole, guard).high <= mask(self.width(low));
        fits.then_some(whole)
    }

    fn spell_out(&mut self, term: Term, guard: Cond) -> Option<Term> {
        let width = self.width(term);
        if self.is_constant_set(term)
            || self.shape(term) == Shape::NestedConstantCases
            || width > 128
            || width < 64 && self.is_circuit()
            || self.position_in(term).is_some()
        {
            return None;
        }
        let values = self.values_by_input(term, guard).or_else(|| {
            if width >= 64 { self.values(term, guard, ADDRESS_VALUES) } else { None }
        })?;
        let cases: CaseList =
            values.into_iter().map(|(cond, value)| (cond, self.constant(width, value))).collect();
        (!cases.is_empty()).then(|| self.cases(&cases))
    }

    fn values_by_input(&mut self, term: Term, guard: Cond) -> Option<Vec<(Cond, u128)>> {
        let dependencies = self.info(term).dependencies;
        let Support::One(input) = dependencies.support else { return None };
        let limit = if dependencies.depth <= FUNCTION_DEPTH { INPUT_VALUES } else { 1 };
        let values = self.allowed_values(input, guard, limit)?;
        let mut model = Model::default();
        let at = |value: u64| {
            let cond = self.atom(input, value.into(), value.into());
            if term == input {
                return (cond, value.into());
            }
            model.set(self, input, value.into());
            (cond, model.value(self, term))
        };
        Some(values.into_iter().map(at).collect())
    }
}
