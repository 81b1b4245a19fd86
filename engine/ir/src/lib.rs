//! The program form: dense, indexed, printable, and free of LLVM.
//!
//! Every register holds one scalar. The importer splits aggregates and vectors into their lanes
//! and turns phis into moves, so a register may be assigned more than once.
//!
//! This crate is internal to membound: its API may change in any release.

mod assignment;
mod display;
mod draft;
mod entities;
mod function;
mod instruction;
mod passes;
mod program;
pub mod protocol;
pub mod std_name;
mod verify;
mod visit;
pub mod x86_features;

pub use assignment::Assignment;
pub use display::Listing;
pub use draft::{Callers, Draft, Locals};
pub use entities::*;
pub use function::*;
pub use instruction::*;
pub use program::*;
pub use verify::{VerifyError, verify};
