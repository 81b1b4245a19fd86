//! Satisfiability queries. Most are answered by evaluation; the rest go to a back end.
//!
//! This crate is internal to membound: its API may change in any release.

mod backend;
mod bdd;
mod cvc5;
mod ladder;
mod linear;
mod path;
mod portfolio;
mod program;
mod query;
mod sat;
mod search;

pub use backend::{Procedure, Timer};
pub use cvc5::{LINKED, RELEASE, cache_directory, installed_library, probe};
pub use ladder::{Answer, Solver};
