//! The instruction loop. Concrete operands take a short path here; everything else is delegated.

use membound_ir::{BlockId, Inst, Operand, OperandKind};
use membound_ops::Comparison;
use membound_term::Cond;

use super::code::Code;
use super::control::Activation;
use super::{Machine, Step, known};
use crate::fault::Use;
use crate::value::Value;

impl Machine<'_> {
    /// The operand as it is stored.
    #[inline(always)]
    fn stored<'v>(&'v self, code: &'v Code, base: usize, operand: Operand) -> &'v Value {
        match operand.kind() {
            OperandKind::Reg(reg) => &self.registers[base + reg.index()],
            OperandKind::Const(constant) => &code.constants[constant.index()],
        }
    }

    /// The operand if it is concrete. It is read field by field, as it was written: a processor
    /// stalls on one wide load of several recent stores.
    #[inline(always)]
    fn concrete(&self, code: &Code, base: usize, operand: Operand) -> Option<Value> {
        match *self.stored(code, base, operand) {
            Value::Known { object, bits } => Some(Value::Known { object, bits }),
            _ => None,
        }
    }

    /// The operand as it is in the current runs.
    #[inline(always)]
    pub(super) fn operand(&mut self, code: &Code, base: usize, operand: Operand) -> Value {
        let value = *self.stored(code, base, operand);
        self.values.narrow(value, self.state.guard)
    }

    /// Runs the current state from `pc` until it returns, leaving its results in `self.results`.
    pub(super) fn interpret(
        &mut self,
        code: &Code,
        activation: &mut Activation,
        mut pc: u32,
    ) -> Step {
        let base = activation.base;
        let instructions = &code.function.code[..];
        loop {
            self.pc = pc;
            self.stats.instructions += 1;
            let inst = &instructions[pc as usize];
            pc += 1;
            match *inst {
                Inst::Move { dst, src } => {
                    self.registers[base + dst.index()] = *self.stored(code, base, src);
                }
                Inst::BeginSlot { align, dst, size } => {
                    self.end_slot(self.registers[base + dst.index()]);
                    self.registers[base + dst.index()] = self.new_slot(Value::int(size), align)?;
                }
                Inst::EndSlot { slot } => self.end_slot(self.registers[base + slot.index()]),
                Inst::Call(ref call) => self.call(code, activation, call)?,
                Inst::Jump { target } => pc = self.go_to(code, activation, target)?,
                Inst::Branch { cond, then, otherwise } => {
                    let target = match self.stored(code, base, cond).as_int() {
                        Some(0) => otherwise,
                        Some(_) => then,
                        None => self.branch(code, activation, cond, [then, otherwise])?,
                    };
                    pc = self.go_to(code, activation, target)?;
                }
                Inst::Switch { width, value, ref cases, default } => {
                    let target = self.switch(code, activation, (value, width), cases, default)?;
                    pc = self.go_to(code, activation, target)?;
                }
                Inst::Repeat { of } => pc = self.repeat(code, activation, of)?,
                Inst::Return { ref values } => {
                    self.results.clear();
                    for &value in values {
                        self.results.push(*self.stored(code, base, value));
                    }
                    return Ok(());
                }
                _ => {
                    if self.concrete_instruction(code, base, inst).is_none() {
                        self.general_instruction(code, activation, inst)?;
                    }
                }
            }
        }
    }

    /// Does nothing unless the operands are concrete and no check can fail.
    #[inline(always)]
    fn concrete_instruction(&mut self, code: &Code, base: usize, inst: &Inst) -> Option<()> {
        let get = |operand: Operand| self.concrete(code, base, operand);
        macro_rules! set {
            ($dst:expr, $value:expr) => {{
                let value: Value = $value;
                self.registers[base + $dst.index()] = value;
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
                set!(dst, self.known_offset(flags, pointer, index, scale)?)
            }
            Inst::Load { width, align, dst, ptr, offset } => {
                let pointer = get(ptr)?;
                set!(dst, self.load_plainly(pointer, offset, width, align)?)
            }
            Inst::Require { src, ref promises, .. } => {
                let value = get(src)?;
                self.plainly_keeps(value, promises).then_some(())?
            }
            _ => return None,
        }
        Some(())
    }

    #[inline(never)]
    fn branch(
        &mut self,
        code: &Code,
        activation: &mut Activation,
        cond: Operand,
        [then, otherwise]: [BlockId; 2],
    ) -> Step<BlockId> {
        let cond = self.operand(code, activation.base, cond);
        if let Some(bit) = cond.as_int() {
            return Ok(if bit == 0 { otherwise } else { then });
        }
        let cond = self.truth(cond)?;
        self.fork(code, activation, &mut [(cond, then), (!cond, otherwise)])
    }

    #[inline(never)]
    fn switch(
        &mut self,
        code: &Code,
        activation: &mut Activation,
        (value, width): (Operand, u32),
        cases: &[(u128, BlockId)],
        default: BlockId,
    ) -> Step<BlockId> {
        let value = self.operand(code, activation.base, value);
        if let Some(bits) = value.as_int() {
            return Ok(cases
                .iter()
                .find(|case| case.0 == bits.into())
                .map_or(default, |case| case.1));
        }
        let mut edges = self.switch_edges(width, value, cases, default)?;
        self.fork(code, activation, &mut edges)
    }

    /// Kept apart so that the loop's own stack frame, one for each call in progress, stays small.
    #[inline(never)]
    fn general_instruction(
        &mut self,
        code: &Code,
        activation: &mut Activation,
        inst: &Inst,
    ) -> Step {
        let base = activation.base;
        let mut get = |operand: Operand| self.operand(code, base, operand);
        let (dst, value) = match *inst {
            // Narrowing may have made the operands concrete.
            Inst::Binary { op, flags, width, dst, lhs, rhs } => {
                let (lhs, rhs) = (get(lhs), get(rhs));
                match known::binary(op, flags, width, lhs, rhs) {
                    Some(value) => (dst, value),
                    None => (dst, self.binary(op, flags, width, lhs, rhs)?),
                }
            }
            Inst::Compare { op, width, dst, lhs, rhs } => {
                let (lhs, rhs) = (get(lhs), get(rhs));
                match known::compare(op, width, lhs, rhs) {
                    Some(holds) => (dst, Value::int(holds.into())),
                    None => {
                        let (lhs, rhs) =
                            (self.computed_with(lhs, width)?, self.computed_with(rhs, width)?);
                        (dst, self.compare(op, width, lhs, rhs))
                    }
                }
            }
            Inst::Overflows { op, width, dst, lhs, rhs } => {
                let (lhs, rhs) = (get(lhs), get(rhs));
                match (lhs.as_int(), rhs.as_int()) {
                    (Some(a), Some(b)) => (dst, Value::int(op.on_word(width, a, b).into())),
                    _ => (dst, self.overflows(op, width, lhs, rhs)),
                }
            }
            Inst::Unary { op, width, dst, src } => {
                let src = get(src);
                match src.as_int() {
                    Some(bits) => (dst, Value::int(op.on_word(width, bits))),
                    None => (dst, self.unary(op, width, src)),
                }
            }
            Inst::Cast { op, flags, from, to, dst, src } => {
                let src = get(src);
                match known::cast(op, flags, from, to, src) {
                    Some(value) => (dst, value),
                    None => (dst, self.cast(op, flags, from, to, src)?),
                }
            }
            Inst::Select { width, dst, cond, then, otherwise } => {
                let cond = get(cond);
                match cond.as_int() {
                    Some(0) => (dst, *self.stored(code, base, otherwise)),
                    Some(_) => (dst, *self.stored(code, base, then)),
                    None => {
                        let (then, otherwise) = (get(then), get(otherwise));
                        (dst, self.select(width, cond, then, otherwise))
                    }
                }
            }
            Inst::Offset { flags, dst, base: pointer, index: index_operand, scale } => {
                let (pointer, index) = (get(pointer), get(index_operand));
                match self.known_offset(flags, pointer, index, scale) {
                    Some(value) => (dst, value),
                    None => {
                        let index = self.split_on(activation, index_operand, index)?;
                        let pointer = self.values.narrow(pointer, self.state.guard);
                        (dst, self.offset(flags, pointer, index, scale)?)
                    }
                }
            }
            Inst::Load { width, align, dst, ptr, offset } => {
                let pointer = get(ptr);
                (dst, self.load(pointer, offset, width, align)?)
            }
            Inst::Store { width, align, src, ptr, offset } => {
                let (pointer, value) = (get(ptr), get(src));
                return self.store(pointer, offset, width, align, value);
            }
            Inst::Require { width, src, ref promises } => {
                let value = get(src);
                if self.plainly_keeps(value, promises) {
                    return Ok(());
                }
                return self.require(value, width, promises);
            }
            Inst::Slice { from, low, to, dst, src } => {
                let src = get(src);
                (dst, self.values.slice(src, from, low, to, self.state.guard))
            }
            Inst::Join { width, dst, ref parts } => {
                let parts: Vec<(Value, u32)> =
                    parts.iter().map(|&part| (get(part), width)).collect();
                (dst, self.values.join(&parts, self.state.guard))
            }
            Inst::Freeze { width, dst, src } => {
                let src = get(src);
                (dst, self.values.freeze(src, width, self.state.guard))
            }
            Inst::Float { op, width, dst, ref args } => {
                let mut args: Vec<Value> = args.iter().map(|&arg| get(arg)).collect();
                for arg in &mut args {
                    *arg = self.computed_with(*arg, width)?;
                }
                (dst, self.float(op, width, &args))
            }
            Inst::PoisonIf { cause, width, dst, src, cond } => {
                let (src, cond) = (get(src), get(cond));
                (dst, self.poison_if(cause, width, src, cond)?)
            }
            Inst::Recover { dst, src } => {
                let src = get(src);
                (dst, self.integer_to_pointer(code, src))
            }
            Inst::Slot { align, dst, size, count } => {
                let count = get(count);
                (dst, self.new_array_slot(size, count, align)?)
            }
            Inst::Caught { dst } => (dst, std::mem::take(&mut self.state.exception)),
            Inst::SameAllocation { lhs, rhs } => {
                let (lhs, rhs) = (get(lhs), get(rhs));
                return self.require_same_allocation(lhs, rhs);
            }
            Inst::Copy { overlap, to_align, from_align, to, from, len } => {
                let (to, from, len) = (get(to), get(from), get(len));
                return self.copy((to, to_align), (from, from_align), len, overlap);
            }
            Inst::Fill { align, to, byte, len } => {
                let (to, byte, len) = (get(to), get(byte), get(len));
                return self.fill(to, align, byte, len);
            }
            Inst::ClearSlot { slot } => {
                let slot = get(slot);
                self.clear_slot(slot);
                return Ok(());
            }
            Inst::Assume { cond } => {
                let cond = get(cond);
                return self.check_assumption(cond);
            }
            Inst::Resume { exception } => {
                self.state.exception = get(exception);
                return Err(self.unwind_out_of(activation));
            }
            Inst::Unreachable => return Err(self.reach_unreachable()),
            Inst::Unsupported { ref what } => return Err(self.unsupported(what.to_string())),
            _ => unreachable!("the loop runs {inst:?} itself"),
        };
        self.registers[base + dst.index()] = value;
        Ok(())
    }

    /// The condition that a one-bit value stands for.
    pub(super) fn truth(&mut self, value: Value) -> Step<Cond> {
        let bit = self.defined_integer(value, 1, Use::Branch)?;
        Ok(self.terms().non_zero(bit))
    }

    fn switch_edges(
        &mut self,
        width: u32,
        value: Value,
        cases: &[(u128, BlockId)],
        default: BlockId,
    ) -> Step<Vec<(Cond, BlockId)>> {
        let value = self.defined(value, width, Use::Branch)?;
        let value = self.values.expand(value, width);
        let mut edges = Vec::with_capacity(cases.len() + 1);
        let mut unmatched = Cond::TRUE;
        for &(constant, target) in cases {
            let constant = crate::value::Parts::plain(self.terms().constant(width, constant));
            let matches = self.comparison(Comparison::Eq, value, constant);
            // Equalities with different constants may be unrelated atoms; guards must be disjoint.
            edges.push((self.terms().and(unmatched, matches), target));
            unmatched = self.terms().and(unmatched, !matches);
        }
        edges.push((unmatched, default));
        Ok(edges)
    }
}
