//! The linear back end, which may give no answer but never a wrong one.

use membound_ops::{BinaryOp, Comparison, Overflow};
use membound_solver::{Answer, Procedure, Solver};
use membound_term::{Cond, Node, Term, Terms};

use crate::world::World;
use crate::{seeds, unlimited};

fn all(terms: &mut Terms, conds: &[Cond]) -> Cond {
    conds.iter().fold(Cond::TRUE, |all, &cond| terms.and(all, cond))
}

/// Whether the conditions can all hold, if it can tell.
pub fn ask(terms: &mut Terms, conds: &[Cond]) -> Option<bool> {
    let cond = all(terms, conds);
    match Solver::new(None).ask_backend(Procedure::Linear, terms, cond, unlimited()) {
        Answer::Satisfiable(_) => Some(true),
        Answer::Unsatisfiable => Some(false),
        Answer::Failed(why) if why.contains("not linear") => None,
        other => panic!("{other:?}"),
    }
}

#[test]
fn answers_match_brute_force() {
    let (mut asked, mut answered) = (0, 0);
    for seed in seeds(100) {
        let mut world = World::complete(seed, if seed % 2 == 0 { &[4] } else { &[1, 8, 40, 64] });
        (0..60).for_each(|_| world.grow());
        for _ in 0..20 {
            let truths = [(); 3].map(|()| world.truth());
            let expected =
                (0..world.models.len()).any(|row| truths.iter().all(|truth| truth.rows[row]));
            let answer = ask(&mut world.terms, &truths.map(|truth| truth.cond));
            assert_ne!(answer, Some(!expected), "seed {seed}");
            (asked, answered) = (asked + 1, answered + usize::from(answer.is_some()));
        }
    }
    assert!(answered * 4 > asked * 3, "{answered} of {asked}");
}

/// The comparisons are verbatim, so that the fixed values do not show in the ranges.
#[test]
fn no_real_assignment_is_refuted() {
    for seed in seeds(300) {
        let mut world = World::sampled(seed);
        (0..40).for_each(|_| world.grow());
        for _ in 0..6 {
            let (row, terms) = (world.random.usize(..world.models.len()), &mut world.terms);
            let truths = world.truths.iter().filter(|_| world.random.bool());
            let mut facts: Vec<Cond> = truths
                .map(|truth| if truth.rows[row] { truth.cond } else { !truth.cond })
                .collect();
            for value in &world.values {
                if matches!(terms.node(value.term), Node::Variable { .. }) || world.random.bool() {
                    let expected = terms.bits(value.rows[row].clone());
                    facts.push(terms.verbatim_compare(Comparison::Eq, value.term, expected));
                }
            }
            assert_ne!(ask(terms, &facts), Some(false), "seed {seed}");
        }
    }
}

/// The conditions contradict each other, and without any one of them they do not.
#[track_caller]
pub fn assert_least_contradiction(terms: &mut Terms, conds: &[Cond]) {
    assert_eq!(ask(terms, conds), Some(false));
    for dropped in 0..conds.len() {
        let rest = [&conds[..dropped], &conds[dropped + 1..]].concat();
        assert_eq!(ask(terms, &rest), Some(true), "without condition {dropped}");
    }
}

pub fn at_most(terms: &mut Terms, a: Term, b: Term) -> Cond {
    terms.compare(Comparison::ULe, a, b)
}

#[test]
fn a_length_fits_unless_the_room_has_wrapped() {
    let mut terms = Terms::new();
    let [size, start, len] = [(); 3].map(|()| terms.variable(64));
    let (room, end) = (terms.sub(size, start), terms.add(start, len));
    let conds = [(start, size), (len, room), (end, size)].map(|(a, b)| at_most(&mut terms, a, b));
    assert_least_contradiction(&mut terms, &[conds[0], conds[1], !conds[2]]);
}

#[test]
fn an_element_fits_whatever_its_size() {
    let mut terms = Terms::new();
    let [count, index] = [(); 2].map(|()| terms.variable(64));
    let size = terms.bounded_variable(64, 1, 4, 1);
    let [total, start] = [count, index].map(|factor| terms.binary(BinaryOp::Mul, factor, size));
    let end = terms.add(start, size);
    let conds = [
        !terms.overflows(Overflow::UMul, count, size),
        !at_most(&mut terms, count, index),
        !at_most(&mut terms, end, total),
    ];
    assert_least_contradiction(&mut terms, &conds);
}

#[test]
fn reads_agree_where_their_indices_must() {
    let mut terms = Terms::new();
    let (array, a, b) = (terms.array(), terms.variable(64), terms.variable(64));
    let [first, second, third] = [(); 3].map(|()| terms.variable(64));
    let order = [(a, first), (first, b), (b, second), (second, third), (third, a)];
    let mut conds = order.map(|(a, b)| at_most(&mut terms, a, b)).to_vec();
    let (left, right) = (terms.select(array, a), terms.select(array, b));
    conds.push(terms.compare(Comparison::Ne, left, right));
    assert_least_contradiction(&mut terms, &conds);
}

#[test]
fn a_solution_in_fractions_is_none() {
    let mut terms = Terms::new();
    let [x, y] = [(); 2].map(|()| terms.bounded_variable(64, 0, 1 << 40, 0));
    let mut weighted = |a, b, total| {
        let [a, b, total] = [a, b, total].map(|number| terms.constant(64, number));
        let [a, b] = [(x, a), (y, b)].map(|(term, by)| terms.binary(BinaryOp::Mul, term, by));
        let sum = terms.add(a, b);
        terms.compare(Comparison::Eq, sum, total)
    };
    let conds = [weighted(1, 1, 1000), weighted(1, 3, 2001)];
    assert_least_contradiction(&mut terms, &conds);
}
