//! Faults with their corrections: slices, merged pointers, cells and exposed addresses.

use membound::any;
use std::cell::Cell;
use std::hint::black_box;

/// expect: failed aliasing
#[membound::proof]
fn two_calls_of_as_mut_ptr() {
    let mut bytes = [0u8; 4];
    let first = bytes.as_mut_ptr();
    unsafe { *first = 1 };
    let second = bytes.as_mut_ptr();
    unsafe { (*first, *second.add(1)) = (2, 3) }; // fails here
}

/// expect: proved
#[membound::proof]
fn one_call_of_as_mut_ptr() {
    let mut bytes = [0u8; 4];
    let first = bytes.as_mut_ptr();
    unsafe { *first = 1 };
    let second = first;
    unsafe { (*first, *second.add(1)) = (2, 3) };
}

fn ignore_slice(_held: &[u16], raw: *mut u16) {
    unsafe { *raw = 1 };
}

fn write_beside_slice(at: fn(usize) -> usize) {
    let (mut words, len) = ([0; 8], any::<usize>() % 7 + 1);
    let raw = words.as_mut_ptr();
    unsafe { ignore_slice(std::slice::from_raw_parts(raw, len), raw.add(at(len))) };
}

/// expect: failed aliasing
#[membound::proof]
fn a_slice_holds_its_last_element() {
    write_beside_slice(|len| len - 1); // fails here
}

/// expect: proved
#[membound::proof]
fn a_slice_holds_nothing_past_its_end() {
    write_beside_slice(|len| len);
}

/// One of two references to one place is written through, and then one is read.
fn choose_twice(second_choice: fn(bool) -> bool) {
    let mut value = 0u8;
    let raw = &raw mut value;
    let (a, b): (*mut u8, *mut u8) = unsafe { (&mut *raw, &mut *raw) };
    let choice = any();
    unsafe { *(if choice { a } else { b }) = 1 };
    black_box(unsafe { *(if second_choice(choice) { a } else { b }) });
}

/// expect: proved
#[membound::proof]
fn the_same_choice_twice() {
    choose_twice(|choice| choice);
}

/// expect: failed aliasing
#[membound::proof]
fn another_choice_in_one_run_of_many() {
    choose_twice(|choice| choice ^ (any::<u32>() == 77)); // fails here
}

fn write_cell_around(writes_first: bool) {
    let mut cell = Cell::new(0u8);
    let raw = &raw mut cell;
    let unique = unsafe { &mut *raw };
    if writes_first {
        unique.set(1);
    }
    unsafe { (*raw).set(2) };
    unique.set(3);
}

/// expect: proved
#[membound::proof]
fn a_unique_reference_to_a_cell_waits_for_its_first_write() {
    write_cell_around(false);
}

/// expect: failed aliasing
#[membound::proof]
fn a_unique_reference_to_a_cell_is_exclusive_after_it() {
    write_cell_around(true); // fails here
}

fn come_back_after_a_write(exposes_again: bool) {
    let mut value = 0u64;
    let address = &mut value as *mut u64 as usize | 1;
    value = 1;
    if exposes_again {
        black_box(&mut value as *mut u64 as usize);
    }
    black_box(unsafe { *((address - 1) as *const u64) });
}

/// expect: failed aliasing
#[membound::proof]
fn an_address_whose_only_pointer_is_invalid() {
    come_back_after_a_write(false); // fails here
}

/// expect: proved
#[membound::proof]
fn an_address_that_was_exposed_again() {
    come_back_after_a_write(true);
}

/// The check that the slice is all there must not count as a read of it.
/// expect: proved
#[membound::proof]
fn a_slice_of_cells_is_made_beside_a_unique_reference() {
    let mut cells = [Cell::new(0u8), Cell::new(0)];
    let raw = &raw mut cells;
    let first = unsafe { &mut *raw.cast::<u8>() };
    *first = 1;
    let all: &[Cell<u8>] = unsafe { &*raw };
    *first = all.len() as u8;
}
