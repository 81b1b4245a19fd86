//! The rules: which earlier accesses, and which calls in progress, forbid an access.
//!
//! An access is foreign to a tag unless it goes through that tag or a descendant. In the terms of
//! Tree Borrows, a tag is *disabled* for a byte after a foreign write; a mutable one is *frozen* after
//! a write of its own and then a foreign read, and *conflicted* after a foreign read while protected.

use membound_term::Cond;

use super::lineage::Certainty::{Possibly, Surely};
use super::lineage::objection;
use super::protectors::Protector;
use super::spans::meet;
use super::{Borrows, MARK, Probe, history};
use crate::context::Context;
use crate::diagnosis::Deed;
use crate::memory::{Act, Mark, Span};
use crate::outcome::Clash;
use crate::value::{Rights, Tag};

#[derive(Clone)]
pub(super) struct Conflict {
    pub(super) runs: Cond,
    pub(super) clash: Clash,
    pub(super) borrow: Tag,
    /// The order of a mark.
    pub(super) earlier: Option<u64>,
}

impl Borrows {
    #[inline]
    pub(super) fn conflicts(&mut self, cx: &mut Context, probe: &Probe) -> Vec<Conflict> {
        let (tags, history) = (cx.values_ref().tags(), history(cx, probe.object));
        let digest = if probe.writes() { history.all() } else { history.writes() };
        let is_clear = probe.deed != Deed::Free
            && !(probe.writes() && tags.lineage(probe.tag).may_be_read_only)
            && digest.spares(probe.tag, tags)
            && self.bans_on(probe.object).is_empty()
            && self.protectors.apart_from(probe.object, probe.tag, tags).next().is_none();
        if is_clear { Vec::new() } else { self.look_closely(cx, probe) }
    }

    #[inline(never)]
    fn look_closely(&mut self, cx: &mut Context, probe: &Probe) -> Vec<Conflict> {
        let mut conflicts = Vec::new();
        if probe.writes() {
            conflicts.extend(self.with_read_only(cx, probe));
        }
        self.with_bans(cx, probe, &mut conflicts);
        for mark in suspects(cx, probe) {
            cx.spend(MARK);
            conflicts.extend(self.with_mark(cx, probe, &mark));
        }
        let others = self.protectors.apart_from(probe.object, probe.tag, cx.values_ref().tags());
        let minds =
            |it: &Protector| it.rights.is_exclusive && (probe.writes() || !it.rights.is_read_only);
        for protector in others.map(|it| it.protector).filter(minds).collect::<Vec<_>>() {
            self.with_protector(cx, probe, &protector, &mut conflicts);
        }
        if probe.deed == Deed::Free {
            self.with_own_protectors(cx, probe, &mut conflicts);
        }
        conflicts.retain_mut(|conflict| {
            conflict.runs = cx.terms().and(conflict.runs, probe.when);
            cx.may(conflict.runs)
        });
        conflicts
    }

    /// When a byte is in both spans, and the tag is exclusive of it as of the mark of that order.
    fn meet_outside_cells(
        &self,
        cx: &mut Context,
        (tag, rights): (Tag, Rights),
        [a, b]: [Span; 2],
        order: u64,
    ) -> Cond {
        if !rights.has_cells {
            return meet(cx, &[a, b]);
        }
        let cells = &self.cells[&tag];
        let written = cells.written.iter().filter(|it| it.2 < order).map(|it| (it.0, it.1));
        let spans = cells.frozen.iter().map(|&span| (Cond::TRUE, span)).chain(written);
        spans.fold(Cond::FALSE, |any, (runs, span)| {
            let meets = meet(cx, &[a, b, span]);
            let here = cx.terms().and(runs, meets);
            cx.terms().or(any, here)
        })
    }

    fn with_read_only(&mut self, cx: &mut Context, probe: &Probe) -> Option<Conflict> {
        let (runs, borrow) = objection(cx, probe.tag, &mut |cx, tag, rights| {
            cx.values_ref().tags().lineage(tag).may_be_read_only.then(|| {
                match rights.is_read_only {
                    true => self.meet_outside_cells(cx, (tag, rights), [probe.span, Span::ALL], 0),
                    false => Cond::FALSE,
                }
            })
        })?;
        Some(Conflict { runs, clash: Clash::ReadOnly, borrow, earlier: None })
    }

