//! Functions, their blocks and their loops.

use membound_ops::Signedness;

use crate::{BlockId, Inst, Location, LoopId, Promises, Reg, SymbolId};

#[derive(Clone, Debug)]
pub struct Function {
    pub signature: Signature,
    pub style: Style,
    pub language: Language,
    /// The width in bits of each register. The first ones receive the parameters.
    pub registers: Vec<u32>,
    pub constants: Vec<Constant>,
    /// The blocks' instructions, one block after another. Each block ends in a terminator.
    pub code: Vec<Inst>,
    /// One for each instruction.
    pub locations: Vec<Location>,
    /// The function's own place in the source.
    pub location: Location,
    /// In weak topological order: a loop is contiguous, starts with its head and ends with the
    /// block that holds its [`Inst::Repeat`]. That is the only edge that goes backwards.
    pub blocks: Vec<Block>,
    pub loops: Vec<Loop>,
}

impl Function {
    pub fn block_ids(&self) -> impl ExactSizeIterator<Item = BlockId> + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    /// Where a block's instructions are in [`Function::code`].
    pub fn block_range(&self, block: BlockId) -> std::ops::Range<usize> {
        let next = self.blocks.get(block.index() + 1);
        self.blocks[block.index()].start as usize
            ..next.map_or(self.code.len(), |b| b.start as usize)
    }

    /// The registers that may be read after the instruction at `pc`, less its own results.
    pub fn live_across(&self, pc: usize) -> Vec<Reg> {
        let block = self.blocks.partition_point(|block| block.start as usize <= pc) - 1;
        let mut live: Vec<Reg> = Vec::new();
        for at in (pc..self.block_range(BlockId(block as u32)).end).rev() {
            let inst = &self.code[at];
            inst.results(|written, _| live.retain(|reg| reg != written));
            inst.targets(|target| live.extend(&self.blocks[target.index()].live));
            if at > pc {
                inst.reads(|reg| live.push(reg));
            }
        }
        live
    }
}

/// Whether LLVM's optimiser has been over a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Every instruction stands for something the program does, so a broken flag is a fault.
    AsWritten,
    /// Instructions may be speculated, so a broken flag only makes poison.
    Optimised,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Rust,
    C,
}

#[derive(Clone, Debug)]
pub struct Block {
    /// Index of the first instruction in [`Function::code`].
    pub start: u32,
    /// The registers that may be read before they are written, from the block's start on.
    pub live: Box<[Reg]>,
    pub fate: Fate,
    /// The block is a landing pad with a `catch` clause.
    pub catches: bool,
}

/// What can become of a run that enters a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    /// Leaving unwind edges aside, every path is loop-free and ends in `Unreachable`, and no call
    /// right before one of those can unwind. A call of a [failing](crate::Draft::failing) function
    /// counts as such an end, so this is only a forecast.
    Aborts,
    /// The same, but such a last call may unwind.
    Panics,
    Continues,
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub head: BlockId,
    /// One past the id of the last loop nested in this one.
    pub nested_end: LoopId,
    /// It is undefined for the loop to go on for ever without a side effect.
    pub must_progress: bool,
    pub location: Location,
    /// The source variables in the registers that are live at the head, as far as debug info
    /// tells: `x`, `x+8` for the field at that offset, or `&x` for the address of one in memory.
    pub names: Vec<(Reg, String)>,
}

/// Parameters and results, with aggregates and vectors split into scalars.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signature {
    pub params: Vec<Param>,
    pub results: Vec<Type>,
    pub variadic: bool,
    /// LLVM's number for the calling convention.
    pub convention: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Param {
    pub ty: Type,
    pub passing: Passing,
    pub promises: Promises,
    /// `noalias`: during the call, bytes that are written are reached either only through this
    /// pointer or never through it.
    pub is_exclusive: bool,
    /// `readonly`: the call writes nothing through this pointer.
    pub is_read_only: bool,
    /// How the caller fills the register of a narrow integer, which the callee may rely on.
    pub extension: Option<Signedness>,
}

impl Param {
    /// One that promises nothing.
    pub fn plain(ty: Type) -> Param {
        let (passing, promises) = (Passing::Direct, Promises::default());
        Param { ty, passing, promises, is_exclusive: false, is_read_only: false, extension: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    Direct,
    /// `byval`: the callee works on a copy of this many bytes, which it makes itself on entry.
    ByValue(u64),
    /// `sret`: points to room for a result of this many bytes.
    Result(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    pub class: Class,
    pub width: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Int,
    Pointer,
    Float,
    /// One lane of a vector.
    Lane,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    /// An integer, the bits of a float, or a pointer without provenance. Least significant
    /// word first.
    Bits {
        width: u32,
        words: Box<[u64]>,
    },
    Address {
        symbol: SymbolId,
        offset: u64,
    },
    /// `undef` or `poison`, of any width.
    Undefined,
}
