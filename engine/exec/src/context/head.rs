//! Where in its input a state is reading, and what it has found there. They only guide which states
//! merge, and mean nothing else.

use membound_ir::SymbolId;
use membound_term::{Cond, Term};

use crate::value::ObjectId;

/// A lane that a test of a whole vector has picked out.
#[derive(Clone, Copy)]
pub struct Find {
    /// How many lanes precede it.
    pub count: Term,
    /// That of the outermost frame that the state has been in since.
    pub depth: usize,
}

#[derive(Clone, Copy)]
pub struct Head {
    pub object: ObjectId,
    pub offset: u64,
    /// The innermost loop that was in progress.
    pub scan: Option<Scan>,
    /// Whether the state has forked since.
    pub is_tested: bool,
    /// Whether the read before it was further on.
    pub goes_back: bool,
    /// A digest of its cursors, while it waits at a back edge with each of them known.
    pub cursors: Option<u64>,
    /// The runs that left such a back edge together with it.
    pub origin: Option<Cond>,
}

/// Orders the states that wait at one place.
pub type Distance = (u64, Option<u64>);

impl Head {
    pub fn at(object: ObjectId, offset: u64) -> Head {
        Head {
            object,
            offset,
            scan: None,
            is_tested: false,
            goes_back: false,
            cursors: None,
            origin: None,
        }
    }

    /// What is read is often copied to a local, and read again from there.
    pub fn may_have_copy_in(self, other: ObjectId) -> bool {
        self.object != other && self.object.room() >= other.room()
    }

    /// Grows as a scan goes on, in either direction.
    pub fn distance(self) -> Distance {
        (if self.goes_back { !self.offset } else { self.offset }, self.cursors)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Scan {
    /// How many frames there are in its function.
    pub depth: usize,
    pub function: SymbolId,
    /// Its first instruction, and its back edge.
    pub span: (u32, u32),
}

impl Scan {
    /// Whether a state is in it that is at `pc` of the frame at `depth`, and was in it before.
    pub fn contains(self, depth: usize, pc: u32) -> bool {
        depth > self.depth || depth == self.depth && (self.span.0..=self.span.1).contains(&pc)
    }
}
