//! Operators shared by the program form and by terms, and their meaning on concrete bits.
//!
//! This crate is internal to membound: its API may change in any release.

mod bits;
mod float;
mod operators;
mod word;

pub use bits::{Bits, mask, sign_extend};
pub use float::FloatFormat;
pub use operators::*;
pub use word::{sign_extend_word, word_mask};
