//! LLVM bitcode to the program form: the only crate that sees LLVM.
//!
//! Modules are read lazily and linked by name, and a function is imported when first asked for.
//! No LLVM pass is ever run, as passes erase bugs.
//!
//! This crate is internal to membound: its API may change in any release.

mod annotate;
mod attributes;
mod constants;
mod extensions;
mod ffi;
mod layout;
mod link;
mod locations;
mod lower;
mod mir;
mod program;
mod read_only;
mod retags;
mod sources;
mod std_files;
mod std_items;
mod value_types;
mod vocabulary;
mod vtables;

pub use extensions::extensions_in;
pub use ffi::{LIBRARY_VARIABLE, find_library, load_library};
pub use mir::add_paths as add_mir_paths;
pub use program::LinkedProgram;
pub use sources::{ModuleSource, libtest_sources, std_sources};
pub use vocabulary::NEWEST_LLVM;
