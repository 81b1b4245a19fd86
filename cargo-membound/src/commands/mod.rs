//! One module for each subcommand.

pub mod auto;
pub mod check;
pub mod completions;
pub mod file;
pub mod fuzz;
pub mod list;
pub mod merge;
pub mod replay;
pub mod setup;
pub mod test;
