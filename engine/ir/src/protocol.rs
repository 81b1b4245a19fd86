//! The numbers that the harness library and the models pass to the executor's primitives.
//!
//! Those two are compiled by the user's rustc, and have this file through a link.

#![allow(dead_code, reason = "each side uses a part")]

/// What a drawn scalar stands for, so that a report can print it by type.
pub mod tag {
    pub const UNSIGNED: u32 = 0;
    pub const SIGNED: u32 = 1;
    pub const BOOL: u32 = 2;
    pub const CHAR: u32 = 3;
    pub const FLOAT: u32 = 4;
    /// The length of a vector or string.
    pub const LENGTH: u32 = 5;
    /// The index of an enum's variant, in the order of declaration.
    pub const VARIANT: u32 = 6;
    /// Whether an allocation fails, under `--malloc-may-fail`. The checker draws it.
    pub const ALLOCATION_FAILS: u32 = 7;
    /// An answer to a question of `mem`, or a choice of the checker's own. Reports leave it out.
    pub const ANSWER: u32 = 8;
    /// The features that the processor has.
    pub const PROCESSOR: u32 = 9;
    /// How many more elements a vector or string has room for.
    pub const SPARE: u32 = 16;
}

/// A block must go back to the allocator that it came from.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Allocator {
    Rust,
    Malloc,
    New,
    NewArray,
    Mmap,
    /// The forms of `new` that take a `std::align_val_t`.
    AlignedNew,
    AlignedNewArray,
    /// `std::alloc::System`.
    RustSystem,
    /// What the process is given, such as its arguments. It is never freed, and never a leak.
    System,
}

impl Allocator {
    pub fn numbered(number: u64) -> Option<Allocator> {
        use Allocator::*;
        [Rust, Malloc, New, NewArray, Mmap, AlignedNew, AlignedNewArray, RustSystem, System]
            .into_iter()
            .find(|&it| it as u64 == number)
    }
}

/// In the place of a size or an alignment that the caller of `delete` does not give.
pub const UNSTATED: usize = usize::MAX;

/// What a variadic argument is read as.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variadic {
    Float,
    Integer,
    Pointer,
    IntegerOrPointer,
}

impl Variadic {
    pub fn numbered(number: u64) -> Option<Variadic> {
        use Variadic::*;
        [Float, Integer, Pointer, IntegerOrPointer].into_iter().find(|&it| it as u64 == number)
    }
}

#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clause {
    Requires,
    Ensures,
    Modifies,
}

impl Clause {
    pub fn numbered(number: u64) -> Option<Clause> {
        use Clause::*;
        [Requires, Ensures, Modifies].into_iter().find(|&it| it as u64 == number)
    }
}

/// What a contract allows of a region of memory.
#[repr(usize)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegionKind {
    /// A parameter itself, which may lie in the caller's frame but is the function's to change.
    Parameter,
    Written,
    Freed,
}

impl RegionKind {
    pub fn numbered(number: u64) -> Option<RegionKind> {
        use RegionKind::*;
        [Parameter, Written, Freed].into_iter().find(|&it| it as u64 == number)
    }
}

/// What a test may ask of the machine, by name.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Host {
    /// Its contents.
    File,
    /// Its full path.
    Directory,
    Variable,
    /// The name and the value of every variable, each ended by NUL.
    Environment,
}

impl Host {
    pub fn numbered(number: u64) -> Option<Host> {
        use Host::*;
        [File, Directory, Variable, Environment].into_iter().find(|&it| it as u64 == number)
    }
}
