//! Float instructions and intrinsics. `fast_math` adds what their flags mean.

use membound_ir::{self as ir, Class, Inst, Poison};
use membound_ops::Signedness::{self, Signed, Unsigned};
use membound_ops::{BinaryOp, Comparison, FloatOp, Rounding};

use super::fast_math::ignores_sign_of_zero;
use super::{Lanes, Lowerer, Result, Scalar};
use crate::ffi::{Opcode, Type, TypeKind, Value};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extreme {
    Min,
    Max,
}

/// What a minimum or maximum does with one NaN.
#[derive(Clone, Copy)]
pub(super) enum Nan {
    Ignored,
    Propagated,
}

/// Whether a minimum or maximum takes negative zero to be less than positive zero.
#[derive(Clone, Copy)]
pub(super) enum Zeros {
    Ordered,
    /// It gives either. LLVM 22's manual orders them, but its code for x86 does not.
    Unordered,
}

pub(super) fn extreme_named(name: &str) -> Option<(Extreme, Nan, Zeros)> {
    Some(match name {
        "minnum" | "fmin" => (Extreme::Min, Nan::Ignored, Zeros::Unordered),
        "maxnum" | "fmax" => (Extreme::Max, Nan::Ignored, Zeros::Unordered),
        "minimumnum" => (Extreme::Min, Nan::Ignored, Zeros::Ordered),
        "maximumnum" => (Extreme::Max, Nan::Ignored, Zeros::Ordered),
        "minimum" | "fminimum" => (Extreme::Min, Nan::Propagated, Zeros::Ordered),
        "maximum" | "fmaximum" => (Extreme::Max, Nan::Propagated, Zeros::Ordered),
        _ => return None,
    })
}

/// Values of the other formats can be moved, but not computed with.
pub(super) fn check_format(ty: Type) -> Result<()> {
    match ty.scalar().kind() {
        TypeKind::OtherFloat => Err(format!("arithmetic on `{}`", ty.scalar().text())),
        _ => Ok(()),
    }
}

/// `llvm.fmuladd` may round once or twice, but an x86 without FMA can only do the second.
fn may_fuse(call: Value) -> bool {
    let function = call.block().function();
    let triple = function.module().triple();
    !(triple.starts_with("x86_64") || triple.starts_with("i686") || triple.starts_with("i386"))
        || function.function_setting("target-features").contains("+fma")
}

fn fraction_bits(width: u32) -> u32 {
    match width {
        16 => 10,
        32 => 23,
        64 => 52,
        _ => 112,
    }
}

const LIBM_UNARY: [&str; 15] = [
    "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "exp", "exp2", "exp10",
    "log", "log2", "log10",
];

