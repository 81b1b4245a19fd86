//! What the models of libc ask of ranges of bytes.

use membound_ir::Align;
use membound_ir::protocol::Allocator;
use membound_ops::Comparison;
use membound_term::{Cond, Term};

use super::arguments::size;
use super::questions::LONGEST_SCAN;
use crate::access::Gate;
use crate::context::{Context, Step};
use crate::diagnosis::{Access, Fault, Gap, Use};
use crate::memory::Storage;
use crate::outcome::FindingKind;
use crate::semantics::{Pair, has_undefined_bytes, pairs, ranges_overlap, resolve, unspecified};
use crate::value::{Pointee, Value};

/// Whether two ranges of one length share a byte. Those of different objects never do.
pub fn overlap(cx: &mut Context, first: Value, second: Value, len: Value) -> Step<Value> {
    if let (
        Value::Known { object: a, bits: x, .. },
        Value::Known { object: b, bits: y, .. },
        Some(len),
    ) = (first, second, len.as_int())
    {
        return Ok(Value::int((a == b && a.is_object() && x.abs_diff(y) < len).into()));
    }
    let len = size(cx, len)?;
    let (firsts, seconds) = (resolve(cx, first, Use::Address)?, resolve(cx, second, Use::Address)?);
    let overlaps: Vec<Cond> =
        pairs(cx, &firsts, &seconds).iter().map(|pair| ranges_overlap(cx, pair, len)).collect();
    let any = cx.any_of(&overlaps);
    Ok(cx.flag(any))
}

/// The same for two ranges, each a start and a length.
pub fn unequal_ranges_overlap(
    cx: &mut Context,
    a: (Value, Value),
    b: (Value, Value),
) -> Step<Value> {
    let (a_len, b_len) = (size(cx, a.1)?, size(cx, b.1)?);
    let (firsts, seconds) = (resolve(cx, a.0, Use::Address)?, resolve(cx, b.0, Use::Address)?);
    let mut overlaps = Vec::new();
    for Pair { when, guard, left, right } in pairs(cx, &firsts, &seconds) {
        if left.object != right.object || !left.object.is_object() {
            continue;
        }
        for (outer, outer_len, inner, inner_len) in
            [(left, a_len, right, b_len), (right, b_len, left, a_len)]
        {
            let terms = cx.terms();
            let distance = terms.sub(inner.offset, outer.offset);
            let starts_inside = terms.compare_under(Comparison::ULt, distance, outer_len, guard);
            let has_bytes = terms.non_zero(inner_len);
            let overlap = terms.and(starts_inside, has_bytes);
            overlaps.push(terms.and(when, overlap));
        }
    }
    let any = cx.any_of(&overlaps);
    Ok(cx.flag(any))
}

/// Whether the range lies in a live mapping, and is less than all of it.
pub fn is_proper_part_of_mapping(cx: &mut Context, start: Value, len: Value) -> Step<Value> {
    let len = size(cx, len)?;
    let mut parts = Vec::new();
    for pointee in resolve(cx, start, Use::Address)? {
        let storage = cx.loaded_entry(pointee.object).map(|entry| entry.object().storage());
        if let (Some(Storage::Heap(Allocator::Mmap)), Some((live, size))) =
            (storage, cx.extent(pointee.object))
        {
            let terms = cx.terms();
            let rest = terms.sub(size, pointee.offset);
            let conds = [
                live,
                terms.compare(Comparison::ULt, pointee.offset, size),
                terms.compare(Comparison::ULe, len, rest),
                terms.compare(Comparison::Ne, len, size),
            ];
            parts.push(conds.into_iter().fold(pointee.when, |all, cond| terms.and(all, cond)));
        }
    }
    let any = cx.any_of(&parts);
    Ok(cx.flag(any))
}

/// Whether the word at the pointer is a copy of that pointer. This is no access of the program's.
pub fn points_to_itself(gate: &mut Gate, pointer: Value) -> Step<Value> {
    let (width, mut cases) = (gate.cx().pointer_width(), Vec::new());
    for place in resolve(gate.cx(), pointer, Use::Address)? {
        let may_be_lost = gate.monitors().summaries().may_have_lost_part_of(place.object)
            || gate.monitors().folds().may_have_lost_part_of(place.object);
        let cx = gate.cx();
        if cx.entry(place.object).is_none() {
            continue;
        }
        let guard = cx.within(place.when);
        let (mut reader, contents) = cx.reader(place.object, guard);
        let word = reader.read(contents, place.offset, width / 8);
        let word = cx.expand(word, width);
        let is_flawed = cx.values().is_flawed(&[word]);
        if may_be_lost && cx.is_generalised() {
            let is_unknown = cx.terms().and(place.when, is_flawed);
            cx.give_up_when(is_unknown, Gap::ForgottenInitialization)?;
        }
        for target in cx.values().pointees(word, guard) {
            if target.object == place.object {
                let terms = cx.terms();
                let is_same = terms.compare(Comparison::Eq, target.offset, place.offset);
                let conds = [place.when, target.when, !is_flawed];
                cases.push(conds.into_iter().fold(is_same, |all, cond| terms.and(all, cond)));
            }
        }
    }
    let any = gate.cx().any_of(&cases);
    Ok(gate.cx().flag(any))
}

/// Checks that `len` bytes are there and initialized, at the same cost for any length.
pub fn require_initialized(gate: &mut Gate, start: Value, len: Term) -> Step {
    let (places, cx) = (gate.targets(start, len, Align(0), Access::Read)?, gate.cx());
    for place in places {
        if cx.allows(FindingKind::Uninitialized) {
            continue;
        }
        let has_gap = match cx.as_word(len).filter(|&len| len <= LONGEST_SCAN) {
            Some(len) => has_undefined_bytes(cx, place, len),
            None => {
                let (width, guard) = (cx.pointer_width(), cx.guard());
                let most = cx.terms().range(len, guard).1 as u64;
                let probe = unspecified(cx, width, 0, most);
                let terms = cx.terms();
                let is_inside = terms.compare(Comparison::ULt, probe, len);
                let (when, offset) =
                    (terms.and(place.when, is_inside), terms.add(place.offset, probe));
                has_undefined_bytes(cx, Pointee { when, offset, ..place }, 1)
            }
        };
        cx.check(has_gap, || Fault::Undefined(Use::Output))?;
    }
    Ok(())
}
