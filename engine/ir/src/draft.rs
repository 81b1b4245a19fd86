//! A function under construction.

use rustc_hash::FxHashMap;

use crate::{
    BlockId, ConstId, Constant, Function, Inst, Language, Location, Operand, OperandKind, Reg,
    Signature, Style, Target,
};

/// Blocks in any order, with as many registers as is convenient. Block zero is the entry, and
/// nothing jumps to it. Every register is written before it is read, and there is no `Repeat`.
#[derive(Debug)]
pub struct Draft {
    pub signature: Signature,
    pub style: Style,
    pub language: Language,
    pub location: Location,
    pub callers: Callers,
    pub locals: Locals,
    /// The only registers that may own a block that no slot points to, unless the code was optimised.
    /// Absent if any may.
    pub owners: Option<Vec<Reg>>,
    pub target: Target,
    /// Callees that are expected to fail, though they are not declared never to return.
    pub failing: Vec<crate::SymbolId>,
    pub(crate) registers: Vec<u32>,
    pub(crate) constants: Constants,
    pub(crate) blocks: Vec<DraftBlock>,
    pub(crate) names: FxHashMap<Reg, String>,
}

/// Whether the promises of a function's parameters are sure to have been checked on entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callers {
    /// Every direct call sees the definition itself.
    Local,
    /// A caller may know the function by a declaration that promises less.
    Anywhere,
}

/// Whether stack slots may become registers, which forget a value after its last use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Locals {
    Anywhere,
    InMemory,
}

#[derive(Debug)]
pub(crate) struct DraftBlock {
    pub code: Vec<(Inst, Location)>,
    pub catches: bool,
    /// Where the loop is written, if the block is a loop's head.
    pub loop_location: Option<Location>,
    /// Of a loop that must make progress: at first a block that jumps back, later the head.
    pub must_progress: bool,
}

impl DraftBlock {
    pub fn new(code: Vec<(Inst, Location)>) -> DraftBlock {
        DraftBlock { code, catches: false, loop_location: None, must_progress: false }
    }

    pub fn is_pad(&self) -> bool {
        matches!(self.code.first(), Some((Inst::Caught { .. }, _)))
    }

    /// With repeats, and with landing pads.
    pub fn successors(&self) -> Vec<BlockId> {
        let mut successors = Vec::new();
        for (inst, _) in &self.code {
            inst.targets(|&target| successors.push(target));
        }
        successors
    }

    pub fn retarget(&mut self, mut map: impl FnMut(BlockId) -> BlockId) {
        for (inst, _) in &mut self.code {
            inst.targets_mut(|target| *target = map(*target));
        }
    }
}

/// A constant pool without duplicates.
#[derive(Debug, Default)]
pub(crate) struct Constants {
    pub values: Vec<Constant>,
    ids: FxHashMap<Constant, ConstId>,
}

impl Constants {
    pub fn intern(&mut self, constant: Constant) -> Operand {
        let id = self.ids.entry(constant).or_insert_with_key(|constant| {
            self.values.push(constant.clone());
            ConstId(self.values.len() as u32 - 1)
        });
        (*id).into()
    }

    pub fn int(&mut self, width: u32, value: u128) -> Operand {
        self.intern(Constant::int(width, value))
    }

    pub fn get(&self, operand: Operand) -> Option<&Constant> {
        match operand.kind() {
            OperandKind::Reg(_) => None,
            OperandKind::Const(id) => Some(&self.values[id.index()]),
        }
    }

    pub fn as_int(&self, operand: Operand) -> Option<u128> {
        self.get(operand)?.as_int()
    }
}

impl Constant {
    /// `value`, cut or zero-extended to `width` bits.
    pub fn int(width: u32, value: u128) -> Constant {
        let value = if width < 128 { value & ((1 << width) - 1) } else { value };
        let word = |index| value.checked_shr(index * 64).unwrap_or(0) as u64;
        Constant::Bits { width, words: (0..width.div_ceil(64)).map(word).collect() }
    }

    /// The value of plain bits that are at most 128 wide.
    pub fn as_int(&self) -> Option<u128> {
        match self {
            Constant::Bits { width: ..=128, words } => {
                Some(words.iter().rev().fold(0, |high, &word| high << 64 | u128::from(word)))
            }
            _ => None,
        }
    }
}

