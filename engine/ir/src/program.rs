//! A linked program, whose parts are imported when first asked for.

use std::sync::Arc;

use crate::{Align, Function, Location, SymbolId};

/// A cached verdict stands for as long as the answers that it rested on do, so this must be the
/// executor's only view of the program.
pub trait Program {
    fn target(&self) -> Target;

    /// The definition that a declaration of `name` would be linked to.
    fn lookup(&mut self, name: &str) -> Option<SymbolId>;

    /// Imports no body.
    fn symbol(&self, id: SymbolId) -> &Symbol;

    /// The error says, for the user, why there is no body.
    fn function(&mut self, id: SymbolId) -> Result<Arc<Function>, String>;

    /// The same, with every local in a stack slot for as long as it is in scope, used or not.
    fn function_with_locals(&mut self, id: SymbolId) -> Result<Arc<Function>, String>;

    fn data(&mut self, id: SymbolId) -> Result<Arc<Data>, String>;

    /// Of [`Program::data`], for those who need not depend on its contents.
    fn layout(&mut self, id: SymbolId) -> Option<Layout> {
        let data = self.data(id).ok()?;
        Some(Layout { size: data.size, align: data.align, is_writable: data.writable })
    }

    /// The source position and the calls it was inlined into, innermost first.
    fn frames(&self, location: Location) -> Vec<SourceFrame>;

    /// The static constructors of the modules that are not std's, in the order they run.
    fn constructors(&mut self) -> Vec<SymbolId>;

    /// Likewise the functions that run at exit, after the `atexit` handlers.
    fn destructors(&mut self) -> Vec<SymbolId>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Target {
    pub pointer_width: u32,
    pub byte_order: ByteOrder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum ByteOrder {
    Little,
    Big,
}

#[derive(Clone, Debug)]
pub struct Symbol {
    /// Demangled, without hashes. A model has the name of what it stands for.
    pub name: String,
    pub kind: SymbolKind,
    pub origin: Origin,
    /// A model took the place of a definition in the user's code, as under `#[global_allocator]`.
    pub displaces_user_code: bool,
}

impl Symbol {
    /// A literal, a promoted constant or a vtable, which the compilers name by a hash or a counter.
    pub fn is_unnamed_data(&self) -> bool {
        let starts = ["alloc_", "anon.", "vtable.", "str.", ".str"];
        self.kind == SymbolKind::Data
            && !self.name.contains("::")
            && starts.iter().any(|start| self.name.starts_with(start))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Function,
    Data,
    /// Declared, but defined nowhere. The engine's primitives are among these.
    Missing,
}

/// The kind of module that holds a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Origin {
    /// The checked crate and its dependencies.
    User,
    /// Precompiled std.
    Std,
    Model,
}

/// A global's initial contents.
#[derive(Clone, Debug)]
pub struct Data {
    pub size: u64,
    pub align: Align,
    pub writable: bool,
    pub holds: Holds,
    /// Of a global that is writable.
    pub read_only: Vec<ReadOnlyPart>,
    /// Of a C++ vtable.
    pub address_points: Vec<AddressPoint>,
    /// The leading bytes. The rest, up to `size`, are zero.
    pub bytes: Arc<[u8]>,
    /// Sorted, disjoint ranges of bytes that are undefined.
    pub undefined: Vec<std::ops::Range<u64>>,
    /// Sorted by position.
    pub pointers: Vec<Relocation>,
}

/// The place in a vtable that objects of a class point to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AddressPoint {
    pub offset: u64,
    pub class: u64,
}

/// `count` ranges of `len` bytes, `stride` apart: a member in each element of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ranges {
    pub start: u64,
    pub len: u64,
    pub stride: u64,
    pub count: u64,
}

impl Ranges {
    pub fn one(start: u64, len: u64) -> Ranges {
        Ranges { start, len, stride: len, count: 1 }
    }

    /// That of the last.
    pub fn end(self) -> u64 {
        self.start + (self.count - 1) * self.stride + self.len
    }
}

/// Bytes that must not be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ReadOnlyPart {
    pub bytes: Ranges,
    pub by: ReadOnlyBy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadOnlyBy {
    /// C17 6.7.3p7.
    ConstMember,
    /// Rust's declaration has no `mut`, so only the constructors may write it.
    ExternStatic,
    /// The same, but it is not known whether its type holds an `UnsafeCell`, which anyone may write.
    ExternStaticUnlessCell,
}

/// The values that the type of a writable global of the user's allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    /// Any initialized bytes.
    Numbers,
    Bool,
    /// Also what any other global holds.
    Other,
}

#[derive(Clone, Copy, Debug)]
pub struct Relocation {
    pub at: u64,
    pub symbol: SymbolId,
    pub offset: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct SourceFrame {
    /// Demangled, without hashes.
    pub function: String,
    /// The compilation directory joined with the file's name; empty if unknown. The sources of
    /// std are below `/rustc/`, wherever the toolchain was built.
    pub file: String,
    /// Whether the file is a source of the toolchain's std, or of a crate that std depends on.
    pub is_std: bool,
    /// Zero if unknown, like the column.
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    pub size: u64,
    pub align: Align,
    pub is_writable: bool,
}
