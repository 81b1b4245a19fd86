//! Promises that are broken in a long list, or deep in a recursion.

use membound::any;
use std::hint::black_box;

struct Node {
    next: Option<Box<Node>>,
    /// It leads to a counter that a caller has as a parameter.
    counter: *mut u64,
}

fn push_all(pushed: &mut u64, counter: *mut u64, late_write: Option<u64>) {
    let mut list = None;
    while any() && *pushed < 1 << 40 {
        list = Some(Box::new(Node { next: list, counter }));
        *pushed += 1;
    }
    while let Some(node) = list {
        if late_write == Some(*pushed) {
            unsafe { *node.counter = 0 };
        }
        list = node.next;
    }
}

fn count_into(late_write: Option<u64>) {
    let mut pushed = 0;
    let raw = &raw mut pushed;
    push_all(unsafe { &mut *raw }, raw, late_write);
}

/// expect: proved
#[membound::proof]
fn nodes_point_to_a_parameter() {
    count_into(None);
}

/// expect: failed aliasing
#[membound::proof]
fn a_late_iteration_writes_a_parameter_through_a_node() {
    count_into(Some(12)); // fails here
}

fn descend(depth: u64, other: *mut u32, late_write: Option<u64>) {
    if late_write == Some(depth) {
        unsafe { *other = 1 };
    }
    if any() {
        descend(depth.saturating_add(1), other, late_write);
    }
}

fn hold_and_descend(late_write: Option<u64>) {
    fn hold(held: &u32, other: *mut u32, late_write: Option<u64>) {
        black_box(*held);
        descend(0, other, late_write);
    }
    let mut value = 0;
    let raw = &raw mut value;
    hold(unsafe { &*raw }, raw, late_write);
}

/// expect: proved
#[membound::proof]
fn a_recursion_leaves_a_callers_parameter_alone() {
    hold_and_descend(None);
}

/// expect: failed aliasing
#[membound::proof]
fn a_late_iteration_of_a_recursion_writes_a_callers_parameter() {
    hold_and_descend(Some(12)); // fails here
}

fn peek_in_a_loop(own: &u8, other: *const u8) -> u8 {
    let (mut round, rounds) = (0, any::<u64>());
    while round < rounds {
        if round == 12 {
            std::hint::black_box(unsafe { *other });
        }
        round += 1;
    }
    *own
}

fn write_after_a_peek(first: &mut u8, pair: *mut [u8; 3], peeked: usize) {
    let mut kept = std::ptr::from_mut(first);
    let kept = std::hint::black_box(&raw mut kept);
    peek_in_a_loop(unsafe { &(*pair)[1] }, unsafe { &raw const (*pair)[peeked] });
    unsafe { **kept = 1 };
}

fn peek_at(index: usize) {
    let mut bytes = [0; 3];
    let raw = &raw mut bytes;
    write_after_a_peek(unsafe { &mut (*raw)[0] }, raw, index);
}

/// expect: proved
#[membound::proof]
fn an_inner_call_reads_beside_an_outer_parameter() {
    peek_at(2);
}

/// expect: failed aliasing
#[membound::proof]
fn a_late_iteration_of_an_inner_call_reads_an_outer_parameter() {
    peek_at(0); // fails here
}

fn sink(raw: *mut u8, depth: u64) {
    if depth > 0 {
        sink(raw, depth - 1);
        std::hint::black_box(raw);
    }
}

fn read_beyond(first: &u8, raw: *mut u8) {
    let depth: u64 = any();
    sink(raw, depth);
    if depth == 12 {
        std::hint::black_box(unsafe { *std::ptr::from_ref(first).add(1) });
    }
}

fn lend_and_write_beyond(first: &mut u8, raw: *mut u8, rival: Option<*mut u8>) {
    read_beyond(first, raw);
    unsafe { *rival.unwrap_or(first).add(1) = 1 };
}

/// expect: proved
#[membound::proof]
fn an_outer_parameter_writes_what_an_inner_call_has_read() {
    let mut bytes = [0u8; 2];
    let raw = (&raw mut bytes).cast::<u8>();
    lend_and_write_beyond(unsafe { &mut *raw }, &mut 0, None);
}

/// expect: failed aliasing
#[membound::proof]
fn a_read_after_a_late_iteration_counts_for_the_outer_parameter() {
    let mut bytes = [0u8; 2];
    let raw = (&raw mut bytes).cast::<u8>();
    lend_and_write_beyond(unsafe { &mut *raw }, raw, Some(raw)); // fails here
}
