//! References into lists and trees of any size.

use membound::any;
use std::hint::black_box;

struct Node {
    next: Option<Box<Node>>,
    value: u64,
}

fn any_list() -> Option<Box<Node>> {
    let mut list = None;
    while any() {
        list = Some(Box::new(Node { next: list, value: 0 }));
    }
    list
}

fn dispose(mut list: Option<Box<Node>>) {
    while let Some(node) = list {
        list = node.next;
    }
}

/// Each node is written after its successor has been borrowed, all of it in one late iteration.
fn walk(late_overwrite: Option<u64>) {
    let (mut list, mut round) = (any_list(), 0u64);
    let mut cursor = &mut list;
    while let Some(node) = cursor {
        let raw = &raw mut **node;
        cursor = unsafe { &mut (*raw).next };
        unsafe { (*raw).value = 1 };
        if late_overwrite == Some(round) {
            unsafe { raw.write(raw.read()) };
        }
        round = round.saturating_add(1);
    }
    dispose(list);
}

/// expect: proved
#[membound::proof]
fn a_cursor_outlives_writes_beside_it() {
    walk(None);
}

/// expect: failed aliasing
#[membound::proof]
fn a_late_iteration_invalidates_a_cursor() {
    walk(Some(6)); // fails here
}

fn count(list: &mut Option<Box<Node>>, total: &mut u64) {
    if let Some(node) = list {
        let Node { next, value } = &mut **node;
        *total = total.saturating_add(1);
        count(next, total);
        *value = *total;
    }
}

/// expect: proved
#[membound::proof]
fn a_recursion_writes_beside_what_its_callers_have_borrowed() {
    let mut list = any_list();
    count(&mut list, &mut 0);
    dispose(list);
}

fn descend(depth: u64, pair: *mut [u8; 2], written: usize) {
    if depth == 12 {
        unsafe { (*pair)[written] = 1 };
    }
    if any() {
        descend(depth.saturating_add(1), pair, written);
    }
}

fn borrow_across_a_recursion(written: usize) {
    let mut pair = [0; 2];
    let raw = &raw mut pair;
    let first = unsafe { &(*raw)[0] };
    descend(0, raw, written);
    black_box(*first);
}

/// expect: proved
#[membound::proof]
fn a_recursion_writes_beside_a_reference() {
    borrow_across_a_recursion(1);
}

/// expect: failed aliasing
#[membound::proof]
fn a_late_iteration_of_a_recursion_invalidates_a_reference() {
    borrow_across_a_recursion(0); // fails here
}

type CellPointer = *mut std::cell::Cell<u8>;

fn second_of(first: CellPointer, second: CellPointer, depth: u64) -> CellPointer {
    match depth {
        0 => (black_box(first), second).1,
        _ => black_box(second_of(first, second, depth - 1)),
    }
}

fn write_through_a_returned_copy(reader: fn(CellPointer, CellPointer) -> CellPointer) {
    let (mut cell, depth) = (std::cell::Cell::new(0u8), any::<u64>());
    let owner = &raw mut cell;
    let borrowed: CellPointer = unsafe { &mut *owner };
    let copy = second_of(owner, borrowed, depth);
    if depth == 12 {
        unsafe { *copy.cast::<u8>() = 1 };
        unsafe { *owner.cast::<u8>() = 2 };
        black_box(unsafe { *reader(owner, borrowed).cast::<u8>() });
    }
}

/// expect: proved
#[membound::proof]
fn the_owner_takes_back_a_cell_that_a_returned_pointer_claims() {
    write_through_a_returned_copy(|owner, _| owner);
}

/// expect: failed aliasing
#[membound::proof]
fn a_late_iteration_hands_back_a_pointer_that_claims_a_cell() {
    write_through_a_returned_copy(|_, borrowed| borrowed); // fails here
}
