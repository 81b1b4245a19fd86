//! Integer instructions.

use membound_ir::{Cast, Flags, Inst, Poison, Style};
use membound_ops::{BinaryOp, Comparison, Signedness};

use super::{Lanes, Lowerer, Result};
use crate::ffi::{Opcode, Value};

fn flag(is_set: bool, flag: Flags) -> Flags {
    if is_set { flag } else { Flags::NONE }
}

fn flags_of(inst: Value, opcode: Opcode) -> Flags {
    use Opcode::*;
    match opcode {
        _ if !inst.is_instruction() => Flags::NONE,
        Add | Sub | Mul | Shl | Trunc => {
            flag(inst.has_nuw(), Flags::NO_UNSIGNED_WRAP)
                | flag(inst.has_nsw(), Flags::NO_SIGNED_WRAP)
        }
        UDiv | SDiv | LShr | AShr => flag(inst.is_exact(), Flags::EXACT),
        Or => flag(inst.is_disjoint(), Flags::DISJOINT),
        ZExt => flag(inst.has_nneg(), Flags::NON_NEGATIVE),
        _ => Flags::NONE,
    }
}

impl Lowerer<'_> {
    pub(super) fn integer_arithmetic(&mut self, inst: Value, opcode: Opcode) -> Result<Lanes> {
        let op = match opcode {
            Opcode::Add => BinaryOp::Add,
            Opcode::Sub => BinaryOp::Sub,
            Opcode::Mul => BinaryOp::Mul,
            Opcode::UDiv => BinaryOp::UDiv,
            Opcode::SDiv => BinaryOp::SDiv,
            Opcode::URem => BinaryOp::URem,
            Opcode::SRem => BinaryOp::SRem,
            Opcode::Shl => BinaryOp::Shl,
            Opcode::LShr => BinaryOp::LShr,
            Opcode::AShr => BinaryOp::AShr,
            Opcode::And => BinaryOp::And,
            Opcode::Or => BinaryOp::Or,
            _ => BinaryOp::Xor,
        };
        let flags = flags_of(inst, opcode);
        let subtracts_pointers = op == BinaryOp::Sub && self.is_pointer_difference(inst);
        self.lanewise(inst, |this, [a, b]| {
            if subtracts_pointers && a.width == this.pointer_width() {
                this.push(Inst::SameAllocation { lhs: a.operand, rhs: b.operand });
            }
            this.flagged(op, flags, a, b)
        })
    }

    /// Tells `offset_from` and C's `p - q` from a subtraction of addresses cast to integers.
    ///
    /// rustc always divides exactly by the element's size. clang leaves that out for a size of
    /// one, but it has a name of its own for the subtraction.
    fn is_pointer_difference(&self, sub: Value) -> bool {
        let operands = [sub.operand(1), sub.operand(0)];
        if self.draft.style != Style::AsWritten
            || operands.iter().any(|operand| operand.operation() != Opcode::PtrToInt)
            || !sub.is_instruction()
        {
            return false;
        }
        let divides_exactly = |user: Value| {
            use Opcode::{AShr, LShr, SDiv, UDiv};
            matches!(user.opcode(), UDiv | SDiv | LShr | AShr)
                && user.is_exact()
                && user.operand(0) == sub
        };
        sub.users().any(divides_exactly) || sub.name().starts_with("sub.ptr.sub")
    }

    pub(super) fn integer_comparison(&mut self, inst: Value) -> Result<Lanes> {
        use Comparison::*;
        use llvm_sys::LLVMIntPredicate::*;
        const AS_IS: [usize; 2] = [0, 1];
        const SWAPPED: [usize; 2] = [1, 0];
        let predicates = [
            (LLVMIntEQ, Eq, AS_IS),
            (LLVMIntNE, Ne, AS_IS),
            (LLVMIntULT, ULt, AS_IS),
            (LLVMIntULE, ULe, AS_IS),
            (LLVMIntUGT, ULt, SWAPPED),
            (LLVMIntUGE, ULe, SWAPPED),
            (LLVMIntSLT, SLt, AS_IS),
            (LLVMIntSLE, SLe, AS_IS),
            (LLVMIntSGT, SLt, SWAPPED),
            (LLVMIntSGE, SLe, SWAPPED),
        ];
        let predicate = inst.int_predicate();
        let found = predicates.into_iter().find(|known| known.0 as u32 == predicate);
        let (_, op, [first, second]) = found.ok_or("an unknown integer comparison")?;
        let has_same_sign = inst.is_instruction() && inst.has_same_sign();
        self.lanewise(inst, |this, operands: [_; 2]| {
            let holds = this.compare(op, operands[first], operands[second]);
            if !has_same_sign {
                return holds;
            }
            let [a, b] = operands.map(|operand| this.compare_with(SLt, operand, 0));
            let differ = this.binary(BinaryOp::Xor, a, b);
            this.poison_if(Poison::Arithmetic, differ, holds)
        })
    }

    pub(super) fn integer_cast(&mut self, inst: Value, opcode: Opcode) -> Result<Lanes> {
        let (to, flags) = (self.lane_width(inst.ty())?, flags_of(inst, opcode));
        self.lanewise(inst, |this, [value]| match opcode {
            Opcode::Trunc => this.cast(Cast::Truncate, flags, value, to),
            Opcode::ZExt => this.cast(Cast::ZeroExtend, flags, value, to),
            Opcode::SExt => this.cast(Cast::SignExtend, flags, value, to),
            Opcode::PtrToInt => {
                this.note_exposure(inst, value);
                this.resize(Signedness::Unsigned, value, to)
            }
            _ => match this.as_int(value) {
                // No constant is the address of an object.
                Some(address) => this.int(to, address),
                None => {
                    let src = this.resize(Signedness::Unsigned, value, to).operand;
                    this.define(to, |dst| Inst::Recover { dst, src })
                }
            },
        })
    }
}
