//! Calls: direct and indirect, and what becomes of the states that come back.

use std::rc::Rc;

use membound_ir::{self as ir, Call, Reg, SymbolId, SymbolKind, Unwind};
use membound_ops::Comparison;
use membound_term::Cond;
use smallvec::SmallVec;

use super::code::{Callee, Code};
use super::control::{Activation, Exit};
use super::loops::Progress;
use super::stack::Frame;
use super::state::State;
use super::{Machine, Step, Stop};
use crate::FindingKind;
use crate::fault::{Fault, Use};
use crate::value::{Region, Value};

/// Keeps the state that stopped from stopping the others.
pub fn survive(step: Step) -> Step<bool> {
    match step {
        Ok(()) => Ok(true),
        Err(Stop::Ended(_)) => Ok(false),
        Err(Stop::Halted) => Err(Stop::Halted),
    }
}

impl Machine<'_> {
    #[inline]
    pub(super) fn call(&mut self, code: &Code, activation: &mut Activation, call: &Call) -> Step {
        let (mark, base, arguments) = (self.exits.len(), activation.base, self.registers.len());
        for &argument in &call.args {
            let value = self.operand(code, base, argument);
            self.registers.push(value);
        }
        let catches =
            matches!(call.unwind, Unwind::ToPad(pad) if code.function.blocks[pad.index()].catches);
        self.catchers += u32::from(catches);
        let returned = match call.callee {
            ir::Callee::Direct(symbol) => self.call_symbol(code, symbol, call, arguments),
            ir::Callee::Indirect(pointer) => {
                let pointer = self.operand(code, base, pointer);
                self.call_pointer(code, pointer, call, arguments)
            }
        };
        self.catchers -= u32::from(catches);
        self.registers.truncate(arguments);
        if self.exits.len() > mark && !matches!(returned, Err(Stop::Halted)) {
            self.route_exits(code, activation, call, mark)?;
        }
        returned?;
        for (reg, &value) in call.results.iter().zip(&self.results) {
            self.registers[base + reg.index()] = value;
        }
        Ok(())
    }

    /// The arguments are the registers from `arguments` on.
    #[inline]
    fn call_symbol(
        &mut self,
        caller: &Code,
        symbol: SymbolId,
        call: &Call,
        arguments: usize,
    ) -> Step {
        let callee = self.callee(symbol);
        self.call_callee(caller, callee, symbol, call, arguments)
    }

    #[inline(always)]
    pub(super) fn call_callee(
        &mut self,
        caller: &Code,
        callee: Callee,
        symbol: SymbolId,
        call: &Call,
        arguments: usize,
    ) -> Step {
        match callee {
            Callee::Code(code) => self.enter_as_called(caller, code, call, arguments),
            Callee::Substitute(it) => self.call_substitute(caller, &it, call, arguments),
            Callee::Primitive(primitive) => self.call_primitive(primitive, symbol, call, arguments),
            Callee::Unavailable(why) => Err(self.unsupported(why.to_string())),
        }
    }

    #[inline(always)]
    pub(super) fn enter_as_called(
        &mut self,
        caller: &Code,
        code: Rc<Code>,
        call: &Call,
        base: usize,
    ) -> Step {
        if super::signature::is_plain(caller, call, &code) {
            self.enter(code, base, None)
        } else {
            self.enter_checked(code, call, base)
        }
    }

    #[inline]
    pub(super) fn enter(&mut self, code: Rc<Code>, base: usize, variadic: Option<Value>) -> Step {
        let outer = code.recursion.get();
        code.recursion.set(Some(match outer {
            None => Progress::first_call(self.guard()),
            Some(progress) => self.recurse(&code, progress)?,
        }));
        if self.is_replay() {
            self.note_call();
        }
        if code.makes_input {
            self.begin_input(code.symbol);
        }
        self.registers.resize(base + code.function.registers.len(), Value::Undefined);
        let (call_pc, first_slot) = (self.pc, self.serials.next_slot());
        self.frames.push(Frame { code: code.clone(), base, call_pc, first_slot, variadic });
        let returned = self.activate(&code, base);
        if !matches!(returned, Err(Stop::Halted)) {
            self.frames.pop();
            self.pc = call_pc;
        }
        code.recursion.set(outer);
        if code.makes_input {
            self.inputs.end_input();
        }
        returned
    }

    #[inline(never)]
    fn call_pointer(
        &mut self,
        caller: &Code,
        pointer: Value,
        call: &Call,
        arguments: usize,
    ) -> Step {
        let mut targets = self.functions_behind(pointer)?;
        if let [(_, only)] = *targets {
            return self.call_symbol(caller, only, call, arguments);
        }
        let passed = self.registers.split_off(arguments);
        let (before, mut exits) = (std::mem::take(&mut self.state), Vec::new());
        for (when, symbol) in targets.drain(..) {
            let guard = self.terms().and(before.guard, when);
            if guard == Cond::FALSE {
                continue;
            }
            self.state = State { guard, ..before.clone() };
            self.registers.truncate(arguments);
            self.registers.extend_from_slice(&passed);
            if survive(self.call_symbol(caller, symbol, call, arguments))? {
                self.add_return(&mut exits, call.signature.results.iter().map(|ty| ty.width));
            }
        }
        self.leave_with(exits)
    }

    fn functions_behind(&mut self, pointer: Value) -> Step<SmallVec<[(Cond, SymbolId); 2]>> {
        let mut functions = SmallVec::new();
        for pointee in self.resolve(pointer, Use::Callee)? {
            let symbol = SymbolId(pointee.object.serial);
            let mut is_function = Cond::FALSE;
            if pointee.object.region == Region::Code
                && self.program.symbol(symbol).kind != SymbolKind::Data
            {
                let start = self.values.word(0);
                is_function = self.terms().compare(Comparison::Eq, pointee.offset, start);
                functions.push((pointee.when, symbol));
            }
            let fails = self.terms().and(pointee.when, !is_function);
            self.check(fails, || {
                Fault::stated(
                    FindingKind::InvalidCall,
                    "call through a pointer that is not a function",
                )
            })?;
        }
        Ok(functions)
    }

    /// Sends on the states that left the call besides the current one.
    #[inline(never)]
    fn route_exits(
        &mut self,
        code: &Code,
        activation: &mut Activation,
        call: &Call,
        mark: usize,
    ) -> Step {
        let current = std::mem::take(&mut self.state);
        for Exit { state, results } in self.exits.split_off(mark) {
            match (results, call.unwind) {
                (Some(results), _) => {
                    let results: Vec<(Reg, Value)> =
                        call.results.iter().copied().zip(results).collect();
                    self.wait_within_block(activation, self.pc + 1, state, &results);
                }
                (None, Unwind::ToPad(pad)) => self.wait_at(code, activation, pad, state),
                (None, Unwind::ToCaller) => {
                    self.state = state;
                    self.unwind_out_of(activation);
                }
                (None, Unwind::Never) => {
                    self.state = state;
                    let text = "a panic unwinds out of a function that must not unwind";
                    survive(Err(self.fail(Fault::stated(FindingKind::InvalidCall, text))))?;
                }
            }
        }
        self.state = current;
        Ok(())
    }
}
