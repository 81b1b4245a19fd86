//! The only ways for runs to end. Each says why, so that none is lost on the way to `proved`.

use membound_term::Cond;

use super::Context;
use crate::diagnosis::{Doubt, Gap, Obstacle};
use crate::ledger::{Unexplored, Witness};
use crate::outcome::FindingKind;
use crate::thread::Trace;

pub type Step<T = ()> = Result<T, Stop>;

/// Why the current state goes no further.
#[derive(Clone, Copy)]
pub enum Stop {
    /// Other states may go on.
    Ended(Ended),
    /// The whole pass is over.
    Halted(Halt),
}

/// Only [`Context::end`] makes one.
#[derive(Clone, Copy)]
pub struct Ended(());

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    OutOfTime,
    /// The work that was allowed is used up.
    Enough,
    /// The refinements have changed.
    Restart,
    /// A loop has no summary; the ledger has the obstacle.
    NotInductive,
    /// A read was cut short.
    Overrun,
}

impl From<Halt> for Stop {
    fn from(why: Halt) -> Stop {
        Stop::Halted(why)
    }
}

pub enum Ending {
    /// No run is left in it.
    Impossible,
    /// An obligation fails in all of its runs.
    Failed,
    /// It lives on in a worklist or among the exits of a call.
    Moved,
    /// It is at the head of a loop whose summary covers it.
    Summarised,
    /// Another execution of the threads shows all that this one could.
    Redundant,
    Finished,
    Panicked,
    Unexplored(Unexplored),
}

/// Keeps the state that ended from ending the others. Tells whether it goes on.
pub fn survive(step: Step) -> Step<bool> {
    match step {
        Ok(()) => Ok(true),
        Err(Stop::Ended(_)) => Ok(false),
        Err(halted) => Err(halted),
    }
}

impl Context<'_> {
    pub fn end(&mut self, ending: Ending) -> Stop {
        if matches!(ending, Ending::Panicked) {
            self.halt_where(Cond::TRUE);
        }
        let runs = self.take_state().guard;
        match ending {
            Ending::Redundant if self.options().cross_check => {
                self.ledger.witness(Witness::AssumedAway, runs)
            }
            Ending::Redundant => {}
            Ending::Impossible | Ending::Failed | Ending::Moved | Ending::Summarised => {}
            Ending::Finished => self.ledger.witness(Witness::Finished, runs),
            Ending::Panicked => self.ledger.witness(Witness::Panicked, runs),
            Ending::Unexplored(unexplored) => self.ledger.leave(unexplored),
        }
        Stop::Ended(Ended(()))
    }

    pub fn give_up(&mut self, gap: Gap) -> Stop {
        self.end(Ending::Unexplored(Unexplored::new(self.guard(), gap.into(), self.thread.trace())))
    }

    /// Gives up the runs in which `cond` holds.
    pub fn give_up_when(&mut self, cond: Cond, gap: Gap) -> Step {
        let runs = self.within(cond);
        self.ledger.leave(Unexplored::new(runs, gap.into(), self.thread.trace()));
        self.restrict(!cond)
    }

    /// Rules out a proof, whichever runs there are.
    pub fn doubt(&mut self, doubt: Doubt) {
        self.ledger.leave(Unexplored::new(Cond::TRUE, doubt, Trace::new()));
    }

    pub fn forget_exposures(&mut self) {
        self.has_forgotten_exposures = !self.allows_everywhere(FindingKind::Aliasing);
    }

    /// An object has been found by its address alone, so its rights are those that were exposed.
    pub fn rely_on_exposures(&mut self) {
        if self.has_forgotten_exposures {
            self.doubt(Doubt::NotInductive(Obstacle::HidesPointer));
        }
    }

    /// Ends the runs in which `cond` holds.
    pub fn end_when(&mut self, cond: Cond, how: Witness) -> Step {
        let runs = self.within(cond);
        self.ledger.witness(how, runs);
        self.halt_where(!cond);
        self.restrict(!cond)
    }

    /// Drops the runs in which `cond` does not hold, as the harness or a contract asks.
    pub fn assume(&mut self, cond: Cond) -> Step {
        if self.options().cross_check {
            self.end_when(!cond, Witness::AssumedAway)
        } else {
            self.halt_where(!cond);
            self.restrict(cond)
        }
    }

    /// Keeps the runs in which `cond` holds. The caller accounts for the others.
    pub fn restrict(&mut self, cond: Cond) -> Step {
        self.state.guard = self.within(cond);
        if self.state.guard == Cond::FALSE { Err(self.end(Ending::Impossible)) } else { Ok(()) }
    }
}
