//! Retags: making a pointer with rights of its own.

use membound_ir::{Borrow, Reference};
use membound_term::Cond;
use smallvec::SmallVec;

use super::lineage::settled;
use super::protectors::Protector;
use super::{ACCESS, Borrows, Cells, Probe, history, note_place_of_tag, spans};
use crate::access::monitors::races::{Contact, Races};
use crate::context::{Context, Step};
use crate::diagnosis::Deed;
use crate::memory::{Manner, Span};
use crate::options;
use crate::outcome::FindingKind;
use crate::semantics::{attached, checkable};
use crate::value::{ObjectId, Parts, Rights, Tag, Value};

/// One of the places that the pointer may point to.
#[derive(Clone, Copy)]
struct Target {
    object: ObjectId,
    when: Cond,
    span: Span,
}

/// Clauses are no part of the program. But a call by contract holds its parameters as the body would.
#[inline(always)]
fn is_checked(cx: &Context, borrow: &Borrow) -> bool {
    let checks_tree = cx.options().borrows == options::Borrows::Tree;
    let is_parameter = !matches!(borrow, Borrow::Reference { is_protected: false, .. });
    !cx.allows(FindingKind::Aliasing)
        && (!cx.is_in_clause() || is_parameter && cx.is_in_stand_in_frame())
        && match borrow {
            Borrow::Parameter { has_retag, .. } => !(*has_retag && checks_tree),
            // A shared reference to nothing but cells asks nothing.
            Borrow::Reference { kind: Reference::Shared, outside_cells: Some(ranges), .. } => {
                checks_tree && !ranges.is_empty()
            }
            Borrow::Reference { .. } => checks_tree,
            Borrow::Inspection => false,
        }
}

impl Borrows {
    /// Other checks see to it that the bytes are there.
    #[inline]
    pub fn retag(
        &mut self,
        cx: &mut Context,
        races: &mut Races,
        borrow: &Borrow,
        pointer: Value,
        len: Value,
    ) -> Step<Value> {
        if matches!(borrow, Borrow::Inspection) {
            return Ok(cx.values().with_tag(pointer, Tag::UNKNOWN));
        }
        if !is_checked(cx, borrow) {
            return Ok(pointer);
        }
        cx.spend(ACCESS);
        if cx.values_ref().tags().is_collection_due() {
            self.collect(cx)?;
        }
        let (Value::Known { object, tag, bits }, Some(len)) = (pointer, len.as_int()) else {
            return self.retag_in_general(cx, races, borrow, pointer, len);
        };
        if !cx.is_writable(object) {
            return Ok(pointer);
        }
        let target =
            Target { object, when: Cond::TRUE, span: Span::known(bits, bits.saturating_add(len)) };
        let place = |_: &mut Context, from: u64, to: u64| {
            Span::known(bits.saturating_add(from), bits.saturating_add(to))
        };
        Ok(Value::Known {
            object,
            tag: self.derive(cx, races, borrow, tag, &[target], place)?,
            bits,
        })
    }

    #[inline(never)]
    fn retag_in_general(
        &mut self,
        cx: &mut Context,
        races: &mut Races,
        borrow: &Borrow,
        pointer: Value,
        len: Value,
    ) -> Step<Value> {
        let (width, guard, pointer, len) =
            (cx.pointer_width(), cx.guard(), cx.narrow(pointer), cx.narrow(len));
        let (pointer, len) = (checkable(cx, pointer, width)?, checkable(cx, len, width)?);
        let (parts, len) = (cx.expand(pointer, width), cx.integer(len, width).bits);
        // An address that is made a reference stays with the object that it points into.
        let parts = attached(cx, parts);
        let mut targets: SmallVec<[Target; 2]> = SmallVec::new();
        for pointee in cx.values().pointees(parts, guard) {
            if cx.is_writable(pointee.object) {
                let span = spans::of(cx, pointee.offset, len, pointee.when);
                targets.push(Target { object: pointee.object, when: pointee.when, span });
            }
        }
        if targets.is_empty() {
            return Ok(pointer);
        }
        let place = |cx: &mut Context, from: u64, to: u64| {
            let (skip, len) = (cx.word(from), cx.word(to - from));
            let start = cx.terms().add(parts.bits, skip);
            spans::of(cx, start, len, Cond::TRUE)
        };
        let tag = self.derive(cx, races, borrow, parts.tag, &targets, place)?;
        Ok(cx.pack(Parts { tag, ..parts }))
    }

