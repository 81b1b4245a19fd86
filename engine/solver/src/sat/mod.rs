//! The bit-blasting back end. It has no start-up cost and keeps its gates and learnt clauses from
//! one query to the next, which suits the many small, similar queries of one harness.

mod alarm;
mod blast;
mod clauses;
mod comparisons;
mod gates;
mod orders;
mod simulate;
mod words;

use membound_term::{Cond, ManagerId, Node, Part, Terms};

pub use alarm::MeteredTheory;
pub use blast::Blaster;
pub use clauses::Clauses;
pub use gates::{Circuit, Gate, Wire};
use simulate::Simulation;
pub use words::{Word, constant, resized, significant};

use crate::backend::{Backend, Decision, Stop};
use crate::bdd::SmallDiagrams;
use crate::query::Query;
use crate::work::{Budget, Work};

/// A solution assigns every loaded gate, so the solver starts afresh when a query needs only this
/// share of them.
const LEAST_SHARE: usize = 6;
const ALWAYS_KEPT: usize = 2000;

/// What it takes to make a gate, to find it in a query's cone, and to give it to the SAT solver.
const MAKING: Work = Work::nanos(150);
const FINDING: Work = Work::nanos(30);
const LOADING: Work = Work::nanos(400);

/// The gates of a larger query may take more than one turn to make.
const MANY_PARTS: usize = 1000;

/// What making gates only to count them may take.
const FOR_COUNTING: Work = Work::millis(30);

/// Between two queries the circuit is forgotten at this size, to bound its memory.
const MOST_GATES: usize = 2_000_000;

#[derive(Default)]
pub struct Sat {
    manager: Option<ManagerId>,
    blaster: Blaster,
    clauses: Clauses,
    /// What searching the clauses has taken.
    searching: Work,
    diagrams: SmallDiagrams,
    /// For each gate, the last query whose cone it was in.
    seen: Vec<u32>,
    queries: u32,
}

impl Backend for Sat {
    fn check(&mut self, terms: &mut Terms, query: &Query, budget: Budget) -> Decision {
        self.take_turn(terms, query, Turn { length: Work::UNLIMITED, earlier: Work::NONE }, budget)
    }
}

/// How much a search may take now, and how much it has had for this query.
pub struct Turn {
    pub length: Work,
    pub earlier: Work,
}

