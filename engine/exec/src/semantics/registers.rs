//! Which bytes are registers of a device.

use membound_ops::Comparison;
use membound_term::{Cond, Term};

use super::leaves_object;
use crate::context::Context;
use crate::value::{ObjectId, Pointee};

/// The declared blocks in the place's object, or those at bare addresses if it has none.
fn blocks_beside(cx: &mut Context, place: Pointee) -> Vec<(Pointee, Term)> {
    let is_bare = |object: ObjectId| !object.is_object();
    let mut blocks = cx.ledger().facts().registers().to_vec();
    blocks.retain(|(start, _)| {
        start.object == place.object || is_bare(start.object) && is_bare(place.object)
    });
    blocks
}

/// When `len` bytes at the place all lie in one block of registers.
pub fn are_registers(cx: &mut Context, place: Pointee, len: Term) -> Cond {
    let mut cases = Vec::new();
    for (start, size) in blocks_beside(cx, place) {
        let (guard, offset) = (cx.within(place.when), cx.terms().sub(place.offset, start.offset));
        let outside = leaves_object(cx, offset, len, size, guard);
        cases.push(cx.terms().and(start.when, !outside));
    }
    cx.any_of(&cases)
}

/// When one of them does.
pub fn touches_register(cx: &mut Context, place: Pointee, len: Term) -> Cond {
    let mut cases = Vec::new();
    for (start, size) in blocks_beside(cx, place) {
        let (guard, terms) = (cx.within(place.when), cx.terms());
        let [begins_inside, covers_start] =
            [(place, start, size), (start, place, len)].map(|(one, other, len)| {
                let distance = terms.sub(one.offset, other.offset);
                terms.compare_under(Comparison::ULt, distance, len, guard)
            });
        let overlaps = terms.or(begins_inside, covers_start);
        cases.push(terms.and(start.when, overlaps));
    }
    cx.any_of(&cases)
}
