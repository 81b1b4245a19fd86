//! Leaving a call, by returning or by unwinding, and going on in its caller.

use membound_ir::{Type, Unwind};
use membound_term::Cond;
use smallvec::SmallVec;

use super::Next;
use super::finds::carry_find;
use super::heads::live_head;
use super::signature::reshape;
use super::worklist::CANDIDATES;
use super::{Event, Interpreter, Policy};
use crate::context::{Context, Ending, State, Step, Stop};
use crate::diagnosis::{Fault, Rule};
use crate::thread::Code;
use crate::thread::OnReturn;
use crate::value::Value;

pub type Results = SmallVec<[Value; 2]>;

/// A state that has left a call.
pub struct Exit {
    pub(super) state: State,
    /// Absent when it is unwinding.
    pub(super) results: Option<Results>,
}

impl Exit {
    pub fn runs(&self) -> Cond {
        self.state.guard()
    }

    pub fn is_unwinding(&self) -> bool {
        self.results.is_none()
    }

    pub fn into_parts(self) -> (State, Option<Results>) {
        (self.state, self.results)
    }

    fn values(&self) -> (&State, &[Value]) {
        (&self.state, self.results.as_deref().unwrap_or_default())
    }

    /// Merges it with one of the others, or else adds it to them. `types` are those of the results.
    pub(super) fn join(
        self,
        cx: &mut Context,
        policy: Policy,
        others: &mut Vec<Exit>,
        types: &[Type],
    ) {
        let suits = |other: &&mut Exit| {
            other.is_unwinding() == self.is_unwinding()
                && policy.may_merge(cx, other.values(), self.values())
        };
        match others.iter_mut().rev().take(CANDIDATES).find(suits) {
            Some(Exit { state, results }) => cx.merge(
                (state, results.as_deref_mut().unwrap_or_default()),
                (self.state, self.results.as_deref().unwrap_or_default()),
                types.iter().map(|ty| ty.width),
            ),
            None => others.push(self),
        }
    }
}

impl Interpreter<'_> {
    /// Goes straight on in the caller if the current state is the only one in a plain call.
    #[inline(always)]
    pub(super) fn return_plainly(&mut self) -> bool {
        self.gate.end_frame_slots();
        let thread = self.cx_ref().thread();
        if self.worklist().is_some()
            || thread.frame().on_return() != OnReturn::default()
            || thread.depth() == 1
        {
            return false;
        }
        self.gate.pop_frame();
        self.take_results();
        true
    }

    #[inline(never)]
    pub(super) fn return_in_general(&mut self, code: &Code) -> Stop {
        let results = Some(std::mem::take(&mut self.results));
        self.exit_with(results, &code.function().signature.results)
    }

    /// The current state unwinds out of the innermost frame.
    pub(super) fn unwind(&mut self) -> Stop {
        self.gate.end_frame_slots();
        self.exit_with(None, &[])
    }

    fn exit_with(&mut self, results: Option<Results>, types: &[Type]) -> Stop {
        let mut state = self.cx().take_state();
        state.set_head(live_head(self.cx(), state.head(), u32::MAX));
        let depth = self.cx().thread().depth() - 1;
        carry_find(self.cx(), &mut state, depth);
        let (policy, (worklist, cx)) = (self.policy, self.worklist_mut());
        Exit { state, results }.join(cx, policy, &mut worklist.exits, types);
        cx.end(Ending::Moved)
    }

    /// No state is left in the innermost frame, and `self.exits` has those that got out.
    pub(super) fn leave_frame(&mut self) -> Option<Event> {
        let (callee, on_return) =
            (self.cx().code().clone(), self.cx().thread().frame().on_return());
        self.gate.pop_frame();
        if on_return.reshapes {
            let cx = self.gate.cx();
            let caller = cx.code().clone();
            let expected = &caller.call_at(cx.thread().pc()).signature.results;
            for results in self.exits.iter_mut().filter_map(|exit| exit.results.as_mut()) {
                *results = reshape(cx, results, &callee.function().signature.results, expected);
            }
        }
        self.next = Next::Delivery;
        on_return.is_awaited.then_some(Event::Returned)
    }

    /// Gives the current state its results, and moves on from the call.
    #[inline(always)]
    fn take_results(&mut self) {
        self.gate.cx().thread_mut().finish_call(&self.results);
    }

    /// Sends on all the states that have left the call at the thread's instruction.
    pub(super) fn deliver(&mut self) -> Step<Option<Event>> {
        if self.cx().thread().depth() == 0 {
            return Ok(Some(Event::Done));
        }
        self.cx().thread_mut().set_arguments(&[]);
        if let Some(symbol) = self.next_target() {
            let code = self.cx().code().clone();
            return self.call_symbol(&code, symbol);
        }
        self.next = Next::Instruction;
        if !self.exits.is_empty() {
            self.route_exits();
        }
        if self.cx().guard() != Cond::FALSE {
            self.take_results();
        }
        Ok(None)
    }

    /// One that returns becomes the current state, unless there is one.
    fn route_exits(&mut self) {
        let (code, pc) = (self.cx().code().clone(), self.cx().thread().pc());
        let (call, mut exits) = (code.call_at(pc), std::mem::take(&mut self.exits));
        let mut current = self.cx().take_state();
        if current.guard() == Cond::FALSE
            && let Some(index) = exits.iter().position(|exit| !exit.is_unwinding())
        {
            let Exit { state, results } = exits.swap_remove(index);
            (current, self.results) = (state, results.unwrap_or_default());
        }
        for Exit { state, results } in exits {
            match (results, call.unwind) {
                (Some(results), _) => {
                    self.wait_within_block(pc + 1, state, call.results.iter().copied().zip(results))
                }
                (None, Unwind::ToPad(pad)) => self.wait_at(&code, pad, state),
                (None, Unwind::ToCaller) => {
                    self.cx().resume(state);
                    self.unwind();
                }
                (None, Unwind::Never) => {
                    self.cx().resume(state);
                    self.cx().fail(Fault::Breaks(Rule::ForbiddenUnwinding));
                }
            }
        }
        self.cx().resume(current);
    }

    /// A shim's result for the current state.
    pub fn give(&mut self, result: Value) {
        self.results.push(result);
    }

    /// The current state returns from a shim with what it was given, so that another can have a turn.
    pub fn set_return_aside(&mut self) {
        let (cx, results) = (self.gate.cx(), Some(std::mem::take(&mut self.results)));
        let caller = cx.code().clone();
        let types = &caller.call_at(cx.thread().pc()).signature.results;
        Exit { state: cx.take_state(), results }.join(cx, self.policy, &mut self.exits, types);
    }

    /// The current state unwinds out of a shim.
    pub fn throw(&mut self, exception: Value) -> Stop {
        self.cx().state().set_exception(exception);
        let state = self.cx().take_state();
        self.exits.push(Exit { state, results: None });
        self.cx().end(Ending::Moved)
    }

    /// After [`Event::Returned`], all the states that have left the frame.
    pub fn exits(&self) -> &[Exit] {
        &self.exits
    }

    /// The same once the outermost call is done.
    pub fn take_exits(&mut self) -> Vec<Exit> {
        std::mem::take(&mut self.exits)
    }
}
