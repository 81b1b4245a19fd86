//! Safe functions that only a check of the debug build keeps sound.

use std::hint::black_box;
use std::panic::catch_unwind;

use membound::any;

fn guarded_in_debug(bytes: &[u8], index: usize) -> u8 {
    debug_assert!(index < bytes.len());
    unsafe { *bytes.get_unchecked(index) }
}

fn window(bytes: &[u8], start: usize, end: usize) -> &[u8] {
    assert!(end <= bytes.len());
    unsafe { std::slice::from_raw_parts(bytes.as_ptr().add(start), end.wrapping_sub(start)) }
}

fn wrapping_window(bytes: &[u8], start: usize, len: usize) -> &[u8] {
    window(bytes, start, start + len)
}

fn checked_window(bytes: &[u8], start: usize, len: usize) -> &[u8] {
    window(bytes, start, start.checked_add(len).unwrap())
}

/// expect: failed precondition
#[membound::proof]
#[membound::may_panic]
fn debug_assertion_is_accepted() {
    guarded_in_debug(&[1, 2], any()); // fails here
}

/// expect: failed precondition
#[membound::proof]
fn debug_assertion_is_caught() {
    let _ = catch_unwind(|| guarded_in_debug(&[1, 2], any())); // fails here
}

/// expect: failed precondition
#[membound::proof]
#[membound::should_panic]
fn debug_assertion_is_expected() {
    guarded_in_debug(&[1, 2], 2); // fails here
}

/// expect: proved
#[cfg(debug_assertions)]
#[membound::proof]
#[membound::should_panic]
fn debug_assertion_is_expected_in_debug_only() {
    guarded_in_debug(&[1, 2], 2);
}

/// expect: failed pointer-arithmetic|precondition|out-of-bounds
#[membound::proof]
#[membound::may_panic]
fn end_of_window_wraps() {
    black_box(wrapping_window(&[1, 2], any(), any()).first()); // fails here
}

/// expect: proved
#[membound::proof]
#[membound::may_panic]
fn end_of_window_is_checked() {
    black_box(checked_window(&[1, 2], any(), any()).first());
}
