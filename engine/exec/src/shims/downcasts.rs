//! A `static_cast` to a derived class needs an object of that class. Its vtable tells.
//!
//! While a base is constructed or destroyed, the object has the base's vtable or none. It is of the
//! derived class all the same, and the cast is allowed (C++17 8.2.9p11, 15.7). So each constructor
//! and destructor keeps a note on the stack:
//!
//! | `NOTE_TAG` | `this` | the vtable of its own class |

use membound_ir::{AddressPoint, Align};
use membound_ops::Comparison;
use membound_term::Cond;

use crate::access::Gate;
use crate::context::{Context, Step};
use crate::diagnosis::{Fault, Rule};
use crate::semantics::pairs;
use crate::value::{Pointee, Pointees, Value};

/// Tells a note from the program's own locals.
const NOTE_TAG: u64 = 0x9d3c_51e7_a86b_04f2;
const FIELD_SIZE: u32 = 8;
const NOTE_SIZE: u64 = 3 * FIELD_SIZE as u64;

/// The note ends with the current function.
pub(super) fn note_class(gate: &mut Gate, this: Value, vtable: Value) -> Step {
    let (width, align) = (gate.cx().pointer_width(), Align::from_bytes(FIELD_SIZE.into()));
    let note = gate.new_slot(Value::int(NOTE_SIZE), align)?;
    gate.store(note, 0, 64, align, Value::int(NOTE_TAG))?;
    gate.store(note, FIELD_SIZE, width, align, this)?;
    gate.store(note, 2 * FIELD_SIZE, width, align, vtable)
}

pub(super) fn check_downcast(cx: &mut Context, object: Value, vtable: Value, class: u64) -> Step {
    let mut fails = !serves(cx, vtable, class);
    if fails != Cond::FALSE {
        for (live, [this, vtable]) in notes(cx) {
            let conds = [live, is_same_place(cx, this, object), serves(cx, vtable, class)];
            let confirms = conds.into_iter().fold(Cond::TRUE, |all, it| cx.terms().and(all, it));
            fails = cx.terms().and(fails, !confirms);
        }
    }
    cx.check(fails, || Fault::Breaks(Rule::Downcast))
}

/// Those of all threads, as a constructor may hand its object to another.
fn notes(cx: &mut Context) -> Vec<(Cond, [Value; 2])> {
    let slots = cx.memory().slots_of_all_threads();
    let slots = slots.filter(|slot| slot.object().size() == Value::int(NOTE_SIZE));
    let slots: Vec<_> = slots.map(|slot| (slot.id(), slot.live())).collect();
    let (size, guard) = (cx.pointer_width() / 8, cx.guard());
    let read = |(id, live)| {
        let (mut reader, contents) = cx.reader(id, guard);
        let is_note = reader.read_known(contents, 0, FIELD_SIZE) == Value::int(NOTE_TAG);
        let field = |index: u32| reader.read_known(contents, (index * FIELD_SIZE).into(), size);
        is_note.then(|| (live, [1, 2].map(field)))
    };
    slots.into_iter().filter_map(read).collect()
}

fn pointees(cx: &mut Context, pointer: Value) -> Pointees {
    let (parts, guard) = (cx.expand(pointer, cx.pointer_width()), cx.guard());
    cx.values().pointees(parts, guard)
}

fn is_same_place(cx: &mut Context, left: Value, right: Value) -> Cond {
    let (lefts, rights) = (pointees(cx, left), pointees(cx, right));
    let mut cases = Vec::new();
    for pair in pairs(cx, &lefts, &rights).iter().filter(|it| it.left.object == it.right.object) {
        let terms = cx.terms();
        let is_equal =
            terms.compare_under(Comparison::Eq, pair.left.offset, pair.right.offset, pair.guard);
        cases.push(terms.and(pair.when, is_equal));
    }
    cx.any_of(&cases)
}

/// When an object with this vtable is of the class.
fn serves(cx: &mut Context, vtable: Value, class: u64) -> Cond {
    let parts = cx.expand(vtable, cx.pointer_width());
    let mut failures = vec![cx.values().is_flawed(&[parts])];
    for pointee in pointees(cx, vtable) {
        let fits = is_vtable_of(cx, pointee, class);
        failures.push(cx.terms().and(pointee.when, !fits));
    }
    !cx.any_of(&failures)
}

fn is_vtable_of(cx: &mut Context, pointee: Pointee, class: u64) -> Cond {
    let Some(symbol) = cx.symbol_of(pointee.object) else { return Cond::FALSE };
    let points = cx.program().data(symbol).map_or(Vec::new(), |it| it.address_points.clone());
    // Bitcode that was compiled with other flags does not list them.
    let mut cases = vec![Cond::from(points.is_empty() && cx.name(symbol).contains("vtable"))];
    for AddressPoint { offset, .. } in points.into_iter().filter(|point| point.class == class) {
        let offset = cx.word(offset);
        cases.push(cx.terms().compare(Comparison::Eq, pointee.offset, offset));
    }
    cx.any_of(&cases)
}
