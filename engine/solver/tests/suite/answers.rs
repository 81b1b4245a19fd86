//! The solver's answers, against brute force and on particular queries.

use std::collections::HashSet;
use std::path::Path;
use std::time::Instant;

use membound_ops::{BinaryOp, Comparison, FloatOp, Signedness};
use membound_solver::Procedure;
use membound_solver::{Answer, LINKED, Limit, Solver, Work, probe};
use membound_term::{Cond, Model, Node, Part, Term, Terms};

use crate::world::World;
use crate::{seeds, solver, unlimited};

fn model_of(answer: Answer) -> Option<Model> {
    match answer {
        Answer::Satisfiable(model) => Some(model),
        Answer::Unsatisfiable => None,
        other => panic!("no answer: {other:?}"),
    }
}

fn equals(terms: &mut Terms, term: Term, value: u128) -> Cond {
    let value = terms.constant(terms.width(term), value);
    terms.compare(Comparison::Eq, term, value)
}

/// That two factors of `bits` bits each, both over 1, multiply to `product`.
fn factoring(terms: &mut Terms, bits: u32, product: u128) -> (Cond, [Term; 2]) {
    let factors = [(); 2].map(|()| terms.bounded_variable(64, 2, (1 << bits) - 1, 2));
    let result = terms.binary(BinaryOp::Mul, factors[0], factors[1]);
    (equals(terms, result, product), factors)
}

const PROCEDURES: [Procedure; 2] = [Procedure::BitBlasting, Procedure::Cvc5];

#[test]
fn answers_match_brute_force() {
    let mut solver = solver();
    for seed in seeds(40) {
        let mut world = World::complete(seed, if seed % 2 == 0 { &[4] } else { &[1, 8, 16] });
        (0..80).for_each(|_| world.grow());
        for round in 0..40 {
            let truths = [(); 3].map(|()| world.truth());
            let expected =
                (0..world.models.len()).any(|row| truths.iter().all(|truth| truth.rows[row]));
            let terms = &mut world.terms;
            let cond = truths.iter().fold(Cond::TRUE, |all, truth| terms.and(all, truth.cond));
            assert!(expected || solver.guess(terms, cond).is_none(), "seed {seed}");
            assert_eq!(
                model_of(solver.solve(terms, cond, unlimited())).is_some(),
                expected,
                "seed {seed}"
            );
            for procedure in PROCEDURES.into_iter().take(if round < 8 { 2 } else { 1 }) {
                let answer = solver.ask_backend(procedure, terms, cond, unlimited());
                assert_eq!(model_of(answer).is_some(), expected, "seed {seed}");
            }
        }
    }
}

/// With the variables fixed, each back end must find the plain evaluator's values and no others.
#[test]
fn the_encoding_matches_evaluation() {
    let mut solver = solver();
    for seed in seeds(60) {
        let mut world = World::sampled(seed);
        (0..30).for_each(|_| world.grow());
        let (row, terms) = (world.random.usize(..world.models.len()), &mut world.terms);
        let (mut fixed, mut wrong) = (Cond::TRUE, Cond::FALSE);
        let mut seen = HashSet::new();
        for value in world.values.iter().filter(|value| seen.insert(value.term)) {
            let is_read = |part: &Part| matches!(*part, Part::Term(term) if matches!(terms.node(term), Node::Select(..)));
            if terms.parts([Part::Term(value.term)]).iter().any(is_read) {
                continue;
            }
            let expected = terms.bits(value.rows[row].clone());
            let right = terms.verbatim_compare(Comparison::Eq, value.term, expected);
            match terms.node(value.term) {
                Node::Variable { .. } => fixed = terms.and(fixed, right),
                _ => wrong = terms.or(wrong, !right),
            }
        }
        let query = terms.and(fixed, wrong);
        for procedure in PROCEDURES {
            let mut ask = |cond| solver.ask_backend(procedure, terms, cond, unlimited());
            match ask(fixed) {
                Answer::Failed(why) if why.contains("not bit-blasted") => continue,
                answer => assert!(model_of(answer).is_some(), "{procedure:?}, seed {seed}"),
            }
            match ask(query) {
                Answer::Failed(why) if why.contains("not bit-blasted") => {}
                answer => assert!(model_of(answer).is_none(), "{procedure:?}, seed {seed}"),
            }
        }
    }
}

