//! Comparing integers and pointers. Addresses are looked at only when nothing else decides.

use membound_ops::{Comparison, word_mask};
use membound_term::Cond;

use super::derived;
use super::identity::equal_by_merging;
use crate::context::{Context, Step};
use crate::value::{ObjectId, Parts, Pointee, Region, Value};

/// Two places that two pointers may point to at once.
#[derive(Clone, Copy)]
pub struct Pair {
    pub when: Cond,
    /// The current runs in which they do.
    pub guard: Cond,
    pub left: Pointee,
    pub right: Pointee,
}

#[inline(never)]
pub fn compare(cx: &mut Context, op: Comparison, width: u32, lhs: Value, rhs: Value) -> Value {
    cx.count_symbolic_instruction();
    let (a, b) = (cx.expand(lhs, width), cx.expand(rhs, width));
    let holds = comparison(cx, op, a, b);
    let bit = cx.terms().bit(holds);
    if a.provenance.is_some() || b.provenance.is_some() {
        return derived(cx, bit, &[a, b]);
    }
    let open = cx.values().comparison_is_undefined(op, a, b);
    let (undefined, poison) = (cx.values().mask_when(open, 1), cx.values().first_poison(&[a, b]));
    cx.pack(Parts { undefined, poison, ..Parts::plain(bit) })
}

/// Takes no account of undefined bits.
pub fn comparison(cx: &mut Context, op: Comparison, a: Parts, b: Parts) -> Cond {
    let guard = cx.guard();
    if let Some(observed) = cx.ledger().observed().filter(|_| a.provenance == b.provenance) {
        observed.note_comparison(op, a.bits, b.bits);
    }
    if a.provenance.is_none() && b.provenance.is_none() {
        return cx.terms().compare_under(op, a.bits, b.bits, guard);
    }
    let (lefts, rights) = (cx.values().pointees(a, guard), cx.values().pointees(b, guard));
    let (mut holds, mut fails) = (Cond::FALSE, Cond::FALSE);
    for pair in pairs(cx, &lefts, &rights) {
        let result = compare_pair(cx, op, &pair);
        let (yes, no) = (cx.terms().and(pair.when, result), cx.terms().and(pair.when, !result));
        (holds, fails) = (cx.terms().or(holds, yes), cx.terms().or(fails, no));
    }
    if fails == Cond::FALSE { Cond::TRUE } else { holds }
}

pub fn pairs(cx: &mut Context, lefts: &[Pointee], rights: &[Pointee]) -> Vec<Pair> {
    let mut pairs = Vec::new();
    for &left in lefts {
        for &right in rights {
            let when = cx.terms().and(left.when, right.when);
            let guard = cx.within(when);
            if guard != Cond::FALSE {
                let [left, right] = [left, right].map(|pointee| Pointee {
                    offset: cx.terms().narrow(pointee.offset, guard),
                    ..pointee
                });
                pairs.push(Pair { when, guard, left, right });
            }
        }
    }
    pairs
}

/// Whether the two have the same base in every current run, so that it cancels.
pub fn share_objects(cx: &mut Context, a: Parts, b: Parts) -> bool {
    if a.provenance == b.provenance {
        return true;
    }
    let guard = cx.guard();
    let (lefts, rights) = (cx.values().pointees(a, guard), cx.values().pointees(b, guard));
    pairs(cx, &lefts, &rights).iter().all(|pair| has_same_base(pair.left.object, pair.right.object))
}

fn compare_pair(cx: &mut Context, op: Comparison, pair: &Pair) -> Cond {
    let Pair { guard, left, right, .. } = *pair;
    let is_equality = matches!(op, Comparison::Eq | Comparison::Ne);
    if has_same_base(left.object, right.object) {
        let on_offsets = match op {
            _ if is_equality || !left.object.is_object() => Some(op),
            _ if !(stays_unwrapped(cx, left, guard) && stays_unwrapped(cx, right, guard)) => None,
            Comparison::ULt => Some(Comparison::SLt),
            Comparison::ULe => Some(Comparison::SLe),
            _ => None,
        };
        if let Some(op) = on_offsets {
            return cx.terms().compare_under(op, left.offset, right.offset, guard);
        }
        if cx.is_generalised() && matches!(op, Comparison::ULt | Comparison::ULe) {
            return compare_unranged(cx, op, pair);
        }
    } else if is_equality {
        let apart = surely_apart(cx, pair);
        let mut equal = equal_by_merging(cx, pair).unwrap_or(Cond::FALSE);
        if cx.terms().intersects(guard, !apart) {
            let by_address = compare_addresses(cx, Comparison::Eq, pair);
            let by_address = cx.terms().and(!apart, by_address);
            equal = cx.terms().or(equal, by_address);
        }
        return if op == Comparison::Eq { equal } else { !equal };
    }
    compare_addresses(cx, op, pair)
}

