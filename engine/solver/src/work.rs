//! Effort is counted and never timed, so that a query ends the same way on every machine.

use std::cell::Cell;
use std::ops::{Add, AddAssign, Div, Mul, Sub};
use std::time::{Duration, Instant};

use membound_term::Terms;

/// A count of steps, each weighted by the nanoseconds that it takes on a current machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Work(u64);

const TERM_VISIT: Work = Work(6);
/// Making a term or a node: hashing it, and the memory that it takes.
const NEW_TERM: Work = Work(400);

impl Work {
    pub const NONE: Work = Work(0);
    pub const UNLIMITED: Work = Work(u64::MAX);

    /// What takes about this long.
    pub const fn nanos(count: u64) -> Work {
        Work(count)
    }

    pub const fn millis(count: u64) -> Work {
        Work(count * 1_000_000)
    }

    pub fn taking(time: Duration) -> Work {
        Work(time.as_nanos().try_into().unwrap_or(u64::MAX))
    }

    /// All that has been done to these terms so far.
    #[inline]
    pub fn on_terms(terms: &Terms) -> Work {
        Work(TERM_VISIT.0 * terms.visits() + NEW_TERM.0 * terms.len() as u64)
    }

    pub fn units(self) -> u64 {
        self.0
    }
}

impl Add for Work {
    type Output = Work;

    #[inline]
    fn add(self, other: Work) -> Work {
        Work(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Work {
    #[inline]
    fn add_assign(&mut self, other: Work) {
        *self = *self + other;
    }
}

/// Stops at zero.
impl Sub for Work {
    type Output = Work;

    fn sub(self, other: Work) -> Work {
        Work(self.0.saturating_sub(other.0))
    }
}

impl Mul<u64> for Work {
    type Output = Work;

    #[inline]
    fn mul(self, factor: u64) -> Work {
        Work(self.0.saturating_mul(factor))
    }
}

impl Div<u64> for Work {
    type Output = Work;

    fn div(self, divisor: u64) -> Work {
        Work(self.0 / divisor)
    }
}

/// How far one call of the solver may go.
#[derive(Clone, Copy)]
pub struct Limit {
    /// After this much it pauses where it can, and a later call goes on from there.
    pub turn: Work,
    /// After this much it gives up.
    pub whole: Work,
    /// The user's timeout.
    pub deadline: Instant,
    /// Whether it may give up as soon as there is likely a solution.
    pub only_refutes: bool,
}

impl Limit {
    /// With no pause.
    pub fn of(whole: Work, deadline: Instant) -> Limit {
        Limit { turn: whole, whole, deadline, only_refutes: false }
    }
}

/// What a back end may still spend. Its copies draw on the same meter.
#[derive(Clone, Copy)]
pub struct Budget<'a> {
    meter: &'a Cell<Work>,
    end: Work,
    deadline: Instant,
}

impl<'a> Budget<'a> {
    pub fn new(meter: &'a Cell<Work>, limit: Limit) -> Budget<'a> {
        Budget { meter, end: meter.get() + limit.whole, deadline: limit.deadline }
    }

    pub fn at_most(self, work: Work) -> Budget<'a> {
        Budget { end: self.end.min(self.spent() + work), ..self }
    }

    pub fn spend(self, work: Work) {
        self.meter.update(|spent| spent + work);
    }

    pub fn spent(self) -> Work {
        self.meter.get()
    }

    pub fn left(self) -> Work {
        self.end - self.spent()
    }

    pub fn deadline(self) -> Instant {
        self.deadline
    }

    pub fn is_up(self) -> bool {
        self.left() == Work::NONE || Instant::now() >= self.deadline
    }
}
