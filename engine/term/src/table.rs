//! Constant bytes that are too many to spell out as cases.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::rc::Rc;
use std::sync::Arc;

/// Zeros follow its end. Two are equal if they were made from one allocation.
#[derive(Clone)]
pub struct Table(Rc<Entries>);

struct Entries {
    bytes: Arc<[u8]>,
    greatest: u8,
}

impl Table {
    pub fn new(bytes: Arc<[u8]>) -> Table {
        let greatest = bytes.iter().copied().max().unwrap_or(0);
        Table(Rc::new(Entries { bytes, greatest }))
    }

    pub fn at(&self, index: u128) -> u8 {
        usize::try_from(index).ok().and_then(|index| self.0.bytes.get(index)).copied().unwrap_or(0)
    }

    pub(crate) fn greatest(&self) -> u8 {
        self.0.greatest
    }

    /// Builds a tree that chooses the byte by the bits of an index of at most `last`. `choose` gets
    /// the number of a bit, what is chosen where that is clear, and what where it is set.
    pub fn tree<T>(
        &self,
        last: u128,
        leaf: &mut impl FnMut(u8) -> T,
        choose: &mut impl FnMut(u32, T, T) -> T,
    ) -> T {
        self.subtree(0, u128::BITS - last.leading_zeros(), leaf, choose)
    }

    fn subtree<T>(
        &self,
        first: u128,
        bits: u32,
        leaf: &mut impl FnMut(u8) -> T,
        choose: &mut impl FnMut(u32, T, T) -> T,
    ) -> T {
        let Some(bit) = bits.checked_sub(1).filter(|_| first < self.0.bytes.len() as u128) else {
            return leaf(self.at(first));
        };
        let clear = self.subtree(first, bit, leaf, choose);
        let set = self.subtree(first | 1 << bit, bit, leaf, choose);
        choose(bit, clear, set)
    }
}

impl PartialEq for Table {
    fn eq(&self, other: &Table) -> bool {
        Arc::ptr_eq(&self.0.bytes, &other.0.bytes)
    }
}

impl Eq for Table {}

impl Hash for Table {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.bytes.len().hash(state);
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "a table of {} bytes", self.0.bytes.len())
    }
}
