//! Instructions. Widths are in bits, sizes and offsets in bytes.

use std::sync::Arc;

use membound_ops::{BinaryOp, Comparison, FloatOp, Overflow, UnaryOp};

use crate::{BlockId, LoopId, Operand, Reg, Signature, SymbolId};

#[derive(Clone, Debug)]
#[rustfmt::skip]
pub enum Inst {
    /// Also `ptrtoint` at pointer width, as integers keep their provenance until computed with.
    Move { dst: Reg, src: Operand },
    /// With LLVM's rules: a zero divisor is a fault, an oversized shift is like a broken flag.
    Binary { op: BinaryOp, flags: Flags, width: u32, dst: Reg, lhs: Operand, rhs: Operand },
    Unary { op: UnaryOp, width: u32, dst: Reg, src: Operand },
    Compare { op: Comparison, width: u32, dst: Reg, lhs: Operand, rhs: Operand },
    Overflows { op: Overflow, width: u32, dst: Reg, lhs: Operand, rhs: Operand },
    Cast { op: Cast, flags: Flags, from: u32, to: u32, dst: Reg, src: Operand },
    /// Bits `low..low + to` of `src`. Whole bytes of a pointer keep their provenance.
    Slice { from: u32, low: u32, to: u32, dst: Reg, src: Operand },
    /// Concatenates parts of `width` bits each, least significant first; the inverse of `Slice`.
    Join { width: u32, dst: Reg, parts: Box<[Operand]> },
    Select { width: u32, dst: Reg, cond: Operand, then: Operand, otherwise: Operand },
    Freeze { width: u32, dst: Reg, src: Operand },
    /// `width` is that of the operands.
    Float { op: FloatOp, width: u32, dst: Reg, args: Box<[Operand]> },
    /// `src`, unless the one-bit `cond` holds, which counts as a broken flag.
    PoisonIf { cause: Poison, width: u32, dst: Reg, src: Operand, cond: Operand },

    /// `base + index * scale`; `index` is signed and has the pointer's width.
    Offset { flags: Flags, dst: Reg, base: Operand, index: Operand, scale: u64 },
    /// `inttoptr` at pointer width.
    Recover { dst: Reg, src: Operand },
    /// `ptrtoint`, where the integer may be made a pointer again.
    Expose { src: Operand },
    /// Derives a pointer with rights of its own to the `len` bytes at `src`.
    Retag { borrow: Borrow, dst: Reg, src: Operand, len: Operand },
    /// The two pointers are about to be subtracted as `offset_from` does.
    SameAllocation { lhs: Operand, rhs: Operand },
    /// Reads `width` bits, rounded up to bytes, at `ptr + offset`, which must be so aligned.
    Load { mode: AccessMode, width: u32, align: Align, dst: Reg, ptr: Operand, offset: u32 },
    Store { mode: AccessMode, width: u32, align: Align, src: Operand, ptr: Operand, offset: u32 },
    /// `cmpxchg`: gives the old value, and stores `new` if that is `expected` and the one-bit
    /// `may_succeed` holds. `orderings` are for success and for failure.
    Exchange { orderings: [Ordering; 2], width: u32, align: Align, dst: Reg, ptr: Operand, expected: Operand, new: Operand, may_succeed: Operand },
    /// Between threads. One that only binds the compiler is left out.
    Fence { ordering: Ordering },
    /// `len` has the pointer's width.
    Copy { overlap: Overlap, to_align: Align, from_align: Align, to: Operand, from: Operand, len: Operand },
    Fill { mode: AccessMode, align: Align, to: Operand, byte: Operand, len: Operand },
    /// Makes a stack slot of `count * size` bytes, live until the function returns. A dynamic one
    /// ends sooner if the stack pointer is restored.
    Slot { is_dynamic: bool, align: Align, dst: Reg, size: u64, count: Operand },
    /// `lifetime.start` as written: ends the slot that `dst` points to, if any, and makes another.
    /// Before the first start, `dst` is set to `Undefined`.
    BeginSlot { align: Align, dst: Reg, size: u64 },
    /// `lifetime.end` as written. `slot` may be `Undefined` or dead already.
    EndSlot { slot: Reg },
    /// Either lifetime marker in optimised code, where a slot keeps its identity: forgets the contents.
    ClearSlot { slot: Operand },

    /// Checks what attributes or metadata promise of a value.
    Require { width: u32, src: Operand, promises: Box<Promises> },
    /// `llvm.assume`: checked, never trusted.
    Assume { cond: Operand },
    Call(Box<Call>),
    /// The first instruction of a landing pad: the pointer that is being thrown.
    Caught { dst: Reg },

    Jump { target: BlockId },
    Branch { cond: Operand, then: BlockId, otherwise: BlockId },
    Switch { width: u32, value: Operand, cases: Box<[(u128, BlockId)]>, default: BlockId },
    /// The back edge of a loop.
    Repeat { of: LoopId },
    Return { values: Box<[Operand]> },
    Resume { exception: Operand },
    Unreachable,
    /// Something the importer cannot express, in words for the user. Ends the block.
    Unsupported { what: Box<str> },
}