impl Lowerer<'_> {
    pub(super) fn float(&mut self, op: FloatOp, args: &[Scalar]) -> Scalar {
        let (width, args) = (args[0].width, args.iter().map(|arg| arg.operand).collect());
        self.define(op.result_width(width), |dst| Inst::Float { op, width, dst, args })
    }

    pub(super) fn float_instruction(&mut self, inst: Value, opcode: Opcode) -> Result<Lanes> {
        check_format(inst.ty()).and(check_format(inst.operand(0).ty()))?;
        let to = self.lane_width(inst.ty())?;
        let op = match opcode {
            Opcode::FAdd => FloatOp::Add,
            Opcode::FSub => FloatOp::Sub,
            Opcode::FMul => FloatOp::Mul,
            Opcode::FDiv => FloatOp::Div,
            Opcode::FRem => FloatOp::Rem,
            Opcode::FCmp => {
                let predicate = inst.float_predicate();
                return self.lanewise(inst, |this, [a, b]| this.float_comparison(predicate, a, b));
            }
            _ => {
                return self.lanewise(inst, |this, [value]| match opcode {
                    Opcode::FPToUI => this.exact_integer(Unsigned, value, to),
                    Opcode::FPToSI => this.exact_integer(Signed, value, to),
                    Opcode::UIToFP if inst.is_instruction() && inst.has_nneg() => {
                        let is_negative = this.compare_with(Comparison::SLt, value, 0);
                        let float = this.float(FloatOp::FromInt(Unsigned, to), &[value]);
                        this.poison_if(Poison::Arithmetic, is_negative, float)
                    }
                    Opcode::UIToFP => this.float(FloatOp::FromInt(Unsigned, to), &[value]),
                    Opcode::SIToFP => this.float(FloatOp::FromInt(Signed, to), &[value]),
                    Opcode::FPResize => this.float(FloatOp::Convert(to), &[value]),
                    _ => {
                        let sign = this.mask(to, to - 1..to);
                        this.binary(BinaryOp::Xor, value, sign)
                    }
                });
            }
        };
        self.lanewise(inst, |this, operands: [_; 2]| this.float(op, &operands))
    }

    /// The predicate's bits say whether it holds when equal, greater, less and unordered.
    pub(super) fn float_comparison(&mut self, predicate: u32, a: Scalar, b: Scalar) -> Scalar {
        match predicate {
            0 => self.int(1, 0),
            1 => self.float(FloatOp::Eq, &[a, b]),
            2 => self.float(FloatOp::Lt, &[b, a]),
            3 => self.float(FloatOp::Le, &[b, a]),
            4 => self.float(FloatOp::Lt, &[a, b]),
            5 => self.float(FloatOp::Le, &[a, b]),
            6 | 7 => {
                let (less, rest) =
                    (self.float_comparison(4, a, b), self.float_comparison(predicate - 4, a, b));
                self.binary(BinaryOp::Or, less, rest)
            }
            _ => {
                let opposite = self.float_comparison(!predicate & 7, a, b);
                self.not(opposite)
            }
        }
    }

    /// `fptosi` and `fptoui`, which give poison unless the whole part fits.
    fn exact_integer(&mut self, sign: Signedness, value: Scalar, to: u32) -> Scalar {
        let fits = self.fits_integer(sign, value, to);
        let (misfits, integer) = (self.not(fits), self.float(FloatOp::ToInt(sign, to), &[value]));
        self.poison_if(Poison::Arithmetic, misfits, integer)
    }

    pub(super) fn fits_integer(&mut self, sign: Signedness, value: Scalar, to: u32) -> Scalar {
        let (width, fraction) = (value.width, fraction_bits(value.width));
        let bias = (1 << (width - fraction - 2)) - 1;
        let bits = u128::from(if sign == Signed { to - 1 } else { to });
        // Two to the power of `bits`, or infinity if the format ends before that.
        let limit = (bias + bits.min(bias + 1)) << fraction;
        let least = self.int(width, if sign == Signed { limit | 1 << (width - 1) } else { 0 });
        let from_below = if sign == Signed && bits > bias { FloatOp::Lt } else { FloatOp::Le };
        let limit = self.int(width, limit);

        let whole = self.float(FloatOp::ToIntegral(Rounding::TowardZero), &[value]);
        let bounds =
            [self.float(from_below, &[least, whole]), self.float(FloatOp::Lt, &[whole, limit])];
        self.reduce(BinaryOp::And, &bounds)
    }

    pub(super) fn float_extreme(
        &mut self,
        extreme: Extreme,
        nan: Nan,
        zeros: Zeros,
        a: Scalar,
        b: Scalar,
    ) -> Scalar {
        let (tie, order) =
            if extreme == Extreme::Min { (BinaryOp::Or, [a, b]) } else { (BinaryOp::And, [b, a]) };
        let (a_wins, equal) = (self.float(FloatOp::Lt, &order), self.float(FloatOp::Eq, &[a, b]));
        let winner = self.select(a_wins, a, b);
        let tied = match zeros {
            Zeros::Ordered => self.binary(tie, a, b),
            Zeros::Unordered => self.either_zero(equal, a, b),
        };
        // This is `b` if either is NaN.
        let result = self.select(equal, tied, winner);
        let tested = match nan {
            Nan::Ignored => b,
            Nan::Propagated => a,
        };
        let is_number = self.float(FloatOp::Eq, &[tested, tested]);
        self.select(is_number, result, a)
    }

    /// Draws a bit only for two zeros of opposite signs, so that other operands stay concrete.
    fn either_zero(&mut self, equal: Scalar, a: Scalar, b: Scalar) -> Scalar {
        let differ = self.compare(membound_ops::Comparison::Ne, a, b);
        let is_open = self.binary(BinaryOp::And, equal, differ);
        self.either(is_open, a, b)
    }

    /// Any one of the two values if `is_open`, and else the first.
    pub(super) fn either(&mut self, is_open: Scalar, a: Scalar, b: Scalar) -> Scalar {
        let (any, first) = (self.undefined(1), self.int(1, 1));
        let src = self.select(is_open, any, first).operand;
        let takes_first = self.define(1, |dst| Inst::Freeze { width: 1, dst, src });
        self.select(takes_first, a, b)
    }

    fn absolute(&mut self, value: Scalar) -> Scalar {
        let all_but_sign = self.mask(value.width, 0..value.width - 1);
        self.binary(BinaryOp::And, value, all_but_sign)
    }

    /// Each bit of `classes` stands for one range of bit patterns, or for one and its negation.
    pub(super) fn is_class(&mut self, value: Scalar, classes: u64) -> Scalar {
        let (sign, normal) = (1u128 << (value.width - 1), 1u128 << fraction_bits(value.width));
        let infinity = sign - normal;
        let quiet = infinity + normal / 2;
        let by_size = [(0, 1), (1, normal), (normal, infinity), (infinity, infinity + 1)];
        let magnitude = self.absolute(value);
        let nans = [(infinity + 1, quiet), (quiet, sign)].map(|range| (magnitude, range));
        let negative = by_size.iter().rev().map(|(low, high)| (value, (sign + low, sign + high)));
        let ranges = nans.into_iter().chain(negative).chain(by_size.map(|range| (value, range)));
        let mut result = self.int(1, 0);
        for (_, (bits, (low, high))) in
            ranges.enumerate().filter(|(bit, _)| classes >> bit & 1 == 1)
        {
            let above = self.binary_with(BinaryOp::Sub, bits, low);
            let within = self.compare_with(Comparison::ULt, above, high - low);
            result = self.binary(BinaryOp::Or, result, within);
        }
        result
    }

    pub(super) fn float_intrinsic(&mut self, call: Value, name: &str) -> Result<Option<Lanes>> {
        if call.arg_count() == 0 || call.operand(0).ty().scalar().kind() != TypeKind::IeeeFloat {
            return Ok(None);
        }
        if let Some((extreme, nan, zeros)) = extreme_named(name) {
            let zeros = if ignores_sign_of_zero(call) { Zeros::Unordered } else { zeros };
            return self
                .lanewise(call, |this, [a, b]| this.float_extreme(extreme, nan, zeros, a, b))
                .map(Some);
        }
        let to = self.lane_width(call.ty())?;
        let mut unary = |op| self.lanewise(call, |this, [value]| this.float(op, &[value]));
        let lanes = match name {
            "sqrt" => unary(FloatOp::Sqrt),
            "floor" => unary(FloatOp::ToIntegral(Rounding::Down)),
            "ceil" => unary(FloatOp::ToIntegral(Rounding::Up)),
            "trunc" => unary(FloatOp::ToIntegral(Rounding::TowardZero)),
            "round" => unary(FloatOp::ToIntegral(Rounding::NearestAway)),
            "roundeven" | "rint" | "nearbyint" => unary(FloatOp::ToIntegral(Rounding::NearestEven)),
            "fptosi.sat" => unary(FloatOp::ToInt(Signed, to)),
            "fptoui.sat" => unary(FloatOp::ToInt(Unsigned, to)),
            "lround" | "llround" | "lrint" | "llrint" => self.lanewise(call, |this, [value]| {
                let rounding = if name.ends_with("round") {
                    Rounding::NearestAway
                } else {
                    Rounding::NearestEven
                };
                let whole = this.float(FloatOp::ToIntegral(rounding), &[value]);
                this.float(FloatOp::ToInt(Signed, to), &[whole])
            }),
            "canonicalize" | "arithmetic.fence" => self.lanes(call.operand(0)),
            "fabs" => self.lanewise(call, |this, [value]| this.absolute(value)),
            "copysign" => self.lanewise(call, |this, [value, model]| {
                let sign = this.mask(to, to - 1..to);
                let parts = [this.absolute(value), this.binary(BinaryOp::And, model, sign)];
                this.reduce(BinaryOp::Or, &parts)
            }),
            "fma" => {
                self.lanewise(call, |this, operands: [_; 3]| this.float(FloatOp::MulAdd, &operands))
            }
            "fmuladd" => {
                let may_fuse = may_fuse(call);
                self.lanewise(call, |this, [a, b, c]| {
                    let product = this.float(FloatOp::Mul, &[a, b]);
                    let apart = this.float(FloatOp::Add, &[product, c]);
                    if !may_fuse {
                        return apart;
                    }
                    let fused = this.float(FloatOp::MulAdd, &[a, b, c]);
                    let differ = this.compare(Comparison::Ne, apart, fused);
                    this.either(differ, apart, fused)
                })
            }
            "is.fpclass" => {
                let classes = call.operand(1).as_u64().unwrap_or(0);
                self.lanewise(call, |this, [value]| this.is_class(value, classes))
            }
            _ => return self.library_function(call, name, to),
        };
        lanes.map(Some)
    }

    /// Calls the function that a code generator would, from libm or the compiler's runtime.
    fn library_function(&mut self, call: Value, name: &str, width: u32) -> Result<Option<Lanes>> {
        let (suffix, powi) = match width {
            32 => ("f", "__powisf2"),
            64 => ("", "__powidf2"),
            128 => ("f128", "__powitf2"),
            _ => return Ok(None),
        };
        let function = if name == "powi" { powi.to_owned() } else { format!("{name}{suffix}") };
        let result = [ir::Type { class: Class::Float, width }];
        let second = match name {
            "pow" | "atan2" => Class::Float,
            "powi" | "ldexp" => Class::Int,
            _ if LIBM_UNARY.contains(&name) => {
                let each = |this: &mut Self, [x]: [_; 1]| {
                    this.call_named(&function, &[(Class::Float, x)], &result)[0]
                };
                return self.lanewise(call, each).map(Some);
            }
            _ => return Ok(None),
        };
        self.lanewise(call, |this, [x, y]| {
            this.call_named(&function, &[(Class::Float, x), (second, y)], &result)[0]
        })
        .map(Some)
    }
}
