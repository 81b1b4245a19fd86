//! The same promises, broken or kept by C.

use membound::{any, any_where};
use std::hint::black_box;

#[repr(C)]
struct Stream {
    total: u32,
    state: *mut State,
}

#[repr(C)]
struct State {
    owner: *mut Stream,
}

extern "C" {
    fn stream_step(stream: *mut Stream);
    fn clamp_in_place(values: *const i32, len: usize);
    fn add_restricted(to: *mut i32, from: *const i32, len: usize);
}

fn step_by_reference(stream: &mut Stream) -> u32 {
    stream.total = 1;
    unsafe { stream_step(stream) };
    stream.total
}

fn clamp(values: &[i32]) {
    unsafe { clamp_in_place(values.as_ptr(), values.len()) };
}

fn with_stream(run: fn(*mut Stream)) {
    let mut state = State { owner: std::ptr::null_mut() };
    let mut stream = Stream { total: 0, state: &raw mut state };
    let raw = &raw mut stream;
    unsafe { (*(*raw).state).owner = raw };
    run(raw);
}

/// C writes the stream through the pointer that it kept.
/// expect: failed aliasing
#[membound::proof]
fn back_pointer_under_a_unique_reference() {
    with_stream(|raw| { // fails here
        black_box(step_by_reference(unsafe { &mut *raw }));
    });
}

/// expect: proved
#[membound::proof]
fn back_pointer_under_a_raw_pointer() {
    with_stream(|raw| unsafe { stream_step(raw) });
}

/// Only a value above 100 is written.
/// expect: failed aliasing
#[membound::proof]
fn c_writes_its_const_argument() {
    let values: [i32; 3] = any();
    clamp(&values); // fails here
}

/// expect: proved
#[membound::proof]
fn c_only_reads_small_values() {
    let values = [any_where(|value: &i32| *value <= 100), 0];
    clamp(&values);
}

/// expect: failed aliasing
#[membound::proof]
fn restrict_broken() {
    let mut values = [1; 6];
    let raw = values.as_mut_ptr();
    unsafe { add_restricted(raw.add(any_where(|at: &usize| (2..=3).contains(at))), raw, 3) }; // fails here
}

/// expect: proved
#[membound::proof]
fn restrict_kept() {
    let mut values = [1; 6];
    let raw = values.as_mut_ptr();
    unsafe { add_restricted(raw.add(3), raw, 3) };
}
