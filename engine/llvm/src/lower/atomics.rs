//! Atomic operations and fences. An update becomes a load, plain arithmetic and a store.

use llvm_sys::LLVMAtomicOrdering::*;
use llvm_sys::LLVMAtomicRMWBinOp::*;
use membound_ir::{self as ir, AccessMode, Flags, Inst, Ordering, Style};
use membound_ops::{BinaryOp, Comparison, FloatOp, Signedness};
use smallvec::smallvec;

use super::floats::{Extreme, Nan, Zeros, check_format};
use super::memory::align_of;
use super::{Lanes, Lowerer, Result, Scalar};
use crate::ffi::Value;

/// None if the access is not atomic. `unordered` is for Java, and promises less than `monotonic`.
fn ordering(code: u32) -> Option<Ordering> {
    let known = [
        (LLVMAtomicOrderingUnordered, Ordering::Relaxed),
        (LLVMAtomicOrderingMonotonic, Ordering::Relaxed),
        (LLVMAtomicOrderingAcquire, Ordering::Acquire),
        (LLVMAtomicOrderingRelease, Ordering::Release),
        (LLVMAtomicOrderingAcquireRelease, Ordering::AcqRel),
        (LLVMAtomicOrderingSequentiallyConsistent, Ordering::SeqCst),
    ];
    known.into_iter().find(|&(known, _)| known as u32 == code).map(|(_, ordering)| ordering)
}

fn required_ordering(code: u32) -> Result<Ordering> {
    Ok(ordering(code).ok_or("this atomic ordering")?)
}

/// Of a load or a store.
pub(super) fn mode_of(access: Value) -> AccessMode {
    let otherwise = if access.is_volatile() { AccessMode::Volatile } else { AccessMode::Plain };
    ordering(access.ordering()).map_or(otherwise, AccessMode::Atomic)
}

impl Lowerer<'_> {
    pub(super) fn fence(&mut self, inst: Value) -> Result<Lanes> {
        if !inst.is_single_threaded() {
            self.push(Inst::Fence { ordering: required_ordering(inst.ordering())? });
        }
        Ok(Lanes::new())
    }

    pub(super) fn compare_exchange(&mut self, inst: Value) -> Result<Lanes> {
        let (pointer, align) = (self.scalar(inst.operand(0))?, align_of(inst));
        let (expected, new) = (self.scalar(inst.operand(1))?, self.scalar(inst.operand(2))?);
        let orderings = [
            required_ordering(inst.success_ordering())?,
            required_ordering(inst.failure_ordering())?,
        ];
        // std's precompiled code tries again, so its spurious failures make no difference.
        let may_succeed = if inst.is_weak() && self.draft.style == Style::AsWritten {
            let bit = ir::Type { class: ir::Class::Int, width: 1 };
            self.call_named("membound.weak_exchange_works", &[], &[bit])[0]
        } else {
            self.int(1, 1)
        };
        let old = self.define(new.width, |dst| Inst::Exchange {
            orderings,
            width: new.width,
            align,
            dst,
            ptr: pointer.operand,
            expected: expected.operand,
            new: new.operand,
            may_succeed: may_succeed.operand,
        });
        let is_expected = self.compare(Comparison::Eq, old, expected);
        Ok(smallvec![old, self.binary(BinaryOp::And, is_expected, may_succeed)])
    }

    pub(super) fn read_modify_write(&mut self, inst: Value) -> Result<Lanes> {
        let (pointer, value) = (self.scalar(inst.operand(0))?, self.scalar(inst.operand(1))?);
        let mode = AccessMode::Update(required_ordering(inst.ordering())?);
        let old = self.load_as(mode, value.width, pointer, 0, align_of(inst));
        let new = self.updated(inst, old, value)?;
        self.store_as(mode, new, pointer, 0, align_of(inst));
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