#[test]
fn reads_at_equal_indices_agree() {
    // The first bound lets all inputs be tried, the second needs a back end.
    for (high, calls) in [(3, 0), (u64::MAX, 1)] {
        let (mut terms, mut solver) = (Terms::new(), solver());
        let (array, index) = (terms.array(), terms.bounded_variable(64, 0, high, 0));
        let two = terms.constant(64, 2);
        let (fixed, moving) = (terms.select(array, two), terms.select(array, index));
        let (is_seven, is_nine) = (equals(&mut terms, fixed, 7), equals(&mut terms, moving, 9));
        let differ = terms.and(is_seven, is_nine);
        // Verbatim, so that it does not show in the index's range.
        let same = terms.verbatim_compare(Comparison::Eq, index, two);
        let clash = terms.and(differ, same);
        assert!(model_of(solver.solve(&mut terms, clash, unlimited())).is_none());
        assert_eq!(solver.calls(), calls);

        let mut model =
            model_of(solver.solve(&mut terms, differ, unlimited())).expect("they can differ");
        let mut expected = vec![(2, 7), (model.value(&terms, index) as u64, 9)];
        expected.sort_unstable();
        assert_eq!(model.bytes(array), expected);
    }
}

#[test]
fn easy_queries_need_no_library() {
    let (mut terms, mut solver) = (Terms::new(), Solver::new(Some("no-such-library".into())));
    let [a, b, c] = [(); 3].map(|()| terms.variable(64));
    let sum = terms.add(a, b);
    let conds = [
        equals(&mut terms, sum, 0xdead_beef),
        terms.compare(Comparison::ULt, b, c),
        terms.within(b, 1000, 1 << 40),
    ];
    let cond = conds.into_iter().fold(Cond::TRUE, |all, cond| terms.and(all, cond));
    let mut model = solver.guess(&mut terms, cond).expect("a local search finds it");
    assert!(conds.iter().all(|&cond| model.holds(&terms, cond)));

    // A small contradiction beside a part that is too large to try out.
    let (prime, _) = factoring(&mut terms, 6, 1009);
    let both = terms.and(cond, prime);
    assert!(model_of(solver.solve(&mut terms, both, unlimited())).is_none());
    assert_eq!(solver.calls(), 0);
}

#[test]
fn a_hard_query_goes_to_a_back_end_once() {
    let (mut terms, mut solver) = (Terms::new(), solver());
    let (cond, factors) = factoring(&mut terms, 16, 3571 * 2903);
    for _ in 0..2 {
        let mut model =
            model_of(solver.solve(&mut terms, cond, unlimited())).expect("it has factors");
        assert_eq!(factors.map(|factor| model.value(&terms, factor)).iter().min(), Some(&2903));
    }
    assert_eq!(solver.calls(), 1);
}

#[test]
fn all_inputs_are_tried_where_cvc5_gives_up() {
    let (mut terms, mut solver) = (Terms::new(), solver());
    let [a, b] = [(); 2].map(|()| {
        let byte = terms.bounded_variable(8, 1, 255, 1);
        terms.float(FloatOp::FromInt(Signedness::Unsigned, 64), &[byte])
    });
    let remainder = terms.float(FloatOp::Rem, &[a, b]);
    let too_large = terms.float(FloatOp::Le, &[b, remainder]);
    let cond = terms.non_zero(too_large);
    assert!(model_of(solver.solve(&mut terms, cond, unlimited())).is_none());
    assert_eq!(solver.calls(), 2, "each back end is asked once");
}

#[test]
fn a_passed_deadline_gives_no_answer_and_is_not_remembered() {
    let (mut terms, mut solver) = (Terms::new(), solver());
    let (cond, _) = factoring(&mut terms, 16, 3571 * 2903);
    let passed = Limit { deadline: Instant::now(), ..unlimited() };
    assert!(matches!(solver.solve(&mut terms, cond, passed), Answer::OutOfTime));
    assert!(model_of(solver.solve(&mut terms, cond, unlimited())).is_some());
}

