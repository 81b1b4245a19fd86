//! Registers that change by themselves, and the process's environment.

use membound::{any, mem};
use std::hint::black_box;
use std::ptr::without_provenance_mut;

const STATUS: *mut u32 = without_provenance_mut(0x4000_1000);

fn mark(level: impl Fn() -> u32) {
    if level() < 4 {
        unsafe { *[0u8; 4].as_mut_ptr().wrapping_add(level() as usize) = 1 };
    }
}

/// expect: inconclusive unsupported
#[membound::proof]
fn register_that_nobody_declared() {
    black_box(unsafe { STATUS.read_volatile() });
}

/// expect: proved
/// merging-only
#[membound::proof]
fn waits_until_ready() {
    mem::device(STATUS, 2);
    while unsafe { STATUS.read_volatile() } & 1 == 0 {}
    unsafe { STATUS.wrapping_add(1).write_volatile(any()) };
}

/// expect: failed out-of-bounds
#[membound::proof]
fn level_is_fetched_twice() {
    mem::device(STATUS, 1);
    mark(|| unsafe { STATUS.read_volatile() }); // fails here
}

/// expect: proved
#[membound::proof]
fn level_is_fetched_once() {
    mem::device(STATUS, 1);
    let level = unsafe { STATUS.read_volatile() };
    mark(|| level);
}

/// expect: not-proved
#[membound::proof]
fn one_register_past_the_block() {
    mem::device(STATUS, 2);
    unsafe { STATUS.wrapping_add(2).write_volatile(0) };
}

/// expect: proved
#[membound::proof]
fn first_variable_of_the_environment() {
    black_box(std::env::vars_os().next());
}

#[repr(C)]
struct Port {
    status: std::cell::UnsafeCell<u32>,
    data: std::cell::UnsafeCell<u32>,
}

fn receive() -> u32 {
    let port = unsafe { &*STATUS.cast::<Port>() };
    unsafe { port.data.get().read_volatile() }
}

/// expect: proved
#[membound::proof]
fn block_is_borrowed() {
    mem::device(STATUS, 2);
    receive();
}

/// expect: failed out-of-bounds
#[membound::proof]
fn borrowed_block_is_larger_than_the_device() {
    mem::device(STATUS, 1);
    receive(); // fails here
}

/// expect: failed assertion
#[membound::proof]
fn shared_buffer_taken_to_keep_what_was_written() {
    let mut word = 0u32;
    mem::device(&raw const word, 1);
    unsafe { (&raw mut word).write_volatile(1) };
    assert!(unsafe { (&raw const word).read_volatile() } == 1); // fails here
}

/// expect: proved
#[membound::proof]
fn word_beside_a_register_keeps_it() {
    let mut words = [0u32; 2];
    mem::device(words.as_ptr(), 1);
    unsafe { (&raw mut words[1]).write_volatile(1) };
    assert!(unsafe { (&raw const words[1]).read_volatile() } == 1);
}

/// expect: inconclusive unsupported
#[membound::proof]
fn register_is_read_plainly() {
    let word = 0u32;
    mem::device(&raw const word, 1);
    assert!(unsafe { (&raw const word).read() } == 0);
}

/// expect: inconclusive unsupported
#[membound::proof]
fn register_is_written_plainly() {
    let mut words = [0u32; 2];
    mem::device(words.as_ptr(), 1);
    unsafe { (&raw mut words[0]).write(1) };
}

/// expect: proved
#[membound::proof]
fn only_the_word_beside_a_register_is_written_plainly() {
    let mut words = [0u32; 2];
    mem::device(words.as_ptr(), 1);
    unsafe { (&raw mut words[0]).write_volatile(1) };
    unsafe { (&raw mut words[1]).write(1) };
}

/// expect: proved
#[membound::proof]
fn distance_within_a_block() {
    mem::device(STATUS, 4);
    let index = membound::any_where(|it: &usize| *it <= 4);
    let other = STATUS.wrapping_add(index);
    assert!(unsafe { other.offset_from(STATUS) == -STATUS.offset_from(other) });
}

/// expect: failed pointer-arithmetic
#[membound::proof]
fn distance_between_two_blocks() {
    let other = STATUS.wrapping_add(5);
    mem::device(STATUS, 4);
    mem::device(other, 4);
    black_box(unsafe { other.offset_from(STATUS) }); // fails here
}
