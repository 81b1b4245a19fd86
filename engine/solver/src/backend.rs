//! What a decision procedure must offer.

use std::time::{Duration, Instant};

use membound_term::Terms;

use crate::query::{Query, Solution};

/// The back ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Procedure {
    BitBlasting,
    Linear,
    Diagrams,
    Cvc5,
}

const LONGEST_UNBROKEN: Duration = Duration::from_millis(30);

/// How long a query may go on.
#[derive(Clone, Copy)]
pub struct Timer<'a> {
    pub deadline: Instant,
    /// Called every few milliseconds, except while cvc5 runs. False ends the query.
    pub pause: &'a dyn Fn() -> bool,
}

impl Timer<'_> {
    pub(crate) fn until(deadline: Instant) -> Self {
        Timer { deadline, pause: &|| true }
    }

    pub(crate) fn at_most(self, time: Duration) -> Self {
        Timer { deadline: self.deadline.min(Instant::now() + time), ..self }
    }

    /// Like [`Timer::at_most`], but a short time is not shared with whoever runs in the pauses.
    pub(crate) fn turn(self, time: Duration) -> Self {
        let timer = self.at_most(time);
        if time > LONGEST_UNBROKEN { timer } else { Timer::until(timer.deadline) }
    }

    pub(crate) fn left(self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    pub(crate) fn is_up(self) -> bool {
        !(self.pause)() || self.left().is_zero()
    }
}

/// Why a query has no answer.
#[derive(Debug)]
pub enum Stop {
    OutOfTime,
    /// In words for the user.
    Failed(String),
}

pub trait Backend {
    /// A solution, or none if there is none.
    fn check(
        &mut self,
        terms: &mut Terms,
        query: &Query,
        timer: Timer,
    ) -> Result<Option<Solution>, Stop>;
}
