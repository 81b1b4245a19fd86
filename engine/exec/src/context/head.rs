//! Where in its input a state is reading. It only guides which states merge, and means nothing else.

use membound_ir::SymbolId;

use crate::value::ObjectId;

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
}

impl Head {
    /// Grows as a scan goes on, in either direction.
    pub fn distance(self) -> u64 {
        if self.goes_back { !self.offset } else { self.offset }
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
