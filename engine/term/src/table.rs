//! Constant bytes that are too many to spell out as cases.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use crate::{Term, Terms};

/// Zeros follow its end. Two are equal if they are the same part of one allocation.
#[derive(Clone)]
pub struct Table(Rc<Entries>);

struct Entries {
    whole: Arc<[u8]>,
    part: Range<usize>,
    greatest: u8,
}

impl Table {
    pub fn new(whole: Arc<[u8]>, part: Range<usize>) -> Table {
        let greatest = whole[part.clone()].iter().copied().max().unwrap_or(0);
        Table(Rc::new(Entries { whole, part, greatest }))
    }

    fn bytes(&self) -> &[u8] {
        &self.0.whole[self.0.part.clone()]
    }

    pub fn at(&self, index: u128) -> u8 {
        usize::try_from(index).ok().and_then(|index| self.bytes().get(index)).copied().unwrap_or(0)
    }

    pub(crate) fn greatest(&self) -> u8 {
        self.0.greatest
    }

    /// Builds a tree that chooses the byte by the unknown bits of `index`. `choose` gets the number
    /// of a bit, what is chosen where that is clear, and what where it is set. None if the tree
    /// could have more than `most` leaves.
    pub fn tree<T>(
        &self,
        (terms, index): (&Terms, Term),
        most: u64,
        leaf: &mut impl FnMut(u8) -> T,
        choose: &mut impl FnMut(u32, T, T) -> T,
    ) -> Option<T> {
        let (zeros, ones) = terms.known_bits(index);
        let unknown = !(zeros | ones) & membound_ops::mask(terms.width(index));
        let leaves = (1u128 << unknown.count_ones()).min(self.bytes().len() as u128);
        (leaves <= most.into()).then(|| self.subtree(ones, unknown, leaf, choose))
    }

    fn subtree<T>(
        &self,
        first: u128,
        unknown: u128,
        leaf: &mut impl FnMut(u8) -> T,
        choose: &mut impl FnMut(u32, T, T) -> T,
    ) -> T {
        let Some(bit) = unknown.checked_ilog2().filter(|_| first < self.bytes().len() as u128)
        else {
            return leaf(self.at(first));
        };
        let clear = self.subtree(first, unknown ^ 1 << bit, leaf, choose);
        let set = self.subtree(first | 1 << bit, unknown ^ 1 << bit, leaf, choose);
        choose(bit, clear, set)
    }
}

impl PartialEq for Table {
    fn eq(&self, other: &Table) -> bool {
        Arc::ptr_eq(&self.0.whole, &other.0.whole) && self.0.part == other.0.part
    }
}

impl Eq for Table {}

impl Hash for Table {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.part.hash(state);
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "a table of {} bytes", self.bytes().len())
    }
}
