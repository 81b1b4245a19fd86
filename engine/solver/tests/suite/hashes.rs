//! Hashes as unknown functions.

use std::time::{Duration, Instant};

use membound_ops::{BinaryOp, Comparison};
use membound_solver::{Answer, Limit, Solver, Work};
use membound_term::{Cond, Term, Terms};

fn mix(terms: &mut Terms, key: Term, seed: u128, rounds: usize) -> Term {
    let mut state = terms.constant(64, seed);
    let mut other = key;
    for _ in 0..rounds {
        state = terms.add(state, other);
        let (high, low) = (terms.extract(other, 0, 51), terms.extract(other, 51, 13));
        let rotated = terms.concat(high, low);
        other = terms.binary(BinaryOp::Xor, rotated, state);
    }
    other
}

fn hash(terms: &mut Terms, key: Term, seed: u128) -> Term {
    let mixed = mix(terms, key, seed, 12);
    assert!(terms.is_hash(mixed));
    terms.extract(mixed, 60, 4)
}

/// Whether it can hold. No solver can work the hashes out in the work that is allowed.
fn ask(terms: &mut Terms, conds: &[Cond]) -> bool {
    let cond = conds.iter().fold(Cond::TRUE, |all, &cond| terms.and(all, cond));
    let limit = Limit::of(Work::millis(1000), Instant::now() + Duration::from_secs(3600));
    match Solver::new(None).solve(terms, cond, limit) {
        Answer::Satisfiable(_) => true,
        Answer::Unsatisfiable => false,
        other => panic!("{other:?}"),
    }
}

/// Whether two keys that are equal by way of a third can have different hashes under these seeds.
fn can_differ(seeds: [u128; 2]) -> bool {
    let mut terms = Terms::new();
    let [a, b, between] = [(); 3].map(|()| terms.variable(64));
    let (of_a, of_b) = (hash(&mut terms, a, seeds[0]), hash(&mut terms, b, seeds[1]));
    let pairs = [(a, between), (between, b), (of_a, of_b)];
    let [first, second, alike] = pairs.map(|(a, b)| terms.compare(Comparison::Eq, a, b));
    ask(&mut terms, &[first, second, !alike])
}

#[test]
fn equal_keys_have_equal_hashes_under_one_seed_only() {
    assert!(!can_differ([0x1234_5678_9abc, 0x1234_5678_9abc]));
    assert!(can_differ([0x1234_5678_9abc, 0x7654_3210_fedc]));
}

#[test]
fn a_folded_product_is_a_hash_whatever_its_seeds() {
    for (has_one_seed, may_differ) in [(true, false), (false, true)] {
        let mut terms = Terms::new();
        let [a, seed, b, factor, between, other_seed] = [(); 6].map(|()| terms.variable(64));
        let [of_a, of_b] =
            [(a, seed), (b, if has_one_seed { seed } else { other_seed })].map(|it| {
                let mixed = terms.binary(BinaryOp::Xor, it.0, it.1);
                let [mixed, factor] = [mixed, factor].map(|it| terms.zero_extend(it, 128));
                let product = terms.binary(BinaryOp::Mul, mixed, factor);
                let [low, high] = [0, 64].map(|at| terms.extract(product, at, 64));
                terms.binary(BinaryOp::Xor, low, high)
            });
        assert!(terms.is_hash(of_a));
        let pairs = [(a, between), (between, b), (of_a, of_b)];
        let [first, second, alike] = pairs.map(|(a, b)| terms.compare(Comparison::Eq, a, b));
        assert_eq!(ask(&mut terms, &[first, second, !alike]), may_differ);
    }
}

#[test]
fn large_factors_make_a_hash_and_small_ones_do_not() {
    let is_hash = |(factor, bytes): (u128, u32)| {
        let mut terms = Terms::new();
        let [start, factor] = [0xcbf2_9ce4_8422_2325, factor].map(|it| terms.constant(64, it));
        let state = (0..bytes).fold(start, |state, _| {
            let byte = terms.variable(8);
            let byte = terms.zero_extend(byte, 64);
            let mixed = terms.binary(BinaryOp::Xor, state, byte);
            terms.binary(BinaryOp::Mul, mixed, factor)
        });
        let middle = terms.extract(state, 31, 7);
        [state, middle].map(|it| terms.is_hash(it))
    };
    let cases = [(0x100_0000_01b3, 4), (31, 4), (0xf135_7aea_2e62_a9c5, 1), (0x100_0000_01b3, 1)];
    assert_eq!(cases.map(is_hash), [[true, false], [false; 2], [false, true], [false; 2]]);
}

#[test]
fn different_keys_may_collide() {
    let mut terms = Terms::new();
    let keys = [(); 2].map(|()| terms.variable(64));
    let hashes = keys.map(|key| hash(&mut terms, key, 77));
    let [same_key, collide] = [keys, hashes].map(|[a, b]| terms.compare(Comparison::Eq, a, b));
    assert!(ask(&mut terms, &[!same_key, collide]));
}

/// Each of two texts has one word or two.
#[test]
fn equal_texts_of_any_length_have_equal_hashes() {
    for (has_one_length, may_differ) in [(true, false), (false, true)] {
        let terms = &mut Terms::new();
        let texts = [(); 3].map(|()| [(); 3].map(|()| terms.variable(64)));
        let hashes = [texts[0], texts[2]].map(|[len, first, second]| {
            let short = mix(terms, first, 5, 6);
            let fed = terms.binary(BinaryOp::Xor, short, second);
            let (long, is_long) = (mix(terms, fed, 6, 6), terms.non_zero(len));
            let state = terms.ite(is_long, long, short);
            let spread = terms.binary(BinaryOp::Mul, state, len);
            hash(terms, spread, 7)
        });
        let mut conds = vec![terms.compare(Comparison::Ne, hashes[0], hashes[1])];
        for pair in texts.windows(2) {
            let words = pair[0].into_iter().zip(pair[1]).skip(usize::from(!has_one_length));
            conds.extend(words.map(|(a, b)| terms.compare(Comparison::Eq, a, b)));
        }
        assert_eq!(ask(terms, &conds), may_differ);
    }
}
