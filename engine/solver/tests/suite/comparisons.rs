//! Comparisons of nested choices, which bit-blasting makes case by case.

use fastrand::Rng;
use membound_ops::{Bits, Comparison};
use membound_solver::{Answer, Limit, Procedure, Work};
use membound_term::{Budgets, Cond, Model, Term, Terms};

use crate::world::COMPARISONS;
use crate::{seeds, solver, unlimited};

/// A manager that leaves choices nested.
fn nesting() -> Terms {
    let mut terms = Terms::new();
    terms.set_budgets(Budgets {
        single: 8,
        exact: 4,
        inexact: 4,
        is_circuit: true,
        ..Budgets::default()
    });
    terms
}

fn has_solution(terms: &mut Terms, cond: Cond, most: Work) -> Option<bool> {
    let limit = Limit::of(most, unlimited().deadline);
    match solver().ask_backend(Procedure::BitBlasting, terms, cond, limit) {
        Answer::Satisfiable(_) => Some(true),
        Answer::Unsatisfiable => Some(false),
        _ => None,
    }
}

#[test]
fn they_agree_with_their_values() {
    let mut solver = solver();
    for seed in seeds(60) {
        let (mut random, mut terms) = (Rng::with_seed(seed), nesting());
        // The larger worlds have comparisons with too many cases.
        let (width, count, size) = [(8, 4, 12), (32, 6, 30), (64, 40, 120)][seed as usize % 3];
        let inputs: Vec<Term> = (0..count).map(|_| terms.variable(width)).collect();
        let near_zero = |random: &mut Rng| Bits::new(width, random.i32(-2..3) as u128);
        let mut numbers = inputs.clone();
        numbers.extend([(); 2].map(|()| terms.bits(near_zero(&mut random))));
        let mut conds = Vec::new();
        for _ in 0..size {
            let [a, b, c] = [(); 3].map(|()| numbers[random.usize(..numbers.len())]);
            let latest = numbers[numbers.len() - 1 - random.usize(..2)];
            let cond = terms.compare(COMPARISONS[random.usize(..6)], latest, a);
            conds.push(cond);
            numbers.push(terms.ite(cond, b, if random.bool() { c } else { latest }));
        }
        for _ in 0..4 {
            let (mut model, mut fixed) = (Model::default(), Cond::TRUE);
            for &input in &inputs {
                let value = near_zero(&mut random);
                model.set_bits(&terms, input, value.clone());
                let value = terms.bits(value);
                let is_fixed = terms.verbatim_compare(Comparison::Eq, input, value);
                fixed = terms.and(fixed, is_fixed);
            }
            let differing = |&cond: &Cond| if model.holds(&terms, cond) { !cond } else { cond };
            let wrong: Vec<Cond> = conds.iter().map(differing).collect();
            let wrong = terms.any(&wrong);
            let wrong = terms.and(fixed, wrong);
            let mut ask =
                |cond| solver.ask_backend(Procedure::BitBlasting, &mut terms, cond, unlimited());
            assert!(matches!(ask(fixed), Answer::Satisfiable(_)), "seed {seed}");
            assert!(matches!(ask(wrong), Answer::Unsatisfiable), "seed {seed}");
        }
    }
}

/// Swaps two items in some runs.
fn swap_if(terms: &mut Terms, items: &mut [Term], at: usize, cond: Cond) {
    let (a, b) = (items[at], items[at + 1]);
    (items[at], items[at + 1]) = (terms.ite(cond, b, a), terms.ite(cond, a, b));
}

#[test]
fn a_sort_of_wide_numbers_takes_little_work() {
    for (rounds, is_wrong) in [(5, false), (4, true)] {
        let mut terms = nesting();
        let mut items = [(); 6].map(|()| terms.variable(32));
        for at in (0..rounds).flat_map(|round| 0..5 - round) {
            let is_greater = terms.compare(Comparison::SLt, items[at + 1], items[at]);
            swap_if(&mut terms, &mut items, at, is_greater);
        }
        let descents: Vec<Cond> =
            items.windows(2).map(|it| terms.compare(Comparison::SLt, it[1], it[0])).collect();
        let is_unsorted = terms.any(&descents);
        assert_eq!(has_solution(&mut terms, is_unsorted, Work::millis(300)), Some(is_wrong));
    }
}

