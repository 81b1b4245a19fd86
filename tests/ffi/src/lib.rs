//! Harnesses that cross between Rust and the C in `c/`. Each bug has a correct twin.
#![cfg(membound)]

mod abi;
mod buffers;
mod callbacks;
mod cxx;
mod libc_calls;
mod ownership;
mod signatures;
mod strings;
mod values;
