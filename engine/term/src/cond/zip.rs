//! Walking the edges of two conditions for one subject together.

use super::{Cond, Diagrams, Step};

/// Where a walk is in one condition.
#[derive(Clone, Copy)]
struct Side {
    cond: Cond,
    /// A condition that does not test the subject has one step, to itself.
    step: Step,
    /// The place of that step among all.
    index: usize,
}

impl Side {
    #[inline(always)]
    fn advance(&mut self, diagrams: &Diagrams) {
        self.index += 1;
        let (high, target) = diagrams.steps[self.index];
        self.step = (high, target.signed_as(self.cond));
    }
}

pub(super) struct Zip {
    pub rank: u32,
    sides: [Side; 2],
    is_over: bool,
    intervals: u64,
}

impl Zip {
    #[inline(always)]
    pub fn new(diagrams: &Diagrams, a: Cond, b: Cond) -> Zip {
        let (left, right) = (diagrams.decision(a), diagrams.decision(b));
        let rank = left.rank.max(right.rank);
        let sides = [(a, left), (b, right)].map(|(cond, decision)| {
            let index = decision.start as usize;
            let step = if decision.rank == rank {
                let (high, target) = diagrams.steps[index];
                (high, target.signed_as(cond))
            } else {
                (u64::MAX, cond)
            };
            Side { cond, step, index }
        });
        Zip { rank, sides, is_over: false, intervals: 0 }
    }

    /// The last value of the next interval, and both targets there.
    #[inline(always)]
    pub fn next(&mut self, diagrams: &Diagrams) -> Option<(u64, Cond, Cond)> {
        let [a, b] = self.sides.map(|side| side.step);
        self.pass(diagrams, a.0.min(b.0))
    }

    /// The same, but an interval where one is false is taken whole, whatever the other has there.
    #[inline(always)]
    pub fn next_of_both(&mut self, diagrams: &Diagrams) -> Option<(u64, Cond, Cond)> {
        let [a, b] = self.sides.map(|side| side.step);
        let reach = |(high, target): Step| if target == Cond::FALSE { high } else { 0 };
        self.pass(diagrams, a.0.min(b.0).max(reach(a)).max(reach(b)))
    }

    /// Moves both sides beyond `high`.
    #[inline(always)]
    fn pass(&mut self, diagrams: &Diagrams, high: u64) -> Option<(u64, Cond, Cond)> {
        if std::mem::replace(&mut self.is_over, high == u64::MAX) {
            return None;
        }
        let [a, b] = self.sides.map(|side| side.step.1);
        self.intervals += 1;
        for side in &mut self.sides {
            while !self.is_over && side.step.0 <= high {
                side.advance(diagrams);
            }
        }
        Some((high, a, b))
    }

    /// The looks at nodes that the walk so far is worth.
    #[inline]
    pub fn visits(&self) -> u64 {
        2 * self.intervals
    }
}
