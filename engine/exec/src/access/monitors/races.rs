//! Data races: two accesses to one byte, one of them a write, that nothing orders.
//!
//! Happening before does not depend on how the threads' plain accesses are interleaved, so one
//! interleaving of an execution shows all of its races.

use membound_ir::protocol::Allocator;
use membound_solver::Work;
use membound_term::{Cond, Term};

use super::{Monitor, spans};
use crate::concurrency::Standpoint;
use crate::context::{Context, Step};
use crate::diagnosis::{Access, Fault, Place, Race};
use crate::memory::{Entry, Fate, Manner, Span, Storage, Touch};
use crate::value::{ObjectId, Pointee, Tag, Tags};

const TOUCH: Work = Work::nanos(40);

#[derive(Default)]
pub struct Races {
    /// Of the access in progress.
    is_atomic: bool,
    /// How many touches there have been.
    order: u64,
}

/// An access, as this check sees it.
#[derive(Clone, Copy)]
pub struct Contact {
    pub manner: Manner,
    pub object: ObjectId,
    pub tag: Tag,
    pub span: Span,
    pub when: Cond,
}

enum Prospect {
    /// What is recorded says as much.
    Known,
    New,
    Suspect,
}

/// Its birth stands for whatever its thread does to it until that next releases.
#[inline(always)]
fn is_exempt(cx: &Context, entry: &Entry) -> bool {
    entry.birth() == cx.stamp()
        || matches!(entry.object().storage(), Storage::Constant | Storage::Heap(Allocator::System))
        || cx.is_of_models(entry.id())
}

/// Atomics of different sizes are not atomic to each other.
#[inline]
fn may_race(contact: &Contact, earlier: &Touch, here: &Standpoint, tags: &Tags) -> bool {
    let are_atomic = contact.manner.is_atomic() && earlier.manner.is_atomic();
    let is_lent =
        |tag: Tag| tags.is_within(contact.tag, tag) || tags.lineage(contact.tag).may_be_uncertain;
    (contact.manner.writes() || earlier.manner.writes())
        && !here.follows(earlier.stamp)
        && !(are_atomic && contact.span == earlier.span)
        && !matches!(earlier.manner, Manner::Hold(Some(tag)) if is_lent(tag))
}

/// Whether all that races with the second access races with the first too, as far as their bytes go.
#[inline]
fn outweighs((first, span): (Manner, Span), (second, other): (Manner, Span)) -> bool {
    match first {
        Manner::Hold(_) => first == second,
        _ if first.is_atomic() && !(second.is_atomic() && span == other) => false,
        _ => first.writes() || !second.writes(),
    }
}

#[inline]
fn prospect(cx: &Context, entry: &Entry, contact: &Contact) -> Prospect {
    let (here, mut prospect) = (cx.standpoint(), Prospect::New);
    for earlier in entry.touches().at(contact.span) {
        if earlier.stamp != here.stamp() {
            if may_race(contact, earlier, here, cx.values_ref().tags()) {
                return Prospect::Suspect;
            }
        } else if earlier.span.covers(&contact.span)
            && (earlier.runs == Cond::TRUE || earlier.runs == cx.guard())
            && outweighs((earlier.manner, earlier.span), (contact.manner, contact.span))
        {
            prospect = Prospect::Known;
        }
    }
    if here.follows(entry.birth()) { prospect } else { Prospect::Suspect }
}

impl Races {
    pub fn set_atomic(&mut self, is_atomic: bool) {
        self.is_atomic = is_atomic;
    }

    /// The checks that were added read what the program need not.
    #[inline]
    fn manner(&self, access: Access, tag: Tag) -> Option<Manner> {
        match (access, self.is_atomic) {
            (Access::Reference, _) => None,
            (_, false) if tag == Tag::UNKNOWN => None,
            (Access::Read, false) => Some(Manner::Read),
            (Access::Write, false) => Some(Manner::Write),
            (Access::Read, true) => Some(Manner::AtomicRead),
            (Access::Write, true) => Some(Manner::AtomicWrite),
        }
    }

    /// Takes a concrete access to a live object, unless it may race.
    #[inline(never)]
    pub fn admits(
        &mut self,
        cx: &mut Context,
        access: Access,
        object: ObjectId,
        tag: Tag,
        span: Span,
    ) -> bool {
        self.manner(access, tag).is_none_or(|manner| {
            self.take_if_clear(cx, &Contact { manner, object, tag, span, when: Cond::TRUE })
        })
    }

    #[inline]
    fn take_if_clear(&mut self, cx: &mut Context, contact: &Contact) -> bool {
        cx.spend(TOUCH);
        let entry = cx.loaded_entry(contact.object).filter(|entry| !is_exempt(cx, entry));
        match entry.map_or(Prospect::Known, |entry| prospect(cx, entry, contact)) {
            Prospect::Known => {}
            Prospect::New => self.record(cx, contact),
            Prospect::Suspect => return false,
        }
        true
    }

