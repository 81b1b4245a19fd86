//! Fast-math flags, which C's `-ffast-math` and Rust's `min` and `algebraic_add` set.

use llvm_sys::{
    LLVMFastMathAllowContract, LLVMFastMathAllowReassoc, LLVMFastMathAllowReciprocal,
    LLVMFastMathApproxFunc, LLVMFastMathNoInfs, LLVMFastMathNoNaNs, LLVMFastMathNoSignedZeros,
};
use membound_ir::{self as ir, Class, Poison, Style};
use membound_ops::BinaryOp;

use super::floats::{check_format, extreme_named};
use super::{Lanes, Lowerer, Result, Scalar};
use crate::ffi::{Opcode, TypeKind, Value};

/// With any of these the compiler may compute another formula.
const REWRITES: u32 = LLVMFastMathAllowReassoc
    | LLVMFastMathAllowContract
    | LLVMFastMathAllowReciprocal
    | LLVMFastMathApproxFunc;

// The classes of `llvm.is.fpclass`.
const NANS: u64 = 0b11;
const INFINITIES: u64 = 1 << 2 | 1 << 9;
const ZEROS: u64 = 1 << 5 | 1 << 6;

fn flags_of(inst: Value) -> u32 {
    if inst.may_have_float_flags() { inst.float_flags() } else { 0 }
}

pub(super) fn ignores_sign_of_zero(inst: Value) -> bool {
    flags_of(inst) & LLVMFastMathNoSignedZeros != 0
}

fn is_float(value: Value) -> bool {
    matches!(value.ty().scalar().kind(), TypeKind::IeeeFloat | TypeKind::OtherFloat)
}

/// The first word of the name of the intrinsic that `inst` calls.
fn intrinsic_of(inst: Value) -> Option<String> {
    let callee = (inst.opcode() == Opcode::Call).then(|| inst.callee())?;
    Some(callee.name().strip_prefix("llvm.")?.split('.').next()?.to_owned())
}

/// Whether the result is rounded, and not only an operand that is chosen or has its sign changed.
fn computes(inst: Value) -> bool {
    use Opcode::{FAdd, FDiv, FMul, FRem, FSub};
    let keeps_operand =
        |name: &str| extreme_named(name).is_some() || matches!(name, "fabs" | "copysign");
    matches!(inst.opcode(), FAdd | FSub | FMul | FDiv | FRem)
        || intrinsic_of(inst).is_some_and(|name| !keeps_operand(&name))
}

impl Lowerer<'_> {
    /// From the result that IEEE 754 gives `inst` to those that its flags allow.
    pub(super) fn apply_float_flags(&mut self, inst: Value, exact: Lanes) -> Result<Lanes> {
        let flags = flags_of(inst);
        // In std's precompiled code the optimiser has set flags only where they change nothing.
        if flags == 0 || self.draft.style != Style::AsWritten {
            return Ok(exact);
        }
        let classes = |flag: u32, classes: u64| if flags & flag != 0 { classes } else { 0 };
        let excluded = classes(LLVMFastMathNoNaNs, NANS) | classes(LLVMFastMathNoInfs, INFINITIES);
        let mut lanes = exact;
        if excluded != 0 && inst.opcode() != Opcode::Select {
            for operand in (0..inst.operand_count()).map(|index| inst.operand(index)) {
                if is_float(operand) {
                    check_format(operand.ty())?;
                    let operand = self.lanes(operand)?;
                    lanes = self.poison_by_class(lanes, &operand, excluded);
                }
            }
        }
        if !is_float(inst) {
            return Ok(lanes);
        }
        check_format(inst.ty())?;
        lanes = self.exclude_classes(lanes, excluded);
        if flags & REWRITES != 0 && computes(inst) {
            return Ok(lanes.into_iter().map(|lane| self.inexact(lane)).collect());
        }
        // A minimum or maximum has seen to the flag itself, and gives one of its operands.
        let is_extreme = intrinsic_of(inst).is_some_and(|name| extreme_named(&name).is_some());
        if ignores_sign_of_zero(inst) && !is_extreme {
            // Dividing by a zero gives an infinity of the zero's sign.
            let open = if inst.opcode() == Opcode::FDiv { ZEROS | INFINITIES } else { ZEROS };
            lanes = lanes.into_iter().map(|lane| self.with_any_sign(lane, open)).collect();
        }
        Ok(lanes)
    }

    /// Poison in place of the floats that are in one of the `classes`.
    pub(super) fn exclude_classes(&mut self, lanes: Lanes, classes: u64) -> Lanes {
        if classes == 0 || lanes.iter().any(|lane| !lane.width.is_power_of_two()) {
            return lanes;
        }
        self.poison_by_class(lanes.clone(), &lanes, classes)
    }

    fn poison_by_class(&mut self, lanes: Lanes, tested: &[Scalar], classes: u64) -> Lanes {
        let poison = |(lane, &tested): (Scalar, &Scalar)| {
            let is_excluded = self.is_class(tested, classes);
            self.poison_if(Poison::Arithmetic, is_excluded, lane)
        };
        lanes.into_iter().zip(tested.iter().cycle()).map(poison).collect()
    }

    fn inexact(&mut self, exact: Scalar) -> Scalar {
        let result = ir::Type { class: Class::Float, width: exact.width };
        self.call_named("membound.inexact", &[(Class::Float, exact)], &[result])[0]
    }

    fn with_any_sign(&mut self, value: Scalar, classes: u64) -> Scalar {
        let sign = self.mask(value.width, value.width - 1..value.width);
        let (is_open, negated) =
            (self.is_class(value, classes), self.binary(BinaryOp::Xor, value, sign));
        self.either(is_open, value, negated)
    }
}
