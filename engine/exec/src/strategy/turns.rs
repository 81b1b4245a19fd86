//! One search of the portfolio, as a task that runs for a turn at a time.

use std::pin::Pin;
use std::task::{self, Poll, Waker};
use std::time::{Duration, Instant};

use membound_solver::Work;

use super::schedule;
use super::searches::{explore, explore_preempted, fold, induct, sample};
use crate::context::{Halt, Setup, Standing};
use crate::interp::Policy;
use crate::machine::Loops;
use crate::options::{Driver, Merging};
use crate::outcome::Outcome;

/// The lead's turns, which set the pace, and the first ones of the others.
const SHORT_TURN: Work = Work::millis(1);
pub(super) const TURN: Work = Work::millis(4);

/// A search other than the lead gives up at this size, to leave it the memory.
const LARGEST_RIVAL: usize = 800_000;
const LARGEST_OUTSIDER: usize = 150_000;
const LARGEST_BY_POSITION: usize = 6_000_000;

/// So does one that keeps many states apart, unless they were so cheap to make that they are small.
const MANY_STATES: usize = 20_000;
const CHEAP_STATE: Work = Work::nanos(20_000);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// The one that sets the pace, and whose reasons are given if none settles the matter.
    Lead,
    ByShape,
    ByPosition,
    ByPath,
    Circuit,
    Induction,
    /// Induction over the shapes of the heap.
    Shapes,
    /// It unrolls loops this far, and then starts again with twice the bound.
    Shallow(Policy, u64),
    /// It follows the schedules with so many preemptions, and then starts again with one more.
    Preempted(u64),
    Samples,
}

impl Role {
    pub fn is_inductive(self) -> bool {
        matches!(self, Role::Induction | Role::Shapes)
    }

    pub fn unrolls_fully(self) -> bool {
        matches!(self, Role::Lead | Role::ByShape | Role::ByPosition | Role::ByPath | Role::Circuit)
    }
}

type Task<'p> = Pin<Box<dyn Future<Output = Option<Outcome>> + 'p>>;

pub(super) struct Search<'p> {
    role: Role,
    setup: Setup<'p>,
    /// Absent before its first turn, and after its last.
    task: Option<Task<'p>>,
    is_over: bool,
    /// Only for the log, to compare with its work.
    time: Duration,
}

impl<'p> Search<'p> {
    pub fn new(role: Role, setup: &Setup<'p>) -> Search<'p> {
        let setup = setup.with_new_ration();
        Search { role, setup, task: None, is_over: false, time: Duration::ZERO }
    }

    pub fn role(&self) -> Role {
        self.role
    }

    pub fn setup(&self) -> &Setup<'p> {
        &self.setup
    }

    pub fn is_over(&self) -> bool {
        self.is_over
    }

    pub fn time(&self) -> Duration {
        self.time
    }

    /// For one that has ended. It keeps its standing.
    pub fn start_again(&mut self, role: Role) {
        (self.role, self.is_over) = (role, false);
    }

    pub fn standing(&self) -> Standing {
        self.setup.ration().standing()
    }

    fn begin(&self) -> Task<'p> {
        let (setup, role) = (self.setup.clone(), self.role);
        Box::pin(async move {
            let (policy, loops) = match (role, setup.options().merging) {
                (Role::Samples, _) => return sample(setup).await,
                (Role::Induction, _) | (Role::Lead, Merging::Inductive) => {
                    return Some(induct(setup).await);
                }
                (Role::Shapes, _) | (Role::Lead, Merging::Folding) => {
                    return Some(fold(setup).await);
                }
                (Role::Preempted(most), _) => return Some(explore_preempted(setup, most).await),
                (Role::Lead, Merging::Adaptive) if setup.options().driver == Driver::Audit => {
                    (Policy::ByShape, Loops::Unrolled)
                }
                (Role::Shallow(policy, bound), _) => (policy, Loops::Shallow(bound)),
                (Role::ByShape, _) | (Role::Lead, Merging::ByShape) => {
                    (Policy::ByShape, Loops::Unrolled)
                }
                (Role::ByPosition, _) | (Role::Lead, Merging::ByPosition) => {
                    (Policy::ByPosition, Loops::Unrolled)
                }
                (Role::Circuit, _) | (Role::Lead, Merging::Circuit) => {
                    (Policy::Circuit, Loops::Unrolled)
                }
                (Role::ByPath, _) | (Role::Lead, Merging::Never) => {
                    (Policy::Never, Loops::Unrolled)
                }
                (Role::Lead, Merging::Adaptive | Merging::Always) => {
                    (Policy::Always, Loops::Unrolled)
                }
            };
            Some(explore(setup, policy, loops).await)
        })
    }

    /// Gives its outcome if it has ended with one.
    fn resume(&mut self) -> Option<Outcome> {
        let _span = tracing::debug_span!("search", role = ?self.role).entered();
        let mut task = self.task.take().unwrap_or_else(|| self.begin());
        let started = Instant::now();
        let polled = task.as_mut().poll(&mut task::Context::from_waker(Waker::noop()));
        self.time += started.elapsed();
        let Poll::Ready(outcome) = polled else {
            self.task = Some(task);
            return None;
        };
        tracing::debug!(verdict = ?outcome.as_ref().map(Outcome::verdict), "ended");
        self.is_over = true;
        outcome
    }

    pub fn take_turn(&mut self) -> Option<Outcome> {
        let longest = if self.role == Role::Lead { SHORT_TURN } else { TURN };
        self.setup.ration().grant((self.standing().spent / 4).clamp(SHORT_TURN, longest));
        self.resume()
    }

    /// Has it say what it has got, unless it is over.
    pub fn stop(&mut self, why: Halt) -> Option<Outcome> {
        self.setup.ration().stop(why);
        if self.is_over { None } else { self.resume() }
    }

    pub fn is_too_large(&self) -> bool {
        let Standing { size, waiting_states, spent, follows_positions, .. } = self.standing();
        let largest = match self.role {
            Role::ByPosition if follows_positions => LARGEST_BY_POSITION,
            Role::ByPath if !schedule::has_short_loops(self.standing()) => LARGEST_OUTSIDER,
            _ => LARGEST_RIVAL,
        };
        size > largest
            || waiting_states > MANY_STATES && spent > CHEAP_STATE * waiting_states as u64
    }

    pub fn abandon(&mut self) {
        (self.task, self.is_over) = (None, true);
    }
}
