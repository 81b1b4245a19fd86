//! The C library, by topic. Its constants and layouts are those of Linux with glibc.

pub mod arguments;
pub mod ctype;
pub mod cxx;
pub mod errno;
mod float_format;
mod format;
pub mod heap;
pub mod mapping;
pub mod memory;
pub mod numbers;
pub mod process;
pub mod pthread;
pub mod sort;
pub mod stdio;
pub mod strings;
pub mod thread_keys;
pub mod unistd;
pub mod variadic;
