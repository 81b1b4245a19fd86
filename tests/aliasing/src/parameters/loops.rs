//! Promises that are broken across the iterations of a loop of any length.

use membound::{any, any_slice, assume};
use std::hint::black_box;

fn copy_forwards(to: &mut [u8], from: &[u8]) {
    for at in 0..to.len().min(from.len()) {
        to[at] = from[at];
    }
}

/// The two slices are `distance` apart, in one buffer.
fn copy_within(distance: fn(usize) -> usize) {
    let len: usize = any();
    assume(len < 1 << 30);
    let mut bytes = any_slice::<u8>(2 * len + 200);
    let start = bytes.as_mut_ptr();
    unsafe {
        let to = std::slice::from_raw_parts_mut(start.add(distance(len)), len);
        copy_forwards(to, std::slice::from_raw_parts(start, len));
    }
}

/// expect: proved
#[membound::proof]
fn halves_of_any_length() {
    copy_within(|len| len);
}

/// No iteration is at fault by itself, nor are any of the first hundred together.
/// expect: failed aliasing
#[membound::proof]
fn a_late_iteration_reads_what_an_early_one_wrote() {
    copy_within(|len| len.min(100)); // fails here
}

fn read_then_poke(bytes: &[u8], raw: *mut u8, at: usize) {
    let mut sum = 0u8;
    for byte in bytes {
        sum = sum.wrapping_add(*byte);
    }
    unsafe { *raw.add(at) = sum };
}

fn poke(at: fn(usize) -> usize) {
    let len: usize = any();
    assume(len < 1 << 30);
    let mut bytes = any_slice::<u8>(len + 1);
    let raw = bytes.as_mut_ptr();
    read_then_poke(unsafe { std::slice::from_raw_parts(raw, len) }, raw, at(len));
}

/// expect: proved
#[membound::proof]
fn written_past_what_the_loop_read() {
    poke(|len| len);
}

/// expect: failed aliasing
#[membound::proof]
fn written_where_a_skipped_iteration_read() {
    poke(|len| len.min(100)); // fails here
}

fn switch_late(cell: &mut u32, other: *mut u32, finish: fn(*mut u32)) {
    let mut target: *mut u32 = cell;
    black_box(unsafe { *target });
    for round in 0..any::<u64>() {
        if round == 20 {
            target = other;
        }
    }
    finish(target);
}

fn switch_and(finish: fn(*mut u32)) {
    let mut cell = 0;
    let raw = &raw mut cell;
    switch_late(unsafe { &mut *raw }, raw, finish);
}

/// expect: proved
#[membound::proof]
fn a_switched_pointer_is_only_read() {
    switch_and(|target| _ = black_box(unsafe { *target }));
}

/// expect: failed aliasing
#[membound::proof]
fn a_late_iteration_switches_a_pointer_that_is_written() {
    switch_and(|target| unsafe { *target = 2 }); // fails here
}
