//! Leaving the mark of an access, and dropping those that it makes needless.

use membound_term::Cond;

use super::lineage::{Certainty, objection};
use super::protectors::{Held, Protector};
use super::{Borrows, Probe, history};
use crate::access::monitors::races::{Contact, Races};
use crate::context::Context;
use crate::diagnosis::Deed;
use crate::memory::{Act, Fate, Manner, Mark, Span};
use crate::value::{ObjectId, Tag};

impl Borrows {
    #[inline]
    pub(super) fn record(&mut self, cx: &mut Context, probe: &Probe) {
        match probe.deed {
            _ if probe.span.low == probe.span.high => {}
            Deed::Read | Deed::Borrow => self.record_read(cx, probe),
            Deed::Write => self.record_write(cx, probe),
            Deed::Free => {}
        }
    }

    pub(super) fn new_mark(
        &mut self,
        cx: &mut Context,
        act: Act,
        probe: &Probe,
        moment: Tag,
    ) -> Mark {
        self.order += 1;
        if cx.refinements().watched() == Some(probe.object) {
            let trace = cx.thread().trace();
            cx.ledger().places().note_mark(self.order, trace);
        }
        let runs = cx.within(probe.when);
        Mark { act, tag: probe.tag, moment, order: self.order, runs, span: probe.span }
    }

    /// A write that is no fault leaves only its own lineage valid for its bytes, and none of that
    /// frozen. So the earlier marks there say no more than it does.
    fn record_write(&mut self, cx: &mut Context, probe: &Probe) {
        let (now, lineage) =
            (cx.values_ref().tags().now(), cx.values_ref().tags().lineage(probe.tag));
        let mark = self.new_mark(cx, Act::Write, probe, now);
        if lineage.may_have_cells {
            self.note_written_cells(cx, &mark);
        }
        let supersedes = !lineage.may_be_uncertain && is_in_all_runs(cx, probe);
        let (may_join, innermost) = (!cx.is_replay(), self.innermost(cx, probe.object));
        let (history, tags) = cx.history_mut(probe.object);
        let (is_kept, latest) = (history.is_kept(), history.all().order);
        history.add(mark, tags, |earlier| {
            let is_alike = || match innermost {
                Some(held) if !is_kept => earlier.moment > held.protector.tag,
                _ => earlier.moment == now && earlier.order == latest,
            };
            match () {
                _ if may_join && are_twins(&mark, earlier) && is_alike() => Fate::Joins,
                _ if supersedes => Fate::Yields,
                _ => Fate::Stays,
            }
        });
    }

    /// A read matters only to the tags that have been written through, and to protected ones.
    fn record_read(&mut self, cx: &mut Context, probe: &Probe) {
        let innermost = self.innermost(cx, probe.object);
        let (tags, history) = (cx.values_ref().tags(), history(cx, probe.object));
        let is_enclosed =
            |tag| innermost.is_none_or(|it| it.is_nested && tags.is_within(tag, it.protector.tag));
        let is_news = !is_enclosed(probe.tag)
            || innermost.is_some_and(|Held { protector, .. }| {
                protector.rights.has_cells || !protector.span.covers(&probe.span)
            });
        let freezes =
            |it: &Mark| it.act.activates() && !tags.is_within(probe.tag, tags.effective(it.tag));
        if !(is_news || history.is_kept() && history.marks_at(probe.span).any(freezes)) {
            return;
        }
        let (writes, is_kept) = (history.writes(), history.is_kept());
        let moment = innermost.map_or(Tag::ROOT, |it| it.protector.tag.next());
        let moment = if is_kept { moment.max(writes.moment) } else { moment };
        let tag = tags.as_of(probe.tag, moment).unwrap_or(probe.tag);
        let is_alike = |it: &Mark| it.moment == moment && (!is_kept || it.order > writes.order);
        let guard = cx.guard();
        let repeats = |it: &Mark| {
            (it.act, it.tag) == (Act::Read, tag)
                && is_alike(it)
                && it.span.covers(&probe.span)
                && (it.runs == Cond::TRUE || it.runs == guard)
        };
        if history.marks_beside(probe.span).iter().any(repeats) {
            return;
        }
        // A mark also tells which bytes a protected tag has read, so one that may be a rival's stays.
        let rival = self.protectors.apart_from(probe.object, tag, tags).last();
        let rival = rival.map(|it| it.protector.tag);
        let is_certain = !tags.lineage(tag).may_be_uncertain;
        let (supersedes, may_join) = (is_certain && is_in_all_runs(cx, probe), !cx.is_replay());
        let mark = self.new_mark(cx, Act::Read, &Probe { tag, ..*probe }, moment);
        let (history, tags) = cx.history_mut(probe.object);
        history.add(mark, tags, |earlier| {
            let says_no_more = || {
                tags.as_of(tag, earlier.moment).is_some_and(|then| {
                    then == tags.effective(earlier.tag)
                        || rival.is_none_or(|it| earlier.tag < it)
                            && tags.is_within(earlier.tag, then)
                })
            };
            let is_read = earlier.act == Act::Read && earlier.span.may_meet(&mark.span);
            match () {
                _ if may_join && are_twins(&mark, earlier) && is_alike(earlier) => Fate::Joins,
                _ if supersedes && is_read && says_no_more() => Fate::Yields,
                _ => Fate::Stays,
            }
        });
    }