impl Draft {
    pub const ENTRY: BlockId = BlockId(0);

    /// Starts with an empty entry block and one register for each parameter.
    pub fn new(signature: Signature, style: Style, language: Language, target: Target) -> Draft {
        Draft {
            failing: Vec::new(),
            registers: signature.params.iter().map(|param| param.ty.width).collect(),
            signature,
            style,
            language,
            location: Location::UNKNOWN,
            callers: Callers::Anywhere,
            locals: Locals::Anywhere,
            owners: (language == Language::C).then(Vec::new),
            target,
            constants: Constants::default(),
            blocks: vec![DraftBlock::new(Vec::new())],
            names: FxHashMap::default(),
        }
    }

    pub fn new_register(&mut self, width: u32) -> Reg {
        self.registers.push(width);
        Reg(self.registers.len() as u32 - 1)
    }

    pub fn new_block(&mut self) -> BlockId {
        self.blocks.push(DraftBlock::new(Vec::new()));
        BlockId(self.blocks.len() as u32 - 1)
    }

    /// Marks a landing pad as having a `catch` clause.
    pub fn set_catches(&mut self, pad: BlockId) {
        self.blocks[pad.index()].catches = true;
    }

    /// Says that the block jumps back in a loop that must end unless it has side effects.
    pub fn require_progress(&mut self, latch: BlockId) {
        self.blocks[latch.index()].must_progress = true;
    }

    pub fn constant(&mut self, constant: Constant) -> Operand {
        self.constants.intern(constant)
    }

    pub fn constant_of(&self, operand: Operand) -> Option<&Constant> {
        self.constants.get(operand)
    }

    pub fn push(&mut self, block: BlockId, inst: Inst, location: Location) {
        self.blocks[block.index()].code.push((inst, location));
    }

    /// Says that `address` points to a variable of the source. Only loops keep such names.
    pub fn name_variable(&mut self, address: Reg, name: &str) {
        self.names.entry(address).or_insert_with(|| format!("&{name}"));
    }

    pub fn has_loops(&self) -> bool {
        if self.blocks.len() == 1 {
            return false;
        }
        let successors = |block: usize| -> Vec<usize> {
            self.blocks[block].successors().into_iter().map(BlockId::index).collect()
        };
        let mut seen = vec![false; self.blocks.len()];
        reverse_postorder(self.blocks.len(), successors).into_iter().any(|block| {
            seen[block] = true;
            successors(block).into_iter().any(|next| seen[next])
        })
    }

    /// Runs the passes.
    pub fn finish(self) -> Function {
        crate::passes::run(self)
    }

    /// How often each register is written. Receiving a parameter counts.
    pub(crate) fn write_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.registers.len()];
        counts[..self.signature.params.len()].fill(1);
        for (inst, _) in self.blocks.iter().flat_map(|block| &block.code) {
            inst.results(|reg, _| counts[reg.index()] += 1);
        }
        counts
    }

    /// Keeps just the blocks of `order`, in that order. Nothing may jump to the others.
    pub(crate) fn reorder(&mut self, order: &[BlockId]) {
        let mut new_ids = vec![Draft::ENTRY; self.blocks.len()];
        for (position, old) in order.iter().enumerate() {
            new_ids[old.index()] = BlockId(position as u32);
        }
        let mut take = |old: &BlockId| {
            let empty = DraftBlock::new(Vec::new());
            let mut block = std::mem::replace(&mut self.blocks[old.index()], empty);
            block.retarget(|target| new_ids[target.index()]);
            block
        };
        self.blocks = order.iter().map(&mut take).collect();
    }
}

/// The nodes that node zero reaches, each before its successors unless the edge closes a cycle.
pub(crate) fn reverse_postorder(
    nodes: usize,
    successors: impl Fn(usize) -> Vec<usize>,
) -> Vec<usize> {
    let mut seen = vec![false; nodes];
    seen[0] = true;
    let mut order = Vec::with_capacity(nodes);
    let mut stack = vec![(0, successors(0))];
    while let Some((node, pending)) = stack.last_mut() {
        match pending.pop() {
            Some(next) if std::mem::replace(&mut seen[next], true) => {}
            Some(next) => stack.push((next, successors(next))),
            None => {
                order.push(*node);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}
