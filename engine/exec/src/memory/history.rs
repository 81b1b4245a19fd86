//! The accesses to one object that a later one may be in conflict with.
//!
//! Each has the runs in which it happened, so the history of merged states is the union of theirs.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::rc::Rc;

use membound_term::{Cond, Term};

use crate::value::{Tag, Tags};

/// A mark is filed on the smallest page that has all of its bytes. States share pages. The smallest
/// have 32 bytes, and those of each further level 8 times as many.
const FIRST_SHIFT: u32 = 5;
const LEVEL_SHIFT: u32 = 3;

/// A level, and which of its pages.
type Page = (u32, u64);

/// Some bytes of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    /// It lies between these in every run.
    pub low: u64,
    pub high: u64,
    /// Its start and end, unless those are `low` and `high`.
    pub edges: Option<(Term, Term)>,
}

impl Span {
    pub const ALL: Span = Span::known(0, u64::MAX);

    #[inline]
    pub const fn known(low: u64, high: u64) -> Span {
        Span { low, high, edges: None }
    }

    #[inline]
    pub fn may_meet(&self, other: &Span) -> bool {
        self.low.max(other.low) < self.high.min(other.high)
    }

    /// False leaves it open.
    #[inline]
    pub fn covers(&self, other: &Span) -> bool {
        match self.edges {
            None => self.low <= other.low && other.high <= self.high,
            edges => edges == other.edges,
        }
    }

    #[inline]
    fn last(&self) -> u64 {
        self.high.saturating_sub(1).max(self.low)
    }

    #[inline]
    fn pages(&self, level: u32) -> RangeInclusive<Page> {
        let page = |byte: u64| (level, byte.unbounded_shr(FIRST_SHIFT + level * LEVEL_SHIFT));
        page(self.low)..=page(self.last())
    }

