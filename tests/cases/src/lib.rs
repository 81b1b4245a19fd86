//! Harnesses with known verdicts. To add a case, add a harness to a module.
//!
//! The `expect:` line of a harness gives its verdict. After `failed` or `inconclusive` come the
//! kinds, any one of which is a right answer; `(by reasoning)` marks a bug that an ordinary run does
//! not show. A `witness:` line gives one failing input, as the successive results of `any()`.
//! A `merging-only` line marks a case with too many paths to follow one by one.
//! The cases assume debug assertions, overflow checks and an allocator that does not fail.
#![cfg(membound)]
#![allow(dead_code)]

mod accepted_panics;
mod alignment;
mod allocator;
mod allowances;
mod attributes;
mod bounds;
mod boxes;
mod capacity;
mod classics;
mod clocks;
mod collections;
mod contracts;
mod control;
mod copies;
mod coroutines;
mod devices;
mod expansions;
mod fields;
mod floats;
mod gaps;
mod identity;
mod initialization;
mod libm;
mod library;
mod linked;
mod lookups;
mod missed;
mod namesakes;
mod numbers;
mod offsets;
mod opaque;
mod orders;
mod pairs;
mod panics;
mod pitfalls;
mod pointers;
mod processors;
mod provenance;
mod questions;
mod references;
mod refused;
mod release;
mod scans;
mod sharing;
mod stack;
mod stalled;
mod strings;
mod structures;
mod stubs;
mod surroundings;
mod system;
mod tables;
mod tails;
mod text;
mod transmutes;
mod unwinding;
mod vacant;
mod validity;
mod variables;
mod vectors;

use membound::{any, any_string, any_vec, any_where, assume};
use std::alloc::Layout;
use std::hint::black_box;

/// Every number from 0 to `max`, both included.
fn upto(max: usize) -> usize {
    any_where(|n: &usize| *n <= max)
}

/// Every number under `end`.
fn below(end: usize) -> usize {
    any_where(|n: &usize| *n < end)
}

/// Every number from `min` to `max`, both included.
fn between(min: usize, max: usize) -> usize {
    any_where(|n: &usize| min <= *n && *n <= max)
}

/// Makes control flow depend on `cond`.
fn branch_on(cond: bool) {
    if cond {
        black_box(1u8);
    }
}

/// An uninitialized heap block, never null.
fn allocate(layout: Layout) -> *mut u8 {
    assert!(layout.size() > 0);
    let block = unsafe { std::alloc::alloc(layout) };
    if block.is_null() {
        std::alloc::handle_alloc_error(layout);
    }
    block
}

/// The layout of `n` bytes.
fn bytes(n: usize) -> Layout {
    Layout::array::<u8>(n).unwrap()
}

/// Runs `f` and tells whether it panicked.
fn panics(f: impl FnOnce()) -> bool {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(f)).is_err()
}
