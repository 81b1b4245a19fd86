//! Atomic updates, as plain sequential code. Atomic loads and stores need nothing of their own.

use llvm_sys::LLVMAtomicRMWBinOp::*;
use membound_ir::{self as ir, Flags, Style};
use membound_ops::{BinaryOp, Comparison, FloatOp, Signedness};
use smallvec::smallvec;

use super::floats::{Extreme, Nan, Zeros, check_format};
use super::memory::align_of;
use super::{Lanes, Lowerer, Result, Scalar};
use crate::ffi::Value;

impl Lowerer<'_> {
    pub(super) fn compare_exchange(&mut self, inst: Value) -> Result<Lanes> {
        let (pointer, align) = (self.scalar(inst.operand(0))?, align_of(inst));
        let (expected, new) = (self.scalar(inst.operand(1))?, self.scalar(inst.operand(2))?);
        let old = self.load(new.width, pointer, 0, align);
        let mut succeeds = self.compare(Comparison::Eq, old, expected);
        // std's precompiled code tries again, so its spurious failures make no difference.
        if inst.is_weak() && self.draft.style == Style::AsWritten {
            let bit = ir::Type { class: ir::Class::Int, width: 1 };
            let is_lucky = self.call_named("membound.weak_exchange_works", &[], &[bit])[0];
            succeeds = self.binary(BinaryOp::And, succeeds, is_lucky);
        }
        // One that fails needs to be able to write, too.
        self.store(old, pointer, 0, align);
        self.when(succeeds, |this| this.store(new, pointer, 0, align));
        Ok(smallvec![old, succeeds])
    }

    pub(super) fn read_modify_write(&mut self, inst: Value) -> Result<Lanes> {
        let (pointer, value) = (self.scalar(inst.operand(0))?, self.scalar(inst.operand(1))?);
        let old = self.load(value.width, pointer, 0, align_of(inst));
        let new = self.updated(inst, old, value)?;
        self.store(new, pointer, 0, align_of(inst));
        Ok(smallvec![old])
    }

    fn updated(&mut self, inst: Value, old: Scalar, value: Scalar) -> Result<Scalar> {
        let known = [
            LLVMAtomicRMWBinOpXchg,
            LLVMAtomicRMWBinOpAdd,
            LLVMAtomicRMWBinOpSub,
            LLVMAtomicRMWBinOpAnd,
            LLVMAtomicRMWBinOpNand,
            LLVMAtomicRMWBinOpOr,
            LLVMAtomicRMWBinOpXor,
            LLVMAtomicRMWBinOpMax,
            LLVMAtomicRMWBinOpMin,
            LLVMAtomicRMWBinOpUMax,
            LLVMAtomicRMWBinOpUMin,
            LLVMAtomicRMWBinOpFAdd,
            LLVMAtomicRMWBinOpFSub,
            LLVMAtomicRMWBinOpFMax,
            LLVMAtomicRMWBinOpFMin,
        ];
        let operation = known.into_iter().find(|&known| known as u32 == inst.atomic_operation());
        let op = match operation.ok_or("this kind of `atomicrmw`")? {
            LLVMAtomicRMWBinOpXchg => return Ok(value),
            LLVMAtomicRMWBinOpAdd => BinaryOp::Add,
            LLVMAtomicRMWBinOpSub => BinaryOp::Sub,
            LLVMAtomicRMWBinOpAnd => BinaryOp::And,
            LLVMAtomicRMWBinOpOr => BinaryOp::Or,
            LLVMAtomicRMWBinOpXor => BinaryOp::Xor,
            LLVMAtomicRMWBinOpNand => {
                let both = self.binary(BinaryOp::And, old, value);
                return Ok(self.not(both));
            }
            LLVMAtomicRMWBinOpMax => return Ok(self.max(Signedness::Signed, old, value)),
            LLVMAtomicRMWBinOpMin => return Ok(self.min(Signedness::Signed, old, value)),
            LLVMAtomicRMWBinOpUMax => return Ok(self.max(Signedness::Unsigned, old, value)),
            LLVMAtomicRMWBinOpUMin => return Ok(self.min(Signedness::Unsigned, old, value)),
            float => {
                check_format(inst.ty())?;
                return Ok(match float {
                    LLVMAtomicRMWBinOpFAdd => self.float(FloatOp::Add, &[old, value]),
                    LLVMAtomicRMWBinOpFSub => self.float(FloatOp::Sub, &[old, value]),
                    LLVMAtomicRMWBinOpFMax => {
                        self.float_extreme(Extreme::Max, Nan::Ignored, Zeros::Unordered, old, value)
                    }
                    _ => {
                        self.float_extreme(Extreme::Min, Nan::Ignored, Zeros::Unordered, old, value)
                    }
                });
            }
        };
        // `AtomicPtr::fetch_or` and its kin are integer operations that keep the provenance.
        Ok(match op {
            _ if old.width != self.pointer_width() => self.binary(op, old, value),
            BinaryOp::Add => self.offset(Flags::NONE, old, value, 1),
            BinaryOp::Sub => {
                let step = self.negate(value);
                self.offset(Flags::NONE, old, step, 1)
            }
            _ => {
                let address = self.binary(op, old, value);
                self.with_address(old, address)
            }
        })
    }
}
