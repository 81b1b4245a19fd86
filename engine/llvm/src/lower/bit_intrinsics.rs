//! The intrinsics on integers.

use membound_ir::{Inst, Poison};
use membound_ops::Signedness::{self, Signed, Unsigned};
use membound_ops::{BinaryOp, Comparison, Overflow, UnaryOp};

use super::{Lanes, Lowerer, Result, Scalar};
use crate::ffi::{Opcode, Value};

fn overflow_named(name: &str) -> Option<(BinaryOp, Overflow)> {
    Some(match name {
        "uadd" => (BinaryOp::Add, Overflow::UAdd),
        "sadd" => (BinaryOp::Add, Overflow::SAdd),
        "usub" => (BinaryOp::Sub, Overflow::USub),
        "ssub" => (BinaryOp::Sub, Overflow::SSub),
        "umul" => (BinaryOp::Mul, Overflow::UMul),
        "smul" => (BinaryOp::Mul, Overflow::SMul),
        _ => return None,
    })
}

/// Whether a `select` passes over `result` where `operand` is zero, as clang has it for `ffs`.
fn is_only_used_unless_zero(result: Value, operand: Value) -> bool {
    let tests_for_zero = |test: Value| {
        test.is_instruction()
            && test.opcode() == Opcode::ICmp
            && test.int_predicate() == llvm_sys::LLVMIntPredicate::LLVMIntEQ as u32
            && test.operand(0) == operand
            && test.operand(1).is_zero()
    };
    let is_safe = |user: Value| match user.opcode() {
        Opcode::Select => tests_for_zero(user.operand(0)) && user.operand(1) != result,
        Opcode::Add | Opcode::Trunc | Opcode::ZExt | Opcode::SExt => {
            is_only_used_unless_zero(user, operand)
        }
        _ => false,
    };
    result.users().next().is_some() && result.users().all(is_safe)
}

