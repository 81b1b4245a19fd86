//! One module for each subcommand.

pub mod check;
pub mod file;
pub mod list;
pub mod setup;