    /// `place` gives the bytes between two distances from the pointer.
    #[inline(always)]
    fn derive(
        &mut self,
        cx: &mut Context,
        races: &mut Races,
        borrow: &Borrow,
        source: Tag,
        targets: &[Target],
        place: impl Fn(&mut Context, u64, u64) -> Span,
    ) -> Step<Tag> {
        let objects: SmallVec<[_; 2]> = targets.iter().map(|it| (it.when, it.object)).collect();
        let settled = settled(cx, source);
        let mut parent = self.resolved(cx, settled, &objects);
        let rights = rights_of(borrow, cx.values_ref().tags().lineage(parent).is_frozen);
        let frozen: Vec<Span> = match borrow {
            Borrow::Reference { outside_cells: Some(ranges), .. } if rights.has_cells => {
                ranges.iter().map(|&(from, to)| place(cx, from, to)).collect()
            }
            _ => Vec::new(),
        };
        for &Target { object, when, ref span } in targets {
            let read = if rights.has_cells && rights.is_read_only {
                &frozen[..]
            } else {
                std::slice::from_ref(span)
            };
            if cx.has_threads() && matches!(borrow, Borrow::Reference { .. }) {
                for &span in read {
                    races.touch(
                        cx,
                        Contact { manner: Manner::Borrow, object, tag: parent, span, when },
                    )?;
                }
            }
            if self.tracks(object, history(cx, object)) {
                for &span in read.iter().filter(|span| span.low < span.high) {
                    parent = self.perform(
                        cx,
                        Probe { deed: Deed::Borrow, object, tag: parent, span, when },
                    )?;
                }
            }
        }
        if !rights.is_lasting && !rights.is_protected {
            return Ok(source);
        }
        let tag = cx.values().tags_mut().derive(parent, rights);
        if rights.has_cells {
            self.cells.insert(tag, Cells { frozen, written: Vec::new() });
        }
        let forbids_free = matches!(borrow, Borrow::Reference { kind: Reference::Mutable, .. });
        for &Target { object, when, span } in targets {
            note_place_of_tag(cx, object, tag);
            if rights.is_lasting {
                if !history(cx, object).is_kept() {
                    cx.history_mut(object).0.keep();
                }
                self.protectors.note_rival(object, tag, cx.values_ref().tags());
            }
            if rights.is_protected {
                let (runs, stamp) = (cx.within(when), cx.stamp());
                let protector = Protector { object, tag, rights, runs, span, forbids_free, stamp };
                self.protectors.add(protector, cx.thread().depth(), cx.values_ref().tags());
            }
        }
        Ok(tag)
    }
}

/// Below a frozen tag, a shared reference is valid for as long as that is.
#[inline(always)]
fn rights_of(borrow: &Borrow, is_below_frozen: bool) -> Rights {
    match *borrow {
        Borrow::Inspection => Rights::default(),
        Borrow::Parameter { is_exclusive, is_read_only, .. } => Rights {
            is_read_only,
            is_exclusive,
            is_protected: true,
            is_lasting: false,
            has_cells: false,
        },
        Borrow::Reference { kind, is_protected, ref outside_cells } => {
            let is_read_only = kind == Reference::Shared;
            Rights {
                is_read_only,
                is_exclusive: true,
                is_protected,
                is_lasting: !(is_read_only && is_below_frozen),
                // A mutable parameter is `noalias` whatever it points to.
                has_cells: outside_cells.is_some() && (is_read_only || !is_protected),
            }
        }
    }
}
