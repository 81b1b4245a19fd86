//! Questions about a pointer, for assertions and contracts. Asking is never a fault.
//!
//! A pointer belongs to the allocation that it was derived from, wherever its address has moved.

use crate::primitives::*;
pub use crate::shapes::{Link, is_dag, is_list, is_segment, is_tree};

/// Whether `start` is aligned, and `count` elements from there on lie in its live allocation.
///
/// No bytes need no allocation. It does not say whether the elements are initialized or valid.
pub fn can_read<T>(start: *const T, count: usize) -> bool {
    membound_can_read(start as *const u8, bytes::<T>(count)) & is_aligned(start)
}

/// As [`can_read`], and the allocation is not a constant.
pub fn can_write<T>(start: *const T, count: usize) -> bool {
    membound_can_write(start as *const u8, bytes::<T>(count)) & is_aligned(start)
}

/// Whether the elements lie in `start`'s live allocation, with every byte initialized, padding too.
///
/// Of a range that is long or of arbitrary length the checker looks at one arbitrary byte. So it
/// finds any byte that is not initialized, but may also answer yes when there is one.
pub fn is_initialized<T>(start: *const T, count: usize) -> bool {
    let probe = membound_nondet_up_to(crate::protocol::tag::ANSWER, usize::MAX);
    membound_is_initialized(start as *const u8, bytes::<T>(count), probe)
}

/// Whether the pointer has an allocation that is neither freed nor out of scope.
pub fn is_live<T: ?Sized>(pointer: *const T) -> bool {
    membound_is_live(pointer as *const u8)
}

/// Whether both point into one live allocation, or at its end.
pub fn same_allocation<T: ?Sized, U: ?Sized>(first: *const T, second: *const U) -> bool {
    membound_same_allocation(first as *const u8, second as *const u8)
}

/// Gives `count` elements arbitrary, initialized bytes, at the same cost for any `count`.
///
/// # Safety
/// It is checked like any other write. The bytes need not be a valid `T`.
#[allow(unused_unsafe, reason = "in a plain build the primitive only panics")]
pub unsafe fn havoc<T>(start: *mut T, count: usize) {
    // SAFETY: the checker reports a range that cannot be written.
    unsafe { membound_nondet_bytes(start as *mut u8, bytes::<T>(count)) }
}

/// Makes [`is_modified`] false for the pointer's whole allocation.
pub fn reset_modified<T: ?Sized>(pointer: *const T) {
    membound_reset_modified(pointer as *const u8);
}

/// Whether the pointer's allocation was written or ended since [`reset_modified`].
///
/// Writing the value that is already there counts. Before the first reset it is true, except of a
/// constant and of a pointer without an allocation.
pub fn is_modified<T: ?Sized>(pointer: *const T) -> bool {
    membound_is_modified(pointer as *const u8)
}

/// Declares `count` elements to be a device's registers: each volatile read gives a new arbitrary value.
///
/// `start` may be a bare address.
pub fn device<T>(start: *const T, count: usize) {
    membound_device(start as *const u8, bytes::<T>(count));
}

/// If that overflows, more than any allocation has.
pub(crate) fn bytes<T>(count: usize) -> usize {
    if const { size_of::<T>() == 1 } { count } else { count.saturating_mul(size_of::<T>()) }
}

fn is_aligned<T>(pointer: *const T) -> bool {
    (const { align_of::<T>() == 1 }) || pointer as usize & const { align_of::<T>() - 1 } == 0
}
