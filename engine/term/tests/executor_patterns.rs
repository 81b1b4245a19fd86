//! The simplifications that the executor relies on to get by without a solver.

use membound_ops::{BinaryOp, Comparison, Overflow, UnaryOp};
use membound_term::{Cond, Model, Node, Part, Term, Terms};

fn word(terms: &mut Terms, value: u64) -> Term {
    terms.constant(64, value.into())
}

fn with(terms: &mut Terms, op: BinaryOp, a: Term, constant: u64) -> Term {
    let constant = terms.constant(terms.width(a), constant.into());
    terms.binary(op, a, constant)
}

/// The address of an object aligned to 8.
fn base(terms: &mut Terms) -> Term {
    let variable = terms.bounded_variable(61, 512, (1 << 60) - 1, 512);
    let wide = terms.zero_extend(variable, 64);
    with(terms, BinaryOp::Shl, wide, 3)
}

fn values(terms: &mut Terms, term: Term, guard: Cond) -> Vec<u64> {
    terms.enumerate(term, guard, 64).expect("they are few").iter().map(|entry| entry.1).collect()
}

#[test]
fn a_range_loop_keeps_a_constant_counter_and_ends() {
    let mut terms = Terms::new();
    let length = terms.bounded_variable(64, 0, 8, 0);
    let (mut guard, mut exits, mut counter) = (Cond::TRUE, Cond::FALSE, word(&mut terms, 0));
    for iteration in 0..=8 {
        counter = terms.narrow(counter, guard);
        assert_eq!(terms.as_u128(counter), Some(iteration));
        let end = terms.narrow(length, guard);
        let more = terms.compare_under(Comparison::ULt, counter, end, guard);
        let (some, none) = (terms.and(guard, more), terms.and(guard, !more));
        assert_eq!(terms.or(some, none), guard);

        let (chooser, next) =
            (terms.separator(some, none), with(&mut terms, BinaryOp::Add, counter, 1));
        counter = terms.ite(chooser, next, counter);
        exits = terms.or(exits, none);
        guard = some;
    }
    assert_eq!((guard, exits), (Cond::FALSE, Cond::TRUE));
}

#[test]
fn comparisons_of_a_length_share_one_subject() {
    let mut terms = Terms::new();
    let length = terms.bounded_variable(64, 0, 1000, 0);
    let is_two = terms.within(length, 2, 2);
    let start = base(&mut terms);
    let bytes = with(&mut terms, BinaryOp::Mul, length, 12);
    let (end, third) = (terms.add(start, bytes), with(&mut terms, BinaryOp::Add, start, 24));
    assert_eq!(terms.compare(Comparison::Eq, end, third), is_two);
    assert_eq!(terms.compare(Comparison::ULe, end, third), terms.within(length, 0, 2));
    let shorter = with(&mut terms, BinaryOp::Sub, length, 2);
    assert_eq!(terms.non_zero(shorter), !is_two);

    let distance = terms.sub(end, start);
    assert_eq!(with(&mut terms, BinaryOp::UDiv, distance, 12), length);
    let quadruple = with(&mut terms, BinaryOp::Shl, length, 2);
    let end = terms.add(start, quadruple);
    let distance = terms.sub(end, start);
    assert_eq!(with(&mut terms, BinaryOp::SDiv, distance, 4), length);
}

#[test]
fn alignment_arithmetic_loses_the_base() {
    let mut terms = Terms::new();
    let (start, offset) = (base(&mut terms), terms.bounded_variable(64, 0, 100, 0));
    let address = terms.add(start, offset);
    let zero = word(&mut terms, 0);
    let negated = terms.sub(zero, address);
    let rounded = with(&mut terms, BinaryOp::And, address, !7);
    let results = [
        with(&mut terms, BinaryOp::And, address, 7),
        with(&mut terms, BinaryOp::URem, address, 8),
        with(&mut terms, BinaryOp::And, negated, 7),
        terms.sub(rounded, start),
    ];
    for result in results {
        assert_eq!(terms.variables(result), [offset]);
    }
    let tagged = with(&mut terms, BinaryOp::Or, start, 1);
    assert_eq!(with(&mut terms, BinaryOp::And, tagged, !3), start);
    assert_eq!(with(&mut terms, BinaryOp::Sub, tagged, 1), start);
    let finer = with(&mut terms, BinaryOp::And, address, 15);
    assert_eq!(terms.variables(finer).len(), 2);
}

