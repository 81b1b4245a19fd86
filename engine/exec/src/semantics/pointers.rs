//! Where pointers point, and what can be said of a place without accessing it.

use membound_ir::{Align, SymbolKind};
use membound_ops::{Comparison, word_mask};
use membound_term::{Cond, Term};

use super::{Pair, defined};
use crate::context::{Context, Step};
use crate::diagnosis::{Access, Fault, Gap, Place, Use};
use crate::outcome::FindingKind;
use crate::value::{ObjectId, Parts, Pointee, Pointees, Region, Tag, Value};

/// `inttoptr`. Optimised code also uses it to move mere integers, so the object is looked for
/// only when the pointer is used.
pub fn integer_to_pointer(cx: &mut Context, src: Value) -> Value {
    if src.as_int().is_some() || src == Value::Undefined {
        return src;
    }
    let (width, guard) = (cx.pointer_width(), cx.guard());
    let parts = cx.expand(src, width);
    let in_offset = !cx.values().objects_in(parts.bits).is_empty();
    if parts.provenance.is_none() && !in_offset {
        return src;
    }
    // rustc compiles these to the same instruction as a cast, so only their names tell.
    let is_bare = cx.is_within("without_provenance");
    // This one may yet move to any exposed object, which only its address can tell.
    let is_free = in_offset || cx.is_within("with_exposed_provenance");
    let pointees = cx.values().pointees(parts, guard);
    let stays = |pointee: &Pointee| pointee.object != ObjectId::BARE;
    if !is_bare && !is_free && pointees.iter().all(stays) {
        return src;
    }
    let integer = cx.values().without_provenance(parts, guard);
    let provenance = is_bare.then(|| cx.values().provenance(ObjectId::BARE));
    cx.pack(Parts { provenance, ..integer })
}

/// Where a pointer that must be defined may point.
pub fn resolve(cx: &mut Context, pointer: Value, usage: Use) -> Step<Pointees> {
    let width = cx.pointer_width();
    let pointer = defined(cx, pointer, width, usage)?;
    let pointer = cx.expand(pointer, width);
    Ok(pointees(cx, pointer))
}

pub fn pointees(cx: &mut Context, pointer: Parts) -> Pointees {
    let (mut found, guard) = (Pointees::new(), cx.guard());
    for pointee in cx.values().pointees(pointer, guard) {
        if pointee.object != ObjectId::NONE || cx.terms().is_constant(pointee.offset) {
            found.push(pointee);
            continue;
        }
        let guard = cx.within(pointee.when);
        for (when, address) in cx.terms().alternatives(pointee.offset, guard) {
            let when = cx.terms().and(pointee.when, when);
            find_objects(cx, when, address, &mut found);
        }
    }
    found
}

/// The pointer, with the provenance of the object in each case where it is only an address.
pub fn attached(cx: &mut Context, pointer: Parts) -> Parts {
    let guard = cx.guard();
    let values = cx.values();
    let mut bare =
        values.pointees(pointer, guard).into_iter().filter(|it| it.object == ObjectId::NONE);
    if bare.all(|it| values.objects_in(it.offset).is_empty()) {
        return pointer;
    }
    let found = pointees(cx, pointer);
    cx.values().pointing_to(&found, pointer)
}

/// An address belongs to the one object that it was computed from. Otherwise it belongs to
/// whichever of the objects involved it falls in.
fn find_objects(cx: &mut Context, mut when: Cond, address: Term, found: &mut Pointees) {
    let mut objects = cx.values().objects_in(address);
    let only_source = objects.len() == 1;
    if objects.is_empty() && !cx.terms().is_constant(address) {
        objects = cx.values_ref().objects_tested_by(cx.guard());
    }
    let mut candidates = Vec::new();
    for object in objects {
        cx.rely_on_exposures();
        let base = cx.values().base(object);
        let offset = cx.terms().sub(address, base);
        if only_source {
            return found.push(Pointee { when, object, offset, window: None, tag: Tag::EXPOSED });
        }
        candidates.push((object, offset, cx.extent(object)));
    }
    // The inside of a live object comes first, then its end, then where a dead one was.
    for (op, wants_live) in
        [(Comparison::ULt, true), (Comparison::Eq, true), (Comparison::ULt, false)]
    {
        for &(object, offset, extent) in &candidates {
            let (live, size) = extent.unwrap_or_else(|| (Cond::FALSE, cx.word(object.room())));
            let fits = cx.terms().compare(op, offset, size);
            let fits = cx.terms().and(fits, if wants_live { live } else { !live });
            let here = cx.terms().and(when, fits);
            if cx.may(here) {
                found.push(Pointee { when: here, object, offset, window: None, tag: Tag::EXPOSED });
                when = cx.terms().and(when, !fits);
            }
        }
    }
    if cx.may(when) {
        found.push(Pointee {
            when,
            object: ObjectId::NONE,
            offset: address,
            window: None,
            tag: Tag::EXPOSED,
        });
    }
}

