//! cvc5's floats against the concrete ones.

use membound_ops::Signedness::{Signed, Unsigned};
use membound_ops::{Comparison, FloatOp, Rounding};
use membound_solver::Answer;
use membound_term::{Cond, Node, Terms};

use crate::{solver, unlimited};

const SINGLES: [f32; 13] = [
    0.0,
    -0.0,
    1.0,
    -2.5,
    0.1,
    255.5,
    -129.0,
    2147483648.0,
    1e-45,
    f32::MAX,
    f32::INFINITY,
    f32::NEG_INFINITY,
    -f32::NAN,
];

/// Has cvc5 compute `op` on each list of operands, and requires the concrete result and no other.
fn check(op: FloatOp, width: u32, operand_lists: impl Iterator<Item = Vec<u128>>) {
    let (mut terms, result_width) = (Terms::new(), op.result_width(width));
    let mut wrong = Vec::new();
    for values in operand_lists {
        let operands = values.iter().map(|&value| terms.constant(width, value)).collect();
        let computed = terms.verbatim(result_width, Node::Float(op, operands));
        let expected = terms.constant(result_width, op.on_u128(width, &values));
        wrong.push(terms.verbatim_compare(Comparison::Ne, computed, expected));
    }
    let wrong = terms.any(&wrong);
    let answer =
        solver().ask_backend(membound_solver::Procedure::Cvc5, &mut terms, wrong, unlimited());
    assert!(matches!(answer, Answer::Unsatisfiable), "{op:?} at {width} bits: {answer:?}");
}

fn samples(width: u32) -> Vec<u128> {
    let convert = |single: f32| FloatOp::Convert(width).on_u128(32, &[single.to_bits().into()]);
    // The last is a NaN with a sign and a payload.
    SINGLES.into_iter().map(convert).chain([membound_ops::mask(width)]).collect()
}

#[test]
fn operations_on_one_float() {
    use Rounding::*;
    let integral = [NearestEven, NearestAway, Up, Down, TowardZero].map(FloatOp::ToIntegral);
    let conversions = [16, 32, 64].map(FloatOp::Convert);
    let to_integers = [8, 32, 128]
        .into_iter()
        .flat_map(|to| [Signed, Unsigned].map(|sign| FloatOp::ToInt(sign, to)));
    for op in integral.into_iter().chain(conversions).chain(to_integers).chain([FloatOp::Sqrt]) {
        for width in [16, 32] {
            check(op, width, samples(width).into_iter().map(|a| vec![a]));
        }
    }
    check(FloatOp::Sqrt, 128, samples(128).into_iter().map(|a| vec![a]));
}

#[test]
fn operations_on_several_floats() {
    use FloatOp::*;
    let values = samples(32);
    let pairs = || values.iter().flat_map(|&a| values.iter().step_by(2).map(move |&b| vec![a, b]));
    for op in [Add, Sub, Mul, Div, Rem, Eq, Lt, Le] {
        check(op, 32, pairs());
    }
    check(MulAdd, 32, pairs().map(|pair| vec![pair[0], pair[1], values[4]]));
}

#[test]
fn conversions_from_integers() {
    for (width, signedness) in
        [(1, Signed), (8, Signed), (64, Unsigned), (64, Signed), (128, Unsigned)]
    {
        let values = [0, 1, 1 << (width - 1), u128::MAX, (1 << 24) + 1];
        let values = values.into_iter().map(|value| vec![value & membound_ops::mask(width)]);
        check(FloatOp::FromInt(signedness, 32), width, values);
    }
}

#[test]
fn symbolic_floats_are_solved_or_refused_by_name() {
    let mut terms = Terms::new();
    let x = terms.variable(32);
    let (integer, wanted) = (terms.float(FloatOp::ToInt(Signed, 32), &[x]), terms.constant(32, 77));
    let cond = terms.compare(Comparison::Eq, integer, wanted);
    let Answer::Satisfiable(mut model) =
        solver().ask_backend(membound_solver::Procedure::Cvc5, &mut terms, cond, unlimited())
    else {
        panic!("77.0 is such a float");
    };
    assert_eq!(f32::from_bits(model.value(&terms, x) as u32) as i32, 77);

    let y = terms.variable(64);
    let remainder = terms.float(FloatOp::Rem, &[y, y]);
    let cond: Cond = terms.non_zero(remainder);
    let answer =
        solver().ask_backend(membound_solver::Procedure::Cvc5, &mut terms, cond, unlimited());
    assert!(
        matches!(&answer, Answer::Failed(reason) if reason.contains("remainder")),
        "{answer:?}"
    );
}
