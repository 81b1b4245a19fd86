//! `%` on floats, as arithmetic on their significands. A solver's own has a step for each exponent.

use membound_ops::{BinaryOp, Comparison, FloatFormat, FloatOp, Signedness, mask};
use membound_term::{Term, Terms};

/// Of two floats of 32 or 64 bits. A NaN is the canonical one.
pub fn remainder(terms: &mut Terms, dividend: Term, divisor: Term) -> Term {
    let width = terms.width(dividend);
    let format = FloatFormat::of_width(width);
    let [x, y] = [dividend, divisor].map(|bits| terms.extract(bits, 0, width - 1));
    let [(top, top_exponent), (bottom, exponent)] = [x, y].map(|size| split(terms, size, format));
    let distance = terms.sub(top_exponent, exponent);
    let units = shifted_remainder(terms, top, distance, bottom);
    let (units, unit) = (
        terms.float(FloatOp::FromInt(Signedness::Unsigned, width), &[units]),
        unit(terms, exponent, format),
    );
    let rest = terms.float(FloatOp::Mul, &[units, unit]);
    let rest = terms.extract(rest, 0, width - 1);

    // It always is, but a proof that needs no more than that should not have to find it out.
    let (is_less, zero) = (terms.compare(Comparison::ULt, rest, y), terms.constant(width - 1, 0));
    let rest = terms.ite(is_less, rest, zero);
    let stays = terms.compare(Comparison::ULt, x, y);
    let (size, sign) = (terms.ite(stays, x, rest), terms.extract(dividend, width - 1, 1));
    let number = terms.concat(sign, size);

    let infinity = terms.constant(width - 1, mask(format.exponent_bits) << format.fraction_bits);
    let invalid = [
        terms.compare(Comparison::ULe, infinity, x),
        terms.compare(Comparison::ULt, infinity, y),
        terms.compare(Comparison::Eq, y, zero),
    ];
    let (is_nan, nan) = (terms.any(&invalid), terms.constant(width, format.canonical_nan()));
    terms.ite(is_nan, nan, number)
}

/// The significand, as wide as the float, and the biased exponent that it goes with.
fn split(terms: &mut Terms, size: Term, format: FloatFormat) -> (Term, Term) {
    let FloatFormat { exponent_bits, fraction_bits } = format;
    let (fraction, exponent) =
        (terms.extract(size, 0, fraction_bits), terms.extract(size, fraction_bits, exponent_bits));
    let (is_normal, least) = (terms.non_zero(exponent), terms.constant(exponent_bits, 1));
    let leading = terms.bit(is_normal);
    let significand = terms.concat(leading, fraction);
    (
        terms.zero_extend(significand, 1 + exponent_bits + fraction_bits),
        terms.ite(is_normal, exponent, least),
    )
}

/// `number` times two to the power of `shift`, modulo `modulus`.
fn shifted_remainder(terms: &mut Terms, number: Term, shift: Term, modulus: Term) -> Term {
    let width = terms.width(number);
    let [number, modulus] = [number, modulus].map(|it| terms.zero_extend(it, 2 * width));
    let times = |terms: &mut Terms, a: Term, b: Term| {
        let product = terms.binary(BinaryOp::Mul, a, b);
        terms.binary(BinaryOp::URem, product, modulus)
    };
    let near = terms.extract(shift, 0, width.ilog2());
    let near = terms.zero_extend(near, 2 * width);
    let shifted = terms.binary(BinaryOp::Shl, number, near);
    let shifted = terms.binary(BinaryOp::URem, shifted, modulus);
    // By repeated squaring. For a constant modulus that folds into a table.
    let (one, first) = (terms.constant(2 * width, 1), terms.constant(2 * width, 1 << width));
    let (mut far, mut power) = (one, terms.binary(BinaryOp::URem, first, modulus));
    for position in width.ilog2()..terms.width(shift) {
        let bit = terms.extract(shift, position, 1);
        let (is_set, raised) = (terms.non_zero(bit), times(terms, far, power));
        (far, power) = (terms.ite(is_set, raised, far), times(terms, power, power));
    }
    let rest = times(terms, shifted, far);
    terms.extract(rest, 0, width)
}

/// The worth of the last bit of a significand with this exponent.
fn unit(terms: &mut Terms, exponent: Term, format: FloatFormat) -> Term {
    let width = 1 + format.exponent_bits + format.fraction_bits;
    let exponent = terms.zero_extend(exponent, width);
    let [one, places] = [1, format.fraction_bits.into()].map(|it| terms.constant(width, it));
    let (own, position) = (terms.sub(exponent, places), terms.sub(exponent, one));
    let (normal, subnormal) =
        (terms.binary(BinaryOp::Shl, own, places), terms.binary(BinaryOp::Shl, one, position));
    let is_normal = terms.compare(Comparison::ULt, places, exponent);
    terms.ite(is_normal, normal, subnormal)
}

#[cfg(test)]
mod tests {
    use membound_term::Model;

    use super::*;

    #[test]
    fn agrees_with_the_operator() {
        let mut rng = fastrand::Rng::with_seed(1);
        for width in [32, 64] {
            let format = FloatFormat::of_width(width);
            let mut float = || {
                let most = mask(format.exponent_bits);
                let (any, few) = (rng.u128(..=most), rng.u128(..70));
                let exponent = [0, most, any, any, few, most / 2 + few][rng.usize(..6)];
                let fraction =
                    rng.u128(..1 << format.fraction_bits) >> rng.u32(..60) << rng.u32(..30);
                rng.u128(..2) << (width - 1)
                    | exponent << format.fraction_bits
                    | fraction & mask(format.fraction_bits)
            };
            for round in 0..300 {
                let (mut terms, divisor) = (Terms::new(), float());
                let (x, y) = (terms.variable(width), terms.variable(width));
                let by = if round % 2 == 0 { y } else { terms.constant(width, divisor) };
                let result = remainder(&mut terms, x, by);
                for _ in 0..20 {
                    let (mut model, dividend) = (Model::default(), float());
                    model.set(&terms, x, dividend);
                    model.set(&terms, y, divisor);
                    let expected = FloatOp::Rem.on_u128(width, &[dividend, divisor]);
                    assert_eq!(
                        model.value(&terms, result),
                        expected,
                        "{dividend:#x} % {divisor:#x}"
                    );
                }
            }
        }
    }
}