/// When `len` bytes at `offset` are not all among the first `size`. No sum can wrap.
pub fn leaves_object(cx: &mut Context, offset: Term, len: Term, size: Term, guard: Cond) -> Cond {
    let [len, size] = [len, size].map(|term| cx.terms().narrow(term, guard));
    let too_long = cx.terms().compare_under(Comparison::ULt, size, len, guard);
    let last = cx.terms().sub(size, len);
    let too_far = cx.terms().compare_under(Comparison::ULt, last, offset, guard);
    cx.terms().or(too_long, too_far)
}

pub fn check_alignment(cx: &mut Context, pointee: Pointee, align: Align, access: Access) -> Step {
    if align == Align(0) || cx.allows(FindingKind::Misaligned) {
        return Ok(());
    }
    let (fails, place) = (is_misaligned(cx, pointee, align), place(cx, pointee));
    cx.check(fails, || Fault::Misaligned(access, align, place))
}

pub fn is_misaligned(cx: &mut Context, pointee: Pointee, align: Align) -> Cond {
    let mask = (align.bytes() - 1) & word_mask(cx.pointer_width());
    let remainder = cx.values().masked_address(pointee, mask);
    let misaligned = cx.terms().non_zero(remainder);
    cx.terms().and(pointee.when, misaligned)
}

/// Where the object's spare capacity starts, if it has any, and when `len` bytes reach into it.
pub fn spare_capacity(cx: &mut Context, pointee: Pointee, len: Term) -> Option<(Term, Cond)> {
    let start = cx.loaded_entry(pointee.object)?.object().spare_from()?;
    let guard = cx.within(pointee.when);
    let start = cx.terms().narrow(start, guard);
    Some((start, leaves_object(cx, pointee.offset, len, start, guard)))
}

pub fn place(cx: &mut Context, pointee: Pointee) -> Place {
    let size = cx.extent(pointee.object).map(|(_, size)| size);
    Place { object: pointee.object, offset: pointee.offset, size }
}

pub fn is_null(cx: &mut Context, pointee: Pointee) -> Cond {
    if pointee.object.is_object() {
        return Cond::FALSE;
    }
    let non_null = cx.terms().non_zero(pointee.offset);
    cx.terms().and(pointee.when, !non_null)
}

/// A static that is declared but defined nowhere has contents that we know nothing of.
pub fn reject_undefined_static(cx: &mut Context, pointee: Pointee) -> Step {
    let symbol = cx.symbol_of(pointee.object).filter(|_| pointee.object.region == Region::Code);
    let Some(symbol) = symbol.filter(|&it| cx.program().symbol(it).kind != SymbolKind::Function)
    else {
        return Ok(());
    };
    let why = cx.program().data(symbol).err().unwrap_or_default();
    cx.give_up_when(pointee.when, Gap::UndefinedStatic(cx.name(symbol).to_owned(), why))
}

/// When ranges of `len` bytes at the two places share a byte of one object.
pub fn ranges_overlap(cx: &mut Context, pair: &Pair, len: Term) -> Cond {
    let Pair { when, guard, left, right } = *pair;
    if left.object != right.object || !left.object.is_object() {
        return Cond::FALSE;
    }
    let [forwards, backwards] = [(left, right), (right, left)].map(|(a, b)| {
        let distance = cx.terms().sub(a.offset, b.offset);
        cx.terms().compare_under(Comparison::ULt, distance, len, guard)
    });
    let overlaps = cx.terms().or(forwards, backwards);
    cx.terms().and(when, overlaps)
}

/// A slot exists only in the runs whose register points to it.
pub fn slots_behind(cx: &mut Context, slot: Value) -> Vec<ObjectId> {
    let (slot, guard) = (cx.expand(slot, cx.pointer_width()), cx.guard());
    cx.values().pointees(slot, guard).iter().map(|pointee| pointee.object).collect()
}

/// For uses in which having no allocation is no fault. A loop's summary forgets which addresses
/// an integer was computed from, so it cannot tell that of one.
pub fn allocations_of(cx: &mut Context, pointer: Value) -> Step<Pointees> {
    if cx.is_generalised() {
        let parts = defined(cx, pointer, cx.pointer_width(), Use::Address)?;
        let parts = cx.expand(parts, cx.pointer_width());
        let guard = cx.guard();
        let pointees = cx.values().pointees(parts, guard);
        for integer in pointees.into_iter().filter(|it| it.object == ObjectId::NONE) {
            let guard = cx.within(integer.when);
            for (when, address) in cx.terms().alternatives(integer.offset, guard) {
                let when = cx.terms().and(integer.when, when);
                if !cx.terms().is_constant(address) && cx.may(when) {
                    cx.give_up_when(when, Gap::ForgottenAllocation)?;
                }
            }
        }
    }
    resolve(cx, pointer, Use::Address)
}
