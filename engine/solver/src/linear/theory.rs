//! Keeps the simplex in step with the SAT solver's assignment.

use batsat::{Lit, Theory, TheoryArg};
use rustc_hash::FxHashMap;

use super::simplex::{Bound, Simplex, Verdict};
use crate::sat::MeteredTheory;
use crate::work::Work;

const SIMPLEX_STEP: Work = Work::nanos(40);

/// One check cannot be interrupted, so it must not be long.
const MOST_PIVOTS: usize = 2000;

#[derive(Default)]
pub struct Inequalities {
    pub simplex: Simplex,
    /// Whether the simplex has given up. Every assignment passes from then on.
    pub is_lost: bool,
    bounds: FxHashMap<Lit, Vec<Bound>>,
    /// How many of the assigned literals have had their bounds imposed.
    imposed: usize,
    /// That count and the simplex's mark, at each decision.
    levels: Vec<(usize, usize)>,
}

impl Inequalities {
    /// Between searches only.
    pub fn attach(&mut self, literal: Lit, bound: Bound) {
        self.bounds.entry(literal).or_default().push(bound);
        self.imposed = 0;
    }

    fn judge(&mut self, assigned: &[Lit]) -> Option<Verdict> {
        for &literal in &assigned[self.imposed..] {
            for &bound in self.bounds.get(&literal).into_iter().flatten() {
                if let conflict @ Verdict::Conflict(_) = self.simplex.impose(bound, literal)? {
                    return Some(conflict);
                }
            }
            self.imposed += 1;
        }
        self.simplex.check(MOST_PIVOTS)
    }
}

impl MeteredTheory for Inequalities {
    fn work(&self) -> Work {
        SIMPLEX_STEP * self.simplex.steps()
    }
}

impl Theory for Inequalities {
    fn partial_check(&mut self, solver: &mut TheoryArg) {
        if self.is_lost {
            return;
        }
        match self.judge(solver.model()) {
            None => self.is_lost = true,
            Some(Verdict::Feasible) => {}
            Some(Verdict::Conflict(reasons)) => {
                let lemma: Vec<Lit> = reasons.into_iter().map(|reason| !reason).collect();
                solver.raise_conflict(&lemma, false);
            }
        }
    }

    fn final_check(&mut self, solver: &mut TheoryArg) {
        self.partial_check(solver);
    }

    fn create_level(&mut self) {
        self.levels.push((self.imposed, self.simplex.mark()));
    }

    fn pop_levels(&mut self, count: usize) {
        let kept = self.levels.len() - count;
        if let Some((imposed, mark)) = self.levels.drain(kept..).next() {
            self.imposed = imposed;
            self.simplex.retract(mark);
        }
    }

    fn n_levels(&self) -> usize {
        self.levels.len()
    }

    fn explain_propagation(&mut self, _: Lit) -> &[Lit] {
        unreachable!("no literal is propagated")
    }
}
