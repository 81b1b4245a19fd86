//! When loops and recursion stop: at the user's bound, at the budget, or when no run goes on.

use std::time::{Duration, Instant};

use membound_ir::{LoopId, Origin};
use membound_term::Cond;

use super::code::Code;
use super::control::Activation;
use super::state::Ending;
use super::{Halt, Machine, Step, Stop, cycles};
use crate::search::Loops;
use crate::{Reason, ReasonKind, Stack, Termination};

/// Rounds that the inputs do not decide are cheap, so they get this many times the budget.
const CONCRETE_ALLOWANCE: u64 = 1 << 16;

/// A loop with more rounds than this that depend on the inputs seldom ends at all, so it is
/// unrolled for only a sixth of the time.
const SELDOM_ENDS: u64 = 256;

/// Each call in progress takes some of the executor's own stack.
const DEEPEST: usize = 100_000;

/// How far a loop or a recursion has gone.
#[derive(Clone, Copy)]
pub struct Progress {
    pub rounds: u64,
    /// The rounds that lost some runs.
    deciding_rounds: u32,
    /// After how many of those to ask whether any run is left.
    next_question: u32,
    guard: Cond,
}

#[derive(Clone, Copy)]
enum Repetition {
    Loop(LoopId),
    Recursion,
}

impl Progress {
    const LOOP: Progress =
        Progress { rounds: 0, deciding_rounds: 0, next_question: 3, guard: Cond::TRUE };

    /// Recursion can branch, so rounds that no run takes cost far more than in a loop.
    pub fn first_call(guard: Cond) -> Progress {
        Progress { next_question: 1, guard, ..Progress::LOOP }
    }
}

