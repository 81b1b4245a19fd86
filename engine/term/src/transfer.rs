//! The facts of a term, from those of its operands.

use membound_ops::{BinaryOp, Comparison, Signedness, UnaryOp, mask, sign_extend};

use crate::facts::{Facts, bit_length};
use crate::node::{EQUAL, GREATER, LESS};
use crate::{Node, Term, Terms};

impl Terms {
    /// For a node that is not wide. Says nothing of inputs and constants.
    pub(crate) fn transfer(&self, width: u32, node: &Node, of: impl Fn(Term) -> Facts) -> Facts {
        let unknown = Facts::unknown(width);
        let facts = match *node {
            Node::Sum(constant, ref addends) => sum(width, constant, addends, of),
            Node::Xor(constant, ref operands) => {
                let first = Facts::exactly(width, constant);
                operands.iter().fold(first, |sum, &operand| xor(width, sum, of(operand)))
            }
            Node::Binary(op, a, b) => binary(op, width, of(a), of(b)),
            Node::Unary(op, a) => unary(op, width, of(a)),
            Node::Lookup(ref table, _) => Facts { high: table.greatest().into(), ..unknown },
            Node::Extract(a, low) => extract(of(a), low, width),
            Node::Concat(ref pieces) => {
                let mut facts = Facts { high: 0, ..unknown };
                let mut at = 0;
                for &piece in pieces.iter() {
                    let above = of(piece);
                    facts = Facts {
                        low: above.low << at | facts.low,
                        high: above.high << at | facts.high,
                        min: above.min << at | facts.low as i128,
                        max: above.max << at | facts.high as i128,
                        zeros: above.zeros << at | facts.zeros,
                        ones: above.ones << at | facts.ones,
                    };
                    at += self.width(piece);
                }
                facts
            }
            Node::SignExtend(a) => {
                let Facts { min, max, zeros, ones, .. } = of(a);
                Facts { min, max, zeros, ones, ..unknown }
            }
            Node::Cases(ref cases) => {
                cases.iter().map(|&(_, leaf)| of(leaf)).reduce(Facts::join).unwrap_or(unknown)
            }
            Node::Order(signedness, a, b) => order(signedness, of(a), of(b)),
            _ => unknown,
        };
        facts.settled(width)
    }
}

/// The bounds of a constant plus multiples of integers in the given bounds.
pub(crate) fn linear_bounds(
    constant: i128,
    addends: impl IntoIterator<Item = (Facts, i128)>,
) -> Option<(i128, i128)> {
    addends.into_iter().try_fold((constant, constant), |(low, high), (facts, coefficient)| {
        let (first, last) = facts.integers()?;
        let (first, last) = (first.checked_mul(coefficient)?, last.checked_mul(coefficient)?);
        Some((low.checked_add(first.min(last))?, high.checked_add(first.max(last))?))
    })
}

fn with_low_bits(facts: Facts, width: u32, count: u32, bits: u128) -> Facts {
    let tail = mask(count.min(width));
    Facts { zeros: !bits & tail, ones: bits & tail, ..facts }
}

fn sum(width: u32, constant: u128, addends: &[(Term, u128)], of: impl Fn(Term) -> Facts) -> Facts {
    let signed = addends.iter().map(|&(term, factor)| (of(term), sign_extend(factor, width)));
    let facts = Facts::congruent(width, linear_bounds(sign_extend(constant, width), signed));
    let (mut count, mut bits) = (width, constant);
    for &(term, factor) in addends {
        let addend = of(term);
        count = count.min(addend.known().trailing_ones() + factor.trailing_zeros());
        bits = bits.wrapping_add(addend.ones.wrapping_mul(factor));
    }
    with_low_bits(facts, width, count, bits)
}

fn xor(width: u32, a: Facts, b: Facts) -> Facts {
    let zeros = a.zeros & b.zeros | a.ones & b.ones;
    Facts { zeros, ones: a.zeros & b.ones | a.ones & b.zeros, ..Facts::unknown(width) }
}

