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