/// Of the back ends, only cvc5 knows floats.
#[test]
fn a_query_on_floats_goes_to_cvc5_once() {
    let mut terms = Terms::new();
    let (number, zero) = (terms.variable(32), terms.constant(32, 0));
    let square = terms.float(FloatOp::Mul, &[number, number]);
    let is_negative = terms.float(FloatOp::Lt, &[square, zero]);
    let cond = terms.non_zero(is_negative);
    let without = Solver::new(Some("no-such-library".into())).solve(&mut terms, cond, unlimited());
    assert_eq!(matches!(without, Answer::Failed(_)), !LINKED);

    let mut solver = solver();
    for _ in 0..2 {
        assert!(model_of(solver.solve(&mut terms, cond, unlimited())).is_none());
        assert_eq!(solver.calls(), 2, "the built-in back ends are asked first");
    }
}

#[test]
fn each_back_end_stops_at_its_budget_and_at_the_deadline() {
    let (mut terms, mut solver) = (Terms::new(), solver());
    // A prime: showing that it has no factors is far beyond a SAT solver.
    let (cond, _) = factoring(&mut terms, 32, (1 << 61) - 1);
    for procedure in PROCEDURES {
        let little = Limit { whole: Work::millis(50), ..unlimited() };
        let answer = solver.ask_backend(procedure, &mut terms, cond, little);
        assert!(matches!(answer, Answer::OutOfWork), "{procedure:?}: {answer:?}");
        let deadline = Instant::now() + std::time::Duration::from_millis(300);
        let answer =
            solver.ask_backend(procedure, &mut terms, cond, Limit { deadline, ..unlimited() });
        assert!(matches!(answer, Answer::OutOfTime), "{procedure:?}: {answer:?}");
    }
}

#[test]
fn a_paused_query_goes_on_and_takes_the_same_work_each_time() {
    let run = || {
        let (mut terms, mut solver, mut pauses) = (Terms::new(), solver(), 0);
        let (cond, _) = factoring(&mut terms, 18, 17_179_869_143);
        let limit = Limit { turn: Work::millis(1), ..unlimited() };
        loop {
            match solver.solve(&mut terms, cond, limit) {
                Answer::Paused => pauses += 1,
                answer => return (model_of(answer).is_none(), pauses, solver.work()),
            }
        }
    };
    let first = run();
    assert!(first.0 && first.1 > 0, "{first:?}");
    assert_eq!(run(), first);
}

#[test]
fn answers_do_not_carry_over_to_another_manager() {
    let mut solver = solver();
    for (product, expected) in [(1009, false), (31 * 37, true)] {
        let mut terms = Terms::new();
        let (cond, _) = factoring(&mut terms, 6, product);
        assert_eq!(model_of(solver.solve(&mut terms, cond, unlimited())).is_some(), expected);
    }
}

#[test]
fn probing_gives_the_version_or_names_the_file() {
    assert!(probe(None).expect("these tests need cvc5").starts_with("1.4."));
    let missing = probe(Some(Path::new("/no/such/libcvc5.so")));
    assert_eq!(missing.is_err_and(|error| error.contains("/no/such/libcvc5.so")), !LINKED);
}

/// The short cut for such rows knows nothing of how a new read relates to old ones.
#[test]
fn a_row_of_refutations_changes_no_later_answer() {
    let (mut terms, mut solver) = (Terms::new(), solver());
    let (array, first) = (terms.array(), terms.variable(16));
    let read = |terms: &mut Terms, index| {
        let index = terms.zero_extend(index, 64);
        terms.select(array, index)
    };
    let known = read(&mut terms, first);
    for round in 0..20 {
        let [a, b] = [(); 2].map(|()| terms.variable(16));
        let (left, right) =
            (if round < 6 { read(&mut terms, a) } else { known }, read(&mut terms, b));
        let mut cond = terms.compare(Comparison::Ne, left, right);
        let is_solvable = round % 7 == 6;
        for (low, high) in [(first, a), (a, b), (b, first)].into_iter().skip(is_solvable.into()) {
            let ordered = terms.compare(Comparison::ULe, low, high);
            cond = terms.and(cond, ordered);
        }
        let model = model_of(solver.solve(&mut terms, cond, unlimited()));
        assert_eq!(model.is_some(), is_solvable, "round {round}");
    }
}
