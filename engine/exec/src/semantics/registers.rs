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

/// When both are bare addresses in one block of registers, or at its end.
pub(super) fn are_in_one_block(cx: &mut Context, one: Pointee, other: Pointee) -> Cond {
    if one.object.is_object() || other.object.is_object() {
        return Cond::FALSE;
    }
    let orders = [(one, other), (other, one)].map(|(low, high)| {
        let distance = cx.terms().sub(high.offset, low.offset);
        are_registers(cx, low, distance)
    });
    cx.any_of(&orders)
}

/// When one of the `len` bytes is a register.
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
