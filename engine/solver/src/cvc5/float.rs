//! Float operators, in SMT-LIB's theory of floating point.

use membound_ops::{FloatFormat, FloatOp, Rounding, Signedness, mask};
use membound_term::Term;

use super::api::{Kind, RoundingMode};
use super::encode::Encoder;
use super::session::{Built, Expr};
use crate::backend::Stop;

/// cvc5's remainder has a subtraction for each exponent, which is too many for wider formats.
const WIDEST_REMAINDER: u32 = 32;

/// The sizes of exponent and significand, as SMT-LIB counts them.
fn indices(width: u32) -> [u32; 2] {
    let format = FloatFormat::of_width(width);
    [format.exponent_bits, format.fraction_bits + 1]
}

fn mode(rounding: Rounding) -> RoundingMode {
    match rounding {
        Rounding::NearestEven => RoundingMode::RoundNearestTiesToEven,
        Rounding::NearestAway => RoundingMode::RoundNearestTiesToAway,
        Rounding::Up => RoundingMode::RoundTowardPositive,
        Rounding::Down => RoundingMode::RoundTowardNegative,
        Rounding::TowardZero => RoundingMode::RoundTowardZero,
    }
}

impl<'s> Encoder<'s> {
    /// The bits of `term`, at its full width.
    pub fn float(&mut self, term: Term, op: FloatOp, operands: &[Term]) -> Built<'s> {
        let (session, width) = (self.session, self.terms.width(operands[0]));
        let nearest = session.rounding(mode(Rounding::NearestEven))?;
        let floats = || operands.iter().map(|&operand| self.as_float(operand));
        let rounded = |kind, rounding| {
            let operands: Result<Vec<_>, _> = [Ok(rounding)].into_iter().chain(floats()).collect();
            session.apply(kind, &operands?)
        };
        let compared = |kind| {
            let holds = session.apply(kind, &floats().collect::<Result<Vec<_>, _>>()?)?;
            session.ite(holds, session.number(1, 1)?, session.number(1, 0)?)
        };
        let result = match op {
            FloatOp::Eq => return compared(Kind::FloatingpointEq),
            FloatOp::Lt => return compared(Kind::FloatingpointLt),
            FloatOp::Le => return compared(Kind::FloatingpointLeq),
            FloatOp::ToInt(signedness, to) => return self.saturate(operands[0], signedness, to),
            FloatOp::Add => rounded(Kind::FloatingpointAdd, nearest)?,
            FloatOp::Sub => rounded(Kind::FloatingpointSub, nearest)?,
            FloatOp::Mul => rounded(Kind::FloatingpointMult, nearest)?,
            FloatOp::Div => rounded(Kind::FloatingpointDiv, nearest)?,
            FloatOp::Sqrt => rounded(Kind::FloatingpointSqrt, nearest)?,
            FloatOp::MulAdd => rounded(Kind::FloatingpointFma, nearest)?,
            FloatOp::ToIntegral(how) => {
                rounded(Kind::FloatingpointRti, session.rounding(mode(how))?)?
            }
            FloatOp::Rem if width > WIDEST_REMAINDER => {
                let reason =
                    format!("the solver cannot take the remainder of symbolic {width}-bit floats");
                return Err(Stop::Failed(reason));
            }
            FloatOp::Rem => self.fmod(self.as_float(operands[0])?, self.as_float(operands[1])?)?,
            FloatOp::Convert(to) => {
                let operands = [nearest, self.as_float(operands[0])?];
                session.apply_indexed(Kind::FloatingpointToFpFromFp, &indices(to), &operands)?
            }
            FloatOp::FromInt(signedness, to) => {
                let (extend, convert) = match signedness {
                    Signedness::Unsigned => {
                        (Kind::BitvectorZeroExtend, Kind::FloatingpointToFpFromUbv)
                    }
                    Signedness::Signed => {
                        (Kind::BitvectorSignExtend, Kind::FloatingpointToFpFromSbv)
                    }
                };
                // A spare bit keeps one-bit integers from being a special case.
                let integer = session.apply_indexed(extend, &[1], &[self.full(operands[0])?])?;
                session.apply_indexed(convert, &indices(to), &[nearest, integer])?
            }
        };
        self.floats.insert(term, result);
        self.bits_of(result, self.terms.width(term))
    }

    fn as_float(&self, term: Term) -> Built<'s> {
        match self.floats.get(&term) {
            Some(&float) => Ok(float),
            None => self.reinterpret(self.full(term)?, self.terms.width(term)),
        }
    }

    fn reinterpret(&self, bits: Expr<'s>, width: u32) -> Built<'s> {
        self.session.apply_indexed(Kind::FloatingpointToFpFromIeeeBv, &indices(width), &[bits])
    }

    /// The theory has one NaN and so no way from floats to bits; they are a constrained variable.
    fn bits_of(&self, float: Expr<'s>, width: u32) -> Built<'s> {
        let (session, nan) = (self.session, FloatFormat::of_width(width).canonical_nan());
        let bits = session.variable(width)?;
        session.assert(session.equal(self.reinterpret(bits, width)?, float)?)?;
        session.ite(
            session.apply(Kind::FloatingpointIsNan, &[float])?,
            session.number(width, nan)?,
            bits,
        )
    }

    /// IEEE's remainder rounds the quotient to nearest, so it may be one divisor too low.
    fn fmod(&self, a: Expr<'s>, b: Expr<'s>) -> Built<'s> {
        let session = self.session;
        let unary = |kind, operand| session.apply(kind, &[operand]);
        let divisor = unary(Kind::FloatingpointAbs, b)?;
        let rest =
            session.apply(Kind::FloatingpointRem, &[unary(Kind::FloatingpointAbs, a)?, divisor])?;
        let nearest = session.rounding(mode(Rounding::NearestEven))?;
        let raised = session.apply(Kind::FloatingpointAdd, &[nearest, rest, divisor])?;
        let rest = session.ite(unary(Kind::FloatingpointIsNeg, rest)?, raised, rest)?;
        session.ite(unary(Kind::FloatingpointIsNeg, a)?, unary(Kind::FloatingpointNeg, rest)?, rest)
    }

    /// Rust's `as`. The theory leaves values out of range, and NaN, unspecified.
    fn saturate(&self, operand: Term, signedness: Signedness, to: u32) -> Built<'s> {
        let (session, width, float) =
            (self.session, self.terms.width(operand), self.as_float(operand)?);
        let (kind, magnitude_bits, least) = match signedness {
            Signedness::Unsigned => (Kind::FloatingpointToUbv, to, 0),
            Signedness::Signed => (Kind::FloatingpointToSbv, to - 1, 1 << (to - 1)),
        };
        // 2^magnitude_bits, or infinity if the format cannot hold that.
        let format = FloatFormat::of_width(width);
        let exponent = mask(format.exponent_bits - 1) + u128::from(magnitude_bits);
        let limit = exponent.min(mask(format.exponent_bits)) << format.fraction_bits;
        let limit = self.reinterpret(session.number(width, limit)?, width)?;
        let too_low = match signedness {
            Signedness::Unsigned => session.apply(Kind::FloatingpointIsNeg, &[float])?,
            Signedness::Signed => {
                let lowest = session.apply(Kind::FloatingpointNeg, &[limit])?;
                session.apply(Kind::FloatingpointLeq, &[float, lowest])?
            }
        };
        let too_high = session.apply(Kind::FloatingpointLeq, &[limit, float])?;
        let is_nan = session.apply(Kind::FloatingpointIsNan, &[float])?;
        let toward_zero = session.rounding(mode(Rounding::TowardZero))?;
        let in_range = session.apply_indexed(kind, &[to], &[toward_zero, float])?;
        [(too_low, least), (too_high, mask(magnitude_bits)), (is_nan, 0)]
            .into_iter()
            .try_fold(in_range, |otherwise, (cond, value)| {
                session.ite(cond, session.number(to, value)?, otherwise)
            })
    }
}
