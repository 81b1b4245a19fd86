//! Loops over buffers of any size up to 2^32, which no unrolling can finish.
#![cfg(membound)]

mod contracts;
mod indices;
mod iterators;
mod pointers;
mod state;
mod vectors;

use membound::{any, any_slice, any_where};
use std::hint::black_box;

fn any_length() -> usize {
    any_where(|n: &usize| *n <= 1 << 32)
}
