//! Products and quotients in the linear back end.

use membound_ops::BinaryOp::{self, Mul, SDiv, SRem, UDiv, URem};
use membound_ops::{Comparison, Overflow, mask};
use membound_term::{Cond, Model, Term, Terms};

use crate::linear::{ask, assert_least_contradiction, at_most};
use crate::seeds;

fn by(terms: &mut Terms, op: BinaryOp, term: Term, number: u128) -> Term {
    let number = terms.constant(terms.width(term), number);
    terms.binary(op, term, number)
}

fn below(terms: &mut Terms, a: Term, b: Term) -> Cond {
    !at_most(terms, b, a)
}

fn differ(terms: &mut Terms, a: Term, b: Term) -> Cond {
    terms.compare(Comparison::Ne, a, b)
}

fn some_number(random: &mut fastrand::Rng, width: u32) -> u128 {
    let size = random.u32(1..=width);
    let number = match random.u8(..4) {
        0 => [0, 1, 2, 3, 6, 10, 60, 3600][random.usize(..8)],
        1 => mask(size) + random.u128(..2),
        _ => random.u128(..=mask(size)),
    };
    (if random.u8(..5) == 0 { number.wrapping_neg() } else { number }) & mask(width)
}

/// Terms that share operands, so that the facts between products apply, and the comparisons of them
/// that hold for one assignment. Few are pinned to their values, or there would be nothing to refine.
#[test]
fn no_real_products_and_quotients_are_refuted() {
    let mut unsolved = 0;
    for seed in seeds(1000) {
        let (mut random, mut terms) = (fastrand::Rng::with_seed(seed), Terms::new());
        let (width, mut model) = ([7, 16, 32, 64][random.usize(..4)], Model::default());
        let mut values = [(); 3].map(|()| terms.variable(width)).to_vec();
        values.iter().for_each(|&it| model.set(&terms, it, some_number(&mut random, width)));
        let mut facts = Vec::new();
        for _ in 0..random.usize(2..7) {
            let [a, mut b, c] = [(); 3].map(|()| values[random.usize(..values.len())]);
            if random.u8(..3) == 0 {
                b = terms.constant(width, some_number(&mut random, width));
            }
            let overflow = [Overflow::UMul, Overflow::SMul][random.usize(..2)];
            facts.extend(random.bool().then(|| terms.overflows(overflow, a, b)));
            values.push(match random.u8(..10) {
                0 => terms.add(a, b),
                1 => terms.sub(a, b),
                2 => {
                    let extend = [Terms::zero_extend, Terms::sign_extend][random.usize(..2)];
                    let [a, b, c] = [a, b, c].map(|it| extend(&mut terms, it, 2 * width));
                    let division = [UDiv, URem, SDiv, SRem][random.usize(..4)];
                    let product = terms.binary(Mul, a, b);
                    let whole =
                        if random.bool() { product } else { terms.binary(division, product, c) };
                    facts.push(terms.compare(Comparison::SLt, whole, c));
                    terms.extract(whole, [0, width / 2, width][random.usize(..3)], width)
                }
                _ => {
                    terms.binary([Mul, Mul, UDiv, UDiv, URem, SDiv, SRem][random.usize(..7)], a, b)
                }
            });
        }
        for &value in &values {
            let other = match random.u8(..4) {
                0 => terms.bits(model.bits(&terms, value)),
                _ => values[random.usize(..values.len())],
            };
            let comparisons = [Comparison::ULt, Comparison::Eq, Comparison::SLt];
            facts.extend(comparisons.map(|it| terms.verbatim_compare(it, value, other)));
        }
        let facts: Vec<Cond> =
            facts.into_iter().map(|it| if model.holds(&terms, it) { it } else { !it }).collect();
        let answer = ask(&mut terms, &facts);
        assert_ne!(answer, Some(false), "seed {seed}");
        unsolved += usize::from(answer.is_none());
    }
    assert!(unsolved > 0, "some are too hard, so facts are added until the end");
}

#[test]
fn a_factor_within_a_quotient_does_not_overflow() {
    let mut terms = Terms::new();
    let [budget, size, count] = [(); 3].map(|()| terms.variable(64));
    let most = terms.binary(UDiv, budget, size);
    let (fits, overflows) =
        (at_most(&mut terms, count, most), terms.overflows(Overflow::UMul, count, size));
    let has_size = terms.non_zero(size);
    assert_eq!(ask(&mut terms, &[has_size, fits, overflows]), Some(false));
}

#[test]
fn a_cell_lies_within_its_grid() {
    let mut terms = Terms::new();
    let [width, height, x, y] = [(); 4].map(|()| terms.variable(64));
    let [cells, row] = [height, y].map(|count| terms.binary(Mul, count, width));
    let index = terms.add(row, x);
    let conds = [
        !terms.overflows(Overflow::UMul, height, width),
        below(&mut terms, x, width),
        below(&mut terms, y, height),
        at_most(&mut terms, cells, index),
    ];
    assert_eq!(ask(&mut terms, &conds), Some(false));
    assert_eq!(ask(&mut terms, &[conds[0], conds[2], conds[3]]), Some(true));
}

