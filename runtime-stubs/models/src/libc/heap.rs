//! `malloc` and its kin.

use core::ffi::c_int;
use core::ptr::null_mut;

use super::errno::{EINVAL, ENOMEM, set_errno};
use crate::engine::*;

/// That of `max_align_t`.
pub const ALIGN: usize = 2 * size_of::<usize>();

/// No object may be larger than `PTRDIFF_MAX`, so such a request always fails.
pub const LARGEST: usize = isize::MAX as usize;

/// No address of a process is aligned to more.
const STRICTEST: usize = 1 << if usize::BITS > 47 { 46 } else { usize::BITS - 1 };

/// Makes the request unless it is too large, and sets `errno` if there is no block.
macro_rules! unless_too_large {
    ($too_large:expr, $request:expr) => {{
        let block = if $too_large { null_mut() } else { $request };
        if block as usize == 0 {
            set_errno(ENOMEM);
        }
        block
    }};
}

models! {
    "malloc" =>
    pub extern "C" fn malloc(size: usize) -> *mut u8 {
        unless_too_large!(size > LARGEST, membound_allocate(size, ALIGN, Allocator::Malloc))
    }

    "calloc" =>
    pub extern "C" fn calloc(count: usize, each: usize) -> *mut u8 {
        let (size, overflows) = count.overflowing_mul(each);
        unless_too_large!(
            overflows || size > LARGEST,
            membound_allocate_zeroed(size, ALIGN, Allocator::Malloc)
        )
    }

    /// As in glibc, a size of zero frees the block.
    "realloc" =>
    pub unsafe extern "C" fn realloc(block: *mut u8, size: usize) -> *mut u8 {
        if block as usize == 0 {
            return malloc(size);
        }
        if size == 0 {
            free(block);
            return null_mut();
        }
        let moved = membound_reallocate(block, 0, ALIGN, Allocator::Malloc, size);
        if moved as usize == 0 {
            set_errno(ENOMEM);
        }
        moved
    }

    "reallocarray" =>
    pub unsafe extern "C" fn reallocarray(block: *mut u8, count: usize, each: usize) -> *mut u8 {
        realloc(block, count.saturating_mul(each))
    }

    "free" =>
    pub unsafe extern "C" fn free(block: *mut u8) {
        if block as usize != 0 {
            membound_free(block, 0, 0, Allocator::Malloc);
        }
    }

    /// glibc refuses an alignment that is no power of two from 2.38 on. Before, it was `memalign`.
    "aligned_alloc" =>
    pub extern "C" fn aligned_alloc(align: usize, size: usize) -> *mut u8 {
        if !align.is_power_of_two() && membound_unspecified(1) == 0 {
            set_errno(EINVAL);
            return null_mut();
        }
        memalign(align, size)
    }

    /// It rounds the alignment up.
    "memalign" =>
    pub extern "C" fn memalign(align: usize, size: usize) -> *mut u8 {
        let Some(align) = align.checked_next_power_of_two() else {
            set_errno(EINVAL);
            return null_mut();
        };
        unless_too_large!(size > LARGEST || align > STRICTEST, membound_allocate(size, align, Allocator::Malloc))
    }

    "posix_memalign" =>
    pub unsafe extern "C" fn posix_memalign(out: *mut *mut u8, align: usize, size: usize) -> c_int {
        if align < size_of::<usize>() || !align.is_power_of_two() {
            return EINVAL;
        }
        let block = aligned_alloc(align, size);
        if block as usize == 0 {
            return ENOMEM;
        }
        *out = block;
        0
    }
}