#[test]
fn bytes_rejoin_to_the_same_term() {
    let mut terms = Terms::new();
    let (x, y, byte) = (terms.variable(64), terms.variable(64), terms.variable(8));
    let (start, small) = (base(&mut terms), terms.bounded_variable(64, 0, 300, 0));
    let less = terms.compare(Comparison::ULt, x, y);
    let (low, high) = (word(&mut terms, 0x105), word(&mut terms, 0x1_0205));
    let wholes = [
        x,
        small,
        terms.add(x, y),
        with(&mut terms, BinaryOp::Add, start, 24),
        with(&mut terms, BinaryOp::Shl, x, 11),
        terms.sign_extend(byte, 64),
        terms.zero_extend(byte, 64),
        terms.ite(less, x, y),
        terms.ite(less, low, high),
    ];
    for whole in wholes {
        let bytes: Vec<Term> = (0..8).map(|index| terms.extract(whole, 8 * index, 8)).collect();
        let joined = bytes[1..].iter().fold(bytes[0], |low, &high| terms.concat(high, low));
        assert_eq!(joined, whole, "{:?}", terms.node(whole));
        let swapped = terms.unary(UnaryOp::SwapBytes, whole);
        assert_eq!(terms.unary(UnaryOp::SwapBytes, swapped), whole, "{:?}", terms.node(whole));
    }
}

#[test]
fn tests_of_one_byte_are_exact() {
    let mut terms = Terms::new();
    let (array, index) = (terms.array(), word(&mut terms, 3));
    let byte = terms.select(array, index);
    let (top, continuation) =
        (with(&mut terms, BinaryOp::And, byte, 0xC0), terms.constant(8, 0x80));
    assert_eq!(terms.compare(Comparison::Eq, top, continuation), terms.within(byte, 0x80, 0xBF));
    let square = terms.binary(BinaryOp::Mul, byte, byte);
    assert_eq!(terms.within(square, 17, 19), terms.within(square, 17, 17));
    let is_square = terms.within(square, 17, 17);
    assert!(terms.is_exact(is_square) && !is_square.is_constant());
}

#[test]
fn an_ordered_pair_settles_related_checks() {
    let mut terms = Terms::new();
    let (i, n, one) = (terms.variable(64), terms.variable(64), word(&mut terms, 1));
    let guard = terms.compare(Comparison::ULt, i, n);
    assert_eq!(terms.compare(Comparison::ULe, n, i), !guard);
    assert_eq!(terms.compare_under(Comparison::Ne, n, i, guard), Cond::TRUE);
    assert_eq!(terms.overflows_under(Overflow::USub, n, i, guard), Cond::FALSE);
    assert_eq!(terms.overflows_under(Overflow::UAdd, i, one, guard), Cond::FALSE);
    assert_ne!(terms.overflows_under(Overflow::UAdd, i, one, Cond::TRUE), Cond::FALSE);
    let (next, rest) = (terms.add(i, one), terms.sub(n, i));
    assert_eq!(terms.compare_under(Comparison::ULe, next, n, guard), Cond::TRUE);

    let short = terms.within(n, 0, 50);
    let guard = terms.and(guard, short);
    assert_eq!((terms.range(i, guard), terms.range(rest, guard)), ((0, 49), (1, 50)));
}

#[test]
fn narrowing_spells_out_few_values_only_under_its_guard() {
    let mut terms = Terms::new();
    let length = terms.variable(64);
    let (guard, bytes) = (terms.within(length, 1, 3), with(&mut terms, BinaryOp::Mul, length, 24));
    let narrowed = terms.narrow(bytes, guard);
    assert_eq!(values(&mut terms, narrowed, Cond::TRUE), [24, 48, 72]);
    assert_eq!(terms.narrow(bytes, Cond::TRUE), bytes);
    assert_eq!(terms.enumerate(bytes, Cond::TRUE, 64), None);
    assert_eq!(terms.enumerate(bytes, guard, 2), None);

    let other = terms.bounded_variable(64, 0, 1, 0);
    let more = with(&mut terms, BinaryOp::Mul, other, 48);
    let sum = terms.add(bytes, more);
    let narrowed = terms.narrow(sum, guard);
    assert_eq!(values(&mut terms, narrowed, Cond::TRUE), [24, 48, 72, 96, 120]);
}