/// Offsets that only an invariant keeps near their object. The solver finds it far easier to
/// see that they are near than that the sums with the base do not wrap.
fn compare_unranged(cx: &mut Context, op: Comparison, pair: &Pair) -> Cond {
    let (a, b) = (pair.left.offset, pair.right.offset);
    let (by_address, room) = (compare_addresses(cx, op, pair), pair.left.object.room());
    let terms = cx.terms();
    let [a_is_near, b_is_near] = [a, b].map(|offset| terms.within(offset, 0, room.into()));
    let (near, by_offset) = (terms.and(a_is_near, b_is_near), terms.compare(op, a, b));
    let (by_offset, by_address) = (terms.and(near, by_offset), terms.and(!near, by_address));
    let holds = terms.or(by_offset, by_address);
    terms.decide(holds, pair.guard)
}

fn compare_addresses(cx: &mut Context, op: Comparison, pair: &Pair) -> Cond {
    let (a, b) = (cx.values().address(pair.left), cx.values().address(pair.right));
    cx.terms().compare_under(op, a, b, pair.guard)
}

/// Whether the address is the sum of its base and its signed offset. The guard may keep the base far
/// from the ends of the address space.
fn stays_unwrapped(cx: &mut Context, pointee: Pointee, guard: Cond) -> bool {
    is_near_its_object(cx, pointee, guard) || {
        let (base, last) = (cx.values().base(pointee.object), word_mask(cx.pointer_width()));
        let (lowest, highest) = cx.terms().range(base, guard);
        let (low, high) = cx.terms().signed_range(pointee.offset, guard);
        lowest as i128 + low >= 0 && highest as i128 + high <= last.into()
    }
}

fn is_near_its_object(cx: &mut Context, pointee: Pointee, guard: Cond) -> bool {
    let (low, high) = cx.terms().signed_range(pointee.offset, guard);
    let checked = cx.ledger().facts().in_bounds(pointee.object, pointee.offset);
    pointee.object.reaches(low) && pointee.object.reaches(high)
        || checked.is_some_and(|runs| !cx.terms().intersects(guard, !runs))
}

/// When pointers with different bases cannot be equal. One that is past the end, dangling or
/// into an empty object may equal any other.
fn surely_apart(cx: &mut Context, pair: &Pair) -> Cond {
    let Pair { guard, left, right, .. } = *pair;
    let (pointer, other) = if left.object.is_object() { (left, right) } else { (right, left) };
    if !other.object.is_object() {
        return (cx.terms().is_zero(other.offset) && is_near_its_object(cx, pointer, guard)).into();
    }
    let (first, second) =
        (is_strictly_inside(cx, pointer, guard), is_strictly_inside(cx, other, guard));
    cx.terms().and(first, second)
}

fn is_strictly_inside(cx: &mut Context, pointee: Pointee, guard: Cond) -> Cond {
    let (live, size) = match cx.extent(pointee.object) {
        Some(extent) => extent,
        None if pointee.object.region == Region::Code => (Cond::TRUE, cx.word(1)),
        None => return Cond::FALSE,
    };
    let inside = cx.terms().compare_under(Comparison::ULt, pointee.offset, size, guard);
    cx.terms().and(live, inside)
}

pub fn has_same_base(a: ObjectId, b: ObjectId) -> bool {
    a == b || !a.is_object() && !b.is_object()
}

/// As an exchange compares them.
pub fn are_equal(cx: &mut Context, width: u32, lhs: Value, rhs: Value) -> Step<Cond> {
    if let Some(are_equal) = super::known::compare(Comparison::Eq, width, lhs, rhs) {
        return Ok(are_equal.into());
    }
    let are_equal = compare(cx, Comparison::Eq, width, lhs, rhs);
    super::truth(cx, are_equal)
}
