//! Asking first with unknowns for what is hard and seldom matters. Only a refutation carries over.

use membound_term::{Cond, Terms};

use super::{AFFORDABLE, Answer, Solver};
use crate::backend::{Decision, Stop};
use crate::program::Program;
use crate::query::Query;
use crate::search::{PROGRAM_STEP, exhaustive_cost};
use crate::work::{Budget, Limit, Work};

const FOR_UNKNOWN_HASHES: Work = Work::millis(3000);
/// Gates try all inputs faster than [`exhaustive_cost`] says.
const FEW_INPUTS: u128 = AFFORDABLE * 8;
/// What the real ones then get, if no solution is wanted.
const GLANCE_AT_HASHES: Work = Work::millis(2);

/// What a query may take with unknowns for its hashes, before the real ones are tried. They are no
/// easier unless all inputs can be tried.
fn patience_with_unknowns(terms: &mut Terms, query: &Query) -> Work {
    match Program::compile(terms, query).map(|it| exhaustive_cost(&it)) {
        Some(cost @ ..=FEW_INPUTS) => FOR_UNKNOWN_HASHES.min(PROGRAM_STEP * cost as u64),
        _ => Work::UNLIMITED,
    }
}

impl Solver {
    pub fn solve(&mut self, terms: &mut Terms, cond: Cond, limit: Limit) -> Answer {
        self.attend_to(terms);
        let Some(skeleton) = self.memory.skeletons.of(terms, cond) else {
            return self.solve_whole(terms, cond, limit);
        };
        let (before, is_tried) = (self.work, self.memory.tried_skeletons.contains(&cond));
        if !is_tried {
            match self.solve_whole(terms, skeleton, limit) {
                Answer::Satisfiable(model) if limit.only_refutes => return Answer::Likely(model),
                Answer::Satisfiable(_) | Answer::Failed(_) => {}
                answer => return answer,
            }
            self.memory.tried_skeletons.insert(cond);
        }
        self.solve_whole(terms, cond, Limit { whole: limit.whole - (self.work - before), ..limit })
    }

    pub(super) fn decide_hashes_last(
        &mut self,
        terms: &mut Terms,
        query: &Query,
        limit: Limit,
        [turn, budget]: [Budget; 2],
    ) -> Decision {
        let share = match self.decide_with_unknown_hashes(terms, query, turn, budget) {
            Some(Ok(Some(_))) if limit.only_refutes => {
                budget.at_most(GLANCE_AT_HASHES - self.backends.spent_on(query))
            }
            Some(Ok(Some(_)) | Err(Stop::Failed(_))) | None => budget,
            Some(decision) => return decision,
        };
        self.decide(terms, query, turn, share)
    }

    /// None if the query has no hash. A solution need not be one of the query.
    fn decide_with_unknown_hashes(
        &mut self,
        terms: &mut Terms,
        query: &Query,
        turn: Budget,
        budget: Budget,
    ) -> Option<Decision> {
        let conds = self.memory.hashes.hide(terms, query)?;
        if let Some(known) = self.memory.groups.get(&conds) {
            return Some(Ok(known.clone()));
        }
        let most = *self
            .memory
            .hash_patience
            .entry(conds.clone())
            .or_insert_with(|| patience_with_unknowns(terms, query));
        let query = Query::new(terms, conds);
        let patience = most - self.backends.spent_on(&query);
        match self.backends.decide(terms, &query, turn, budget.at_most(patience)) {
            Ok(solution) => {
                self.memory.groups.insert(query.conds, solution.clone());
                Some(Ok(solution))
            }
            Err(Stop::Exhausted) => None,
            Err(stop) => Some(Err(stop)),
        }
    }
}
