//! The choices that a call by contract makes. The module's name makes each of them one input.

use crate::primitives::membound_nondet_bool;
use crate::protocol::tag;

pub fn any_result<R>(make: fn() -> R) -> R {
    make()
}

pub fn any_written<T>(make: fn() -> T) -> T {
    make()
}

/// # Safety
/// `start` must be valid for writing `count` elements, aligned or not.
pub unsafe fn any_elements<T>(make: fn() -> T, start: *mut T, count: usize) {
    let mut index = 0;
    while index < count {
        // SAFETY: `index` is below `count`.
        unsafe { start.wrapping_add(index).write_unaligned(make()) };
        index += 1;
    }
}

pub fn any_is_written() -> bool {
    membound_nondet_bool(tag::BOOL)
}

pub fn any_is_freed() -> bool {
    membound_nondet_bool(tag::BOOL)
}

pub fn any_panics() -> bool {
    membound_nondet_bool(tag::BOOL)
}

/// Only tells the report that an element stays uninitialized.
pub fn any_gap() {}
