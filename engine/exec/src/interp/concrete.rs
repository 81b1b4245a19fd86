//! The instruction loop. Concrete operands take a short path here; everything else is delegated.

use membound_ir::{AccessMode, Inst, Operand};
use membound_term::Cond;

use super::{Event, Interpreter, Policy};
use crate::context::Step;
use crate::semantics::known;
use crate::semantics::offset::known_offset;
use crate::thread::Code;
use crate::value::Value;

impl Interpreter<'_> {
    /// Runs the current state until something other than its next instruction is due.
    pub(super) fn interpret(&mut self) -> Step<Option<Event>> {
        'frames: loop {
            let thread = self.cx_ref().thread();
            let (code, base, mut pc) =
                (thread.frame().code().clone(), thread.frame().base(), thread.pc());
            let (code, instructions) = (&*code, &code.function().code[..]);
            loop {
                self.cx().thread_mut().set_pc(pc);
                self.cx().count_instruction();
                let inst = &instructions[pc as usize];
                pc += 1;
                match *inst {
                    Inst::Move { dst, src } => self.set(base, dst, *self.stored(code, base, src)),
                    Inst::Require { src, ref promises, .. }
                        if let Some(value) = self.concrete(code, base, src)
                            && self.gate.plainly_keeps(value, promises) => {}
                    Inst::BeginSlot { align, dst, size } => {
                        self.gate.end_slot(*self.stored(code, base, dst.into()));
                        let slot = self.gate.new_slot(Value::int(size), align)?;
                        self.set(base, dst, slot);
                    }
                    Inst::EndSlot { slot } => {
                        self.gate.end_slot(*self.stored(code, base, slot.into()))
                    }
                    Inst::Retag { ref borrow, dst, src, len } => {
                        let (pointer, len) =
                            (*self.stored(code, base, src), *self.stored(code, base, len));
                        let derived = self.gate.retag(borrow, pointer, len)?;
                        self.set(base, dst, derived);
                    }
                    Inst::Call(ref call) => {
                        if self.call_plainly(code, base, call) {
                            continue 'frames;
                        }
                        return self.call(code, base, call);
                    }
                    Inst::Return { ref values } => {
                        self.results.clear();
                        for &value in values {
                            self.results.push(*self.stored(code, base, value));
                        }
                        if self.return_plainly() {
                            continue 'frames;
                        }
                        return Err(self.return_in_general(code));
                    }
                    Inst::Jump { target } => pc = self.go_to(code, target)?,
                    Inst::Branch { cond, then, otherwise }
                        if let Some(bit) = self.stored(code, base, cond).as_int() =>
                    {
                        pc = self.go_to(code, if bit == 0 { otherwise } else { then })?;
                    }
                    Inst::Branch { .. } | Inst::Switch { .. } => {
                        let target = self.choose_target(code, base, inst)?;
                        pc = self.go_to(code, target)?;
                        if let Some(checkpoint) = self.checkpoint_at(pc) {
                            return Ok(Some(checkpoint));
                        }
                    }
                    Inst::Repeat { of } => {
                        if self.policy == Policy::ByCursors {
                            self.pass_back_edge(code, of)?;
                        }
                        let repeated = &code.function().loops[of.index()];
                        if self.cx().guard() != Cond::TRUE
                            || self.reports_every_back_edge
                            || repeated.must_progress
                            || self.cx().polls() > 0
                        {
                            return Ok(Some(Event::BackEdge(of)));
                        }
                        self.cx().thread_mut().frame_mut().repeat(of).advance(Cond::TRUE);
                        pc = code.visit(repeated.head);
                        if let Some(checkpoint) = self.checkpoint_at(pc) {
                            return Ok(Some(checkpoint));
                        }
                    }
                    _ if self.cx_ref().has_threads() && inst.is_atomic() => {
                        return Ok(Some(Event::Atomic));
                    }
                    Inst::Load { mode: AccessMode::Volatile, ptr, .. }
                    | Inst::Store { mode: AccessMode::Volatile, ptr, .. }
                        if self.may_be_register(*self.stored(code, base, ptr)) =>
                    {
                        return Ok(Some(Event::Volatile));
                    }
                    _ => {
                        match self.policy {
                            Policy::ByPosition => self.move_head(code, base, inst)?,
                            Policy::ByCursors => self.move_cursor(code, base, inst)?,
                            _ => {}
                        }
                        if self.concrete_instruction(code, base, inst).is_none() {
                            self.general_instruction(code, base, inst)?;
                        }
                    }
                }
            }
        }
    }

    fn may_be_register(&mut self, pointer: Value) -> bool {
        self.gate.monitors().devices().are_declared()
            || !matches!(pointer, Value::Known { object, .. } if object.is_object())
    }

    #[inline]
    pub(super) fn checkpoint_at(&mut self, pc: u32) -> Option<Event> {
        self.cx().thread_mut().set_pc(pc);
        self.cx().is_checkpoint_due().then_some(Event::Checkpoint)
    }

    /// The operand if it is concrete. It is read field by field, as it was written: a processor
    /// stalls on one wide load of several recent stores.
    #[inline(always)]
    fn concrete(&self, code: &Code, base: usize, operand: Operand) -> Option<Value> {
        match *self.stored(code, base, operand) {
            Value::Known { object, tag, bits } => Some(Value::Known { object, tag, bits }),
            _ => None,
        }
    }

    /// Does nothing unless the operands are concrete and no check can fail.
    #[inline(always)]
    fn concrete_instruction(&mut self, code: &Code, base: usize, inst: &Inst) -> Option<()> {
        let get = |operand: Operand| self.concrete(code, base, operand);
        macro_rules! set {
            ($dst:expr, $value:expr) => {{
                let value: Value = $value;
                self.set(base, $dst, value);
            }};
        }
        match *inst {
            Inst::Binary { op, flags, width, dst, lhs, rhs } => {
                set!(dst, known::binary(op, flags, width, get(lhs)?, get(rhs)?)?)
            }
            Inst::Compare { op, width, dst, lhs, rhs } => {
                set!(dst, Value::int(known::compare(op, width, get(lhs)?, get(rhs)?)?.into()))
            }
            Inst::Overflows { op, width, dst, lhs, rhs } => {
                let (a, b) = (get(lhs)?.as_int()?, get(rhs)?.as_int()?);
                set!(dst, Value::int(op.on_word(width, a, b).into()))
            }
            Inst::Cast { op, flags, from, to, dst, src } => {
                set!(dst, known::cast(op, flags, from, to, get(src)?)?)
            }
            Inst::Offset { flags, dst, base: pointer, index, scale } => {
                let (pointer, index) = (get(pointer)?, get(index)?);
                set!(dst, known_offset(self.cx(), flags, pointer, index, scale)?)
            }
            Inst::Load { mode: AccessMode::Atomic(_), .. } => return None,
            Inst::Load { mode, width, align, dst, ptr, offset } => {
                let pointer = get(ptr)?;
                let pointer = self.for_mode(mode, pointer);
                set!(dst, self.gate.load_plainly(pointer, offset, width, align)?)
            }
            Inst::Store { mode: AccessMode::Plain, width, align, src, ptr, offset } => {
                let (pointer, value) = (get(ptr)?, get(src)?);
                self.gate.store_plainly(pointer, offset, width, align, value)?
            }
            Inst::Copy { overlap, to_align, from_align, to, from, len } => {
                let (to, from, len) = (get(to)?, get(from)?, get(len)?);
                self.gate.copy_plainly((to, to_align), (from, from_align), len, overlap)?
            }
            Inst::Select { dst, cond, then, otherwise, .. } => {
                set!(dst, get(if get(cond)?.as_int()? == 0 { otherwise } else { then })?)
            }
            Inst::Unary { op, width, dst, src } => {
                set!(dst, Value::int(op.on_word(width, get(src)?.as_int()?)))
            }
            Inst::Assume { cond } => (get(cond)?.as_int()? == 1).then_some(())?,
            _ => return None,
        }
        Some(())
    }
}
