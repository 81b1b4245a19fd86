//! Rust's global allocator.

use crate::engine::*;

/// `GlobalAlloc` leaves a request for no bytes undefined.
fn reject_empty_request() -> ! {
    fail("precondition", format_args!("the global allocator is asked for a block of 0 bytes"))
}

models! {
    ALLOC =>
    pub unsafe fn alloc(size: usize, align: usize) -> *mut u8 {
        if size == 0 {
            reject_empty_request();
        }
        membound_allocate(size, align, Allocator::Rust)
    }

    ALLOC_ZEROED =>
    pub unsafe fn alloc_zeroed(size: usize, align: usize) -> *mut u8 {
        if size == 0 {
            reject_empty_request();
        }
        membound_allocate_zeroed(size, align, Allocator::Rust)
    }

    DEALLOC =>
    pub unsafe fn dealloc(block: *mut u8, size: usize, align: usize) {
        membound_free(block, size, align, Allocator::Rust)
    }

    REALLOC =>
    pub unsafe fn realloc(block: *mut u8, size: usize, align: usize, new_size: usize) -> *mut u8 {
        if new_size == 0 {
            reject_empty_request();
        }
        // Any other size comes in a `Layout`, which has seen to this.
        if new_size > (isize::MAX as usize + 1) - align {
            fail("precondition", format_args!("`realloc` is asked for more than `isize::MAX` bytes"));
        }
        membound_reallocate(block, size, align, Allocator::Rust, new_size)
    }

    /// Every allocation calls this, only so that linking without an allocator fails.
    ALLOCATOR_IS_LINKED =>
    pub fn allocator_is_linked() {}

    HANDLE_ALLOC_ERROR =>
    pub fn handle_alloc_error(layout: core::alloc::Layout) -> ! {
        membound_accept_refusal(layout.size());
        fail("panic", format_args!("memory allocation of {} bytes failed", layout.size()))
    }
}
