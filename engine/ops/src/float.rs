//! IEEE 754 arithmetic in software, so that no result depends on the host.

use num_bigint::BigUint;
use rustc_apfloat::ieee::{Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert, Round};

use crate::{FloatOp, Rounding, Signedness, mask, sign_extend};

/// The sizes of an IEEE 754 binary format's fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatFormat {
    pub exponent_bits: u32,
    /// Without the implicit leading bit.
    pub fraction_bits: u32,
}

impl FloatFormat {
    /// Panics unless `width` is 16, 32, 64 or 128.
    pub fn of_width(width: u32) -> Self {
        let exponent_bits = match width {
            16 => 5,
            32 => 8,
            64 => 11,
            128 => 15,
            _ => panic!("no float format is {width} bits wide"),
        };
        Self { exponent_bits, fraction_bits: width - 1 - exponent_bits }
    }

    /// The one NaN that operations return.
    pub fn canonical_nan(self) -> u128 {
        mask(self.exponent_bits + 1) << (self.fraction_bits - 1)
    }
}

/// Calls a function generic in the float type of a width.
macro_rules! with_format {
    ($width:expr, $function:ident($($argument:expr),*)) => {
        match $width {
            16 => $function::<Half>($($argument),*),
            32 => $function::<Single>($($argument),*),
            64 => $function::<Double>($($argument),*),
            128 => $function::<Quad>($($argument),*),
            width => panic!("no float format is {width} bits wide"),
        }
    };
}

impl FloatOp {
    /// The result's width, given that of the operands.
    pub fn result_width(self, width: u32) -> u32 {
        match self {
            Self::Eq | Self::Lt | Self::Le => 1,
            Self::Convert(to) | Self::FromInt(_, to) | Self::ToInt(_, to) => to,
            _ => width,
        }
    }

    /// On operands of `width` bits. Integers are zero-extended and at most 128 bits wide.
    pub fn on_u128(self, width: u32, operands: &[u128]) -> u128 {
        match self {
            Self::FromInt(signedness, to) => {
                with_format!(to, from_integer(signedness, width, operands[0]))
            }
            _ => with_format!(width, on_floats(self, operands)),
        }
    }
}

fn canonical<F: Float>(value: F) -> u128 {
    if value.is_nan() { F::NAN.to_bits() } else { value.to_bits() }
}

fn from_integer<F: Float>(signedness: Signedness, width: u32, bits: u128) -> u128 {
    match signedness {
        Signedness::Unsigned => F::from_u128(bits).value.to_bits(),
        Signedness::Signed => F::from_i128(sign_extend(bits, width)).value.to_bits(),
    }
}

fn from_quad<F: Float>(value: Quad) -> u128
where
    Quad: FloatConvert<F>,
{
    canonical::<F>(value.convert(&mut false).value)
}

fn on_floats<F: FloatConvert<Quad>>(op: FloatOp, operands: &[u128]) -> u128 {
    let operand = |index: usize| F::from_bits(operands[index]);
    let a = operand(0);
    match op {
        FloatOp::Add => canonical((a + operand(1)).value),
        FloatOp::Sub => canonical((a - operand(1)).value),
        FloatOp::Mul => canonical((a * operand(1)).value),
        FloatOp::Div => canonical((a / operand(1)).value),
        FloatOp::Rem => canonical(a.c_fmod(operand(1)).value),
        FloatOp::Sqrt => square_root(a),
        FloatOp::MulAdd => canonical(a.mul_add(operand(1), operand(2)).value),
        FloatOp::ToIntegral(rounding) => canonical(a.round_to_integral(round(rounding)).value),
        FloatOp::Eq => (a == operand(1)).into(),
        FloatOp::Lt => (a < operand(1)).into(),
        FloatOp::Le => (a <= operand(1)).into(),
        // Widening to quad is exact, so this rounds once.
        FloatOp::Convert(to) => with_format!(to, from_quad(a.convert(&mut false).value)),
        FloatOp::ToInt(signedness, to) => to_integer(a, signedness, to),
        FloatOp::FromInt(..) => unreachable!("its operand is an integer"),
    }
}

fn to_integer<F: Float>(value: F, signedness: Signedness, width: u32) -> u128 {
    if value.is_nan() {
        return 0;
    }
    let magnitude = value.abs().to_u128(128).value;
    match (signedness, value.is_negative()) {
        (Signedness::Unsigned, true) => 0,
        (Signedness::Unsigned, false) => magnitude.min(mask(width)),
        (Signedness::Signed, true) => magnitude.min(1 << (width - 1)).wrapping_neg() & mask(width),
        (Signedness::Signed, false) => magnitude.min(mask(width - 1)),
    }
}

fn round(rounding: Rounding) -> Round {
    match rounding {
        Rounding::NearestEven => Round::NearestTiesToEven,
        Rounding::NearestAway => Round::NearestTiesToAway,
        Rounding::Up => Round::TowardPositive,
        Rounding::Down => Round::TowardNegative,
        Rounding::TowardZero => Round::TowardZero,
    }
}

fn square_root<F: Float>(value: F) -> u128 {
    if value.is_nan() || (value.is_negative() && !value.is_zero()) {
        return F::NAN.to_bits();
    }
    if value.is_zero() || value.is_infinite() {
        return value.to_bits();
    }
    // Write the value as an integer times an even power of two, with the integer so long that
    // its root has bits to spare beyond the precision.
    let precision = F::PRECISION as i32;
    let exponent = value.ilogb() - (precision - 1);
    let significand = value.scalbn(-exponent).to_u128(128).value;
    let shift = precision + 6 + ((exponent - precision) & 1);
    let radicand = BigUint::from(significand) << shift;
    let root = radicand.sqrt();
    // A sticky bit keeps an inexact root from being rounded as a tie.
    let sticky = u128::from(&root * &root != radicand);
    let root = u128::try_from(&root).expect("the root has at most 117 bits") | sticky;
    // A root is never subnormal, so scaling it is exact.
    F::from_u128(root).value.scalbn((exponent - shift) / 2).to_bits()
}
