//! The bit-blasting back end. It has no start-up cost and keeps its gates and learnt clauses from
//! one query to the next, which suits the many small, similar queries of one harness.

mod blast;
mod clauses;
mod gates;
mod orders;
mod simulate;
mod words;

use std::time::Duration;

use membound_term::{Cond, ManagerId, Node, Part, Terms};

pub use blast::Blaster;
pub use clauses::Clauses;
pub use gates::{Circuit, Gate, Wire};
use simulate::Simulation;
pub use words::{Word, constant, resized, significant};

use crate::backend::{Backend, Stop, Timer};
use crate::query::{Query, Solution};

/// A solution assigns every loaded gate, so the solver starts afresh when a query needs only this
/// share of them.
const LEAST_SHARE: usize = 6;
const ALWAYS_KEPT: usize = 2000;

/// About what it takes to give the SAT solver one gate.
const LOADING: Duration = Duration::from_nanos(400);

/// The circuit is forgotten at this size, to bound its memory.
const MOST_GATES: usize = 2_000_000;

#[derive(Default)]
pub struct Sat {
    manager: Option<ManagerId>,
    blaster: Blaster,
    clauses: Clauses,
    /// For each gate, the last query whose cone it was in.
    seen: Vec<u32>,
    queries: u32,
}

impl Backend for Sat {
    fn check(
        &mut self,
        terms: &mut Terms,
        query: &Query,
        timer: Timer,
    ) -> Result<Option<Solution>, Stop> {
        if self.is_stale(terms) {
            *self = Sat { manager: Some(terms.id()), ..Sat::default() };
        }
        let Some((goals, axioms)) = self.blaster.blast(terms, query) else {
            return Err(Stop::Failed("floats are not bit-blasted".to_owned()));
        };
        // The solution reads these, whether or not the goals still depend on them.
        let indices = query.terms().filter_map(|term| match *terms.node(term) {
            Node::Select(_, index) => Some(index),
            _ => None,
        });
        let read = indices.flat_map(|index| self.blaster.words[&index].iter().copied());
        let cone = self
            .cone(goals.iter().chain(&axioms).copied().chain(read).chain([Wire::FALSE]).collect());
        // A search often ends at once, so it gets a share of what trying all inputs would take.
        let exhaustive =
            simulate::cost(&self.blaster.circuit, &cone).filter(|&cost| cost * 2 < timer.left());
        if exhaustive.is_none_or(|cost| cost > cone.len() as u32 * LOADING) {
            if self.clauses.loaded() > LEAST_SHARE * cone.len() + ALWAYS_KEPT {
                self.clauses = Clauses::default();
            }
            self.clauses.load(&self.blaster.circuit, &cone);
            axioms.iter().for_each(|&axiom| self.clauses.assert(&[axiom]));
            self.add_order_lemmas(terms, query);
            match self
                .clauses
                .can_hold(&goals, exhaustive.map_or(timer, |cost| timer.at_most(cost / 2)))
            {
                // An input that no loaded gate reads may be anything.
                Some(holds) => {
                    return Ok(holds.then(|| {
                        self.blaster
                            .solution(terms, query, |wire| self.clauses.value(wire) == Some(true))
                    }));
                }
                None if exhaustive.is_none() => return Err(Stop::OutOfTime),
                None => {}
            }
        }
        let simulation = Simulation::new(&self.blaster.circuit, &cone, &[goals, axioms].concat());
        let Some(set) = simulation.solve(timer).ok_or(Stop::OutOfTime)? else { return Ok(None) };
        let mut values = vec![false; self.blaster.circuit.gates.len()];
        for &gate in &cone {
            values[gate] = set.contains(&gate)
                || self.blaster.circuit.gates[gate]
                    .output(|wire| values[wire.gate()] != wire.is_negated());
        }
        Ok(Some(
            self.blaster.solution(terms, query, |wire| values[wire.gate()] != wire.is_negated()),
        ))
    }
}

impl Sat {
    /// Whether the conditions contradict each other, at a cost that follows only what is new in
    /// them. Axioms that relate new parts to old ones are left out, so false means nothing.
    pub fn refutes(&mut self, terms: &mut Terms, conds: Vec<Cond>, timer: Timer) -> bool {
        if self.is_stale(terms) {
            return false;
        }
        let roots = conds.iter().copied().map(Part::Cond);
        let query = Query { parts: terms.new_parts(roots, |part| self.blaster.has(part)), conds };
        let Some((goals, axioms)) = self.blaster.blast(terms, &query) else { return false };
        let wires = [&goals[..], &axioms].concat();
        let gates = self.cone_until(wires, |sat, wire| sat.clauses.literal(wire).is_some());
        self.clauses.load(&self.blaster.circuit, &gates);
        axioms.iter().for_each(|&axiom| self.clauses.assert(&[axiom]));
        self.clauses.can_hold(&goals, timer) == Some(false)
    }

    fn is_stale(&self, terms: &Terms) -> bool {
        self.manager != Some(terms.id()) || self.blaster.circuit.gates.len() > MOST_GATES
    }

    fn add_order_lemmas(&mut self, terms: &Terms, query: &Query) {
        for (signedness, members) in orders::compared_sets(terms, query) {
            if !self.clauses.related.insert((signedness, members.clone())) {
                continue;
            }
            let lemmas =
                orders::lemmas(&mut self.blaster, signedness, &members, &mut self.clauses.lemmas);
            let cone = self.cone(lemmas.as_flattened().to_vec());
            self.clauses.load(&self.blaster.circuit, &cone);
            lemmas.iter().for_each(|lemma| self.clauses.assert(lemma));
        }
    }

    /// The gates that the wires depend on, ascending.
    fn cone(&mut self, wires: Vec<Wire>) -> Vec<usize> {
        self.cone_until(wires, |_, _| false)
    }

    fn cone_until(
        &mut self,
        mut pending: Vec<Wire>,
        ends: impl Fn(&Sat, Wire) -> bool,
    ) -> Vec<usize> {
        let gates = &self.blaster.circuit.gates;
        self.queries += 1;
        self.seen.resize(gates.len(), 0);
        let mut cone = Vec::new();
        while let Some(wire) = pending.pop() {
            if std::mem::replace(&mut self.seen[wire.gate()], self.queries) != self.queries
                && !ends(self, wire)
            {
                cone.push(wire.gate());
                gates[wire.gate()].for_each_operand(|operand| pending.push(operand));
            }
        }
        cone.sort_unstable();
        cone
    }
}
