//! The first set bit of a mask whose bits each say something of their own, as those of a vector
//! comparison do. It is a choice between known positions, so that a cursor moved by it stays one.

use membound_ops::{BinaryOp, UnaryOp};
use membound_term::{Cond, Node, Term, Terms};

use crate::context::{Context, Find};

/// For the current runs. None unless `op` counts zeros, and every bit of `mask` is a simple condition.
pub(super) fn count_zeros(cx: &mut Context, op: UnaryOp, mask: Term) -> Option<Term> {
    let width = cx.terms().width(mask);
    let is_count = matches!(op, UnaryOp::TrailingZeros | UnaryOp::LeadingZeros);
    if !is_count || width > 64 || cx.terms().is_constant_set(mask) {
        return None;
    }
    let is_empty = !cx.terms().non_zero(mask);
    if let Some(is_empty) = cx.without_lanes(is_empty) {
        let count = (!cx.may(is_empty)).then(|| count_in_non_empty(cx.terms(), op, mask))?;
        let depth = cx.thread().depth();
        cx.state().set_find(Some(Find { count, depth }));
        return Some(count);
    }
    let index = |count: u32| if op == UnaryOp::TrailingZeros { count } else { width - 1 - count };
    let flags = (0..width).map(|count| flag(cx, mask, index(count)));
    let flags: Vec<Cond> = flags.collect::<Option<_>>()?;
    let last = cx.may(is_empty).then_some(Cond::TRUE);
    let (terms, mut cases, mut none_yet) = (cx.terms(), Vec::new(), Cond::TRUE);
    for (count, is_set) in (0..).zip(flags.into_iter().chain(last)) {
        cases.push((terms.and(none_yet, is_set), terms.constant(width, count)));
        none_yet = terms.and(none_yet, !is_set);
    }
    Some(terms.cases(&cases))
}

/// Setting the last bit that can be set changes nothing, and shows the count's range.
fn count_in_non_empty(terms: &mut Terms, op: UnaryOp, mask: Term) -> Term {
    let last = match op {
        UnaryOp::TrailingZeros => terms.range(mask, Cond::TRUE).1.ilog2(),
        _ => terms.trailing_zeros(mask),
    };
    let last = terms.constant(terms.width(mask), 1 << last);
    let mask = terms.binary(BinaryOp::Or, mask, last);
    terms.unary(op, mask)
}

/// When one bit is set, if that was a condition before it became a bit, or is an exact one.
fn flag(cx: &mut Context, mask: Term, index: u32) -> Option<Cond> {
    let bit = cx.terms().extract(mask, index, 1);
    if cx.terms().is_constant_set(bit) {
        let is_set = cx.terms().non_zero(bit);
        return Some(cx.exactly(is_set));
    }
    let of_operands = match cx.terms().node(mask).clone() {
        Node::Xor(constant, operands) if operands.len() == 1 => flag(cx, operands[0], index)
            .map(|is_set| if constant >> index & 1 == 1 { !is_set } else { is_set }),
        Node::Binary(BinaryOp::And, a, b) if cx.terms().is_constant(b) => flag(cx, a, index),
        _ => None,
    };
    of_operands.or_else(|| {
        let is_set = cx.terms().non_zero(bit);
        Some(cx.exactly(is_set)).filter(|&exact| cx.terms().is_exact(exact))
    })
}
