//! Taking conditions apart: what one says of a subject, what tells two apart, and conjuncts.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::apply::BUDGET;
use super::zip::Zip;
use super::{Cond, Diagrams, Steps, extend};
use crate::{Term, Terms};

impl Diagrams {
    /// A single test of the subject of `rank`, or a constant, that `cond` implies.
    fn project(&mut self, cond: Cond, rank: u32) -> Cond {
        let decision = self.decision(cond);
        if decision.rank < rank || decision.subjects & 1 << (rank % 64) == 0 {
            return Cond::from(cond != Cond::FALSE);
        }
        if let Some(known) = self.projections.get(&(cond, rank)) {
            return known;
        }
        let (own_rank, count) = (decision.rank, self.steps(cond).len());
        let result = if own_rank == rank {
            let mut steps = Steps::new();
            for (high, target) in (0..count).map(|index| self.step(cond, rank, index)) {
                extend(&mut steps, high, Cond::from(target != Cond::FALSE));
            }
            self.make(rank, &mut steps)
        } else {
            let mut excluded = Cond::TRUE;
            for index in 0..count {
                let allowed = self.project(self.step(cond, own_rank, index).1, rank);
                excluded = self.try_and(excluded, !allowed).expect("two atoms fit the budget");
                if excluded == Cond::FALSE {
                    break;
                }
            }
            !excluded
        };
        self.projections.put((cond, rank), result)
    }

    /// A test of one subject that separates. Such a subject ends every path that both allow.
    fn single_separator(&mut self, a: Cond, b: Cond) -> Option<Cond> {
        let mut zip = Zip::new(self, a, b);
        while let Some((_, a, b)) = zip.next(self) {
            if a == b && a != Cond::FALSE {
                return None;
            }
            if a != Cond::FALSE && b != Cond::FALSE {
                zip = Zip::new(self, a, b);
            }
        }
        let (a, b) = (self.project(a, zip.rank), self.project(b, zip.rank));
        (self.try_and(a, b)? == Cond::FALSE).then_some(a)
    }

    /// Follows both until one is false. Where both are, any answer does, so a neighbour's is used.
    fn separate(&mut self, a: Cond, b: Cond, budget: &mut u32) -> Option<Cond> {
        if a == Cond::FALSE || b == Cond::FALSE {
            return Some(Cond::from(b == Cond::FALSE));
        }
        if a == !b {
            return Some(a);
        }
        if a == b || a == Cond::TRUE || b == Cond::TRUE {
            return None;
        }
        if let Some(known) = self.separators.get(&(a, b)) {
            return Some(known);
        }
        *budget = budget.checked_sub(1)?;
        let (mut zip, mut steps) = (Zip::new(self, a, b), Steps::new());
        while let Some((high, a, b)) = zip.next(self) {
            if (a, b) != (Cond::FALSE, Cond::FALSE) {
                extend(&mut steps, high, self.separate(a, b, budget)?);
            }
        }
        let result = self.make(zip.rank, &mut steps);
        Some(self.separators.put((a, b), result))
    }

    /// `cond` with `TRUE` in place of `cut`.
    fn above(&mut self, cond: Cond, cut: Cond, done: &mut FxHashMap<Cond, Cond>) -> Cond {
        if cond == cut || cond.is_constant() {
            return Cond::from(cond != Cond::FALSE);
        }
        if let Some(&result) = done.get(&cond) {
            return result;
        }
        let (rank, mut steps) = (self.decision(cond).rank, Steps::new());
        for index in 0..self.steps(cond).len() {
            let (high, target) = self.step(cond, rank, index);
            extend(&mut steps, high, self.above(target, cut, done));
        }
        let result = self.make(rank, &mut steps);
        done.insert(cond, result);
        result
    }
}

impl Terms {
    /// For two conditions that never hold together, a small one that `a` implies and `b` excludes.
    pub fn separator(&mut self, a: Cond, b: Cond) -> Cond {
        if a.is_constant() || b.is_constant() {
            return if b == Cond::FALSE { Cond::TRUE } else { a };
        }
        let single = self.diagrams.single_separator(a, b);
        single.or_else(|| self.diagrams.separate(a, b, &mut { BUDGET })).unwrap_or(a)
    }

    /// Ascending intervals outside which `term` never lies while `guard` holds. None if the guard
    /// does not restrict it as a subject.
    pub fn allowed(&mut self, term: Term, guard: Cond) -> Option<SmallVec<[(u64, u64); 2]>> {
        let rank = self.info(term).rank;
        if rank == 0 {
            return None;
        }
        let test = self.diagrams.project(guard, rank);
        let edges = self.edges(test).filter(|edge| edge.target == Cond::TRUE);
        (!test.is_constant()).then(|| edges.map(|edge| (edge.low, edge.high)).collect())
    }

    /// Conditions over different subjects whose conjunction is `cond`: its diagram, cut at each
    /// node that all satisfying paths go through.
    pub fn conjuncts(&mut self, cond: Cond) -> Vec<Cond> {
        let diagrams = &mut self.diagrams;
        let (mut conjuncts, mut top) = (Vec::new(), cond);
        let mut frontier = BTreeSet::from([(diagrams.decision(cond).rank, cond)]);
        while let Some((rank, next)) = frontier.pop_last() {
            if frontier.is_empty() && next != top && !next.is_constant() {
                conjuncts.push(diagrams.above(top, next, &mut FxHashMap::default()));
                top = next;
            }
            for index in 0..diagrams.steps(next).len() {
                let (_, target) = diagrams.step(next, rank, index);
                if target != Cond::FALSE {
                    frontier.insert((diagrams.decision(target).rank, target));
                }
            }
        }
        conjuncts.push(top);
        conjuncts
    }
}
