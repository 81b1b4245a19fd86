//! A set of runs that are at the same point, and the only way for one to end.

use membound_term::Cond;

use super::{Machine, Step, Stop};
use crate::memory::{Memory, Merger};
use crate::value::Value;
use crate::{Reason, ReasonKind};

#[derive(Clone)]
pub struct State {
    /// Which runs these are. The guards of different states are disjoint.
    pub guard: Cond,
    pub memory: Memory,
    /// The pointer being thrown, while unwinding.
    pub exception: Value,
    /// Whether a macro in the harness's own body raised the latest panic.
    pub own_panic: Cond,
    /// How many recorded inputs a replay has used.
    pub draws_used: usize,
}

impl State {
    pub fn initial() -> State {
        State { guard: Cond::TRUE, ..State::default() }
    }
}

impl Default for State {
    /// No run at all.
    fn default() -> State {
        State {
            guard: Cond::FALSE,
            memory: Memory::default(),
            exception: Value::Undefined,
            own_panic: Cond::FALSE,
            draws_used: 0,
        }
    }
}

/// Every state that goes no further says why, so that none is lost on the way to `proved`.
pub enum Ending {
    /// No run is left in it, or an `assume` dropped them.
    Impossible,
    /// A recorded check fails in all of its runs.
    Failed,
    /// It lives on in a worklist or among the exits of a call.
    Moved,
    /// It is at the head of a loop whose summary covers it.
    Summarised,
    /// The harness returned or the program exited.
    Finished,
    /// A panic that the harness accepts has unwound it.
    Panicked,
    Unexplored(Reason),
    /// Unexplored, until a round with a larger budget.
    OverBudget(Reason),
}

/// Only [`Machine::end`] makes one.
pub struct Ended(());

impl Machine<'_> {
    pub(super) fn end(&mut self, ending: Ending) -> Stop {
        let guard = std::mem::take(&mut self.state).guard;
        match ending {
            Ending::Impossible | Ending::Failed | Ending::Moved | Ending::Summarised => {}
            Ending::Finished => self.ledger.finished.push(guard),
            Ending::Panicked => self.ledger.panicked.push(guard),
            Ending::Unexplored(reason) => self.ledger.leave_unexplored(guard, reason),
            Ending::OverBudget(reason) => self.ledger.over_budget.push((guard, reason)),
        }
        Stop::Ended(Ended(()))
    }

    pub(super) fn reason(&self, kind: ReasonKind, message: String) -> Reason {
        Reason { kind, message, stack: self.source_stack(&self.trace()) }
    }

    pub(super) fn unsupported(&mut self, what: String) -> Stop {
        let reason = self.reason(ReasonKind::Unsupported, what);
        self.end(Ending::Unexplored(reason))
    }

    /// Gives up the runs in which `cond` holds.
    pub(super) fn unsupported_when(&mut self, cond: Cond, what: String) -> Step {
        let (runs, reason) = (self.within(cond), self.reason(ReasonKind::Unsupported, what));
        self.ledger.leave_unexplored(runs, reason);
        self.restrict(!cond)
    }

    /// Keeps the runs in which `cond` holds. The caller accounts for the others.
    pub(super) fn restrict(&mut self, cond: Cond) -> Step {
        self.state.guard = self.within(cond);
        if self.state.guard == Cond::FALSE { Err(self.end(Ending::Impossible)) } else { Ok(()) }
    }

    /// Merges `theirs` into `ours`, along with values of the given widths that each holds.
    pub(super) fn merge(
        &mut self,
        (ours, our_values): (&mut State, &mut [Value]),
        (theirs, their_values): (State, &[Value]),
        widths: impl Iterator<Item = u32>,
    ) {
        self.stats.merges += 1;
        let pointer_width = self.pointer_width();
        let mut merger = Merger::new(&mut self.values, ours.guard, theirs.guard);
        for ((ours, &theirs), width) in our_values.iter_mut().zip(their_values).zip(widths) {
            *ours = merger.value(*ours, theirs, width);
        }
        ours.exception = merger.value(ours.exception, theirs.exception, pointer_width);
        ours.own_panic = merger.cond(ours.own_panic, theirs.own_panic);
        ours.draws_used = ours.draws_used.max(theirs.draws_used);
        let initial = |id| self.globals.initial(id).expect("a written global was loaded").clone();
        ours.memory.merge(theirs.memory, &mut merger, initial);
        ours.guard = merger.guard();
    }
}