#[test]
fn a_separator_drops_what_the_guards_share() {
    let mut terms = Terms::new();
    let bytes: Vec<Term> = (0..6).map(|_| terms.variable(8)).collect();
    let tests: Vec<Cond> = bytes.iter().map(|&byte| terms.within(byte, 10, 20)).collect();
    let shared = [0, 1, 4, 5].iter().fold(Cond::TRUE, |all, &index| terms.and(all, tests[index]));
    for branch in [tests[2], terms.and(tests[2], tests[3])] {
        let (a, b) = (terms.and(shared, branch), terms.and(shared, !branch));
        assert_eq!(terms.separator(a, b), branch);
    }
}

#[test]
fn many_object_ids_stay_alternatives() {
    let mut terms = Terms::new();
    let index = terms.variable(8);
    let mut object = terms.constant(32, 0);
    for id in 1..200 {
        let (chosen, id) = (terms.within(index, id, id), terms.constant(32, id));
        object = terms.ite(chosen, id, object);
    }
    assert_eq!(terms.alternatives(object, Cond::TRUE).len(), 200);
    let guard = terms.within(index, 7, 8);
    assert_eq!(values(&mut terms, object, guard), [7, 8]);
}

#[test]
fn a_long_sum_takes_linear_space() {
    let mut terms = Terms::new();
    let mut sum = word(&mut terms, 0);
    for _ in 0..5000 {
        let addend = terms.variable(64);
        let next = terms.add(sum, addend);
        assert_eq!(terms.sub(next, sum), addend);
        sum = next;
    }
    let operands = |part: &Part| match *part {
        Part::Term(term) => terms.node(term).operands().len(),
        Part::Cond(_) => 0,
    };
    assert!(terms.parts([Part::Term(sum)]).iter().map(operands).sum::<usize>() < 6000);
}

/// Pairs of bits that lie far apart in the order make the exact diagram exponential.
#[test]
fn a_condition_over_budget_keeps_its_meaning_and_stays_small() {
    const PAIRS: usize = 24;
    let mut terms = Terms::new();
    let bits: Vec<Term> = (0..2 * PAIRS).map(|_| terms.variable(1)).collect();
    let set: Vec<Cond> = bits.iter().map(|&bit| terms.non_zero(bit)).collect();
    let mut guard = Cond::TRUE;
    for pair in 0..PAIRS {
        let differ = terms.xor(set[pair], set[pair + PAIRS]);
        let (equal, unequal) = (terms.and(guard, !differ), terms.and(guard, differ));
        assert_eq!(terms.or(equal, unequal), guard);
        assert!(!terms.intersects(equal, differ) && !terms.intersects(equal, unequal));
        guard = equal;
    }
    let wraps = |part: &Part| matches!(*part, Part::Term(term) if matches!(terms.node(term), Node::Holds(_)));
    assert!(terms.parts([Part::Cond(guard)]).iter().any(wraps) && !terms.is_exact(guard));
    assert!(terms.len() < 20_000, "{}", terms.len());

    for flipped in 0..=2 * PAIRS {
        let mut model = Model::default();
        for (index, &bit) in bits.iter().enumerate() {
            model.set(&terms, bit, u128::from((index % 3 == 0) != (index == flipped)));
        }
        assert_eq!(model.holds(&terms, guard), flipped == 2 * PAIRS);
    }
}

#[test]
fn a_model_is_total_and_its_clones_are_independent() {
    let mut terms = Terms::new();
    let (plain, bounded) = (terms.variable(64), terms.bounded_variable(64, 10, 20, 15));
    let (sum, mut model) = (terms.add(plain, bounded), Model::default());
    assert_eq!(model.value(&terms, sum), 15);
    let mut changed = model.clone();
    changed.set(&terms, plain, 100);
    assert_eq!((changed.value(&terms, sum), model.value(&terms, sum)), (115, 15));
}

/// Flat cases of the final count would need a large diagram for each of its values.
#[test]
fn a_count_over_a_symbolic_length_nests_when_flattening_is_costly() {
    let mut terms = Terms::new();
    let length = terms.bounded_variable(64, 0, 60, 0);
    let mut count = word(&mut terms, 0);
    let mut result = count;
    for index in 1..=60 {
        let (reached, byte) = (terms.within(length, index, 60), terms.variable(8));
        let (matches, more) = (terms.non_zero(byte), with(&mut terms, BinaryOp::Add, count, 1));
        count = terms.ite(matches, more, count);
        result = terms.ite(reached, count, result);
    }
    assert_eq!(terms.range(result, Cond::TRUE), (0, 60));
    assert!(terms.node(result).operands().iter().any(|&leaf| !terms.is_constant(leaf)));
}
