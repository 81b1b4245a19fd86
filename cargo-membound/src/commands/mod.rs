//! One module for each subcommand.

pub mod check;
pub mod completions;
pub mod file;
pub mod list;
pub mod merge;
pub mod replay;
pub mod setup;
