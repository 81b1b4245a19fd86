//! Operators shared by the program form and by terms, and their meaning on concrete bits.
//!
//! This crate is internal to membound: its API may change in any release.

mod operators;

pub use operators::*;
