//! The executor: runs a harness on all inputs at once, merging states at joins.
//!
//! `docs/architecture.md` has a map of the folders, each of which uses only those before it.
//!
//! This crate is internal to membound: its API may change in any release.

mod access;
mod concurrency;
mod context;
mod diagnosis;
mod directives;
mod explain;
mod interp;
mod ledger;
mod machine;
mod memory;
mod options;
mod outcome;
mod prove;
mod semantics;
mod shapes;
mod shims;
mod strategy;
mod summary;
mod thread;
mod value;

pub use directives::{Directive, Effect, Target, directives, has_contract, names};
pub use options::*;
pub use outcome::*;
pub use shims::have_same_shape;
pub use strategy::check;
