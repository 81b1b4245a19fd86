//! The accesses to one object that a later one may break the rules of aliasing with.

use std::rc::Rc;

use membound_term::Cond;

use super::marks::{Fate, Filed, Marks, Span};
use crate::value::{Tag, Tags};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Act {
    Read,
    Write,
    /// What was written through a protected reference counts as written again when the call ends,
    /// though not against the references that are derived from it.
    EndOfCall,
    /// A write before the history begins. What that has taken from other tags is on record elsewhere.
    Claim,
}

impl Act {
    /// Whether a foreign read after it freezes the tags that it went through.
    #[inline]
    pub fn activates(self) -> bool {
        matches!(self, Act::Write | Act::Claim)
    }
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

impl Filed for Mark {
    #[inline]
    fn span(&self) -> Span {
        self.span
    }

    #[inline]
    fn span_mut(&mut self) -> &mut Span {
        &mut self.span
    }

    #[inline]
    fn order(&self) -> u64 {
        self.order
    }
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
    marks: Marks<Mark>,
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
        self.log.iter().flat_map(move |log| log.marks.at(span))
    }

    /// Those that are filed where one of the span would be.
    #[inline]
    pub fn marks_beside(&self, span: Span) -> &[Mark] {
        self.log.as_ref().map_or(&[], |log| log.marks.beside(span))
    }

    pub fn tags(&self) -> impl Iterator<Item = Tag> {
        self.marks_at(Span::ALL).map(|mark| mark.tag).chain([self.writes().tag, self.all().tag])
    }

    pub fn forget(&mut self) {
        self.log = None;
    }

    #[inline]
    pub fn add(&mut self, mark: Mark, tags: &Tags, fate: impl Fn(&Mark) -> Fate) {
        let log = Rc::make_mut(self.log.get_or_insert_default());
        log.all.add(&mark, tags);
        if mark.act != Act::Read {
            log.writes.add(&mark, tags);
        }
        log.marks.add(mark, fate);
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
        ours.marks.merge(&theirs.marks);
    }
}
