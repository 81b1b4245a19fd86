//! Blocks for arbitrary vectors, strings and slices.

use alloc::alloc::{Layout, alloc};

use crate::primitives::{membound_assume, membound_nondet_up_to};
use crate::protocol::tag;

/// Any number of unused elements for a vector of at most `N`. Pushing doubles a capacity, from 8.
pub fn spare<T, const N: usize>() -> usize {
    if const { size_of::<T>() == 0 } {
        return 0;
    }
    membound_nondet_up_to(tag::SPARE, const { N.saturating_add(8) })
}

/// Room for exactly `len` elements, as `Vec` and `Box` expect it: dangling if that is no bytes.
pub fn allocate<T>(len: usize) -> *mut T {
    if const { size_of::<T>() == 0 } || len == 0 {
        return const { core::ptr::dangling_mut() };
    }
    membound_assume(len <= const { most_elements(size_of::<T>()) });
    // SAFETY: the size is not zero, is a multiple of the alignment and is at most `isize::MAX`.
    let start = unsafe {
        let size = len * const { size_of::<T>() };
        alloc(Layout::from_size_align_unchecked(size, const { align_of::<T>() }))
    };
    // An input exists before the checked code runs, so its allocation has not failed.
    membound_assume(!start.is_null());
    start as *mut T
}

const fn most_elements(element_size: usize) -> usize {
    match (isize::MAX as usize).checked_div(element_size) {
        Some(most) => most,
        None => usize::MAX,
    }
}