#[test]
fn the_least_of_many_that_are_all_compared_takes_little_work() {
    for (looked_at, is_wrong) in [(18, false), (17, true)] {
        let mut terms = nesting();
        // Sums are no plain samples, whose extremes are known without the solver.
        let one = terms.constant(24, 1);
        let items = [(); 18].map(|()| terms.variable(24)).map(|it| terms.add(it, one));
        let least = items[1..looked_at].iter().fold(items[0], |least, &item| {
            let is_less = terms.compare(Comparison::ULt, item, least);
            terms.ite(is_less, item, least)
        });
        let smaller = items.map(|item| terms.compare(Comparison::ULt, item, least));
        let is_beaten = terms.any(&smaller);
        assert_eq!(has_solution(&mut terms, is_beaten, Work::millis(600)), Some(is_wrong));
    }
}

/// A SAT solver needs exponentially many clauses to see that two orders give one parity.
#[test]
fn few_small_inputs_are_decided_by_diagrams_of_the_gates() {
    for (counted, differs) in [(60, false), (59, true)] {
        let (mut random, mut terms) = (Rng::with_seed(1), nesting());
        let mut bits = [(); 60].map(|()| terms.variable(1)).map(|it| terms.non_zero(it));
        let parity = |terms: &mut Terms, bits: &[Cond]| {
            bits.iter().fold(Cond::FALSE, |odd, &bit| {
                let odd = terms.opaque(odd);
                terms.xor(odd, bit)
            })
        };
        let in_order = parity(&mut terms, &bits);
        random.shuffle(&mut bits);
        let shuffled = parity(&mut terms, &bits[..counted]);
        let cond = terms.xor(in_order, shuffled);
        let answer =
            solver().solve(&mut terms, cond, Limit::of(Work::millis(500), unlimited().deadline));
        assert_eq!(matches!(answer, Answer::Satisfiable(_)), differs);
        assert_eq!(matches!(answer, Answer::Unsatisfiable), !differs);
    }
}

#[test]
fn keys_that_are_moved_stay_distinct_with_little_work() {
    for (distinct, may_clash) in [(6, false), (5, true)] {
        let mut terms = nesting();
        let mut keys = [(); 6].map(|()| terms.variable(64));
        let clash_among = |terms: &mut Terms, keys: &[Term]| {
            let pairs = (0..keys.len()).flat_map(|a| (0..a).map(move |b| (keys[a], keys[b])));
            let equal: Vec<Cond> =
                pairs.map(|(a, b)| terms.compare(Comparison::Eq, a, b)).collect();
            terms.any(&equal)
        };
        let before = clash_among(&mut terms, &keys[..distinct]);
        for at in (0..3).flat_map(|_| 0..5) {
            let coin = terms.variable(1);
            let coin = terms.non_zero(coin);
            swap_if(&mut terms, &mut keys, at, coin);
        }
        let after = clash_among(&mut terms, &keys);
        let is_new = terms.and(!before, after);
        assert_eq!(has_solution(&mut terms, is_new, Work::millis(300)), Some(may_clash));
    }
}

#[test]
fn a_circuit_makes_no_copy_of_its_data_under_a_guard() {
    let is_kept = |mut terms: Terms| {
        let [a, b, c, first, second] = [8, 8, 8, 1, 1].map(|width| terms.variable(width));
        let (first, second) = (terms.non_zero(first), terms.non_zero(second));
        let inner = terms.ite(first, a, b);
        let outer = terms.ite(second, inner, c);
        let small = terms.variable(4);
        [terms.narrow(outer, first) == outer, terms.narrow(small, first) == small]
    };
    assert_eq!([nesting(), Terms::new()].map(is_kept), [[true; 2], [false; 2]]);
}
