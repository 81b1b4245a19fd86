//! Satisfiability queries. Most are answered by evaluation; the rest go to a back end.
//!
//! This crate is internal to membound: its API may change in any release.

mod audit;
mod backend;
mod bdd;
mod cvc5;
mod hashes;
mod ladder;
mod linear;
mod path;
mod portfolio;
mod program;
mod query;
mod sat;
mod search;
mod sets;
mod skeleton;
mod work;

pub use audit::Audit;
pub use backend::Procedure;
pub use cvc5::{LINKED, RELEASE, cache_directory, installed_library, probe};
pub use ladder::{Answer, Solver};
pub use work::{Limit, Work};
