//! References and boxes as parameters.

use membound::{any, any_where};
use std::hint::black_box;
use std::cell::Cell;

fn set_both(a: &mut u32, b: &mut u32) -> u32 {
    *a = 1;
    *b = 2;
    *a
}

fn read_around(shared: &u32, raw: *mut u32) -> u32 {
    let before = *shared;
    unsafe { *raw = before.wrapping_add(1) };
    *shared
}

fn overwrite(shared: &u32) {
    unsafe { *(shared as *const u32 as *mut u32) = 1 };
}

fn bump_twice(a: &Cell<u32>, b: &Cell<u32>) {
    a.set(1);
    b.set(a.get() + 1);
}

fn copy_over(to: &mut [u8], from: &[u8]) {
    for at in 0..to.len().min(from.len()) {
        to[at] = from[at];
    }
}

fn write_box_then_raw(mut owned: Box<u8>, raw: *mut u8) -> u8 {
    *owned = 1;
    unsafe { *raw = 2 };
    *owned
}

fn write_through_child(unique: &mut u32) -> u32 {
    let raw = unique as *mut u32;
    unsafe { *raw = 3 };
    *unique
}

fn slot_of(key: u32) -> usize {
    (key.wrapping_mul(0x9e37_79b9) >> 29) as usize
}

/// expect: failed aliasing
#[membound::proof]
fn two_unique_references() {
    let mut value = 0;
    let raw = &raw mut value;
    black_box(unsafe { set_both(&mut *raw, &mut *raw) }); // fails here
}

/// expect: proved
#[membound::proof]
fn two_different_elements() {
    let mut values = [0; 8];
    let (i, j) = (slot_of(any()), slot_of(any()));
    let raw = values.as_mut_ptr();
    if i != j {
        black_box(unsafe { set_both(&mut *raw.add(i), &mut *raw.add(j)) });
    }
}

/// The keys are compared, and not their slots.
/// expect: failed aliasing
#[membound::proof]
fn different_keys_one_slot() {
    let mut values = [0; 8];
    let (a, b): (u32, u32) = any();
    let raw = values.as_mut_ptr();
    if a != b {
        black_box(unsafe { set_both(&mut *raw.add(slot_of(a)), &mut *raw.add(slot_of(b))) }); // fails here
    }
}

/// expect: failed aliasing
#[membound::proof]
fn changed_behind_a_shared_reference() {
    let mut value: u32 = any();
    let raw = &raw mut value;
    black_box(read_around(unsafe { &*raw }, raw)); // fails here
}

/// expect: failed aliasing
#[membound::proof]
fn written_through_a_shared_reference() {
    let value = Box::new(0);
    overwrite(&value); // fails here
}

/// expect: proved
#[membound::proof]
fn cells_may_alias() {
    let cell = Cell::new(0);
    bump_twice(&cell, &cell);
    assert_eq!(cell.get(), 2);
}

/// expect: proved
#[membound::proof]
fn raw_child_of_the_parameter() {
    assert_eq!(write_through_child(&mut 0), 3);
}

/// expect: failed aliasing
#[membound::proof]
fn box_and_an_older_pointer() {
    let raw = Box::into_raw(Box::new(0));
    black_box(write_box_then_raw(unsafe { Box::from_raw(raw) }, raw)); // fails here
}

/// Only a distance of 3 makes the two windows share a byte.
/// expect: failed aliasing
#[membound::proof]
fn windows_that_overlap() {
    let mut bytes: [u8; 16] = any();
    let distance = any_where(|distance: &usize| (3..=12).contains(distance));
    let raw = bytes.as_mut_ptr();
    unsafe {
        copy_over(std::slice::from_raw_parts_mut(raw.add(distance), 4), std::slice::from_raw_parts(raw, 4)); // fails here
    }
}

/// expect: proved
#[membound::proof]
fn windows_apart() {
    let mut bytes: [u8; 16] = any();
    let distance = any_where(|distance: &usize| (4..=12).contains(distance));
    let raw = bytes.as_mut_ptr();
    unsafe {
        copy_over(std::slice::from_raw_parts_mut(raw.add(distance), 4), std::slice::from_raw_parts(raw, 4));
    }
}

/// expect: proved
#[membound::proof]
#[membound::allow(aliasing)]
fn two_unique_references_are_allowed() {
    let mut value = 0;
    let raw = &raw mut value;
    assert_eq!(unsafe { set_both(&mut *raw, &mut *raw) }, 2);
}

static mut TOTAL: u32 = 0;

fn add_to_total(amount: &u32) {
    unsafe { TOTAL += *amount };
}

/// expect: failed aliasing
#[membound::proof]
fn a_static_is_written_behind_a_reference_to_it() {
    add_to_total(unsafe { &TOTAL }); // fails here
}

/// expect: proved
#[membound::proof]
fn a_static_is_written_beside_a_reference_to_its_copy() {
    add_to_total(&unsafe { TOTAL });
}

struct Poke(*mut u8);

impl Drop for Poke {
    fn drop(&mut self) {
        unsafe { *self.0 = 2 };
    }
}

fn write_and_panic(unique: &mut u8, _guard: Option<Poke>) {
    *unique = 1;
    panic!();
}

/// expect: failed aliasing
#[membound::proof]
#[membound::may_panic]
fn a_parameter_is_held_while_its_call_unwinds() {
    let mut value = 0;
    let raw = &raw mut value;
    write_and_panic(unsafe { &mut *raw }, Some(Poke(raw))); // fails here
}

/// expect: proved
#[membound::proof]
#[membound::may_panic]
fn a_parameter_is_released_once_its_call_has_unwound() {
    let mut value = 0;
    let raw = &raw mut value;
    let _guard = Poke(raw);
    write_and_panic(unsafe { &mut *raw }, None);
}