    fn with_mark(&mut self, cx: &mut Context, probe: &Probe, mark: &Mark) -> Option<Conflict> {
        if !cx.may(mark.runs) {
            return None;
        }
        let (runs, borrow) = objection(cx, probe.tag, &mut |cx, tag, rights| {
            if tag >= mark.moment || !rights.is_exclusive {
                return Some(Cond::FALSE);
            }
            let mut is_foreign = !self.descents.when(cx, mark.tag, tag, Possibly);
            if is_foreign == Cond::FALSE {
                return None;
            }
            if mark.act == Act::EndOfCall {
                let is_spared = self.descents.when(cx, tag, mark.tag, Possibly);
                is_foreign = cx.terms().and(is_foreign, !is_spared);
            }
            let spans = [probe.span, mark.span];
            let matters = match mark.act {
                Act::Write | Act::EndOfCall => {
                    self.meet_outside_cells(cx, (tag, rights), spans, mark.order)
                }
                Act::Claim => Cond::FALSE,
                Act::Read if rights.is_read_only => Cond::FALSE,
                Act::Read if rights.is_protected => meet(cx, &spans),
                Act::Read => self.was_written_before(cx, probe, mark, tag),
            };
            Some(cx.terms().and(is_foreign, matters))
        })?;
        let clash = if mark.act == Act::Read { Clash::AfterRead } else { Clash::AfterWrite };
        let runs = cx.terms().and(runs, mark.runs);
        Some(Conflict { runs, clash, borrow, earlier: Some(mark.order) })
    }

    /// When a byte of both the probe and the read had been written through the tag before that.
    fn was_written_before(
        &mut self,
        cx: &mut Context,
        probe: &Probe,
        read: &Mark,
        tag: Tag,
    ) -> Cond {
        let is_candidate = |it: &&Mark| {
            it.act.activates()
                && it.order < read.order
                && it.moment > tag
                && it.span.may_meet(&read.span)
        };
        let writes: Vec<Mark> =
            history(cx, probe.object).marks_at(probe.span).filter(is_candidate).copied().collect();
        writes.into_iter().fold(Cond::FALSE, |any, write| {
            let here = self.went_through(cx, &write, tag, |cx, _| {
                meet(cx, &[probe.span, read.span, write.span])
            });
            cx.terms().or(any, here)
        })
    }

    /// When the mark's access went through the tag, and `meets` holds.
    fn went_through(
        &mut self,
        cx: &mut Context,
        mark: &Mark,
        tag: Tag,
        meets: impl FnOnce(&mut Context, &Self) -> Cond,
    ) -> Cond {
        let descends = self.descents.when(cx, mark.tag, tag, Surely);
        let runs = cx.terms().and(descends, mark.runs);
        if !cx.may(runs) {
            return Cond::FALSE;
        }
        let meets = meets(cx, self);
        cx.terms().and(runs, meets)
    }

    /// A parameter must not be disabled for bytes that were accessed through it.
    fn with_protector(
        &mut self,
        cx: &mut Context,
        probe: &Probe,
        protector: &Protector,
        conflicts: &mut Vec<Conflict>,
    ) {
        let Protector { tag, rights, runs, span, .. } = *protector;
        let is_relevant = |it: &&Mark| it.moment > tag && (probe.writes() || it.act != Act::Read);
        let marks = history(cx, probe.object).marks_at(probe.span).filter(is_relevant);
        let marks: Vec<Mark> = marks.copied().collect();
        let meets_target = probe.writes() && span.may_meet(&probe.span);
        if marks.is_empty() && !meets_target {
            return;
        }
        let is_foreign = !self.descents.when(cx, probe.tag, tag, Possibly);
        let is_foreign = cx.terms().and(is_foreign, runs);
        if !cx.may(is_foreign) {
            return;
        }
        let mut add = |cx: &mut Context, meets: Cond, earlier| {
            let runs = cx.terms().and(is_foreign, meets);
            conflicts.push(Conflict { runs, clash: Clash::BesideParameter, borrow: tag, earlier });
        };
        for mark in marks.into_iter().rev() {
            let meets = self.went_through(cx, &mark, tag, |cx, this| {
                this.meet_outside_cells(cx, (tag, rights), [probe.span, mark.span], 0)
            });
            add(cx, meets, Some(mark.order));
        }
        if meets_target {
            let meets = self.meet_outside_cells(cx, (tag, rights), [probe.span, span], 0);
            add(cx, meets, None);
        }
    }

    fn with_own_protectors(
        &mut self,
        cx: &mut Context,
        probe: &Probe,
        conflicts: &mut Vec<Conflict>,
    ) {
        for held in self.protectors.on(probe.object).filter(|it| it.protector.forbids_free) {
            let borrow = held.protector.tag;
            let descends = self.descents.when(cx, probe.tag, borrow, Surely);
            let has_bytes = meet(cx, &[probe.span]);
            let runs = cx.terms().and(descends, has_bytes);
            conflicts.push(Conflict { runs, clash: Clash::FreesParameter, borrow, earlier: None });
        }
    }
}

/// The marks that may have been foreign to the probe's tag or an ancestor, latest first.
fn suspects(cx: &Context, probe: &Probe) -> Vec<Mark> {
    let (tags, history) = (cx.values_ref().tags(), history(cx, probe.object));
    let digest = if probe.writes() { history.all() } else { history.writes() };
    if digest.spares(probe.tag, tags) {
        return Vec::new();
    }
    let is_suspect = |it: &&Mark| {
        (probe.writes() || it.act != Act::Read) && !tags.is_unaffected(probe.tag, it.tag, it.moment)
    };
    let mut marks: Vec<Mark> = history.marks_at(probe.span).filter(is_suspect).copied().collect();
    marks.sort_by_key(|mark| std::cmp::Reverse(mark.order));
    marks
}
