//! When loops and recursion stop: at the user's bound, at the budget, or when no run goes on.

use membound_ir::{LoopId, Origin};
use membound_term::Cond;

use super::{Loops, Machine, Plan};
use crate::context::{Context, Ending, Step};
use crate::diagnosis::{Doubt, Repetition};
use crate::interp::Policy;
use crate::ledger::Unexplored;
use crate::thread::Progress;

/// Iterations that the inputs do not decide are cheap, so they get this many times the budget.
const CONCRETE_ALLOWANCE: u64 = 1 << 16;

/// So many of them make a loop as long as one that the inputs decide, so that induction gets to `loop {}`.
const AS_ONE_DECIDING: u64 = 1 << 14;

/// A loop with more iterations than this that depend on the inputs seldom ends at all.
pub const SELDOM_ENDS: u64 = 256;

/// No real stack holds more frames than this.
const DEEPEST: usize = 100_000;

impl Machine<'_> {
    /// Takes the back edge that the current state is at, or ends the state.
    pub async fn repeat(&mut self, of: LoopId) -> Step {
        let mut progress = *self.cx().thread_mut().frame_mut().repeat(of);
        self.advance(&mut progress, Repetition::Loop(of)).await?;
        let cx = self.interp.cx();
        *cx.thread_mut().frame_mut().repeat(of) = progress;
        if !self.plan.loops.are_folded() {
            self.cycles.look(cx, of, progress.iterations())?;
        }
        self.interp.repeat(of);
        Ok(())
    }

    /// Counts the call just made, of a function that was in progress.
    pub async fn recurse(&mut self) -> Step {
        let cx = self.cx();
        if cx.thread().depth() > DEEPEST {
            let doubt = Doubt::TooDeep(cx.name(cx.code().symbol()).to_owned(), DEEPEST);
            return Err(cx.end(Ending::Unexplored(Unexplored::new(
                cx.guard(),
                doubt,
                cx.thread().trace_from(1),
            ))));
        }
        let mut progress = cx.thread().frame().recursion();
        self.advance(&mut progress, Repetition::Recursion).await?;
        self.cx().thread_mut().frame_mut().set_recursion(progress);
        Ok(())
    }

    async fn advance(&mut self, progress: &mut Progress, what: Repetition) -> Step {
        let (plan, cx) = (self.plan, self.cx());
        let guard = cx.guard();
        let is_question_due = progress.advance(guard);
        if guard == Cond::TRUE && cx.options().unwind.is_none() {
            return Ok(());
        }
        // A sealed guard holds all the earlier iterations, which would be dear to ask about.
        if is_question_due && plan.policy != Policy::ByCursors {
            let calls = cx.solver_calls();
            if !cx.is_possible(guard).await? {
                return Err(cx.end(Ending::Impossible));
            }
            // An iteration costs far less than a query, so ask rarely while the answers are dear.
            progress.postpone_question(if cx.solver_calls() > calls { 2 } else { 8 });
        }
        if cx.is_replay() { Ok(()) } else { enforce_bounds(cx, plan, *progress, what) }
    }
}

fn enforce_bounds(cx: &mut Context, plan: Plan, progress: Progress, what: Repetition) -> Step {
    let (iterations, deciding) = (progress.iterations(), u64::from(progress.deciding()));
    if !cx.thread().is_drawing() {
        cx.ration().report(|standing| {
            let longest = match what {
                Repetition::Loop(_) => &mut standing.longest_loop,
                Repetition::Recursion => &mut standing.deepest_recursion,
            };
            let likened = (iterations / AS_ONE_DECIDING).try_into().unwrap_or(u32::MAX);
            *longest = progress.deciding().max(likened).max(*longest);
            standing.seems_endless |= deciding > SELDOM_ENDS && plan.budget > SELDOM_ENDS;
        });
    }
    // The loops of the models and of `any` are not the user's to bound.
    let is_users = cx.code().origin() != Origin::Model && !cx.thread().is_drawing();
    let bound = cx.options().unwind.filter(|_| is_users);
    let budget = match plan.loops {
        Loops::Shallow(most) if !cx.thread().is_drawing() => Some(most),
        _ => bound.is_none().then_some(plan.budget),
    };
    let is_over_bound = bound.is_some_and(|bound| iterations > bound);
    if !is_over_bound
        && budget.is_none_or(|most| deciding <= most && iterations <= most * CONCRETE_ALLOWANCE)
    {
        return Ok(());
    }
    let trace = match what {
        Repetition::Loop(of) => cx.thread().loop_trace(of),
        Repetition::Recursion => cx.thread().trace_from(1),
    };
    let doubt = Doubt::Bound(what, cx.name(cx.code().symbol()).to_owned(), iterations - 1);
    let unexplored = Unexplored::new(cx.guard(), doubt, trace);
    Err(cx.end(Ending::Unexplored(if is_over_bound {
        unexplored
    } else {
        unexplored.over_budget()
    })))
}
