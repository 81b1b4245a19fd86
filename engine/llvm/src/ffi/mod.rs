//! The edge to LLVM. All of the crate's calls into it are here.
//!
//! inkwell owns the context, buffers and data layout. Values and types are walked through thin
//! handles instead, as inkwell's wrappers panic on a type or opcode that they do not know.

mod declarations;
mod editor;
mod entry_points;
mod handles;
mod kinds;
mod library;
mod session;
mod variables;

pub(crate) use declarations::{Declaration, Scope};
pub(crate) use editor::Editor;
pub(crate) use handles::{Attribute, Block, Metadata, Module, Type, Value};
pub(crate) use kinds::{Linkage, Opcode, TypeKind};
pub(crate) use library::loaded_version;
pub use library::{LIBRARY_VARIABLE, find_library, load_library};
pub(crate) use session::{DataLayout, Session};
pub(crate) use variables::{Shape, SourceFunction, SourceType, Variable};
