//! Making calls, directly and through pointers.

use std::rc::Rc;

use membound_ir::Callee;
use membound_ir::{Call, SymbolId, SymbolKind};
use membound_term::Cond;
use smallvec::SmallVec;

use super::Next;
use super::signature::is_plain;
use super::{Event, Exit, Interpreter};
use crate::context::{Context, Ending, State, Step};
use crate::diagnosis::{Fault, Rule, Use};
use crate::semantics::resolve;
use crate::thread::Code;
use crate::value::{Region, Value};

/// A call through a pointer with several targets, which are called one after another.
pub(super) struct Dispatch {
    /// How many frames there are at the call.
    depth: usize,
    arguments: Vec<Value>,
    /// The targets yet to be called, the next one last.
    pending: Vec<(State, SymbolId)>,
    /// The states that have left the earlier ones.
    exits: Vec<Exit>,
}

impl Interpreter<'_> {
    /// Passes the arguments. Enters the function or gets past it too, if there is nothing to check
    /// or to report.
    #[inline(always)]
    pub(super) fn call_plainly(&mut self, caller: &Code, base: usize, call: &Call) -> bool {
        for &argument in &call.args {
            let value = self.operand(caller, base, argument);
            self.cx().thread_mut().push_argument(value);
        }
        let Callee::Direct(symbol) = call.callee else { return false };
        let Some(Some((code, shortcut))) = self.defined.get(symbol.index()) else { return false };
        if let Some(results) =
            shortcut.and_then(|it| it.results(self.cx_ref().thread().arguments()))
        {
            let thread = self.gate.cx().thread_mut();
            thread.set_arguments(&[]);
            thread.finish_call(results);
            return true;
        }
        let needs_event =
            shortcut.is_some_and(|it| it.needs_event(self.cx_ref().thread().arguments()));
        if needs_event || !is_plain(caller, call, code) || code.is_in_progress() {
            return false;
        }
        self.push_frame(code.clone(), base + caller.function().registers.len());
        true
    }

    #[inline(always)]
    fn push_frame(&mut self, code: Rc<Code>, base: usize) {
        if let Some(journal) = &mut self.journal {
            journal.note_call(self.gate.cx_ref());
        }
        let (first_slot, guard) = (self.gate.serials().next(Region::Stack), self.cx().guard());
        self.cx().thread_mut().push(code, base, first_slot, guard);
    }

    /// The arguments have been passed.
    #[inline(never)]
    pub(super) fn call(&mut self, caller: &Code, base: usize, call: &Call) -> Step<Option<Event>> {
        self.next = Next::Delivery;
        let pointer = match call.callee {
            Callee::Direct(symbol) => return self.call_symbol(caller, symbol),
            Callee::Indirect(pointer) => self.operand(caller, base, pointer),
        };
        let cx = self.cx();
        let targets = functions_behind(cx, pointer)?;
        if let [(_, only)] = *targets {
            return self.call_symbol(caller, only);
        }
        let pending = targets
            .into_iter()
            .rev()
            .filter_map(|(when, symbol)| Some((cx.copy_where(when)?, symbol)))
            .collect();
        let (depth, arguments) = (cx.thread().depth(), cx.thread().arguments().to_vec());
        self.dispatches.push(Dispatch { depth, arguments, pending, exits: Vec::new() });
        Err(self.cx().end(Ending::Moved))
    }

    pub(super) fn call_symbol(&mut self, caller: &Code, symbol: SymbolId) -> Step<Option<Event>> {
        self.results.clear();
        let arguments = self.cx_ref().thread().arguments();
        let code = match self.defined.get(symbol.index()) {
            Some(Some((code, shortcut)))
                if !shortcut.is_some_and(|it| it.needs_event(arguments)) =>
            {
                code.clone()
            }
            _ => return Ok(Some(Event::Call(symbol))),
        };
        let pc = self.cx().thread().pc();
        self.enter_as_called(code, caller.call_at(pc)).map(|()| None)
    }

    /// If the call at hand has a further target, prepares its state and its arguments.
    pub(super) fn next_target(&mut self) -> Option<SymbolId> {
        let depth = self.cx().thread().depth();
        let mut dispatch = self.dispatches.pop_if(|dispatch| dispatch.depth == depth)?;
        if self.cx().guard() != Cond::FALSE {
            self.set_return_aside();
        }
        let (cx, policy) = (self.gate.cx(), self.policy);
        let caller = cx.code().clone();
        let types = &caller.call_at(cx.thread().pc()).signature.results;
        for exit in self.exits.drain(..) {
            exit.join(cx, policy, &mut dispatch.exits, types);
        }
        let Some((state, symbol)) = dispatch.pending.pop() else {
            self.exits = dispatch.exits;
            return None;
        };
        cx.resume(state);
        cx.thread_mut().set_arguments(&dispatch.arguments);
        self.dispatches.push(dispatch);
        Some(symbol)
    }

    /// Enters a function with the thread's arguments, which must be as it expects them.
    pub fn enter(&mut self, code: Rc<Code>) {
        let (base, depth) = (self.cx().thread().arguments_start(), self.cx().thread().depth());
        self.next = if code.is_in_progress() { Next::Recursion } else { Next::Instruction };
        self.push_frame(code, base);
        let is_one_of_several = self.dispatches.last().is_some_and(|it| it.depth == depth);
        self.cx().thread_mut().frame_mut().on_return_mut().is_one_of_several = is_one_of_several;
    }

    /// Enters a function with the arguments of this call, unless the two do not agree.
    pub fn enter_as_called(&mut self, code: Rc<Code>, call: &Call) -> Step {
        if !is_plain(self.cx().code(), call, &code) {
            return self.enter_checked(code, call);
        }
        self.enter(code);
        Ok(())
    }

    /// Asks for an [`Event::Returned`] when the frame just entered is left.
    pub fn await_return(&mut self) {
        self.cx().thread_mut().frame_mut().on_return_mut().is_awaited = true;
    }
}

fn functions_behind(cx: &mut Context, pointer: Value) -> Step<SmallVec<[(Cond, SymbolId); 2]>> {
    let mut functions = SmallVec::new();
    for pointee in resolve(cx, pointer, Use::Callee)? {
        let symbol = cx.symbol_of(pointee.object).filter(|_| pointee.object.region == Region::Code);
        let mut is_function = Cond::FALSE;
        if let Some(symbol) = symbol.filter(|&it| cx.program().symbol(it).kind != SymbolKind::Data)
        {
            is_function = !cx.terms().non_zero(pointee.offset);
            functions.push((pointee.when, symbol));
        }
        let fails = cx.terms().and(pointee.when, !is_function);
        cx.check(fails, || Fault::Breaks(Rule::NotAFunction))?;
    }
    Ok(functions)
}
