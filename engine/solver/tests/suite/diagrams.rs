//! The back end of decision diagrams, which may give no answer but never a wrong one.

use membound_ops::{BinaryOp, Comparison, Overflow};
use membound_solver::{Answer, Procedure, Solver};
use membound_term::{Cond, Terms};

use crate::world::World;
use crate::{seeds, unlimited};

/// Whether the conditions can all hold, if it can tell.
fn ask(solver: &mut Solver, terms: &mut Terms, conds: &[Cond]) -> Option<bool> {
    let cond = conds.iter().fold(Cond::TRUE, |all, &cond| terms.and(all, cond));
    match solver.ask_backend(Procedure::Diagrams, terms, cond, unlimited()) {
        Answer::Satisfiable(_) => Some(true),
        Answer::Unsatisfiable => Some(false),
        Answer::Failed(why) if why.contains("diagrams cannot") => None,
        other => panic!("{other:?}"),
    }
}

#[test]
fn answers_match_brute_force() {
    let (mut solver, mut asked, mut answered) = (Solver::new(None), 0, 0);
    for seed in seeds(60) {
        let mut world = World::complete(seed, if seed % 2 == 0 { &[4] } else { &[1, 7, 8] });
        (0..60).for_each(|_| world.grow());
        for _ in 0..20 {
            let truths = [(); 3].map(|()| world.truth());
            let expected =
                (0..world.models.len()).any(|row| truths.iter().all(|truth| truth.rows[row]));
            let answer = ask(&mut solver, &mut world.terms, &truths.map(|truth| truth.cond));
            assert_ne!(answer, Some(!expected), "seed {seed}");
            (asked, answered) = (asked + 1, answered + usize::from(answer.is_some()));
        }
    }
    assert!(answered * 4 > asked * 3, "{answered} of {asked}");
}

/// The comparisons are verbatim, so that the fixed values do not show in the ranges.
#[test]
fn stand_ins_allow_the_real_results() {
    let (mut terms, mut solver) = (Terms::new(), Solver::new(None));
    let [a, b, exponent] = [(); 3].map(|()| terms.variable(8));
    let one = terms.constant(8, 1);
    let [quotient, remainder, product] =
        [BinaryOp::UDiv, BinaryOp::URem, BinaryOp::Mul].map(|op| terms.binary(op, a, b));
    let rounded = terms.binary(BinaryOp::Mul, quotient, b);
    let power = terms.binary(BinaryOp::Shl, one, exponent);
    let overflows = terms.overflows(Overflow::UMul, a, b);
    let edges = [0, 1, 2, 3, 7, 8, 15, 16, 17, 63, 64, 65, 96, 127, 128, 129, 254, 255u8];
    for (x, y) in edges.into_iter().flat_map(|x| edges.map(|y| (x, y))) {
        let whole = x.checked_div(y).unwrap_or(u8::MAX);
        let values = [
            (a, x),
            (b, y),
            (quotient, whole),
            (remainder, x.checked_rem(y).unwrap_or(x)),
            (product, x.wrapping_mul(y)),
            (rounded, whole * y),
            (exponent, x),
            (power, 1u8.checked_shl(x.into()).unwrap_or(0)),
        ];
        let mut facts = vec![if x.checked_mul(y).is_none() { overflows } else { !overflows }];
        for (term, value) in values {
            let value = terms.constant(8, value.into());
            facts.push(terms.verbatim_compare(Comparison::Eq, term, value));
        }
        assert_eq!(ask(&mut solver, &mut terms, &facts), Some(true), "{x}, {y}");
    }
}

/// The conditions contradict each other, and without the first they are not refuted.
#[track_caller]
fn assert_needs_the_first(terms: &mut Terms, conds: &[Cond]) {
    assert_eq!(ask(&mut Solver::new(None), terms, conds), Some(false));
    assert_ne!(ask(&mut Solver::new(None), terms, &conds[1..]), Some(false));
}

#[test]
fn rounding_up_to_any_power_of_two_gives_a_multiple() {
    let mut terms = Terms::new();
    let (size, exponent) = (terms.variable(64), terms.bounded_variable(64, 0, 63, 0));
    let one = terms.constant(64, 1);
    let align = terms.binary(BinaryOp::Shl, one, exponent);
    let (mask, padding) = (terms.sub(align, one), terms.variable(64));
    let (padded, before) = (terms.add(size, padding), terms.sub(size, one));
    let lacking = terms.not(before);
    let needed = terms.binary(BinaryOp::And, lacking, mask);
    let rest = terms.binary(BinaryOp::URem, padded, align);
    let conds = [terms.compare(Comparison::Eq, padding, needed), terms.non_zero(rest)];
    assert_needs_the_first(&mut terms, &conds);
}

#[test]
fn less_than_one_element_is_left_over() {
    let mut terms = Terms::new();
    let [bytes, size] = [(); 2].map(|()| terms.variable(64));
    let count = terms.binary(BinaryOp::UDiv, bytes, size);
    let used = terms.binary(BinaryOp::Mul, count, size);
    let left = terms.sub(bytes, used);
    let conds = [terms.non_zero(size), terms.compare(Comparison::ULe, size, left)];
    assert_needs_the_first(&mut terms, &conds);
}