fn binary(op: BinaryOp, width: u32, a: Facts, b: Facts) -> Facts {
    let unknown = Facts::unknown(width);
    let between = |low, high| Facts { low, high, ..unknown };
    let shifted = |value, shift| BinaryOp::LShr.on_u128(width, value, shift);
    match op {
        BinaryOp::And => {
            let bounds = between(0, a.high.min(b.high));
            Facts { zeros: a.zeros | b.zeros, ones: a.ones & b.ones, ..bounds }
        }
        BinaryOp::Or => {
            let bounds = between(a.low.max(b.low), unknown.high);
            Facts { zeros: a.zeros & b.zeros, ones: a.ones | b.ones, ..bounds }
        }
        BinaryOp::Mul => {
            let bounds = match a.high.checked_mul(b.high) {
                Some(high) if high <= unknown.high => between(a.low * b.low, high),
                _ => Facts::congruent(width, product_bounds(a, b)),
            };
            with_low_bits(bounds, width, a.zeros.trailing_ones() + b.zeros.trailing_ones(), 0)
        }
        BinaryOp::UDiv if b.low > 0 => between(a.low / b.high, a.high / b.low),
        BinaryOp::URem if b.low > 0 => between(0, a.high.min(b.high - 1)),
        BinaryOp::URem => between(0, a.high),
        BinaryOp::SDiv if b.min > 0 => {
            let min = (a.min / b.min).min(a.min / b.max);
            Facts { min, max: (a.max / b.min).max(a.max / b.max), ..unknown }
        }
        BinaryOp::SRem => {
            let limit = if b.min > 0 { b.max - 1 } else { i128::MAX };
            let min = if b.min > 0 { a.min.max(-limit) } else { a.min };
            Facts { min: min.min(0), max: a.max.clamp(0, limit), ..unknown }
        }
        BinaryOp::Shl => {
            let fits = b.high < u128::from(width) && bit_length(a.high) + b.high as u32 <= width;
            let bounds = if fits { between(a.low << b.low, a.high << b.high) } else { unknown };
            with_low_bits(bounds, width, a.zeros.trailing_ones() + b.low.min(128) as u32, 0)
        }
        BinaryOp::LShr => between(shifted(a.low, b.high), shifted(a.high, b.low)),
        BinaryOp::AShr => Facts { min: a.min.min(0), max: a.max.max(-1), ..unknown },
        _ => unknown,
    }
}

fn product_bounds(a: Facts, b: Facts) -> Option<(i128, i128)> {
    let (low, high) = linear_bounds(0, [(a, b.min)])?;
    let (other_low, other_high) = linear_bounds(0, [(a, b.max)])?;
    Some((low.min(other_low), high.max(other_high)))
}

fn unary(op: UnaryOp, width: u32, a: Facts) -> Facts {
    let unknown = Facts::unknown(width);
    let between = |low: u32, high: u32| Facts { low: low.into(), high: high.into(), ..unknown };
    match op {
        UnaryOp::CountOnes => {
            between(a.ones.count_ones().max((a.low > 0).into()), a.possible(width).count_ones())
        }
        UnaryOp::LeadingZeros => between(width - bit_length(a.high), width - bit_length(a.low)),
        UnaryOp::TrailingZeros => {
            let most = if a.low > 0 { bit_length(a.high) - 1 } else { width };
            between(a.zeros.trailing_ones(), most.min(a.ones.trailing_zeros()))
        }
        UnaryOp::SwapBytes | UnaryOp::ReverseBits => {
            Facts { zeros: op.on_u128(width, a.zeros), ones: op.on_u128(width, a.ones), ..unknown }
        }
    }
}

fn extract(a: Facts, from: u32, width: u32) -> Facts {
    let all = mask(width);
    let mut facts = Facts::congruent(width, Some((a.min >> from, a.max >> from)));
    let (low, high) = (a.low >> from, a.high >> from);
    if low & !all == high & !all {
        (facts.low, facts.high) = (facts.low.max(low & all), facts.high.min(high & all));
    }
    Facts { zeros: a.zeros >> from & all, ones: a.ones >> from & all, ..facts }
}

fn order(signedness: Signedness, a: Facts, b: Facts) -> Facts {
    let less = match signedness {
        Signedness::Unsigned => Comparison::ULt,
        Signedness::Signed => Comparison::SLt,
    };
    let low = if a.compare(less, &b) == Some(false) { EQUAL } else { LESS };
    let high = if b.compare(less, &a) == Some(false) { EQUAL } else { GREATER };
    Facts { low, high, ..Facts::unknown(2) }
}