impl Machine<'_> {
    /// Takes the back edge, and returns the instruction to go on at.
    #[inline]
    pub(super) fn repeat(
        &mut self,
        code: &Code,
        activation: &mut Activation,
        of: LoopId,
    ) -> Step<u32> {
        let repeated = &code.function.loops[of.index()];
        if activation.loops.is_empty() {
            activation.loops.resize(code.function.loops.len(), Progress::LOOP);
        }
        activation.loops[of.index() + 1..repeated.nested_end.index()].fill(Progress::LOOP);
        if matches!(self.task.loops, Loops::Summarised { .. }) {
            self.summarise_if_long(code, activation, of)?;
        }
        self.advance(code, &mut activation.loops[of.index()], Repetition::Loop(of))?;
        let is_due = self.options.termination == Termination::Required
            || repeated.must_progress
                && cycles::is_worth_a_look(activation.loops[of.index()].rounds);
        if is_due && !self.inducer.is_trial() {
            self.look_for_cycle(code, activation, of)?;
        }
        code.visited[repeated.head.index()].set(true);
        Ok(code.function.blocks[repeated.head.index()].start)
    }

    /// Ends the current state unless the loop is to be unrolled further.
    #[inline(never)]
    fn summarise_if_long(&mut self, code: &Code, activation: &mut Activation, of: LoopId) -> Step {
        if self.arrives(code, activation.base, of) {
            return Err(self.end(Ending::Summarised));
        }
        let site = self.site(0);
        if self.lessons.long_loops.contains(&site) {
            self.induct(code, activation, of)?;
            return Err(self.end(Ending::Summarised));
        }
        let rounds = activation.loops[of.index()].deciding_rounds;
        if self.task.loops == (Loops::Summarised { after: rounds })
            && !self.inputs.is_drawing()
            && self.is_possible(self.guard())
        {
            self.lessons.long_loops.insert(site);
            return Err(self.halt(Halt::Restart));
        }
        Ok(())
    }

    /// When a round that is short of a proof stops.
    pub(super) fn end_of_patience(&self) -> Instant {
        let spared = if self.lessons.budget > SELDOM_ENDS {
            self.options.timeout / 6 * 5
        } else {
            Duration::ZERO
        };
        self.task.deadline.checked_sub(spared).unwrap_or(self.task.deadline)
    }

    /// The loop is one of the innermost frame's.
    pub(super) fn loop_stack(&self, code: &Code, of: LoopId) -> Stack {
        self.source_stack(&self.loop_trace(code, of))
    }

    pub(super) fn loop_trace(&self, code: &Code, of: LoopId) -> super::stack::Trace {
        let mut trace = self.trace();
        if let Some(innermost) = trace.first_mut().filter(|frame| frame.0 == code.symbol) {
            innermost.1 = code.function.loops[of.index()].location;
        }
        trace
    }

    /// Counts a call of a function that is already in progress.
    #[inline(never)]
    pub(super) fn recurse(&mut self, code: &Code, mut progress: Progress) -> Step<Progress> {
        if self.frames.len() >= DEEPEST {
            let message =
                format!("calls of `{}` nest more than {DEEPEST} deep", self.name(code.symbol));
            let reason = self.reason(ReasonKind::BoundReached, message);
            return Err(self.end(Ending::Unexplored(reason)));
        }
        self.advance(code, &mut progress, Repetition::Recursion)?;
        Ok(progress)
    }

    #[inline]
    fn advance(&mut self, code: &Code, progress: &mut Progress, what: Repetition) -> Step {
        self.keep_time()?;
        progress.rounds += 1;
        if self.guard() == Cond::TRUE && self.options.unwind.is_none() {
            return Ok(());
        }
        self.advance_guarded(code, progress, what)
    }

    #[inline(never)]
    fn advance_guarded(&mut self, code: &Code, progress: &mut Progress, what: Repetition) -> Step {
        let decided = std::mem::replace(&mut progress.guard, self.guard()) != self.guard();
        progress.deciding_rounds += u32::from(decided);
        if matches!(what, Repetition::Loop(_)) && !self.is_replay() && !self.inputs.is_drawing() {
            self.task.longest_loop.update(|longest| longest.max(progress.deciding_rounds));
        }
        let is_due = decided && progress.deciding_rounds >= progress.next_question;
        if is_due || progress.rounds >= 256 && progress.rounds.is_power_of_two() {
            let calls = self.solver.calls();
            if !self.is_possible(self.guard()) {
                return Err(self.end(Ending::Impossible));
            }
            // A round costs far less than a query, so ask rarely while the answers are dear.
            let patience = if self.solver.calls() > calls { 2 } else { 8 };
            progress.next_question =
                progress.deciding_rounds + 1 + progress.deciding_rounds / patience;
        }
        if self.is_replay() {
            return Ok(());
        }
        if u64::from(progress.deciding_rounds) > SELDOM_ENDS
            && Instant::now() > self.end_of_patience()
        {
            return Err(self.halt(Halt::OutOfTime));
        }
        let is_ours = code.origin == Origin::Model || self.inputs.is_drawing();
        let budget = self.lessons.budget;
        match self.options.unwind {
            Some(bound) if !is_ours && progress.rounds > bound => {
                Err(self.give_up(code, what, bound, Ending::Unexplored))
            }
            Some(_) if !is_ours => Ok(()),
            _ if u64::from(progress.deciding_rounds) > budget
                || progress.rounds > budget * CONCRETE_ALLOWANCE =>
            {
                Err(self.give_up(code, what, progress.rounds - 1, Ending::OverBudget))
            }
            _ => Ok(()),
        }
    }

    fn give_up(
        &mut self,
        code: &Code,
        what: Repetition,
        rounds: u64,
        ending: fn(Reason) -> Ending,
    ) -> Stop {
        let name = self.name(code.symbol);
        let (message, trace) = match what {
            Repetition::Loop(of) => (
                format!("a loop in `{name}` can run more than {rounds} iterations"),
                self.loop_trace(code, of),
            ),
            Repetition::Recursion => (
                format!("`{name}` can make more than {rounds} nested recursive calls"),
                self.trace(),
            ),
        };
        let stack = self.source_stack(&trace);
        self.end(ending(Reason { kind: ReasonKind::BoundReached, message, stack }))
    }
}
