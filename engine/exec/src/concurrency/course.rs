//! The decisions that make an execution, which a replay makes again.

use std::rc::Rc;

use super::{StoreId, ThreadId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pick {
    Switch(ThreadId),
    Read(StoreId, Outcome),
    /// The new store comes right after this one in the order of its address.
    Write(StoreId),
    /// One of the alternatives that a model offers.
    Alternative(u32),
    /// The load at hand waits for a store that has not been made yet.
    Postpone,
    /// The thread is in a loop that changes nothing.
    Spin,
}

/// Of a read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It compares nothing.
    Plain,
    Exchanges,
    Differs,
    FailsSpuriously,
}

/// Executions share the picks that they begin with.
#[derive(Clone, Default)]
pub struct Course(Option<Rc<Link>>);

struct Link {
    earlier: Course,
    pick: Pick,
    len: usize,
}

impl Course {
    fn links(&self) -> impl Iterator<Item = &Rc<Link>> {
        std::iter::successors(self.0.as_ref(), |link| link.earlier.0.as_ref())
    }

    pub fn len(&self) -> usize {
        self.0.as_ref().map_or(0, |link| link.len)
    }

    pub fn push(&mut self, pick: Pick) {
        let (len, earlier) = (self.len() + 1, std::mem::take(self));
        self.0 = Some(Rc::new(Link { earlier, pick, len }));
    }

    pub fn picks(&self) -> Vec<Pick> {
        let mut picks: Vec<Pick> = self.links().map(|link| link.pick).collect();
        picks.reverse();
        picks
    }

    /// A test of whether this course has gone through another.
    pub fn past(&self) -> impl Fn(&Course) -> bool + use<'_> {
        let links: Vec<&Rc<Link>> = self.links().collect();
        move |other| {
            other.0.as_ref().is_none_or(|end| {
                links.len().checked_sub(end.len).is_some_and(|at| Rc::ptr_eq(links[at], end))
            })
        }
    }
}

/// A long course would overflow the stack if each link dropped the one before.
impl Drop for Link {
    fn drop(&mut self) {
        let mut next = self.earlier.0.take();
        while let Some(mut link) = next.and_then(Rc::into_inner) {
            next = link.earlier.0.take();
        }
    }
}
