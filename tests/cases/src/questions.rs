//! Asking about a pointer without using it.

use crate::*;
use membound::{any_slice, mem};
use std::ptr;

static LIMITS: [u32; 2] = [3, 4];

/// expect: proved
#[membound::proof]
fn counts_are_in_elements() {
    let mut words = any_slice::<u32>(1 + upto(5));
    let (len, count) = (words.len(), 1 + upto(7));
    let p = words.as_mut_ptr();
    assert!(mem::can_read(p, count) == (count <= len));
    assert!(mem::can_write(p, count) == (count <= len));
    // In bytes, this count wraps round to one element.
    assert!(!mem::can_read(p, usize::MAX / 4 + 2));
    assert!(!mem::can_read(ptr::null::<u32>(), 1));
}

/// expect: failed assertion
#[membound::proof]
fn constant_is_not_writable() {
    let mut local = [3u32, 4];
    let p = if any() { local.as_mut_ptr() } else { LIMITS.as_ptr().cast_mut() };
    if mem::can_read(p, 2) {
        assert!(mem::can_write(p, 2)); // fails here
    }
}

/// expect: proved
#[membound::proof]
fn live_until_freed() {
    let block = Box::new(any::<u64>());
    let p: *const u64 = &*block;
    let keep: bool = any();
    let kept = keep.then_some(block);
    assert!(mem::is_live(p) == keep);
    assert!(mem::can_read(p, 1) == keep);
    drop(kept);
    assert!(!mem::is_live(p));
}

/// expect: proved
#[membound::proof]
fn halves_share_an_allocation() {
    let (whole, other) = (any_slice::<u8>(6), any_slice::<u8>(6));
    let (front, back) = whole.split_at(1 + upto(4));
    assert!(mem::same_allocation(front.as_ptr(), back.as_ptr()));
    assert!(!mem::same_allocation(back.as_ptr(), other.as_ptr()));
}

fn cap_last(values: &mut [u8], limit: u8) {
    let last = values.len() - 1;
    if values[last] > limit {
        values[last] = limit;
    }
}

/// expect: proved
#[membound::proof]
fn modified_only_when_written() {
    let (mut values, limits) = (any_slice::<u8>(3), any_slice::<u8>(3));
    let too_big = values[2] > limits[2];
    mem::reset_modified(values.as_ptr());
    mem::reset_modified(limits.as_ptr());
    cap_last(&mut values, limits[2]);
    assert!(mem::is_modified(values.as_ptr()) == too_big);
    assert!(!mem::is_modified(limits.as_ptr()));
}

/// expect: proved
#[membound::proof]
fn alignment_is_part_of_the_answer() {
    let words = any_slice::<u32>(3);
    let skipped = upto(8);
    let p = words.as_ptr().wrapping_byte_add(skipped);
    assert!(mem::can_read(p, 1) == (skipped % 4 == 0));
    assert!(mem::can_read(ptr::dangling::<u32>(), 0) && mem::can_write(ptr::dangling::<()>(), 9));
    assert!(!mem::can_read(words.as_ptr().wrapping_sub(1), 1));
}

/// expect: proved
#[membound::proof]
fn a_pointer_that_strays_shares_nothing() {
    let bytes = any_slice::<u8>(4);
    let (start, by) = (bytes.as_ptr(), upto(8));
    assert!(mem::same_allocation(start, start.wrapping_add(by)) == (by <= 4));
    assert!(mem::same_allocation(start.wrapping_add(by), start) == (by <= 4));
    drop(bytes);
    assert!(!mem::same_allocation(start, start));
    assert!(!mem::same_allocation(ptr::null::<u8>(), ptr::null::<u8>()));
}

/// expect: proved
#[membound::proof]
fn a_local_is_live_within_its_scope() {
    let p;
    {
        let local = any::<u32>();
        p = &raw const local;
        assert!(mem::is_live(p));
    }
    assert!(!mem::is_live(p) && !mem::can_read(p, 1));
}

/// expect: proved
#[membound::proof]
fn every_kind_of_write_modifies() {
    let (mut bytes, len, how) = ([0u8; 4], upto(4), upto(5));
    let p = bytes.as_mut_ptr();
    assert!(mem::is_modified(p));
    mem::reset_modified(p);
    unsafe {
        match how {
            0 => *p = 0,
            1 => p.copy_from([0u8; 2].as_ptr(), 2),
            2 => p.copy_from([0u8; 4].as_ptr(), len),
            3 => p.write_bytes(0, len),
            4 => mem::havoc(p, len),
            _ => drop(black_box(*p)),
        }
    }
    assert!(mem::is_modified(p) == (how < 2 || how < 5 && len > 0));
}

/// expect: proved
#[membound::proof]
fn a_reset_reaches_only_the_allocation_meant() {
    static mut COUNTER: u8 = 0;
    let (block, first): (Box<u8>, bool) = any();
    let (a, b) = (&raw const *block, &raw const COUNTER);
    mem::reset_modified(if first { a } else { b });
    assert!(mem::is_modified(a) != first && mem::is_modified(b) == first);
    drop(block);
    assert!(mem::is_modified(a));
}

/// expect: failed assertion
#[membound::proof]
fn havoc_forgets_its_range() {
    let mut words = [0u16; 4];
    unsafe { mem::havoc(words.as_mut_ptr().add(1), 2) };
    assert!(words[2] < 0x100); // fails here
}

/// expect: proved
#[membound::proof]
fn havoc_keeps_the_rest() {
    let mut words = [0u16; 4];
    unsafe { mem::havoc(words.as_mut_ptr().add(1), upto(2)) };
    assert!(words[0] == 0 && words[3] == 0);
}

/// expect: failed out-of-bounds
#[membound::proof]
fn havoc_of_a_count_that_wraps() {
    unsafe { mem::havoc([0u32; 2].as_mut_ptr(), usize::MAX / 4 + 2) }; // fails here
}

/// expect: proved
#[membound::proof]
fn initialized_as_far_as_written() {
    let (mut words, written) = (Vec::<u32>::with_capacity(5), upto(5));
    unsafe { words.as_mut_ptr().write_bytes(0, written) };
    assert!(mem::is_initialized(words.as_ptr(), 3) == (written >= 3));
    assert!(mem::is_initialized(words.as_ptr(), written));
    assert!(!mem::is_initialized(LIMITS.as_ptr(), 3));
}