#[test]
fn a_range_of_elements_lies_within_their_bytes() {
    let mut terms = Terms::new();
    let [start, len, capacity, size] = [(); 4].map(|()| terms.bounded_variable(64, 0, 1 << 30, 0));
    let [offset, bytes, total] = [start, len, capacity].map(|it| terms.binary(Mul, it, size));
    let (end, end_of_bytes) = (terms.add(start, len), terms.add(offset, bytes));
    let conds = [at_most(&mut terms, end, capacity), below(&mut terms, total, end_of_bytes)];
    assert_least_contradiction(&mut terms, &conds);
}

#[test]
fn a_larger_dividend_has_no_smaller_quotient() {
    let mut terms = Terms::new();
    let [a, b, divisor] = [(); 3].map(|()| terms.variable(64));
    let [of_a, of_b] = [a, b].map(|it| terms.binary(UDiv, it, divisor));
    let conds = [at_most(&mut terms, a, b), below(&mut terms, of_b, of_a), terms.non_zero(divisor)];
    assert_eq!(ask(&mut terms, &conds), Some(false));
    assert_eq!(ask(&mut terms, &conds[1..]), Some(true));
}

#[test]
fn the_top_of_a_product_is_below_its_factor() {
    let mut terms = Terms::new();
    let [hash, buckets] = [(); 2].map(|()| terms.variable(64));
    let [a, b] = [hash, buckets].map(|it| terms.zero_extend(it, 128));
    let product = terms.binary(Mul, a, b);
    let bucket = terms.extract(product, 64, 64);
    let conds = [terms.non_zero(buckets), at_most(&mut terms, buckets, bucket)];
    assert_least_contradiction(&mut terms, &conds);
}

#[test]
fn hours_minutes_and_seconds_add_up() {
    for (seconds_in_hour, expected) in [(3600, false), (3660, true)] {
        let mut terms = Terms::new();
        let time = terms.variable(64);
        let [hours, rest] = [UDiv, URem].map(|op| by(&mut terms, op, time, 3600));
        let (minutes, seconds) = (by(&mut terms, UDiv, rest, 60), by(&mut terms, URem, time, 60));
        let parts =
            [(hours, seconds_in_hour), (minutes, 60)].map(|it| by(&mut terms, Mul, it.0, it.1));
        let sum = parts.into_iter().fold(seconds, |sum, part| terms.add(sum, part));
        let cond = differ(&mut terms, sum, time);
        assert_eq!(ask(&mut terms, &[cond]), Some(expected));
    }
}

#[test]
fn a_number_is_the_sum_of_its_digits() {
    let mut terms = Terms::new();
    let number = terms.variable(64);
    let (mut rest, mut sum) = (number, terms.constant(128, 0));
    let whole = terms.zero_extend(number, 128);
    for place in 0..20 {
        if place == 3 {
            let cond = differ(&mut terms, sum, whole);
            assert_eq!(ask(&mut terms, &[cond]), Some(true));
        }
        let digit = by(&mut terms, URem, rest, 10);
        let digit = terms.zero_extend(digit, 128);
        let part = by(&mut terms, Mul, digit, 10u128.pow(place));
        (rest, sum) = (by(&mut terms, UDiv, rest, 10), terms.add(sum, part));
    }
    let cond = differ(&mut terms, sum, whole);
    assert_eq!(ask(&mut terms, &[cond]), Some(false));
}

#[test]
fn a_signed_quotient_and_remainder_give_the_dividend() {
    for (op, expected) in [(SRem, false), (URem, true)] {
        let mut terms = Terms::new();
        let amount = terms.variable(64);
        let (units, cents) = (by(&mut terms, SDiv, amount, 100), by(&mut terms, op, amount, 100));
        let whole = by(&mut terms, Mul, units, 100);
        let sum = terms.add(whole, cents);
        let cond = differ(&mut terms, sum, amount);
        assert_eq!(ask(&mut terms, &[cond]), Some(expected));
    }
}

#[test]
fn a_scaled_reciprocal_divides() {
    for (reciprocal, is_wrong) in [(0xCCCC_CCCD, false), (0xCCCC_CCCC, true)] {
        let terms = &mut Terms::new();
        let number = terms.variable(32);
        let wide = terms.zero_extend(number, 64);
        let product = by(terms, Mul, wide, reciprocal);
        let (scaled, quotient) =
            (by(terms, BinaryOp::LShr, product, 35), by(terms, UDiv, wide, 10));
        let differs = differ(terms, scaled, quotient);
        assert_eq!(ask(terms, &[differs]) != Some(false), is_wrong);
    }
}