    #[inline]
    fn page(&self) -> Page {
        let differing = u64::BITS - (self.low ^ self.last()).leading_zeros();
        *self.pages(differing.saturating_sub(FIRST_SHIFT).div_ceil(LEVEL_SHIFT)).start()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Act {
    Read,
    Write,
    /// What was written through a protected reference counts as written again when the call ends,
    /// though not against the references that are derived from it.
    EndOfCall,
}

/// One access.
#[derive(Clone, Copy, Debug)]
pub struct Mark {
    pub act: Act,
    pub tag: Tag,
    /// It can affect the tags that were born before this.
    pub moment: Tag,
    /// Its place among all the marks of a pass.
    pub order: u64,
    pub runs: Cond,
    pub span: Span,
}

/// What a new mark means for an earlier one.
pub enum Fate {
    Stays,
    /// The new one says all that matters of the bytes that they share.
    Yields,
    /// They differ only in their bytes, and can be one.
    Joins,
}

/// Some marks in brief: they affect a tag no more than one access through `tag` at `moment` would.
#[derive(Clone, Copy, Default)]
pub struct Digest {
    pub tag: Tag,
    pub moment: Tag,
    /// That of the latest.
    pub order: u64,
}

impl Digest {
    /// Whether the marks leave the tag alone. False leaves it open.
    #[inline]
    pub fn spares(&self, tag: Tag, tags: &Tags) -> bool {
        tags.is_unaffected(tag, self.tag, self.moment)
    }

    #[inline]
    fn add(&mut self, mark: &Mark, tags: &Tags) {
        let is_spared = self.spares(mark.tag, tags);
        self.tag = if is_spared { mark.tag } else { tags.common_ancestor(self.tag, mark.tag) };
        (self.moment, self.order) = (self.moment.max(mark.moment), mark.order);
    }

    fn merge(&mut self, other: Digest, tags: &Tags) {
        self.tag = tags.common_ancestor(self.tag, other.tag);
        (self.moment, self.order) = (self.moment.max(other.moment), self.order.max(other.order));
    }
}

#[derive(Clone, Default)]
struct Log {
    /// The first pages of all levels, as one. Each page is in order.
    first: Vec<Mark>,
    others: BTreeMap<Page, Rc<Vec<Mark>>>,
    /// How many levels those have.
    levels: u32,
    writes: Digest,
    all: Digest,
}

#[derive(Clone, Default)]
pub struct History {
    /// A lasting tag was made for the object, so that every access has to be looked at.
    is_kept: bool,
    log: Option<Rc<Log>>,
}

impl History {
    #[inline(always)]
    pub fn is_kept(&self) -> bool {
        self.is_kept
    }

    pub fn keep(&mut self) {
        self.is_kept = true;
    }

    pub fn is_same(&self, other: &History) -> bool {
        self.is_kept == other.is_kept
            && self.log.as_ref().map(Rc::as_ptr) == other.log.as_ref().map(Rc::as_ptr)
    }

    #[inline]
    pub fn writes(&self) -> Digest {
        self.log.as_ref().map_or_else(Digest::default, |log| log.writes)
    }

    #[inline]
    pub fn all(&self) -> Digest {
        self.log.as_ref().map_or_else(Digest::default, |log| log.all)
    }

    /// Those that may have a byte of the span.
    #[inline]
    pub fn marks_at(&self, span: Span) -> impl Iterator<Item = &Mark> {
        let near = self.log.iter().flat_map(move |log| {
            let pages = (0..log.levels).flat_map(move |level| log.others.range(span.pages(level)));
            log.first.iter().chain(pages.flat_map(|(_, marks)| marks.iter()))
        });
        near.filter(move |mark| mark.span.may_meet(&span))
    }

    /// Those that are filed where one of the span would be.
    #[inline]
    pub fn marks_beside(&self, span: Span) -> &[Mark] {
        let page = self.log.as_ref().and_then(|log| match span.page() {
            (_, 0) => Some(&log.first),
            page => log.others.get(&page).map(|marks| &**marks),
        });
        page.map_or(&[], |marks| marks)
    }

    pub fn tags(&self) -> impl Iterator<Item = Tag> {
        self.marks_at(Span::ALL).map(|mark| mark.tag).chain([self.writes().tag, self.all().tag])
    }

    pub fn forget(&mut self) {
        self.log = None;
    }

    /// `fate` is asked about each earlier mark on the same page that it may meet or adjoin.
    #[inline]
    pub fn add(&mut self, mut mark: Mark, tags: &Tags, fate: impl Fn(&Mark) -> Fate) {
        let (log, span) = (Rc::make_mut(self.log.get_or_insert_default()), mark.span);
        log.all.add(&mark, tags);
        if mark.act != Act::Read {
            log.writes.add(&mark, tags);
        }
        let marks = match span.page() {
            (_, 0) => &mut log.first,
            page => {
                log.levels = log.levels.max(page.0 + 1);
                Rc::make_mut(log.others.entry(page).or_default())
            }
        };
        marks.retain_mut(|earlier| {
            if earlier.span.low > span.high || span.low > earlier.span.high {
                return true;
            }
            let are_known = span.edges.or(earlier.span.edges).is_none();
            match fate(earlier) {
                Fate::Joins if are_known => {
                    let Span { low, high, .. } = earlier.span;
                    mark.span = Span::known(mark.span.low.min(low), mark.span.high.max(high));
                    return false;
                }
                Fate::Yields if span.covers(&earlier.span) => return false,
                Fate::Yields if are_known && span.low <= earlier.span.low => {
                    earlier.span.low = span.high
                }
                Fate::Yields if are_known && span.high >= earlier.span.high => {
                    earlier.span.high = span.low
                }
                _ => {}
            }
            true
        });
        marks.push(mark);
    }

    pub(super) fn merge(&mut self, other: &History, tags: &Tags) {
        self.is_kept |= other.is_kept;
        let (ours, theirs) = match (&mut self.log, &other.log) {
            (Some(ours), Some(theirs)) if !Rc::ptr_eq(ours, theirs) => (Rc::make_mut(ours), theirs),
            (ours @ None, theirs) => return ours.clone_from(theirs),
            _ => return,
        };
        ours.writes.merge(theirs.writes, tags);
        ours.all.merge(theirs.all, tags);
        ours.levels = ours.levels.max(theirs.levels);
        unite(&mut ours.first, &theirs.first);
        for (&page, marks) in &theirs.others {
            let own = ours.others.entry(page).or_insert_with(|| marks.clone());
            if !Rc::ptr_eq(own, marks) {
                unite(Rc::make_mut(own), marks);
            }
        }
    }
}

/// A mark that both have may have yielded other bytes on each side.
fn unite(ours: &mut Vec<Mark>, theirs: &[Mark]) {
    let is_same = |(a, b): &(&Mark, &Mark)| (a.order, a.span) == (b.order, b.span);
    let shared = ours.iter().zip(theirs).take_while(is_same).count();
    ours.extend_from_slice(&theirs[shared..]);
    ours[shared..].sort_by_key(|mark| mark.order);
    ours.dedup_by(|twin, kept| {
        let is_twin = twin.order == kept.order;
        if is_twin {
            (kept.span.low, kept.span.high) =
                (kept.span.low.min(twin.span.low), kept.span.high.max(twin.span.high));
        }
        is_twin
    });
}
