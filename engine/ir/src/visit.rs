//! What an instruction reads, writes and jumps to.

use crate::{BlockId, Callee, Inst, Operand, OperandKind, Reg, Unwind};

/// The width that an instruction expects of an operand or gives to a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Width {
    Bits(u32),
    Pointer,
    /// The instruction alone does not tell.
    Unstated,
}

impl Operand {
    #[inline]
    pub fn reg(self) -> Option<Reg> {
        match self.kind() {
            OperandKind::Reg(reg) => Some(reg),
            OperandKind::Const(_) => None,
        }
    }
}

/// Defines the visitors once for shared and once for mutable access.
macro_rules! visitors {
    ($operands:ident, $results:ident, $targets:ident $(, $mutable:tt)?) => {
        /// Leaves out the slot of `BeginSlot` and `EndSlot`, which no other operand can stand for.
        pub(crate) fn $operands(
            &$($mutable)? self,
            mut visit: impl FnMut(&$($mutable)? Operand, Width),
        ) {
            use Width::{Bits, Pointer, Unstated};
            match self {
                Inst::Move { src, .. } => visit(src, Unstated),
                Inst::Binary { width, lhs, rhs, .. }
                | Inst::Compare { width, lhs, rhs, .. }
                | Inst::Overflows { width, lhs, rhs, .. } => {
                    visit(lhs, Bits(*width));
                    visit(rhs, Bits(*width));
                }
                Inst::Unary { width, src, .. }
                | Inst::Cast { from: width, src, .. }
                | Inst::Slice { from: width, src, .. }
                | Inst::Freeze { width, src, .. }
                | Inst::Require { width, src, .. }
                | Inst::Switch { width, value: src, .. } => visit(src, Bits(*width)),
                Inst::Join { width, parts, .. } | Inst::Float { width, args: parts, .. } => {
                    for part in parts {
                        visit(part, Bits(*width));
                    }
                }
                Inst::Select { width, cond, then, otherwise, .. } => {
                    visit(cond, Bits(1));
                    visit(then, Bits(*width));
                    visit(otherwise, Bits(*width));
                }
                Inst::PoisonIf { width, src, cond, .. } => {
                    visit(src, Bits(*width));
                    visit(cond, Bits(1));
                }
                Inst::Offset { base: lhs, index: rhs, .. }
                | Inst::Retag { src: lhs, len: rhs, .. }
                | Inst::SameAllocation { lhs, rhs } => {
                    visit(lhs, Pointer);
                    visit(rhs, Pointer);
                }
                Inst::Recover { src: ptr, .. }
                | Inst::Expose { src: ptr }
                | Inst::Load { ptr, .. }
                | Inst::Slot { count: ptr, .. }
                | Inst::ClearSlot { slot: ptr }
                | Inst::Resume { exception: ptr } => visit(ptr, Pointer),
                Inst::Store { width, src, ptr, .. } => {
                    visit(src, Bits(*width));
                    visit(ptr, Pointer);
                }
                Inst::Exchange { width, ptr, expected, new, may_succeed, .. } => {
                    visit(ptr, Pointer);
                    visit(expected, Bits(*width));
                    visit(new, Bits(*width));
                    visit(may_succeed, Bits(1));
                }
                Inst::Copy { to, from, len, .. } => {
                    visit(to, Pointer);
                    visit(from, Pointer);
                    visit(len, Pointer);
                }
                Inst::Fill { to, byte, len, .. } => {
                    visit(to, Pointer);
                    visit(byte, Bits(8));
                    visit(len, Pointer);
                }
                Inst::Assume { cond } | Inst::Branch { cond, .. } => visit(cond, Bits(1)),
                Inst::Call(call) => {
                    if let Callee::Indirect(callee) = &$($mutable)? call.callee {
                        visit(callee, Pointer);
                    }
                    let mut params = call.signature.params.iter();
                    for arg in &$($mutable)? call.args {
                        visit(arg, params.next().map_or(Unstated, |param| Bits(param.ty.width)));
                    }
                }
                Inst::Return { values } => {
                    for value in values {
                        visit(value, Unstated);
                    }
                }
                Inst::BeginSlot { .. }
                | Inst::EndSlot { .. }
                | Inst::Caught { .. }
                | Inst::Fence { .. }
                | Inst::Jump { .. }
                | Inst::Repeat { .. }
                | Inst::Unreachable
                | Inst::Unsupported { .. } => {}
            }
        }

        pub(crate) fn $results(
            &$($mutable)? self,
            mut visit: impl FnMut(&$($mutable)? Reg, Width),
        ) {
            use Width::{Bits, Pointer, Unstated};
            match self {
                Inst::Move { dst, .. } => visit(dst, Unstated),
                Inst::Binary { width, dst, .. }
                | Inst::Unary { width, dst, .. }
                | Inst::Cast { to: width, dst, .. }
                | Inst::Slice { to: width, dst, .. }
                | Inst::Select { width, dst, .. }
                | Inst::Freeze { width, dst, .. }
                | Inst::PoisonIf { width, dst, .. }
                | Inst::Exchange { width, dst, .. }
                | Inst::Load { width, dst, .. } => visit(dst, Bits(*width)),
                Inst::Compare { dst, .. } | Inst::Overflows { dst, .. } => visit(dst, Bits(1)),
                Inst::Join { width, dst, parts } => visit(dst, Bits(*width * parts.len() as u32)),
                Inst::Float { op, width, dst, .. } => {
                    visit(dst, Bits(op.result_width(*width)))
                }
                Inst::Offset { dst, .. }
                | Inst::Recover { dst, .. }
                | Inst::Retag { dst, .. }
                | Inst::Slot { dst, .. }
                | Inst::BeginSlot { dst, .. }
                | Inst::Caught { dst } => visit(dst, Pointer),
                Inst::Call(call) => {
                    let mut types = call.signature.results.iter();
                    for result in &$($mutable)? call.results {
                        visit(result, types.next().map_or(Unstated, |ty| Bits(ty.width)));
                    }
                }
                Inst::SameAllocation { .. }
                | Inst::Expose { .. }
                | Inst::Store { .. }
                | Inst::Fence { .. }
                | Inst::Copy { .. }
                | Inst::Fill { .. }
                | Inst::EndSlot { .. }
                | Inst::ClearSlot { .. }
                | Inst::Require { .. }
                | Inst::Assume { .. }
                | Inst::Jump { .. }
                | Inst::Branch { .. }
                | Inst::Switch { .. }
                | Inst::Repeat { .. }
                | Inst::Return { .. }
                | Inst::Resume { .. }
                | Inst::Unreachable
                | Inst::Unsupported { .. } => {}
            }
        }

        /// Includes a call's landing pad, but not the head that `Repeat` goes to.
        pub(crate) fn $targets(&$($mutable)? self, mut visit: impl FnMut(&$($mutable)? BlockId)) {
            match self {
                Inst::Jump { target } => visit(target),
                Inst::Branch { then, otherwise, .. } => {
                    visit(then);
                    visit(otherwise);
                }
                Inst::Switch { cases, default, .. } => {
                    for (_, target) in cases {
                        visit(target);
                    }
                    visit(default);
                }
                Inst::Call(call) => {
                    if let Unwind::ToPad(pad) = &$($mutable)? call.unwind {
                        visit(pad);
                    }
                }
                _ => {}
            }
        }
    };
}

impl Inst {
    visitors!(operands, results, targets);
    visitors!(operands_mut, results_mut, targets_mut, mut);

    /// Every register that the instruction reads.
    pub fn reads(&self, mut visit: impl FnMut(Reg)) {
        match self {
            Inst::BeginSlot { dst: slot, .. } | Inst::EndSlot { slot } => visit(*slot),
            _ => self.operands(|operand, _| operand.reg().into_iter().for_each(&mut visit)),
        }
    }

    pub fn is_terminator(&self) -> bool {
        matches!(
            self,
            Inst::Jump { .. }
                | Inst::Branch { .. }
                | Inst::Switch { .. }
                | Inst::Repeat { .. }
                | Inst::Return { .. }
                | Inst::Resume { .. }
                | Inst::Unreachable
                | Inst::Unsupported { .. }
        )
    }
}
