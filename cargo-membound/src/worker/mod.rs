//! Harnesses run in long-lived worker processes, so that a runaway or a crash inside LLVM or cvc5
//! costs one verdict and not the run.

mod contracts;
mod directives;
mod footprint;
mod given;
mod lines;
mod memory;
pub mod pool;
mod process;
pub mod protocol;
mod records;
pub mod serve;
mod tests;

pub use process::{Launcher, Worker};
