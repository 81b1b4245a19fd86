//! The back end of binary decision diagrams.
//!
//! Sums, masks and comparisons of whole words are hard for a SAT solver, which has to learn how each
//! pair of carry chains relates. A machine that reads all words bit by bit decides them with a few
//! states, and the diagram is that machine.

mod exact;
mod functions;
mod nodes;
mod order;
mod small;
mod stand_ins;

use membound_ops::BinaryOp::{Mul, SDiv, SRem, UDiv, URem};
use membound_term::{Cond, ManagerId, Node, Term, Terms};
use rustc_hash::FxHashSet;

pub use exact::ExactForms;
use functions::Functions;
use nodes::{Exhausted, Function};
use order::{MOST_INPUTS, Order, ROOT};
pub use small::SmallDiagrams;
use stand_ins::StandIns;

use crate::backend::{Backend, Decision, Stop};
use crate::query::{Query, Solution};
use crate::sat::{Blaster, Gate, Wire, significant};
use crate::work::{Budget, Work};

/// A query without an input of this many bits is left to the other back ends.
const WIDE: u32 = 20;

/// An input of at most this many bits is taken to choose between cases.
const SELECTOR: usize = 2;

/// The facts about products and quotients grow with the square of this, and are made in one turn.
const MOST_PRODUCTS: usize = 128;

#[derive(Default)]
pub struct Diagrams {
    manager: Option<ManagerId>,
    built: Built,
    /// The queries that it could not decide, however long it might try.
    hopeless: FxHashSet<Vec<Cond>>,
}

/// A query that was paused goes on from here.
#[derive(Default)]
struct Built {
    blaster: Blaster,
    stand_ins: StandIns,
    functions: Functions,
    /// The queries that had a part in it.
    queries: FxHashSet<Vec<Cond>>,
}

impl Diagrams {
    /// Whether the query is worth a try.
    pub fn suits(&self, terms: &mut Terms, query: &Query) -> bool {
        let is_hopeless = self.manager == Some(terms.id()) && self.hopeless.contains(&query.conds);
        let has_floats = query.terms().any(|term| matches!(terms.node(term), Node::Float(..)));
        let is_product = |&term: &Term| {
            matches!(terms.node(term), Node::Binary(Mul | UDiv | URem | SDiv | SRem, ..))
        };
        if query.terms().filter(is_product).nth(MOST_PRODUCTS).is_some() {
            return false;
        }
        let mut is_wide = |term: Term| {
            matches!(terms.node(term), Node::Variable { .. })
                && (WIDE..=128).contains(&terms.width(term))
                && terms.range(term, Cond::TRUE).1 >> (WIDE - 1) != 0
        };
        let wide: Vec<Term> = query.terms().filter(|&term| is_wide(term)).collect();
        !is_hopeless && !has_floats && !wide.is_empty() && {
            // A `usize` that the query itself keeps small is as narrow as a byte.
            let ranges = terms.ranges_given(&query.parts, &query.conds);
            wide.iter().any(|term| ranges.get(term).is_none_or(|range| range.1 >> (WIDE - 1) != 0))
        }
    }
}

impl Backend for Diagrams {
    fn check(&mut self, terms: &mut Terms, query: &Query, budget: Budget) -> Decision {
        if self.manager != Some(terms.id()) {
            *self = Diagrams { manager: Some(terms.id()), ..Diagrams::default() };
        }
        loop {
            let (slowness, before) = (self.built.functions.nodes.slowness(), budget.spent());
            let decided = self.built.decide(terms, query, budget.at_most(budget.left() / slowness));
            budget.spend((budget.spent() - before) * (slowness - 1));
            match decided {
                Ok(None) => return Ok(None),
                Ok(Some(solution)) => {
                    // Stand-ins allow solutions that the query does not have.
                    if query.solution_in(terms, &mut solution.to_model(terms)).is_some() {
                        return Ok(Some(solution));
                    }
                    break;
                }
                Err(Exhausted::Budget) => return Err(Stop::Exhausted),
                Err(Exhausted::Room) if std::mem::take(&mut self.built).queries.len() > 1 => {}
                Err(Exhausted::Room) => break,
            }
        }
        self.hopeless.insert(query.conds.clone());
        Err(Stop::Failed("decision diagrams cannot decide this query".to_owned()))
    }
}

impl Built {
    fn decide(
        &mut self,
        terms: &mut Terms,
        query: &Query,
        budget: Budget,
    ) -> Result<Option<Solution>, Exhausted> {
        self.queries.insert(query.conds.clone());
        let order = Order::of(terms, query);
        let mut stand_in = |blaster: &mut Blaster, terms: &Terms, term| {
            self.stand_ins.word(blaster, terms, &order, term)
        };
        let (goals, axioms) =
            self.blaster.blast_with(terms, query, &mut stand_in).ok_or(Exhausted::Room)?;
        let facts = query.terms().flat_map(|term| self.stand_ins.facts(term)).copied();
        let wires: Vec<Wire> = axioms.into_iter().chain(goals).chain(facts).collect();
        self.place_inputs(terms, query, &order)?;

        let circuit = &self.blaster.circuit;
        let all =
            self.functions.conjunction(circuit, wires.into_iter(), Work::UNLIMITED, budget)?;
        if all == Function::FALSE {
            return Ok(None);
        }
        let set = self.functions.nodes.solution(all);
        let mut values = Vec::<bool>::with_capacity(self.blaster.circuit.gates.len());
        for (index, gate) in self.blaster.circuit.gates.iter().enumerate() {
            let is_set = self.functions.levels.get(&index).is_some_and(|level| set.contains(level));
            values.push(is_set || gate.output(|wire| values[wire.gate()] != wire.is_negated()));
        }
        Ok(Some(
            self.blaster.solution(terms, query, |wire| values[wire.gate()] != wire.is_negated()),
        ))
    }

    fn place_inputs(
        &mut self,
        terms: &Terms,
        query: &Query,
        order: &Order,
    ) -> Result<(), Exhausted> {
        let mut inputs: Vec<(usize, i32)> = self.stand_ins.positions.drain().collect();
        inputs.sort_unstable();
        for term in query.terms() {
            if matches!(terms.node(term), Node::Variable { .. } | Node::Select(..)) {
                let word = &self.blaster.words[&term];
                let lowest =
                    if significant(word) <= SELECTOR { ROOT } else { order.position(term) };
                inputs.extend(word.iter().zip(lowest..).map(|(wire, at)| (wire.gate(), at)));
            }
        }
        for (gate, position) in inputs {
            let level = order::level(position, self.functions.levels.len());
            if self.blaster.circuit.gates[gate] == Gate::Input {
                self.functions.levels.entry(gate).or_insert(level);
            }
        }
        if self.functions.levels.len() < MOST_INPUTS { Ok(()) } else { Err(Exhausted::Room) }
    }
}

#[cfg(test)]
mod tests {
    use membound_ops::Comparison;

    use super::*;

    #[test]
    fn only_an_input_that_the_query_leaves_large_suits_them() {
        let suits = |bound: u128| {
            let mut terms = Terms::new();
            let (input, bound) = (terms.variable(64), terms.constant(64, bound));
            let is_below = terms.compare(Comparison::ULt, input, bound);
            let query = Query::new(&terms, vec![is_below]);
            Diagrams::default().suits(&mut terms, &query)
        };
        assert_eq!([9, 1 << 40].map(suits), [false, true]);
    }
}
