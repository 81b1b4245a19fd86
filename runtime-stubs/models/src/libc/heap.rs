//! `malloc` and its kin.

use core::ffi::c_int;
use core::ptr::null_mut;

use crate::engine::*;

/// That of `max_align_t`.
const ALIGN: usize = 2 * size_of::<usize>();

/// No object may be larger than `PTRDIFF_MAX`, so such a request always fails.
const LARGEST: usize = isize::MAX as usize;

const EINVAL: c_int = 22;
const ENOMEM: c_int = 12;

models! {
    "malloc" =>
    pub extern "C" fn malloc(size: usize) -> *mut u8 {
        if size > LARGEST { null_mut() } else { membound_allocate(size, ALIGN, Allocator::Malloc) }
    }

    "calloc" =>
    pub extern "C" fn calloc(count: usize, each: usize) -> *mut u8 {
        let (size, overflows) = count.overflowing_mul(each);
        if overflows || size > LARGEST {
            return null_mut();
        }
        membound_allocate_zeroed(size, ALIGN, Allocator::Malloc)
    }

    /// As in glibc, a size of zero frees the block.
    "realloc" =>
    pub unsafe extern "C" fn realloc(block: *mut u8, size: usize) -> *mut u8 {
        if block as usize == 0 {
            return malloc(size);
        }
        if size == 0 {
            free(block);
        }
        if size == 0 || size > LARGEST {
            return null_mut();
        }
        membound_reallocate(block, 0, ALIGN, Allocator::Malloc, size)
    }

    "free" =>
    pub unsafe extern "C" fn free(block: *mut u8) {
        if block as usize != 0 {
            membound_free(block, 0, 0, Allocator::Malloc);
        }
    }

    "aligned_alloc" =>
    pub extern "C" fn aligned_alloc(align: usize, size: usize) -> *mut u8 {
        if size > LARGEST || !align.is_power_of_two() {
            return null_mut();
        }
        membound_allocate(size, align, Allocator::Malloc)
    }

    "posix_memalign" =>
    pub unsafe extern "C" fn posix_memalign(out: *mut *mut u8, align: usize, size: usize) -> c_int {
        if align < size_of::<usize>() || !align.is_power_of_two() {
            return EINVAL;
        }
        if size > LARGEST {
            return ENOMEM;
        }
        *out = aligned_alloc(align, size);
        0
    }
}
