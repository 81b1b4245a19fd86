//! Whether the proof of a contract, which had no harness, covers the arguments of a call.

use membound_ops::Comparison;
use membound_term::{Cond, Term};

use super::{Contracts, Phase, Scope};
use crate::access::Gate;
use crate::context::{Context, Step};
use crate::memory::Storage;
use crate::semantics::{allocations_of, has_undefined_bytes};
use crate::value::{Pointee, Value};

impl Contracts {
    /// A clause that asks about the room at a reference lets the body go beyond that reference.
    pub fn note_question(&mut self, cx: &mut Context, pointers: &[Value]) -> Step {
        if self.scopes.last().is_none_or(|it| it.mode.runs_body() || it.phase != Phase::Clauses) {
            return Ok(());
        }
        for &pointer in pointers {
            for place in allocations_of(cx, pointer)? {
                self.scope().asked.push(place);
                self.require_plain_around_references(cx)?;
            }
        }
        Ok(())
    }

    fn require_plain_around_references(&mut self, cx: &mut Context) -> Step {
        let Scope { asked, borrowed, .. } = self.scope();
        let is_borrowed =
            |place: &mut Pointee| borrowed.iter().any(|it| it.0.object == place.object);
        let places: Vec<Pointee> = asked.extract_if(.., is_borrowed).collect();
        places.into_iter().try_for_each(|place| self.require_plain(cx, place))
    }

    pub(super) fn require_plain(&mut self, cx: &mut Context, place: Pointee) -> Step {
        self.scopes.last_mut().into_iter().for_each(|it| it.pointed.push(place));
        let is_odd = is_not_plain(cx, place);
        self.rule_out(
            cx,
            place,
            is_odd,
            "a pointer leads to memory that is not all initialized numbers",
        )
    }

    /// In the proof all pointers into a block have the same rights, so the order of its accesses is not tried.
    pub(super) fn require_same_rights(&mut self, cx: &mut Context, place: Pointee) -> Step {
        let earlier = self.scopes.last().into_iter().flat_map(|it| &it.pointed);
        let rivals = earlier.filter(|it| it.object == place.object && it.tag != place.tag);
        let has_rival = cx.any_of(&rivals.map(|it| it.when).collect::<Vec<_>>());
        self.rule_out(
            cx,
            place,
            has_rival,
            "two pointers into one allocation have different rights",
        )
    }

    /// A read takes from other pointers their right to write, and the body may read all that its
    /// raw pointers lead to. If that is too much, the real body is run after all.
    pub(super) fn read_as_the_body_may(&mut self, gate: &mut Gate) -> Step {
        for place in self.scope().pointed.clone() {
            read_whole(gate, place)?;
        }
        gate.unfenced(|gate| self.read_statics(gate))
    }

    pub(super) fn borrow(
        &mut self,
        cx: &mut Context,
        place: Pointee,
        len: Term,
        [is_exclusive, is_numbers]: [bool; 2],
    ) -> Step {
        let is_within = |cx: &mut Context, offset, (start, len)| {
            let distance = cx.terms().sub(offset, start);
            cx.terms().compare(Comparison::ULt, distance, len)
        };
        let width = cx.pointer_width();
        let probe = cx.terms().variable(width);
        let when = is_within(cx, probe, (place.offset, len));
        if is_numbers && place.object.is_object() {
            let has_gap = has_undefined_bytes(cx, Pointee { when, offset: probe, ..place }, 1);
            let has_gap = cx.terms().and(when, has_gap);
            self.rule_out(
                cx,
                place,
                has_gap,
                "a reference leads to bytes that are not initialized",
            )?;
        }
        let mut overlaps = Vec::new();
        for &(other, other_len, is_other_exclusive) in &self.scope().borrowed {
            if other.object == place.object && (is_exclusive || is_other_exclusive) {
                let in_both = [is_within(cx, probe, (other.offset, other_len)), other.when];
                overlaps.push(in_both.into_iter().fold(when, |all, it| cx.terms().and(all, it)));
            }
        }
        self.scope().borrowed.push((place, len, is_exclusive));
        self.require_plain_around_references(cx)?;
        let overlaps = cx.any_of(&overlaps);
        self.rule_out(cx, place, overlaps, "a `&mut` may overlap another argument")
    }

    /// The call is not covered if `is_odd` may hold of the place, or if that is unlike any that is tried.
    fn rule_out(&mut self, cx: &mut Context, place: Pointee, is_odd: Cond, why: &str) -> Step {
        let storage = cx.entry(place.object).map(|entry| entry.object().storage());
        let (is_odd, why) = match storage {
            Some(Storage::Constant | Storage::Static) => {
                (Cond::TRUE, "an argument points to a static or a constant")
            }
            Some(_) if cx.has_threads() => (Cond::TRUE, "its accesses may race with other threads"),
            _ => (is_odd, why),
        };
        let runs =
            [place.when, is_odd].into_iter().fold(cx.guard(), |all, it| cx.terms().and(all, it));
        if cx.is_possible_now(runs)? { self.note_beyond_proof(cx, why.to_owned()) } else { Ok(()) }
    }
}

/// As far as aliasing goes.
pub(super) fn read_whole(gate: &mut Gate, place: Pointee) -> Step {
    let Some((_, size)) = gate.cx().extent(place.object) else { return Ok(()) };
    let offset = gate.cx().word(0);
    gate.count_as_read(Pointee { offset, ..place }, size)
}

/// When some byte of the object, which must have an extent, is not initialized.
pub(super) fn has_gap(cx: &mut Context, Pointee { object, .. }: Pointee) -> Cond {
    let (_, size) = cx.extent(object).expect("it has an extent");
    let contents = cx.entry(object).expect("it has an extent").object().contents().clone();
    let defined = contents.defined_prefix(cx.values(), size);
    cx.terms().compare(Comparison::ULt, defined, size)
}

fn is_not_plain(cx: &mut Context, place @ Pointee { object, offset, window, .. }: Pointee) -> Cond {
    if !object.is_object() {
        return Cond::FALSE;
    }
    let (Some((live, size)), None) = (cx.extent(object), window) else { return Cond::TRUE };
    let contents = cx.entry(object).expect("it has an extent").object().contents().clone();
    let (has_gap, has_pointer) = (has_gap(cx, place), contents.may_hold_pointer(cx.values()));
    let is_outside = cx.terms().compare(Comparison::ULt, size, offset);
    cx.any_of(&[!live, has_pointer.into(), has_gap, is_outside])
}