impl Lowerer<'_> {
    pub(super) fn bit_intrinsic(&mut self, call: Value, name: &str) -> Result<Option<Lanes>> {
        if let Some((op, overflow)) = name.strip_suffix(".with.overflow").and_then(overflow_named) {
            let mut lanes = self.lanewise(call, |this, [a, b]| this.binary(op, a, b))?;
            lanes.extend(self.lanewise(call, |this, [a, b]| this.overflows(overflow, a, b))?);
            return Ok(Some(lanes));
        }
        if let Some((op, overflow)) = name.strip_suffix(".sat").and_then(overflow_named) {
            return self
                .lanewise(call, |this, [a, b]| this.saturating(op, overflow, a, b))
                .map(Some);
        }
        let sign = if name.starts_with('s') { Signed } else { Unsigned };
        let lanes = match name {
            "umin" | "smin" => self.lanewise(call, |this, [a, b]| this.min(sign, a, b)),
            "umax" | "smax" => self.lanewise(call, |this, [a, b]| this.max(sign, a, b)),
            "ucmp" | "scmp" => {
                let width = self.lane_width(call.ty())?;
                self.lanewise(call, |this, [a, b]| this.ordering(sign, a, b, width))
            }
            "abs" => self.lanewise(call, |this, [value, excludes_minimum]| {
                let minimum = this.mask(value.width, value.width - 1..value.width);
                let magnitude = this.magnitude(value);
                this.exclude(excludes_minimum, value, minimum, magnitude)
            }),
            "ctlz" | "cttz" => self.lanewise(call, |this, [value, excludes_zero]| {
                let op =
                    if name == "ctlz" { UnaryOp::LeadingZeros } else { UnaryOp::TrailingZeros };
                let (zero, count) = (this.int(value.width, 0), this.unary(op, value));
                if is_only_used_unless_zero(call, call.operand(0)) {
                    return count;
                }
                this.exclude(excludes_zero, value, zero, count)
            }),
            "ctpop" => self.lanewise(call, |this, [value]| this.unary(UnaryOp::CountOnes, value)),
            "bswap" => self.lanewise(call, |this, [value]| this.unary(UnaryOp::SwapBytes, value)),
            "bitreverse" => {
                self.lanewise(call, |this, [value]| this.unary(UnaryOp::ReverseBits, value))
            }
            "fshl" => self.lanewise(call, |this, [high, low, by]| {
                this.funnel((BinaryOp::Shl, high), (BinaryOp::LShr, low), by)
            }),
            "fshr" => self.lanewise(call, |this, [high, low, by]| {
                this.funnel((BinaryOp::LShr, low), (BinaryOp::Shl, high), by)
            }),
            _ => return Ok(None),
        };
        lanes.map(Some)
    }

    pub(super) fn unary(&mut self, op: UnaryOp, value: Scalar) -> Scalar {
        self.define(value.width, |dst| Inst::Unary {
            op,
            width: value.width,
            dst,
            src: value.operand,
        })
    }

    pub(super) fn overflows(&mut self, op: Overflow, a: Scalar, b: Scalar) -> Scalar {
        self.define(1, |dst| Inst::Overflows {
            op,
            width: a.width,
            dst,
            lhs: a.operand,
            rhs: b.operand,
        })
    }

    pub(super) fn magnitude(&mut self, value: Scalar) -> Scalar {
        let (is_negative, negated) =
            (self.compare_with(Comparison::SLt, value, 0), self.negate(value));
        self.select(is_negative, negated, value)
    }

    /// `result`, which is poison if `flag` is set and `value` is the `excluded` one.
    fn exclude(&mut self, flag: Scalar, value: Scalar, excluded: Scalar, result: Scalar) -> Scalar {
        if self.as_int(flag) == Some(0) {
            return result;
        }
        let is_excluded = self.compare(Comparison::Eq, value, excluded);
        self.poison_if(Poison::Arithmetic, is_excluded, result)
    }

    /// Adds or subtracts.
    pub(super) fn saturating(
        &mut self,
        op: BinaryOp,
        overflow: Overflow,
        a: Scalar,
        b: Scalar,
    ) -> Scalar {
        let width = a.width;
        let limit = match overflow {
            Overflow::UAdd => self.mask(width, 0..width),
            Overflow::USub => self.int(width, 0),
            // A signed result can only leave the range on the side of the first operand.
            _ => {
                let is_negative = self.compare_with(Comparison::SLt, a, 0);
                let (least, most) =
                    (self.mask(width, width - 1..width), self.mask(width, 0..width - 1));
                self.select(is_negative, least, most)
            }
        };
        let (overflows, wrapped) = (self.overflows(overflow, a, b), self.binary(op, a, b));
        self.select(overflows, limit, wrapped)
    }

    fn ordering(&mut self, sign: Signedness, a: Scalar, b: Scalar, width: u32) -> Scalar {
        let (less, equal) = (self.less(sign, a, b), self.compare(Comparison::Eq, a, b));
        let (minus_one, zero, one) =
            (self.mask(width, 0..width), self.int(width, 0), self.int(width, 1));
        let otherwise = self.select(equal, zero, one);
        self.select(less, minus_one, otherwise)
    }

    /// Shifts the `main` half, and fills the gap from the `other` one.
    pub(super) fn funnel(
        &mut self,
        main: (BinaryOp, Scalar),
        other: (BinaryOp, Scalar),
        by: Scalar,
    ) -> Scalar {
        let width = u128::from(by.width);
        let parts = match self.as_int(by).map(|by| by % width) {
            _ if width == 1 => return main.1,
            Some(0) => return main.1,
            Some(by) => [
                self.binary_with(main.0, main.1, by),
                self.binary_with(other.0, other.1, width - by),
            ],
            // Two steps, since one shift by the whole width would be oversized.
            None => {
                let by = if width.is_power_of_two() {
                    self.binary_with(BinaryOp::And, by, width - 1)
                } else {
                    self.binary_with(BinaryOp::URem, by, width)
                };
                let most = self.int(by.width, width - 1);
                let rest = self.binary(BinaryOp::Sub, most, by);
                let first_step = self.binary_with(other.0, other.1, 1);
                [self.binary(main.0, main.1, by), self.binary(other.0, first_step, rest)]
            }
        };
        self.reduce(BinaryOp::Or, &parts)
    }
}
