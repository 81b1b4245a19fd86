//! The C library, by topic.

pub mod heap;
pub mod memory;
pub mod process;
pub mod strings;
pub mod unistd;
