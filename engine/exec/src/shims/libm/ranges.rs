//! What is known of a function's result without computing it.

use std::f64::consts::{FRAC_PI_2, PI};

use membound_ops::Comparison;
use membound_term::{Cond, Term, Terms};

/// Both ends are included, and negative zero is less than zero. No NaN is in any.
type Range = (f64, f64);

const INFINITY: f64 = f64::INFINITY;
/// These two stand for the same numbers of a narrower format too.
const LARGEST: f64 = f64::MAX;
const LEAST: f64 = f64::from_bits(1);

const ANY: Range = (-INFINITY, INFINITY);
const FINITE: Range = (-LARGEST, LARGEST);
const NEGATIVE: Range = (-INFINITY, -0.0);
const POSITIVE: Range = (0.0, INFINITY);
const UNIT: Range = (-1.0, 1.0);
const FRACTION: Range = (0.0, 1.0);

/// For operands in those ranges, the range of the result. The first row that applies counts.
fn table(function: &str) -> &'static [(&'static [Range], Range)] {
    match function {
        "sin" | "cos" | "j0" | "j1" => &[(&[FINITE], UNIT)],
        "tan" => &[(&[FINITE], FINITE)],
        "asin" => &[(&[UNIT], (-FRAC_PI_2, FRAC_PI_2))],
        "acos" => &[(&[UNIT], (0.0, PI))],
        "atan" => &[(&[POSITIVE], (0.0, FRAC_PI_2)), (&[NEGATIVE], (-FRAC_PI_2, -0.0))],
        "atan2" => &[(&[POSITIVE, ANY], (0.0, PI)), (&[NEGATIVE, ANY], (-PI, -0.0))],
        "tanh" | "erf" => &[(&[POSITIVE], FRACTION), (&[NEGATIVE], (-1.0, -0.0))],
        "sinh" | "asinh" | "cbrt" => &[(&[POSITIVE], POSITIVE), (&[NEGATIVE], NEGATIVE)],
        "cosh" => &[(&[ANY], (1.0, INFINITY))],
        "acosh" => &[(&[(1.0, INFINITY)], POSITIVE)],
        "atanh" => &[(&[UNIT], ANY)],
        "erfc" => &[(&[ANY], (0.0, 2.0))],
        "exp" | "exp2" | "exp10" => &[(&[NEGATIVE], FRACTION), (&[POSITIVE], (1.0, INFINITY))],
        "expm1" => &[(&[NEGATIVE], (-1.0, -0.0)), (&[POSITIVE], POSITIVE)],
        "log" | "log2" | "log10" => &[
            (&[(1.0, LARGEST)], (0.0, 1024.0)),
            (&[(LEAST, 1.0)], (-1074.0, 0.0)),
            (&[(-0.0, INFINITY)], ANY),
        ],
        "log1p" => &[(&[POSITIVE], POSITIVE), (&[(-1.0, -0.0)], NEGATIVE)],
        "pow" => &[
            (&[FRACTION, POSITIVE], FRACTION),
            (&[(1.0, INFINITY), POSITIVE], (1.0, INFINITY)),
            (&[(1.0, INFINITY), NEGATIVE], FRACTION),
            (&[POSITIVE, ANY], POSITIVE),
        ],
        "hypot" => &[(&[ANY, ANY], POSITIVE)],
        _ => &[],
    }
}

fn bits_of(number: f64, width: u32) -> u128 {
    match (width, number.abs()) {
        (32, LARGEST) => f32::MAX.copysign(number as f32).to_bits().into(),
        (32, LEAST) => 1,
        (32, _) => (number as f32).to_bits().into(),
        _ => number.to_bits().into(),
    }
}

/// Told from the bits, which spares the solver a comparison of floats.
fn is_within(terms: &mut Terms, bits: Term, (low, high): Range) -> Cond {
    let width = terms.width(bits);
    let mut between = |first: f64, last: f64| {
        let [first, last] = [first, last].map(|it| terms.constant(width, bits_of(it, width)));
        let (above, below) = (
            terms.compare(Comparison::ULe, first, bits),
            terms.compare(Comparison::ULe, bits, last),
        );
        terms.and(above, below)
    };
    match (low.is_sign_negative(), high.is_sign_negative()) {
        (false, _) => between(low, high),
        (_, true) => between(high, low),
        _ => {
            let (negative, positive) = (between(-0.0, low), between(0.0, high));
            terms.or(negative, positive)
        }
    }
}

fn all_within(terms: &mut Terms, operands: &[Term], ranges: &[Range]) -> Cond {
    operands.iter().zip(ranges).fold(Cond::TRUE, |all, (&bits, &range)| {
        let holds = is_within(terms, bits, range);
        terms.and(all, holds)
    })
}

/// Any float that the function could give.
pub fn any_result(terms: &mut Terms, function: &str, operands: &[Term]) -> Term {
    let width = terms.width(operands[0]);
    let any = terms.variable(width);
    table(function).iter().rev().fold(any, |otherwise, &(domain, range)| {
        let (applies, fits) = (all_within(terms, operands, domain), is_within(terms, any, range));
        let least = terms.constant(width, bits_of(range.0, width));
        let confined = terms.ite(fits, any, least);
        terms.ite(applies, confined, otherwise)
    })
}

#[cfg(test)]
mod tests {
    use super::super::functions::{MathFunction, Method};
    use super::*;

    #[test]
    fn the_hosts_results_are_in_range() {
        let names = "sin cos j0 j1 tan asin acos atan atan2 tanh erf sinh asinh cbrt cosh acosh atanh erfc exp \
                     exp2 exp10 expm1 log log2 log10 log1p pow hypot";
        let (mut rng, mut terms) = (fastrand::Rng::with_seed(1), Terms::new());
        for (name, width) in names.split(' ').flat_map(|name| [(name, 32), (name, 64)]) {
            let function = MathFunction::named(name).unwrap();
            let (Method::Host(host), mut tried) = (function.method, 0) else { panic!("{name}") };
            for _ in 0..3000 {
                let mut operand = || {
                    let edges = [
                        0.0,
                        LEAST,
                        1.0,
                        FRAC_PI_2,
                        LARGEST,
                        INFINITY,
                        rng.f64(),
                        rng.f64() * 50.0,
                    ];
                    let near = bits_of(edges[rng.usize(..8)], width).saturating_sub(rng.u128(..2));
                    let size = if rng.u8(..4) == 0 { rng.u128(..1 << (width - 1)) } else { near };
                    (size | rng.u128(..2) << (width - 1)) as u64
                };
                let bits: Vec<u64> = (0..function.arity()).map(|_| operand()).collect();
                let operands: Vec<Term> =
                    bits.iter().map(|&it| terms.constant(width, it.into())).collect();
                let result = terms.constant(width, host.on_bits(width, &bits).into());
                for &(domain, range) in table(name) {
                    if all_within(&mut terms, &operands, domain) == Cond::TRUE {
                        assert!(
                            is_within(&mut terms, result, range) == Cond::TRUE,
                            "{name} of {bits:x?}"
                        );
                        tried += 1;
                    }
                }
            }
            assert!(tried > 300, "{name}");
        }
    }
}
