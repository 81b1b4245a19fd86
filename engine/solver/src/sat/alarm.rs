//! Interrupting the SAT solver, which tells how much it has propagated only once it has stopped.

use std::cell::Cell;
use std::rc::Rc;

use batsat::theory::TheoryArg;
use batsat::{Callbacks, ClauseKind, EmptyTheory, Lit, Theory};

use crate::work::Work;

/// Stops the search after so many decisions and conflicts, which is all that a callback can see.
#[derive(Default)]
pub struct Alarm {
    events: Cell<u64>,
    rings_at: u64,
    is_overdue: Rc<Cell<bool>>,
}

impl Alarm {
    pub fn events(&self) -> u64 {
        self.events.get()
    }

    /// It rings after `events` more, or sooner once they may have taken `most`. For that, the search
    /// has to use the theory that is returned.
    pub fn set<'t, T: MeteredTheory>(
        &mut self,
        events: u64,
        most: Work,
        prices: Prices,
        theory: &'t mut T,
    ) -> Watched<'t, T> {
        self.rings_at = self.events() + events;
        self.is_overdue.set(false);
        let (end, is_overdue) = (theory.work() + most, self.is_overdue.clone());
        let (spent, assigned, levels) = Default::default();
        Watched { theory, prices, spent, assigned, levels, end, is_overdue }
    }
}

impl Callbacks for Alarm {
    fn on_new_clause(&mut self, _: &[Lit], _: ClauseKind) {
        self.events.update(|events| events + 1);
    }

    fn stop(&self) -> bool {
        self.events.update(|events| events + 1);
        self.events() > self.rings_at || self.is_overdue.get()
    }
}

/// The part of a theory's effort that the SAT solver does not see.
pub trait MeteredTheory: Theory {
    /// All so far.
    fn work(&self) -> Work;
}

impl MeteredTheory for EmptyTheory {
    fn work(&self) -> Work {
        Work::NONE
    }
}

/// For what a theory sees of a search. The assignments just before a conflict it does not see.
#[derive(Clone, Copy)]
pub struct Prices {
    pub assignment: Work,
    pub conflict: Work,
}

/// A theory is called before each decision and after each conflict, so it can keep watch.
pub struct Watched<'t, T> {
    theory: &'t mut T,
    prices: Prices,
    spent: Work,
    /// How many variables had values when it was last called, and at each decision.
    assigned: usize,
    levels: Vec<usize>,
    end: Work,
    is_overdue: Rc<Cell<bool>>,
}

impl<T: MeteredTheory> Theory for Watched<'_, T> {
    fn partial_check(&mut self, solver: &mut TheoryArg) {
        self.theory.partial_check(solver);
        let before = std::mem::replace(&mut self.assigned, solver.model().len());
        self.spent += self.prices.assignment * self.assigned.saturating_sub(before) as u64;
        self.is_overdue.set(self.spent + self.theory.work() > self.end);
    }

    fn final_check(&mut self, solver: &mut TheoryArg) {
        self.theory.final_check(solver);
    }

    fn create_level(&mut self) {
        self.levels.push(self.assigned);
        self.theory.create_level();
    }

    fn pop_levels(&mut self, count: usize) {
        self.spent += self.prices.conflict;
        let kept = self.levels.len().saturating_sub(count);
        self.assigned = self.levels.drain(kept..).next().unwrap_or(0);
        self.theory.pop_levels(count);
    }

    fn n_levels(&self) -> usize {
        self.theory.n_levels()
    }

    fn explain_propagation(&mut self, literal: Lit) -> &[Lit] {
        self.theory.explain_propagation(literal)
    }
}

#[cfg(test)]
mod tests {
    use batsat::{Solver, SolverInterface, SolverOpts, lbool};

    use super::*;

    /// The answer on seven pigeons in six holes, and the conflicts that it took.
    fn pigeons([assignment, conflict]: [u64; 2]) -> (lbool, u64) {
        let mut solver = Solver::new(SolverOpts::default(), Alarm::default());
        let sits =
            [[(); 6]; 7].map(|holes| holes.map(|()| Lit::new(solver.new_var_default(), true)));
        for (index, pigeon) in sits.iter().enumerate() {
            solver.add_clause_reuse(&mut pigeon.to_vec());
            for (&one, &other) in sits[..index].iter().flat_map(|it| it.iter().zip(pigeon)) {
                solver.add_clause_reuse(&mut vec![!one, !other]);
            }
        }
        let mut theory = EmptyTheory::new();
        let prices =
            Prices { assignment: Work::nanos(assignment), conflict: Work::nanos(conflict) };
        let mut watched = solver.cb_mut().set(1 << 40, Work::millis(10), prices, &mut theory);
        (solver.solve_limited_th(&mut watched, &[]), solver.num_conflicts())
    }

    #[test]
    fn it_rings_early_when_assignments_or_conflicts_are_dear() {
        assert_eq!(pigeons([1, 1]).0, lbool::FALSE);
        for (answer, conflicts) in [[1, 1_000_000], [200_000, 1]].map(pigeons) {
            assert!(answer == lbool::UNDEF && conflicts < 30, "{answer:?} after {conflicts}");
        }
    }
}
