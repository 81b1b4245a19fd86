//! A function as one run of the machine has it.

use std::cell::{Cell, OnceCell};
use std::sync::Arc;

use membound_ir::{
    BlockId, Call, ConstId, Function, Inst, Location, LoopId, Origin, Reg, Style, SymbolId,
};

use super::Progress;
use crate::value::Value;

/// Where the sources of the harness library are said to be. Its generic functions are compiled
/// into the user's modules.
pub const OWN_SOURCES: &str = "/membound/";

/// Whose `allow` applies in a function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    /// It is std's or membound's.
    Caller,
    /// An index into [`crate::Options::packages`].
    Package(usize),
    Other,
}

pub struct Code {
    symbol: SymbolId,
    origin: Origin,
    function: Arc<Function>,
    constants: Vec<Value>,
    /// Whether its source is std's, wherever it was compiled.
    is_of_std: OnceCell<bool>,
    owner: OnceCell<Owner>,
    /// The first and last instruction of each loop, inner ones before those around them.
    loop_spans: OnceCell<Vec<(u32, u32)>>,
    /// Counts the calls in progress, less the first. Absent when there is none.
    pub(super) recursion: Cell<Option<Progress>>,
    /// For each block, whether a state has gone to it.
    visited: Vec<Cell<bool>>,
}

impl Code {
    pub fn new(
        symbol: SymbolId,
        origin: Origin,
        function: Arc<Function>,
        constants: Vec<Value>,
    ) -> Code {
        let visited = (0..function.blocks.len()).map(|block| Cell::new(block == 0)).collect();
        let (is_of_std, owner, loop_spans, recursion) = Default::default();
        Code {
            symbol,
            origin,
            function,
            constants,
            is_of_std,
            owner,
            loop_spans,
            recursion,
            visited,
        }
    }

    #[inline]
    pub fn symbol(&self) -> SymbolId {
        self.symbol
    }

    #[inline]
    pub fn origin(&self) -> Origin {
        self.origin
    }

    #[inline]
    pub fn function(&self) -> &Function {
        &self.function
    }

    pub fn style(&self) -> Style {
        self.function.style
    }

    #[inline]
    pub fn constant(&self, id: ConstId) -> &Value {
        &self.constants[id.index()]
    }

    pub fn is_of_std(&self, find_out: impl FnOnce() -> bool) -> bool {
        *self.is_of_std.get_or_init(find_out)
    }

    pub fn owner(&self, find_out: impl FnOnce() -> Owner) -> Owner {
        *self.owner.get_or_init(find_out)
    }

    #[inline]
    pub fn is_in_progress(&self) -> bool {
        self.recursion.get().is_some()
    }

    /// The instruction at `pc`, which must be a call.
    #[inline]
    pub fn call_at(&self, pc: u32) -> &Call {
        match &self.function.code[pc as usize] {
            Inst::Call(call) => call,
            other => unreachable!("{other:?} is no call"),
        }
    }

    /// Notes that a state goes to the block, and returns its first instruction.
    #[inline]
    pub fn visit(&self, block: BlockId) -> u32 {
        self.visited[block.index()].set(true);
        self.function.blocks[block.index()].start
    }

    pub fn visited_locations(&self) -> Vec<Location> {
        let blocks = (0..).map(BlockId).zip(&self.visited).filter(|(_, visited)| visited.get());
        let mut locations: Vec<Location> = blocks
            .flat_map(|(block, _)| &self.function.locations[self.function.block_range(block)])
            .copied()
            .collect();
        locations.sort_unstable();
        locations.dedup();
        locations
    }

    /// Instructions that the compiler made up have no place of their own, so a neighbour's serves.
    pub fn location_near(&self, pc: u32) -> Location {
        let (before, after) = self.function.locations.split_at(pc as usize);
        let known = |location: &&Location| **location != Location::UNKNOWN;
        let next = after.iter().take(4).find(known);
        next.or_else(|| before.iter().rfind(known)).copied().unwrap_or(self.function.location)
    }

    pub fn live_at_head(&self, of: LoopId) -> &[Reg] {
        &self.function.blocks[self.function.loops[of.index()].head.index()].live
    }

    /// The first and last instruction of the innermost loop around this one.
    pub fn loop_around(&self, pc: u32) -> Option<(u32, u32)> {
        let Function { loops, blocks, code, .. } = &*self.function;
        let span = |(last, inst): (u32, &Inst)| match *inst {
            Inst::Repeat { of } => Some((blocks[loops[of.index()].head.index()].start, last)),
            _ => None,
        };
        let spans = self.loop_spans.get_or_init(|| (0..).zip(code).filter_map(span).collect());
        spans.iter().copied().find(|&(first, last)| (first..=last).contains(&pc))
    }

    /// Whether the instruction is in a loop that may not go on for ever without a side effect.
    pub fn must_progress_at(&self, pc: u32) -> bool {
        let Function { loops, blocks, code, .. } = &*self.function;
        code[pc as usize..].iter().any(|inst| match *inst {
            membound_ir::Inst::Repeat { of } => {
                loops[of.index()].must_progress
                    && blocks[loops[of.index()].head.index()].start <= pc
            }
            _ => false,
        })
    }

    /// Whether the register only ever tells which object a stack slot is at present.
    pub fn holds_slot(&self, reg: Reg) -> bool {
        let mut code = self.function.code.iter();
        code.any(|inst| matches!(*inst, membound_ir::Inst::BeginSlot { dst, .. } if dst == reg))
    }
}
