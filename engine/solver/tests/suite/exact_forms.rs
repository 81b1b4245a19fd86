//! Conditions that are turned into ones on the inputs alone.

use membound_ops::{BinaryOp, Comparison};
use membound_solver::Solver;
use membound_term::{Cond, Term, Terms};

use crate::world::World;
use crate::{seeds, unlimited};

#[test]
fn an_exact_form_holds_in_the_same_rows() {
    let mut found = 0;
    for seed in seeds(300) {
        let is_complete = seed % 2 == 0;
        let mut world =
            if is_complete { World::complete(seed, &[1, 5, 8, 64]) } else { World::sampled(seed) };
        (0..80).for_each(|_| world.grow());
        let (mut solver, terms) = (Solver::new(None), &mut world.terms);
        for truth in &world.truths {
            let Some(exact) = solver.exact_form(terms, truth.cond, unlimited()) else { continue };
            assert!(terms.is_exact(exact), "seed {seed}");
            for (model, &expected) in world.models.iter_mut().zip(&truth.rows) {
                assert_eq!(model.holds(terms, exact), expected, "seed {seed}");
            }
            if is_complete {
                assert_eq!(truth.rows.contains(&true), exact != Cond::FALSE, "seed {seed}");
            }
            found += usize::from(!terms.is_exact(truth.cond));
        }
    }
    assert!(found > 300, "{found}");
}

#[test]
fn a_test_of_a_word_for_zero_bytes_becomes_one_of_each_byte() {
    let mut terms = Terms::new();
    let bytes = [(); 8].map(|()| terms.variable(8));
    let word = bytes[1..].iter().fold(bytes[0], |low, &high| terms.concat(high, low));
    let [ones, signs] = [0x01, 0x80].map(|byte| terms.constant(64, byte * 0x0101_0101_0101_0101));
    let (less, flipped) = (terms.sub(word, ones), terms.not(word));
    let marks = terms.binary(BinaryOp::And, less, flipped);
    let marks = terms.binary(BinaryOp::And, marks, signs);
    let has_zero = terms.non_zero(marks);
    let exact = Solver::new(None).exact_form(&mut terms, has_zero, unlimited());
    let zeros = bytes.map(|byte| terms.within(byte, 0, 0));
    assert_eq!(exact, Some(terms.any(&zeros)));
}

#[test]
fn a_comparison_of_two_words_has_none() {
    let mut terms = Terms::new();
    let [a, b]: [Term; 2] = [(); 2].map(|()| terms.variable(32));
    let is_less = terms.compare(Comparison::ULt, a, b);
    assert_eq!(Solver::new(None).exact_form(&mut terms, is_less, unlimited()), None);
}
