//! The executor: runs a harness on all inputs at once, merging states at joins.
//!
//! This crate is internal to membound: its API may change in any release.

mod directives;
mod fault;
mod machine;
mod memory;
mod notes;
mod options;
mod outcome;
mod race;
mod search;
mod seeds;
mod shared;
mod value;

pub use directives::{Directive, Effect, Target, directives};
pub use machine::have_same_shape;
pub use notes::check;
pub use options::*;
pub use outcome::*;

/// Calls in the checked program are calls in the executor, so its thread needs a deep stack.
pub const STACK_BYTES: usize = 1 << 30;