impl Sat {
    pub fn take_turn(
        &mut self,
        terms: &mut Terms,
        query: &Query,
        turn: Turn,
        budget: Budget,
    ) -> Decision {
        if turn.earlier == Work::NONE || self.manager != Some(terms.id()) {
            self.attend_to(terms);
        }
        if self.has_more_to_make(terms, query, budget.at_most(turn.length)) {
            return Err(Stop::Exhausted);
        }
        let Some((goals, axioms)) = self.blast(terms, query, budget) else {
            return Err(Stop::Failed(
                "floats and very large tables are not bit-blasted".to_owned(),
            ));
        };
        if self.diagrams_refute(&goals, &axioms, budget.at_most(turn.length)) {
            return Ok(None);
        }
        // The solution reads these, whether or not the goals still depend on them.
        let is_lazy = blast::has_many_reads(terms, query);
        let indices = query.terms().filter_map(|term| match *terms.node(term) {
            Node::Select(_, index) => Some([index].into_iter().chain(is_lazy.then_some(term))),
            _ => None,
        });
        let read = indices.flatten().flat_map(|term| self.blaster.words[&term].iter().copied());
        let needed: Vec<Wire> =
            goals.iter().chain(&axioms).copied().chain(read).chain([Wire::FALSE]).collect();
        let cone = self.cone(needed.clone());
        budget.spend(FINDING * cone.len() as u64);
        // A search often ends at once, so it gets a share of what trying all inputs would take.
        let exhaustive =
            simulate::cost(&self.blaster.circuit, &cone).filter(|&cost| cost * 2 < budget.left());
        if exhaustive.is_none_or(|cost| cost > LOADING * cone.len() as u64) {
            if self.clauses.loaded() > LEAST_SHARE * cone.len() + ALWAYS_KEPT {
                self.clauses = Clauses::default();
            }
            let loaded = self.clauses.loaded();
            self.clauses.load(&self.blaster.circuit, needed);
            axioms.iter().for_each(|&axiom| self.clauses.assert(&[axiom]));
            self.add_transitivity();
            budget.spend(LOADING * (self.clauses.loaded() - loaded) as u64);
            let share = exhaustive.map_or(Work::UNLIMITED, |cost| cost / 2 - turn.earlier);
            match self.can_hold(terms, query, &goals, budget.at_most(turn.length.min(share))) {
                // An input that no loaded gate reads may be anything.
                Some(holds) => {
                    return Ok(holds.then(|| {
                        self.blaster
                            .solution(terms, query, |wire| self.clauses.value(wire) == Some(true))
                    }));
                }
                None if exhaustive.is_none() || share > turn.length => return Err(Stop::Exhausted),
                None => {}
            }
        }
        let simulation = Simulation::new(&self.blaster.circuit, &cone, &[goals, axioms].concat());
        let Some(set) = simulation.solve(budget).ok_or(Stop::Exhausted)? else { return Ok(None) };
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

    /// What it would take to run the query's gates on all inputs, if those are few enough.
    pub fn cost_of_all_inputs(
        &mut self,
        terms: &mut Terms,
        query: &Query,
        budget: Budget,
    ) -> Option<Work> {
        simulate::may_suit(terms, query).then_some(())?;
        self.attend_to(terms);
        if self.has_more_to_make(terms, query, budget.at_most(FOR_COUNTING)) {
            return None;
        }
        let (goals, axioms) = self.blast(terms, query, budget)?;
        let cone = self.cone([goals, axioms].concat());
        budget.spend(FINDING * cone.len() as u64);
        simulate::cost(&self.blaster.circuit, &cone)
    }

    /// With reads that agree.
    fn can_hold(
        &mut self,
        terms: &Terms,
        query: &Query,
        goals: &[Wire],
        budget: Budget,
    ) -> Option<bool> {
        while self.search(goals, budget)? {
            let holds = |wire| self.clauses.value(wire) == Some(true);
            let axioms = self.blaster.broken_agreements(terms, query, holds);
            if axioms.is_empty() {
                return Some(true);
            }
            self.assert_all(&axioms, budget);
            (!budget.is_up()).then_some(())?;
        }
        Some(false)
    }

    fn assert_all(&mut self, axioms: &[Wire], budget: Budget) {
        self.load(axioms, budget);
        axioms.iter().for_each(|&axiom| self.clauses.assert(&[axiom]));
    }

    fn load(&mut self, wires: &[Wire], budget: Budget) {
        let gates = self.clauses.load(&self.blaster.circuit, wires.iter().copied());
        budget.spend(LOADING * gates as u64);
    }

    /// Makes as many of a large query's gates as the budget allows.
    fn has_more_to_make(&mut self, terms: &Terms, query: &Query, budget: Budget) -> bool {
        let (made, most) =
            (self.blaster.circuit.gates.len(), budget.left().units() / MAKING.units());
        let has_more =
            query.parts.len() > MANY_PARTS && self.blaster.make_some(terms, query, most as usize);
        budget.spend(MAKING * (self.blaster.circuit.gates.len() - made) as u64);
        has_more
    }

    fn blast(
        &mut self,
        terms: &mut Terms,
        query: &Query,
        budget: Budget,
    ) -> Option<(Vec<Wire>, Vec<Wire>)> {
        let made = self.blaster.circuit.gates.len();
        let wires = self.blaster.blast(terms, query);
        budget.spend(MAKING * (self.blaster.circuit.gates.len() - made) as u64);
        wires
    }

    /// Whether the conditions contradict each other, at a cost that follows only what is new in
    /// them. Axioms that relate new parts to old ones are left out, so false means nothing.
    pub fn refutes(&mut self, terms: &mut Terms, conds: Vec<Cond>, budget: Budget) -> bool {
        if self.is_stale(terms) {
            return false;
        }
        let roots = conds.iter().copied().map(Part::Cond);
        let query = Query { parts: terms.new_parts(roots, |part| self.blaster.has(part)), conds };
        let Some((goals, axioms)) = self.blast(terms, &query, budget) else { return false };
        if self.diagrams_refute(&goals, &axioms, budget) {
            return true;
        }
        self.load(&goals, budget);
        self.assert_all(&axioms, budget);
        self.search(&goals, budget) == Some(false)
    }

    fn search(&mut self, goals: &[Wire], budget: Budget) -> Option<bool> {
        let before = budget.spent();
        let answer = self.clauses.can_hold(goals, budget);
        self.searching += budget.spent() - before;
        answer
    }

    fn diagrams_refute(&mut self, goals: &[Wire], axioms: &[Wire], budget: Budget) -> bool {
        let wires = axioms.iter().chain(goals).copied();
        self.diagrams.refute(&self.blaster, wires, self.searching, budget)
    }

    fn attend_to(&mut self, terms: &Terms) {
        if self.is_stale(terms) {
            let blaster = Blaster::for_search();
            *self = Sat { manager: Some(terms.id()), blaster, ..Sat::default() };
        }
    }

    fn is_stale(&self, terms: &Terms) -> bool {
        self.manager != Some(terms.id()) || self.blaster.circuit.gates.len() > MOST_GATES
    }

    /// For the comparisons in the latest cone.
    fn add_transitivity(&mut self) {
        let relations = self.blaster.relations().iter();
        let in_cone = relations.filter(|(_, wire)| self.seen[wire.gate()] == self.queries);
        for family in orders::families(&in_cone.map(|it| it.0).collect::<Vec<_>>()) {
            if self.clauses.related.insert(family.clone()) {
                let mut lemmas = family.lemmas(&mut self.blaster.circuit, &self.blaster.words);
                lemmas.retain(|&lemma| self.clauses.lemmas.insert(lemma));
                self.clauses.load(&self.blaster.circuit, lemmas.as_flattened().iter().copied());
                lemmas.iter().for_each(|lemma| self.clauses.assert(lemma));
            }
        }
    }

    /// The gates that the wires depend on, ascending.
    fn cone(&mut self, mut pending: Vec<Wire>) -> Vec<usize> {
        let gates = &self.blaster.circuit.gates;
        self.queries += 1;
        self.seen.resize(gates.len(), 0);
        let mut cone = Vec::new();
        while let Some(wire) = pending.pop() {
            if std::mem::replace(&mut self.seen[wire.gate()], self.queries) != self.queries {
                cone.push(wire.gate());
                gates[wire.gate()].for_each_operand(|operand| pending.push(operand));
            }
        }
        cone.sort_unstable();
        cone
    }
}
