//! The executor: runs a harness on all inputs at once, merging states at joins.
//!
//! This crate is internal to membound: its API may change in any release.

mod options;
mod outcome;

pub use options::*;
pub use outcome::*;

use membound_ir::{Program, SymbolId};

/// Checks the harness `entry`, a function without parameters. Needs [`STACK_BYTES`] of stack.
pub fn check(_program: &mut dyn Program, _entry: SymbolId, _options: &Options) -> Outcome {
    let message = "the executor runs no instruction yet".to_owned();
    let reason = Reason { kind: ReasonKind::Unsupported, message, stack: Vec::new() };
    Outcome { reasons: vec![reason], ..Outcome::default() }
}

/// Calls in the checked program are calls in the executor, so its thread needs a deep stack.
pub const STACK_BYTES: usize = 1 << 30;