    pub fn touch(&mut self, cx: &mut Context, contact: Contact) -> Step {
        if contact.span.low == contact.span.high || self.take_if_clear(cx, &contact) {
            return Ok(());
        }
        let entry = cx.loaded_entry(contact.object).expect("it is suspect").clone();
        for (runs, race) in races(cx, &entry, &contact) {
            cx.check(runs, || Fault::Race(race))?;
        }
        self.record(cx, &contact);
        Ok(())
    }

    pub fn record(&mut self, cx: &mut Context, contact: &Contact) {
        let Contact { manner, object, span, when, .. } = *contact;
        self.order += 1;
        if cx.refinements().watched() == Some(object) {
            let (moment, trace) = (cx.moment(), cx.thread().trace());
            cx.ledger().places().note_touch(self.order, moment, trace);
        }
        let (runs, is_in_all_runs) = (cx.within(when), when == Cond::TRUE || !cx.may(!when));
        let may_join = !cx.is_replay() && !manner.is_atomic() && span.edges.is_none();
        let (entry, here) = cx.entry_mut(object);
        let touch = Touch { manner, stamp: here.stamp(), order: self.order, runs, span };
        entry.touches_mut().add(touch, |earlier| {
            let is_twin =
                (earlier.manner, earlier.stamp, earlier.runs) == (manner, touch.stamp, runs);
            let is_needless = here.follows(earlier.stamp)
                && outweighs((manner, span), (earlier.manner, earlier.span));
            match () {
                _ if is_twin && may_join && earlier.span.edges.is_none() => Fate::Joins,
                _ if is_needless && is_in_all_runs => Fate::Yields,
                _ => Fate::Stays,
            }
        });
    }

    /// The end of an object counts as a write. The runs go on.
    #[inline(always)]
    pub fn note_end(&self, cx: &mut Context, entry: &Entry, when: Cond) {
        if entry.birth() != cx.stamp() {
            check_end(cx, entry, when);
        }
    }
}

#[inline(never)]
fn check_end(cx: &mut Context, entry: &Entry, when: Cond) {
    let (object, span) = (entry.id(), Span::known(0, entry.id().room()));
    let contact = Contact { manner: Manner::Free, object, tag: Tag::UNKNOWN, span, when };
    if !is_exempt(cx, entry) && matches!(prospect(cx, entry, &contact), Prospect::Suspect) {
        for (runs, race) in races(cx, entry, &contact) {
            cx.record_fault(runs, Fault::Race(race));
        }
    }
}

/// Each with the runs in which it is one, the latest first.
fn races(cx: &mut Context, entry: &Entry, contact: &Contact) -> Vec<(Cond, Race)> {
    let (manner, stamp) = (Manner::Allocation, entry.birth());
    let birth = Touch { manner, stamp, order: 0, runs: Cond::TRUE, span: Span::ALL };
    let (here, tags) = (cx.standpoint(), cx.values_ref().tags());
    let all = entry.touches().at(contact.span).chain([&birth]).copied();
    let mut suspects: Vec<Touch> = all.filter(|it| may_race(contact, it, here, tags)).collect();
    suspects.sort_by_key(|it| std::cmp::Reverse(it.order));
    let (offset, end) = spans::edges(cx, contact.span);
    let size = Some(cx.expand(entry.object().size(), cx.pointer_width()).bits);
    let (len, place) = (cx.terms().sub(end, offset), Place { object: entry.id(), offset, size });
    let race = |earlier: Touch| {
        let meets = spans::meet(cx, &[contact.span, earlier.span]);
        let runs = [earlier.runs, contact.when, entry.live()]
            .into_iter()
            .fold(meets, |all, it| cx.terms().and(all, it));
        let sides = [(contact.manner, cx.thread_id()), (earlier.manner, earlier.stamp.thread())];
        (runs, Race { sides, len, place, earlier: earlier.order })
    };
    suspects.into_iter().map(race).collect()
}

/// Concrete accesses come to [`Races::admits`] instead.
impl Monitor for Races {
    fn access(&mut self, cx: &mut Context, access: Access, target: Pointee, len: Term) -> Step {
        let Pointee { object, tag, offset, when, .. } = target;
        let Some(manner) = self.manner(access, tag).filter(|_| cx.has_threads()) else {
            return Ok(());
        };
        let span = spans::of(cx, offset, len, when);
        self.touch(cx, Contact { manner, object, tag, span, when })
    }

    /// A pointer that a call holds may be freed only through that call's own.
    fn free(&mut self, cx: &mut Context, block: Pointee) -> Step {
        let (Pointee { object, tag, when, .. }, manner) = (block, Manner::Free);
        let span = Span::known(0, object.room());
        if cx.has_threads() {
            self.touch(cx, Contact { manner, object, tag, span, when })
        } else {
            Ok(())
        }
    }
}
