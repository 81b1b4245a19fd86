//! The parameters of the calls in progress, by the objects that they point to.
//!
//! All states of a frame share them, so each has the runs in which it was made.

use membound_term::Cond;

use crate::concurrency::{Stamp, ThreadId};
use crate::memory::Span;
use crate::value::{ObjectId, Region, Rights, Tag, Tags};

const BUCKETS: usize = 512;

#[derive(Clone, Copy)]
pub(super) struct Protector {
    pub(super) object: ObjectId,
    pub(super) tag: Tag,
    pub(super) rights: Rights,
    pub(super) runs: Cond,
    /// What its retag has read, which counts as accessed through it.
    pub(super) span: Span,
    /// Not even its own pointer may free the object.
    pub(super) forbids_free: bool,
    pub(super) stamp: Stamp,
}

#[derive(Clone, Copy)]
pub(super) struct Held {
    pub(super) protector: Protector,
    /// It descends from every earlier one on its object.
    pub(super) is_nested: bool,
    /// The tag of the first on its object.
    pub(super) outermost: Tag,
    /// A tag that does not descend from it has been made for its object since.
    pub(super) has_rival: bool,
    /// How many frames there are in its call. Zero once that has ended.
    depth: u32,
    /// The one before it in its thread.
    below: Link,
    /// The one before it in its bucket.
    previous: Link,
}

impl Held {
    pub fn depth(&self) -> usize {
        self.depth as usize
    }
}

/// One more than an index; zero is none.
type Link = u32;

#[derive(Clone)]
pub(super) struct Protectors {
    /// Those of all threads, the newest last.
    stack: Vec<Held>,
    /// The innermost of the thread that runs, and that of each other.
    top: Link,
    tops: Vec<Link>,
    latest: Box<[Link; BUCKETS]>,
}

impl Default for Protectors {
    fn default() -> Protectors {
        Protectors { stack: Vec::new(), top: 0, tops: Vec::new(), latest: Box::new([0; BUCKETS]) }
    }
}

#[inline(always)]
fn bucket(object: ObjectId) -> usize {
    (object.serial as usize * 2 + usize::from(object.region == Region::Heap)) % BUCKETS
}

impl Protectors {
    #[inline(always)]
    fn linked(&self, link: Link) -> Option<&Held> {
        self.stack.get((link as usize).wrapping_sub(1))
    }

    /// Innermost first.
    #[inline(always)]
    pub fn on(&self, object: ObjectId) -> impl Iterator<Item = &Held> {
        std::iter::successors(self.linked(self.latest[bucket(object)]), |it| {
            self.linked(it.previous)
        })
        .filter(move |it| it.protector.object == object)
    }

    /// Those on the object that the tag may not descend from.
    #[inline]
    pub fn apart_from<'a>(
        &'a self,
        object: ObjectId,
        tag: Tag,
        tags: &'a Tags,
    ) -> impl Iterator<Item = &'a Held> {
        let related = self.on(object).map(move |it| (it, tags.is_within(tag, it.protector.tag)));
        related
            .take_while(|&(it, is_within)| !(is_within && it.is_nested))
            .filter_map(|(it, is_within)| (!is_within).then_some(it))
    }

    #[inline]
    pub fn add(&mut self, protector: Protector, depth: usize, tags: &Tags) {
        let outer = self.on(protector.object).next();
        let is_nested =
            outer.is_none_or(|it| it.is_nested && tags.is_within(protector.tag, it.protector.tag));
        let outermost = outer.map_or(protector.tag, |it| it.outermost);
        let link = self.stack.len() as Link + 1;
        let previous = std::mem::replace(&mut self.latest[bucket(protector.object)], link);
        self.stack.push(Held {
            protector,
            is_nested,
            outermost,
            has_rival: false,
            depth: depth as u32,
            below: std::mem::replace(&mut self.top, link),
            previous,
        });
    }

    #[inline]
    pub fn note_rival(&mut self, object: ObjectId, tag: Tag, tags: &Tags) {
        let mut link = self.latest[bucket(object)];
        while let Some(held) = self.stack.get_mut((link as usize).wrapping_sub(1)) {
            if held.protector.object == object {
                let is_within = tags.is_within(tag, held.protector.tag);
                if is_within && held.is_nested {
                    return;
                }
                held.has_rival |= !is_within;
            }
            link = held.previous;
        }
    }

    #[inline(always)]
    pub fn of_frame(&self, depth: usize) -> impl Iterator<Item = &Held> {
        std::iter::successors(self.linked(self.top), |it| self.linked(it.below))
            .take_while(move |it| it.depth as usize >= depth)
    }

    pub fn tags(&self) -> impl Iterator<Item = Tag> {
        self.stack.iter().filter(|it| it.depth > 0).map(|it| it.protector.tag)
    }

    #[inline(always)]
    pub fn release(&mut self, depth: usize, tags: &mut Tags) {
        while let Some(&Held {
            protector: Protector { object, tag, .. }, below, previous, ..
        }) = self.linked(self.top).filter(|it| it.depth as usize >= depth)
        {
            tags.set_protected(tag, false);
            let link = std::mem::replace(&mut self.top, below);
            self.stack[link as usize - 1].depth = 0;
            match &mut self.latest[bucket(object)] {
                latest if *latest == link => *latest = previous,
                _ => self.bypass(link, previous),
            }
            while self.stack.pop_if(|it| it.depth == 0).is_some() {}
        }
    }

    /// Another thread has a newer one in the same bucket.
    #[cold]
    fn bypass(&mut self, link: Link, previous: Link) {
        let newer = self.stack[link as usize..].iter_mut().filter(|it| it.previous == link);
        newer.for_each(|it| it.previous = previous);
    }

    pub fn switch_thread(&mut self, from: ThreadId, to: ThreadId) {
        self.tops.resize(self.tops.len().max(from.max(to).index() + 1), 0);
        self.tops[from.index()] = self.top;
        self.top = self.tops[to.index()];
    }
}
