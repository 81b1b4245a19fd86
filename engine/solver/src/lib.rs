//! Satisfiability queries. Most are answered here; the rest go to cvc5.
//!
//! This crate is internal to membound: its API may change in any release.

mod backend;
mod cvc5;
mod ladder;
mod path;
mod program;
mod query;
mod search;

pub use cvc5::{LINKED, cache_directory, installed_library, probe};
pub use ladder::{Answer, Solver};
