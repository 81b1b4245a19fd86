//! Hashes as unknown functions.

use std::time::{Duration, Instant};

use membound_ops::{BinaryOp, Comparison};
use membound_solver::{Answer, Limit, Solver, Work};
use membound_term::{Cond, Term, Terms};

fn hash(terms: &mut Terms, key: Term, seed: u128) -> Term {
    let mut state = terms.constant(64, seed);
    let mut other = key;
    for _ in 0..12 {
        state = terms.add(state, other);
        let (high, low) = (terms.extract(other, 0, 51), terms.extract(other, 51, 13));
        let rotated = terms.concat(high, low);
        other = terms.binary(BinaryOp::Xor, rotated, state);
    }
    assert!(terms.is_hash(other));
    terms.extract(other, 60, 4)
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
fn different_keys_may_collide() {
    let mut terms = Terms::new();
    let keys = [(); 2].map(|()| terms.variable(64));
    let hashes = keys.map(|key| hash(&mut terms, key, 77));
    let [same_key, collide] = [keys, hashes].map(|[a, b]| terms.compare(Comparison::Eq, a, b));
    assert!(ask(&mut terms, &[!same_key, collide]));
}
