//! Each kind that can be allowed: the run goes on, and everything else is still checked.

use crate::*;
use std::mem::MaybeUninit;

/// expect: proved
#[membound::proof]
#[membound::allow(leak)]
fn leak_allowed() {
    std::mem::forget(any_vec::<u8, 3>());
}

/// expect: failed double-free|use-after-free
#[membound::proof]
#[membound::allow(leak)]
fn leak_allowed_but_freed_twice() {
    let block = Box::into_raw(Box::new(1u8));
    unsafe { drop((Box::from_raw(block), Box::from_raw(block))) }; // fails here
}

/// expect: proved
#[membound::proof]
#[membound::allow(misaligned)]
fn misaligned_allowed() {
    let (mut bytes, at) = ([1u8; 12], upto(4));
    unsafe {
        let word = bytes.as_mut_ptr().add(at).cast::<u32>();
        assert!(*word == 0x0101_0101 && word.read() == *word);
        word.write(0);
        std::ptr::copy_nonoverlapping(word, word.add(1), 1);
        assert!(std::slice::from_raw_parts(word, 2)[1] == 0 && *black_box(&*word) == 0);
    }
}

/// expect: failed out-of-bounds
#[membound::proof]
#[membound::allow(misaligned)]
fn misaligned_allowed_but_too_far() {
    let bytes = [1u8; 8];
    black_box(unsafe { *bytes.as_ptr().add(upto(5)).cast::<u32>() }); // fails here
}

/// expect: proved
#[membound::proof]
#[membound::allow(pointer_arithmetic)]
fn pointer_arithmetic_allowed() {
    let (words, far) = ([7u32; 2], any::<usize>());
    let start = words.as_ptr();
    unsafe {
        assert!(*start.add(far).sub(far) == 7);
        assert!(*start.byte_offset(-40).byte_add(44) == 7);
        assert!(start.add(9).offset_from(start) == 9);
    }
}

/// expect: failed out-of-bounds
#[membound::proof]
#[membound::allow(pointer_arithmetic)]
fn pointer_arithmetic_allowed_but_read() {
    let words = [7u32; 2];
    black_box(unsafe { *words.as_ptr().add(upto(9)) }); // fails here
}

/// expect: proved
#[membound::proof]
#[membound::allow(arithmetic)]
fn arithmetic_allowed() {
    let (a, b): (u8, u8) = any();
    unsafe {
        assert!(a.unchecked_add(b) == a.wrapping_add(b));
        assert!((a as i8).unchecked_mul(3) == (a as i8).wrapping_mul(3));
        assert!(a.unchecked_shl(b.into()) == a.wrapping_shl(b.into()));
    }
}

/// expect: failed panic
#[membound::proof]
#[membound::allow(arithmetic)]
fn arithmetic_allowed_but_checked_overflow() {
    black_box(any::<u8>() + 1); // fails here
}

/// expect: proved
#[membound::proof]
#[membound::allow(uninitialized)]
fn uninitialized_heap_allowed() {
    let byte = unsafe { Box::<u8>::new_uninit().assume_init() };
    if *byte < 4 {
        black_box([0u8; 4][usize::from(*byte)]);
    }
}

/// expect: proved
#[membound::proof]
#[membound::allow(uninitialized)]
#[allow(deprecated, invalid_value)]
fn uninitialized_locals_allowed() {
    let first = unsafe { MaybeUninit::<u8>::uninit().assume_init() };
    let second = unsafe { std::mem::uninitialized::<u8>() };
    if first < 4 && second < 4 {
        black_box([[0u8; 4]; 4][usize::from(first)][usize::from(second)]);
    }
}

/// expect: failed assertion (by reasoning)
#[membound::proof]
#[membound::allow(uninitialized)]
#[allow(invalid_value)]
fn uninitialized_allowed_but_not_zero() {
    assert!(unsafe { MaybeUninit::<u8>::uninit().assume_init() } == 0); // fails here
}
