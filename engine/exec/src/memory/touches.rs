//! The accesses to one object that a later one, by another thread, may race with.

use std::rc::Rc;

use membound_term::Cond;

use super::marks::{Fate, Filed, Marks, Span};
use crate::concurrency::Stamp;
use crate::value::Tag;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manner {
    Read,
    Write,
    AtomicRead,
    AtomicWrite,
    /// A reference is made, which may be read through at any time.
    Borrow,
    /// A call ends that had a reference to the bytes. Pointers within the tag may still write them.
    Hold(Option<Tag>),
    Allocation,
    Free,
}

impl Manner {
    #[inline]
    pub fn writes(self) -> bool {
        matches!(self, Manner::Write | Manner::AtomicWrite | Manner::Allocation | Manner::Free)
    }

    #[inline]
    pub fn is_atomic(self) -> bool {
        matches!(self, Manner::AtomicRead | Manner::AtomicWrite)
    }
}

#[derive(Clone, Copy)]
pub struct Touch {
    pub manner: Manner,
    pub stamp: Stamp,
    pub order: u64,
    pub runs: Cond,
    pub span: Span,
}

impl Filed for Touch {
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

#[derive(Clone, Default)]
pub struct Touches(Option<Rc<Marks<Touch>>>);

impl Touches {
    pub fn is_same(&self, other: &Touches) -> bool {
        self.0.as_ref().map(Rc::as_ptr) == other.0.as_ref().map(Rc::as_ptr)
    }

    #[inline]
    pub fn at(&self, span: Span) -> impl Iterator<Item = &Touch> {
        self.0.iter().flat_map(move |marks| marks.at(span))
    }

    pub fn add(&mut self, touch: Touch, fate: impl Fn(&Touch) -> Fate) {
        Rc::make_mut(self.0.get_or_insert_default()).add(touch, fate);
    }

    pub(super) fn merge(&mut self, other: &Touches) {
        if let Some(theirs) = other.0.as_ref().filter(|_| !self.is_same(other)) {
            Rc::make_mut(self.0.get_or_insert_default()).merge(theirs);
        }
    }
}
