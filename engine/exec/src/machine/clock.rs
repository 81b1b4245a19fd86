//! When to stop, when to let the other search run, and when to settle checks on the way.

use std::cell::Cell;
use std::time::{Duration, Instant};

use membound_solver::{Answer, Timer};
use membound_term::Cond;

use super::{Halt, Machine, Step};
use crate::search::Turn;

/// Making a term or a node of a condition takes about as long as this many instructions.
const TERM_WORK: u64 = 50;
const WORK_BETWEEN_LOOKS: u64 = 2000;
const FIRST_SETTLING: u64 = 400_000;

/// What the search for further findings may take in any case.
const SPARE_WORK: u64 = 500_000;
const SPARE_TIME: Duration = Duration::from_millis(300);

pub struct Clock {
    pub started: Instant,
    pub deadline: Instant,
    /// Set once the verdict is known.
    pub most_work: u64,
    next_look: u64,
    next_settling: u64,
}

impl Clock {
    pub fn new(deadline: Instant) -> Clock {
        let started = Instant::now();
        Clock {
            started,
            deadline,
            most_work: u64::MAX,
            next_look: 0,
            next_settling: FIRST_SETTLING,
        }
    }
}

impl Machine<'_> {
    /// A measure of effort that, unlike time, is the same on every machine.
    #[inline]
    pub(super) fn work(&self) -> u64 {
        self.stats.instructions + TERM_WORK * self.values.terms.len() as u64
    }

    #[inline]
    pub(super) fn keep_time(&mut self) -> Step {
        if self.work() < self.clock.next_look { Ok(()) } else { self.look_at_clock() }
    }

    #[cold]
    fn look_at_clock(&mut self) -> Step {
        let work = self.work();
        self.clock.next_look = work + WORK_BETWEEN_LOOKS;
        if work > self.clock.most_work {
            return Err(self.halt(Halt::Satisfied));
        }
        if self.is_out_of_time() {
            return Err(self.halt(Halt::OutOfTime));
        }
        // Bugs are often near the start, and a run that has failed may go on for ever.
        if work >= self.clock.next_settling && !self.is_replay() {
            self.clock.next_settling = work * 2;
            let until = Instant::now() + self.clock.started.elapsed() / 2;
            self.settle(until.min(self.end_of_patience()))?;
        }
        Ok(())
    }

    /// Lets the other search run first, if it is owed time.
    pub(super) fn is_out_of_time(&mut self) -> bool {
        if self.size_when_racing().is_some_and(|size| (self.task.pause)(size) == Turn::Stop) {
            self.clock.deadline = self.clock.started;
        }
        Instant::now() >= self.clock.deadline
    }

    /// Until states have met, the two searches would do the same.
    fn size_when_racing(&self) -> Option<usize> {
        let is_racing = self.has_forked && !self.is_replay();
        is_racing.then(|| self.values.terms.len() + self.waiting_states * 8)
    }

    pub(super) fn solve(&mut self, cond: Cond, until: Instant) -> Answer {
        let (size, pause) = (self.size_when_racing(), self.task.pause);
        let (started, calls, paused) =
            (Instant::now(), self.solver.calls(), Cell::new(Duration::ZERO));
        let goes_on = || {
            let before = Instant::now();
            let turn = size.map(pause);
            paused.update(|paused| paused + before.elapsed());
            turn != Some(Turn::Stop)
        };
        let timer = Timer { deadline: until.min(self.clock.deadline), pause: &goes_on };
        let answer = self.solver.solve_with(&mut self.values.terms, cond, timer);
        if self.solver.calls() > calls {
            self.task.solving.update(|time| time + started.elapsed().saturating_sub(paused.get()));
        }
        answer
    }

    /// The verdict is now known, so the search for other findings gets only a little more.
    pub(super) fn wind_down(&mut self) {
        let extra = (self.clock.started.elapsed() / 4).max(SPARE_TIME);
        self.clock.deadline = self.clock.deadline.min(Instant::now() + extra);
        self.clock.most_work = self.work() + (self.work() / 4).max(SPARE_WORK);
    }
}
