//! Float operations, with the freedom that Rust and LLVM leave to the bits of their results.

use membound_ops::{BinaryOp, Comparison, FloatFormat, FloatOp};
use membound_term::{Cond, Term};

use super::derived;
use super::remainder::remainder;
use crate::context::Context;
use crate::diagnosis::Approximation;
use crate::ledger::CanonicalFloat;
use crate::value::{Parts, Value};

pub fn float(cx: &mut Context, op: FloatOp, width: u32, args: &[Value]) -> Value {
    let args: Vec<Parts> = args.iter().map(|&arg| cx.integer(arg, width)).collect();
    let operands: Vec<Term> = args.iter().map(|arg| arg.bits).collect();
    let result = match op {
        FloatOp::FromInt(..) => cx.terms().float(op, &operands),
        _ => {
            let facts = cx.ledger().facts();
            let plain = |&bits: &Term| facts.canonical_float(bits).map_or(bits, |form| form.bits);
            let plain: Vec<Term> = operands.iter().map(plain).collect();
            let result = match plain[..] {
                [x, y]
                    if op == FloatOp::Rem
                        && matches!(width, 32 | 64)
                        && !plain.iter().all(|&it| cx.terms().is_constant_set(it)) =>
                {
                    remainder(cx.terms(), x, y)
                }
                _ => cx.terms().float(op, &plain),
            };
            match op {
                FloatOp::Eq | FloatOp::Lt | FloatOp::Le | FloatOp::ToInt(..) => result,
                _ => with_open_nan(cx, result, &operands),
            }
        }
    };
    derived(cx, result, &args)
}

/// A NaN has any sign. Its payload is zero unless that of an operand is not, which NaN-boxing
/// relies on; then it is taken to be anything.
fn with_open_nan(cx: &mut Context, result: Term, operands: &[Term]) -> Term {
    let is_nan = is_nan(cx, result);
    if is_nan == Cond::FALSE {
        return result;
    }
    let payloads: Vec<Cond> = operands.iter().map(|&bits| has_payload(cx, bits)).collect();
    let any_payload = cx.any_of(&payloads);
    let terms = cx.terms();
    let width = terms.width(result);
    let format = FloatFormat::of_width(width);
    let [sign, fraction, quiet, zero] =
        [1 << (width - 1), (1 << format.fraction_bits) - 1, format.canonical_nan(), 0]
            .map(|bits| terms.constant(width, bits));
    let arbitrary = terms.variable(width);
    let payload = terms.binary(BinaryOp::And, arbitrary, fraction);
    let payload = terms.ite(any_payload, payload, zero);
    let magnitude = terms.binary(BinaryOp::Xor, quiet, payload);
    // No fraction at all would be infinity.
    let fraction = terms.binary(BinaryOp::And, magnitude, fraction);
    let is_still_nan = terms.non_zero(fraction);
    let magnitude = terms.ite(is_still_nan, magnitude, quiet);
    let sign = terms.binary(BinaryOp::And, arbitrary, sign);
    let nan = terms.binary(BinaryOp::Or, sign, magnitude);
    let open = terms.ite(is_nan, nan, result);
    let has_payload = terms.and(is_nan, any_payload);
    cx.ledger().facts().note_canonical_float(open, CanonicalFloat { bits: result, has_payload });
    open
}

/// Read from the bits, which spares the solver a comparison of floats.
fn is_nan(cx: &mut Context, bits: Term) -> Cond {
    let (format, magnitude) = magnitude(cx, bits);
    let infinity = format.canonical_nan() & !(1 << (format.fraction_bits - 1));
    let terms = cx.terms();
    let infinity = terms.constant(terms.width(bits), infinity);
    terms.compare(Comparison::ULt, infinity, magnitude)
}

fn has_payload(cx: &mut Context, bits: Term) -> Cond {
    if let Some(form) = cx.ledger().facts().canonical_float(bits) {
        return form.has_payload;
    }
    let (is_nan, (format, magnitude)) = (is_nan(cx, bits), magnitude(cx, bits));
    let terms = cx.terms();
    let quiet = terms.constant(terms.width(bits), format.canonical_nan());
    let differs = terms.compare(Comparison::Ne, magnitude, quiet);
    terms.and(is_nan, differs)
}

fn magnitude(cx: &mut Context, bits: Term) -> (FloatFormat, Term) {
    let terms = cx.terms();
    let width = terms.width(bits);
    let all_but_sign = terms.constant(width, (1 << (width - 1)) - 1);
    (FloatFormat::of_width(width), terms.binary(BinaryOp::And, bits, all_but_sign))
}

/// The result of an operation that the compiler may rewrite. A replay has the `exact` one.
pub fn inexact(cx: &mut Context, exact: Value, width: u32) -> Value {
    if cx.is_replay() {
        return exact;
    }
    cx.ledger().facts().approximate(Approximation::FastMath);
    let exact = cx.integer(exact, width);
    let result = cx.terms().variable(width);
    derived(cx, result, &[exact])
}
