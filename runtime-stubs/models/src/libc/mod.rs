//! The C library, by topic. Its constants and layouts are those of Linux with glibc.

pub mod arguments;
pub mod c11_threads;
pub mod clocks;
pub mod conditions;
pub mod ctype;
pub mod cxx;
pub mod environment;
pub mod errno;
#[cfg(all(target_pointer_width = "64", any(target_arch = "x86_64", target_arch = "aarch64")))]
pub mod files;
mod float_format;
mod format;
pub mod futex;
pub mod heap;
pub mod mapping;
pub mod math;
pub mod memory;
pub mod mutexes;
pub mod numbers;
pub mod once;
pub mod process;
pub mod random;
pub mod rwlocks;
pub mod scan;
pub mod semaphores;
pub mod sort;
pub mod stdio;
pub mod strings;
pub mod thread_keys;
pub mod threads;
pub mod unistd;
pub mod variadic;