    /// Also drops what only the calls that have ended cared about.
    #[inline]
    fn innermost(&self, cx: &mut Context, object: ObjectId) -> Option<Held> {
        let (held, history) = (*self.protectors.on(object).next()?, history(cx, object));
        if !history.is_kept() && history.all().order > 0 && history.all().moment <= held.outermost {
            cx.history_mut(object).0.forget();
        }
        Some(held)
    }

    pub(super) fn note_written_cells(&mut self, cx: &mut Context, write: &Mark) {
        let mut references = Vec::new();
        objection(cx, write.tag, &mut |cx, tag, rights| {
            references.extend((rights.has_cells && !rights.is_read_only).then_some(tag));
            cx.values_ref().tags().lineage(tag).may_have_cells.then_some(Cond::FALSE)
        });
        for tag in references {
            let descends = self.descents.when(cx, write.tag, tag, Certainty::Surely);
            let runs = cx.terms().and(descends, write.runs);
            let cells = self.cells.get_mut(&tag).expect("it was noted with the tag");
            let is_outside = cells.frozen.iter().any(|span| span.covers(&write.span));
            let mut recent = cells.written.iter().rev().take(16);
            if !is_outside
                && !recent
                    .any(|it| it.1.covers(&write.span) && (it.0 == Cond::TRUE || it.0 == runs))
            {
                cells.written.push((runs, write.span, write.order));
            }
        }
    }

    /// The current state leaves the innermost frame.
    #[inline(always)]
    pub fn end_call(&mut self, cx: &mut Context, races: &mut Races) {
        let depth = cx.thread().depth();
        if cx.has_threads() {
            self.note_holds(cx, races, depth);
        }
        if self.protectors.of_frame(depth).any(|it| it.has_rival) {
            self.write_again(cx, depth);
        }
    }

    /// A thread that has heard only of the call's beginning may come before its end.
    #[inline(never)]
    fn note_holds(&self, cx: &mut Context, races: &mut Races, depth: usize) {
        for &Held { protector, .. } in self.protectors.of_frame(depth) {
            let Protector { object, tag, rights, runs, span, stamp, .. } = protector;
            let is_reference = rights.is_lasting || cx.values_ref().tags().lineage(tag).is_frozen;
            if stamp == cx.stamp() || !is_reference || cx.loaded_entry(object).is_none() {
                continue;
            }
            let manner = Manner::Hold((!rights.is_read_only).then_some(tag));
            let frozen = self.cells.get(&tag).map(|cells| &cells.frozen[..]);
            for &span in frozen.unwrap_or(&[span]) {
                races.record(cx, &Contact { manner, object, tag, span, when: runs });
            }
        }
    }

    #[inline(never)]
    fn write_again(&mut self, cx: &mut Context, depth: usize) {
        let rivalled =
            self.protectors.of_frame(depth).filter(|it| it.has_rival).map(|it| it.protector);
        let mutable = rivalled.filter(|it| it.rights.is_lasting && !it.rights.is_read_only);
        for Protector { object, tag, .. } in mutable.collect::<Vec<_>>() {
            let Some(entry) = cx.loaded_entry(object) else { continue };
            let is_since = |it: &&Mark| it.act.activates() && it.moment > tag;
            for write in
                entry.history().marks_at(Span::ALL).filter(is_since).copied().collect::<Vec<_>>()
            {
                let descends = self.descents.when(cx, write.tag, tag, Certainty::Surely);
                let when = cx.terms().and(descends, write.runs);
                if cx.may(when) {
                    let probe = Probe { deed: Deed::Write, object, tag, span: write.span, when };
                    let mark =
                        self.new_mark(cx, Act::EndOfCall, &probe, cx.values_ref().tags().now());
                    let (history, tags) = cx.history_mut(object);
                    history.add(mark, tags, |_| Fate::Stays);
                }
            }
        }
    }

    /// No state is left in the innermost frame.
    #[inline(always)]
    pub fn release(&mut self, cx: &mut Context) {
        self.protectors.release(cx.thread().depth(), cx.values().tags_mut());
    }
}

/// What a trial leaves stands for other iterations, in which the bytes may be others.
#[inline]
fn is_in_all_runs(cx: &mut Context, probe: &Probe) -> bool {
    !cx.ledger().is_trial() && (probe.when == Cond::TRUE || !cx.may(!probe.when))
}

#[inline]
fn are_twins(mark: &Mark, earlier: &Mark) -> bool {
    (mark.act, mark.tag, mark.runs) == (earlier.act, earlier.tag, earlier.runs)
        && mark.span.edges.or(earlier.span.edges).is_none()
}
