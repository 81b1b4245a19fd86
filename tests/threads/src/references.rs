//! References between threads. Only Tree Borrows finds the faults of `tree`.

use crate::{both, Plain};
use std::sync::atomic::{AtomicBool, AtomicU16, AtomicU8, Ordering::*};

/// expect: proved
#[membound::proof]
fn halves_of_a_slice() {
    let mut bytes = [0u8; 4];
    let (left, right) = bytes.split_at_mut(2);
    both(|| left.fill(1), || right.fill(2));
    assert_eq!(bytes, [1, 1, 2, 2]);
}

/// expect: failed data-race
#[membound::proof]
fn atomics_of_two_sizes() {
    let whole = AtomicU16::new(0);
    let half = unsafe { AtomicU8::from_ptr(whole.as_ptr().cast()) };
    both(|| whole.store(1, Relaxed), || half.load(Relaxed)); // fails here
}

/// expect: failed read-only-write
#[membound::proof]
fn acquires_from_a_constant() {
    static CONSTANT: u8 = 0;
    unsafe { AtomicU8::from_ptr((&raw const CONSTANT).cast_mut()) }.load(Acquire); // fails here
}

/// expect: proved
#[membound::proof]
fn loads_from_a_constant() {
    static CONSTANT: u8 = 0;
    unsafe { AtomicU8::from_ptr((&raw const CONSTANT).cast_mut()) }.load(Relaxed);
}

fn write_when_told(data: &Plain<u8>, is_done: &AtomicBool) {
    if is_done.load(Acquire) {
        data.set(1);
    }
}

fn look(_data: &u8, then: impl FnOnce()) {
    then();
}

/// expect: proved
#[membound::proof]
fn told_after_the_call() {
    let (data, is_done) = (Plain::new(0), AtomicBool::new(false));
    let tell = || (look(unsafe { &*data.as_ptr() }, || ()), is_done.store(true, Release));
    both(|| write_when_told(&data, &is_done), tell);
}

fn write_after_waiting(reads_through_parent: bool) {
    let (mut byte, is_done) = (0u8, AtomicBool::new(false));
    let wait = || unsafe {
        let parent = &raw mut byte;
        let child = &mut *parent;
        *child = 1;
        while !is_done.load(Acquire) {
            std::hint::black_box(if reads_through_parent { *parent } else { *child });
        }
        *child = 2;
    };
    both(|| is_done.store(true, Release), wait);
}

/// expect: proved
#[membound::proof]
fn child_is_read_while_waiting() {
    write_after_waiting(false);
}

mod tree {
    use super::*;

    /// expect: failed aliasing
    #[membound::proof]
    fn parent_is_read_while_waiting() {
        write_after_waiting(true); // fails here
    }

    /// expect: failed data-race
    #[membound::proof]
    fn told_within_the_call() {
        let (data, is_done) = (Plain::new(0), AtomicBool::new(false));
        let tell = || look(unsafe { &*data.as_ptr() }, || is_done.store(true, Release));
        both(|| write_when_told(&data, &is_done), tell); // fails here
    }

    /// expect: failed data-race
    #[membound::proof]
    fn borrowed_beside_a_write() {
        let data = Plain::new(0);
        both(|| data.set(1), || look(unsafe { &*data.as_ptr() }, || ())); // fails here
    }
}
