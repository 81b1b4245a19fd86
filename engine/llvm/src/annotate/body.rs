//! The blocks of a function that can be reached, as they were at one moment.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ffi::{Block, Value};

/// In the order in which clang wrote them, which is that of the source. The entry comes first.
pub(super) struct Body {
    pub blocks: Vec<Part>,
    positions: FxHashMap<Value, Position>,
}

pub(super) struct Part {
    pub block: Block,
    /// It ends with the terminator.
    pub code: Vec<Value>,
    pub successors: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Position {
    pub block: usize,
    pub index: usize,
}

fn successors(block: Block) -> impl Iterator<Item = Block> {
    let last = block.terminator().into_iter();
    last.flat_map(|last| (0..last.successor_count()).map(move |index| last.successor(index)))
}

impl Body {
    pub fn of(function: Value) -> Body {
        let (mut reached, mut pending) = (FxHashSet::default(), Vec::new());
        pending.extend(function.first_block());
        while let Some(block) = pending.pop() {
            if block.terminator().is_some() && reached.insert(block) {
                pending.extend(successors(block));
            }
        }
        let all = std::iter::successors(function.first_block(), |block| block.next());
        let order: Vec<Block> = all.filter(|block| reached.contains(block)).collect();
        let numbers: FxHashMap<Block, usize> = order.iter().copied().zip(0..).collect();
        let part = |&block: &Block| Part {
            block,
            code: std::iter::successors(block.first(), |inst| inst.next()).collect(),
            successors: successors(block).filter_map(|next| numbers.get(&next).copied()).collect(),
        };
        let blocks: Vec<Part> = order.iter().map(part).collect();
        let mut positions = FxHashMap::default();
        for (block, part) in blocks.iter().enumerate() {
            let places = (0..).map(|index| Position { block, index });
            positions.extend(part.code.iter().copied().zip(places));
        }
        Body { blocks, positions }
    }

    pub fn code(&self) -> impl Iterator<Item = Value> {
        self.blocks.iter().flat_map(|part| &part.code).copied()
    }

    /// None for an instruction that nothing reaches, or that was added since.
    pub fn position(&self, inst: Value) -> Option<Position> {
        self.positions.get(&inst).copied()
    }

    /// Whether every path to the second instruction passes the first.
    pub fn dominates(&self, first: Position, second: Position) -> bool {
        if first.block == second.block {
            return first.index < second.index;
        }
        let (mut seen, mut pending) = (FxHashSet::from_iter([first.block]), vec![0]);
        while let Some(block) = pending.pop() {
            if seen.insert(block) {
                pending.extend(&self.blocks[block].successors);
            }
        }
        !seen.contains(&second.block)
    }
}

impl Part {
    pub fn terminator(&self) -> Value {
        self.code[self.code.len() - 1]
    }
}