impl Inst {
    /// Fences count too.
    #[inline]
    pub fn is_atomic(&self) -> bool {
        match self {
            Inst::Load { mode, .. } | Inst::Store { mode, .. } => {
                matches!(mode, AccessMode::Atomic(_) | AccessMode::Update(_))
            }
            inst => matches!(inst, Inst::Exchange { .. } | Inst::Fence { .. }),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Call {
    pub callee: Callee,
    pub args: Box<[Operand]>,
    pub results: Box<[Reg]>,
    /// As the call site has it, with one parameter for each argument, variadic ones included.
    pub signature: Signature,
    /// How many arguments come before the variadic ones.
    pub fixed_args: u32,
    /// An `invoke` is a call with a pad, followed by ordinary instructions.
    pub unwind: Unwind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Borrow {
    /// For a check that was added, whose accesses no rule of aliasing sees.
    Inspection,
    /// A parameter's promises, which hold until the function returns.
    Parameter {
        /// `noalias`.
        is_exclusive: bool,
        is_read_only: bool,
        /// The function has a `Reference` for it too.
        has_retag: bool,
    },
    /// One of Tree Borrows.
    Reference {
        kind: Reference,
        /// It is a parameter, so it must stay valid until the function returns.
        is_protected: bool,
        /// If the target has an `UnsafeCell`, the ranges of its bytes that are outside those.
        outside_cells: Option<Arc<Vec<(u64, u64)>>>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reference {
    Shared,
    Mutable,
    Box,
}

#[derive(Clone, Copy, Debug)]
pub enum Callee {
    Direct(SymbolId),
    Indirect(Operand),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unwind {
    ToCaller,
    /// Always a later block.
    ToPad(BlockId),
    /// `nounwind`, on the call or on the declaration.
    Never,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessMode {
    Plain,
    Volatile,
    /// It belongs to a check that was added, so no rule of aliasing sees it.
    Inspection,

    Atomic(Ordering),
    /// The load or the store of an `atomicrmw`. No other access comes between the two.
    Update(Ordering),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ordering {
    Relaxed,
    Acquire,
    Release,
    AcqRel,
    SeqCst,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cast {
    Truncate,
    ZeroExtend,
    SignExtend,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlap {
    Allowed,
    /// `llvm.memcpy`: the ranges are disjoint or the very same.
    OnlyExact,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Poison {
    /// A float that does not fit the integer, or the zero count or `abs` of an excluded value.
    Arithmetic,
    /// A vector lane that does not exist.
    Lane,
}

/// An alignment, as its base-two logarithm.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Align(pub u8);

impl Align {
    #[inline]
    pub fn bytes(self) -> u64 {
        1 << self.0
    }

    /// The largest alignment that divides `bytes`; one for zero, by which LLVM means none.
    pub fn from_bytes(bytes: u64) -> Align {
        Align(bytes.max(1).trailing_zeros() as u8)
    }

    /// The alignment left `offset` bytes after an address that has this one.
    pub fn at(self, offset: u64) -> Align {
        Align(self.0.min(offset.trailing_zeros() as u8))
    }
}

/// LLVM's poison-generating flags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags(pub u8);

impl Flags {
    pub const NONE: Flags = Flags(0);
    pub const NO_UNSIGNED_WRAP: Flags = Flags(1);
    pub const NO_SIGNED_WRAP: Flags = Flags(2);
    pub const EXACT: Flags = Flags(4);
    pub const DISJOINT: Flags = Flags(8);
    pub const NON_NEGATIVE: Flags = Flags(16);
    pub const IN_BOUNDS: Flags = Flags(32);
    /// Ours, and no promise: the offset is that of a member of a C struct.
    pub const TO_MEMBER: Flags = Flags(64);

    #[inline]
    pub fn has(self, flag: Flags) -> bool {
        self.0 & flag.0 != 0
    }
}

impl std::ops::BitOr for Flags {
    type Output = Flags;

    fn bitor(self, other: Flags) -> Flags {
        Flags(self.0 | other.0)
    }
}

/// Without `defined`, the other promises bind only a value that is defined.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Promises {
    pub defined: bool,
    pub non_null: bool,
    pub align: Align,
    /// Bytes that can be read through the pointer, unless it is null and may be.
    pub dereferenceable: u64,
    /// The value is in one of these half-open ranges, which may wrap. Empty promises nothing.
    pub ranges: Vec<(u128, u128)>,
}

impl Promises {
    /// Whether a value that keeps these promises plainly keeps the `other` ones.
    pub fn implies(&self, other: &Promises) -> bool {
        self.defined >= other.defined
            && self.non_null >= other.non_null
            && self.align >= other.align
            && self.dereferenceable >= other.dereferenceable
            && (other.ranges.is_empty() || self.ranges == other.ranges)
    }

    /// Adds the `other` promises. Where both have ranges, the other's take the place of these.
    pub fn strengthen(&mut self, other: &Promises) {
        self.defined |= other.defined;
        self.non_null |= other.non_null;
        self.align = self.align.max(other.align);
        self.dereferenceable = self.dereferenceable.max(other.dereferenceable);
        if !other.ranges.is_empty() {
            self.ranges.clone_from(&other.ranges);
        }
    }
}
