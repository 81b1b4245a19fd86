//! Ranges of bytes, which make no term while they are concrete.

use membound_ops::{Comparison, word_mask};
use membound_term::{Cond, Term};

use crate::context::Context;
use crate::memory::Span;

/// Of `len` bytes at `start`, in the current runs in which `when` holds.
pub(super) fn of(cx: &mut Context, start: Term, len: Term, when: Cond) -> Span {
    if let (Some(start), Some(len)) = (cx.as_word(start), cx.as_word(len)) {
        return Span::known(start, start.saturating_add(len));
    }
    let (guard, terms) = (cx.within(when), cx.terms());
    let ((low, last), longest) = (terms.range(start, guard), terms.range(len, guard).1);
    let high = (last as u64).saturating_add(longest as u64);
    Span { low: low as u64, high, edges: Some((start, terms.add(start, len))) }
}

pub(super) fn edges(cx: &mut Context, span: Span) -> (Term, Term) {
    let last = word_mask(cx.pointer_width());
    span.edges.unwrap_or_else(|| (cx.word(span.low.min(last)), cx.word(span.high.min(last))))
}

/// When one byte is in all of them, which is when each starts before each ends.
pub(super) fn meet(cx: &mut Context, spans: &[Span]) -> Cond {
    let low = spans.iter().map(|span| span.low).max().unwrap_or(0);
    if spans.iter().any(|span| span.high <= low) {
        return Cond::FALSE;
    }
    let (mut all, guard) = (Cond::TRUE, cx.guard());
    for &one in spans {
        for &other in spans.iter().filter(|other| one.edges.or(other.edges).is_some()) {
            let (start, end) = (edges(cx, one).0, edges(cx, other).1);
            let is_before = cx.terms().compare_under(Comparison::ULt, start, end, guard);
            all = cx.terms().and(all, is_before);
            if all == Cond::FALSE {
                return all;
            }
        }
    }
    all
}
