//! Instructions whose operands are not all concrete, or that may fail.

use membound_ir::{Inst, Operand, Style};

use super::Interpreter;
use crate::context::Step;
use crate::diagnosis::Gap;
use crate::semantics::truth;
use crate::semantics::{
    arithmetic, compare, computed_with, floats, hints, integer_to_pointer, known, offset,
};
use crate::thread::Code;
use crate::value::Value;
use membound_ir::Reg;
use membound_ops::BinaryOp;
use membound_term::Cond;

impl Interpreter<'_> {
    /// Kept apart so that the loop's own code stays small.
    #[inline(never)]
    pub(super) fn general_instruction(&mut self, code: &Code, base: usize, inst: &Inst) -> Step {
        if inst.is_atomic() {
            self.cx().note_poll();
        }
        let guard = self.cx().guard();
        let mut get = |operand: Operand| self.operand(code, base, operand);
        let (dst, value) = match *inst {
            // Narrowing may have made the operands concrete.
            Inst::Binary { op, flags, width, dst, lhs, rhs } => {
                let (amount, lhs, mut rhs) = (rhs, get(lhs), get(rhs));
                if op == BinaryOp::Shl && lhs == Value::int(1) {
                    rhs = self.split_exponent(amount, rhs, width)?;
                }
                match known::binary(op, flags, width, lhs, rhs) {
                    Some(value) => (dst, value),
                    None => (dst, arithmetic::binary(self.cx(), op, flags, width, lhs, rhs)?),
                }
            }
            Inst::Compare { op, width, dst, lhs, rhs } => {
                let (lhs, rhs) = (get(lhs), get(rhs));
                match known::compare(op, width, lhs, rhs) {
                    Some(holds) => (dst, Value::int(holds.into())),
                    None => {
                        let (lhs, rhs) = (
                            computed_with(self.cx(), lhs, width)?,
                            computed_with(self.cx(), rhs, width)?,
                        );
                        (dst, compare(self.cx(), op, width, lhs, rhs))
                    }
                }
            }
            Inst::Overflows { op, width, dst, lhs, rhs } => {
                let (lhs, rhs) = (get(lhs), get(rhs));
                match (lhs.as_int(), rhs.as_int()) {
                    (Some(a), Some(b)) => (dst, Value::int(op.on_word(width, a, b).into())),
                    _ => (dst, arithmetic::overflows(self.cx(), op, width, lhs, rhs)),
                }
            }
            Inst::Unary { op, width, dst, src } => {
                let src = get(src);
                match src.as_int() {
                    Some(bits) => (dst, Value::int(op.on_word(width, bits))),
                    None => (dst, arithmetic::unary(self.cx(), op, width, src)),
                }
            }
            Inst::Cast { op, flags, from, to, dst, src } => {
                let src = get(src);
                match known::cast(op, flags, from, to, src) {
                    Some(value) => (dst, value),
                    None => (dst, arithmetic::cast(self.cx(), op, flags, from, to, src)?),
                }
            }
            Inst::Select { width, dst, cond, then, otherwise } => {
                let cond = get(cond);
                match cond.as_int() {
                    Some(0) => (dst, *self.stored(code, base, otherwise)),
                    Some(_) => (dst, *self.stored(code, base, then)),
                    None => {
                        let (then, otherwise) = (get(then), get(otherwise));
                        (dst, arithmetic::select(self.cx(), width, cond, then, otherwise))
                    }
                }
            }
            Inst::Offset { flags, dst, base: pointer, index: index_operand, scale } => {
                let (pointer, index) = (get(pointer), get(index_operand));
                match offset::known_offset(self.cx(), flags, pointer, index, scale) {
                    Some(value) => (dst, value),
                    None => {
                        let index = self.split_on(index_operand, index)?;
                        let pointer = self.cx().narrow(pointer);
                        (dst, offset::offset(self.cx(), flags, pointer, index, scale)?)
                    }
                }
            }
            Inst::Load { mode, width, align, dst, ptr, offset } => {
                let pointer = get(ptr);
                let pointer = self.split_source(ptr, pointer)?;
                let pointer = self.for_mode(mode, pointer);
                self.gate.check_ordering(mode, pointer, width)?;
                (dst, self.gate.load(pointer, offset, width, align)?)
            }
            Inst::Store { mode, width, align, src, ptr, offset } => {
                let (pointer, value) = (get(ptr), get(src));
                let pointer = self.for_mode(mode, pointer);
                return self.gate.store(pointer, offset, width, align, value);
            }
            Inst::Exchange { width, align, dst, ptr, expected, new, may_succeed, .. } => {
                let (pointer, values, may_succeed) =
                    (get(ptr), [get(expected), get(new)], get(may_succeed));
                let may_succeed = truth(self.cx(), may_succeed)?;
                (dst, self.gate.exchange(pointer, width, align, values, may_succeed)?)
            }
            // One thread sees its own accesses in order.
            Inst::Fence { .. } => return Ok(()),
            Inst::Require { width, src, ref promises } => {
                let value = get(src);
                if self.gate.plainly_keeps(value, promises) {
                    return Ok(());
                }
                let checked = self.gate.require(value, width, promises)?;
                if let Some(reg) = src.reg().filter(|_| self.policy.drops_checked_flaws(value)) {
                    self.set(base, reg, checked);
                }
                return Ok(());
            }
            Inst::Slice { from, low, to, dst, src } => {
                let src = get(src);
                (dst, self.cx().values().slice(src, from, low, to, guard))
            }
            Inst::Join { width, dst, ref parts } => {
                let parts: Vec<(Value, u32)> =
                    parts.iter().map(|&part| (get(part), width)).collect();
                (dst, self.cx().values().join(&parts, guard))
            }
            Inst::Freeze { width, dst, src } => {
                let src = get(src);
                (dst, self.cx().values().freeze(src, width, guard))
            }
            Inst::Float { op, width, dst, ref args } => {
                let mut args: Vec<Value> = args.iter().map(|&arg| get(arg)).collect();
                for arg in &mut args {
                    *arg = computed_with(self.cx(), *arg, width)?;
                }
                (dst, floats::float(self.cx(), op, width, &args))
            }
            Inst::PoisonIf { cause, width, dst, src, cond } => {
                let (src, cond) = (get(src), get(cond));
                (dst, arithmetic::poison_if(self.cx(), cause, width, src, cond)?)
            }
            Inst::Recover { dst, src } => {
                let src = get(src);
                let pointer = integer_to_pointer(self.cx(), src);
                // The optimiser moves pointers as integers, which changes no right.
                let is_cast = code.style() == Style::AsWritten;
                (dst, if is_cast { self.gate.recover(pointer) } else { pointer })
            }
            Inst::Expose { src } => {
                let pointer = get(src);
                self.gate.expose(pointer);
                return Ok(());
            }
            Inst::Slot { align, dst, size, count, .. } => {
                let count = get(count);
                (dst, self.gate.new_array_slot(size, count, align)?)
            }
            Inst::Caught { dst } => (dst, self.cx().state().take_exception()),
            Inst::SameAllocation { lhs, rhs } => {
                let (lhs, rhs) = (get(lhs), get(rhs));
                return offset::require_same_allocation(self.cx(), lhs, rhs);
            }
            Inst::Copy { overlap, to_align, from_align, to, from, len } => {
                let (to, from, len) = (get(to), get(from), get(len));
                return self.gate.copy((to, to_align), (from, from_align), len, overlap);
            }
            Inst::Fill { mode, align, to, byte, len } => {
                let (to, byte, len) = (get(to), get(byte), get(len));
                let to = self.for_mode(mode, to);
                return self.gate.fill(to, align, byte, len);
            }
            Inst::ClearSlot { slot } => {
                let slot = get(slot);
                self.gate.clear_slot(slot);
                return Ok(());
            }
            Inst::Assume { cond } => {
                let cond = get(cond);
                return hints::check_assumption(self.cx(), cond);
            }
            Inst::Resume { exception } => {
                let exception = get(exception);
                self.cx().state().set_exception(exception);
                return Err(self.unwind());
            }
            Inst::Unreachable => return Err(hints::reach_unreachable(self.cx())),
            Inst::Unsupported { ref what } => {
                return Err(self.cx().give_up(Gap::Described(what.to_string())));
            }
            _ => unreachable!("the loop runs {inst:?} itself"),
        };
        self.set_result(dst, value)
    }

    /// Gives the instruction at hand its result.
    pub fn set_result(&mut self, dst: Reg, value: Value) -> Step {
        self.set(self.cx_ref().thread().frame().base(), dst, value);
        if self.gate.monitors().folds().is_active() { self.unfold(dst, value) } else { Ok(()) }
    }

    /// The same for any register of the innermost frame, in a state that has been made up.
    pub fn unfold_registers(&mut self) -> Step {
        let (registers, pc) =
            (self.cx().thread_mut().registers().to_vec(), self.cx().thread().pc());
        let mut states = vec![(self.cx().take_state(), Vec::new())];
        for (reg, value) in (0..).map(Reg).zip(registers) {
            for (state, changes) in std::mem::take(&mut states) {
                self.cx().resume(state);
                let unfolded = self.gate.unfold(value)?.into_iter();
                states.extend(
                    unfolded
                        .map(|(state, value)| (state, [&changes[..], &[(reg, value)]].concat())),
                );
                states.extend(
                    Some((self.cx().take_state(), changes))
                        .filter(|it| it.0.guard() != Cond::FALSE),
                );
            }
        }
        states.into_iter().for_each(|(state, changes)| self.wait_within_block(pc, state, changes));
        Ok(())
    }

    /// The register has just got the value, which may point into a segment.
    #[cold]
    fn unfold(&mut self, dst: Reg, value: Value) -> Step {
        let next = self.cx().thread().pc() + 1;
        for (state, value) in self.gate.unfold(value)? {
            self.wait_within_block(next, state, [(dst, value)]);
        }
        self.cx().restrict(Cond::TRUE)
    }
}
