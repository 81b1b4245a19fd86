//! Rust's global allocator, and `System`.

use core::alloc::Layout;

use crate::engine::*;
use crate::libc::heap;

/// `GlobalAlloc` leaves a request for no bytes undefined.
fn require_bytes(size: usize) {
    if size == 0 {
        fail("precondition", format_args!("the global allocator is asked for a block of 0 bytes"));
    }
}

/// A test runs on this machine, where `System` has `malloc` serve whatever is no smaller than its alignment.
fn as_from_malloc(block: *mut u8, size: usize, align: usize) -> *mut u8 {
    if membound_is_test() && align <= size {
        membound_assume(block.addr().is_multiple_of(heap::ALIGN));
    }
    block
}

unsafe fn resize(
    block: *mut u8,
    size: usize,
    align: usize,
    with: Allocator,
    new_size: usize,
) -> *mut u8 {
    require_bytes(new_size);
    // Any other size comes in a `Layout`, which has seen to this.
    if new_size > (isize::MAX as usize + 1) - align {
        fail("precondition", format_args!("`realloc` is asked for more than `isize::MAX` bytes"));
    }
    membound_reallocate(block, size, align, with, new_size)
}

models! {
    ALLOC =>
    pub unsafe fn alloc(size: usize, align: usize) -> *mut u8 {
        require_bytes(size);
        membound_allocate(size, align, Allocator::Rust)
    }

    ALLOC_ZEROED =>
    pub unsafe fn alloc_zeroed(size: usize, align: usize) -> *mut u8 {
        require_bytes(size);
        membound_allocate_zeroed(size, align, Allocator::Rust)
    }

    DEALLOC =>
    pub unsafe fn dealloc(block: *mut u8, size: usize, align: usize) {
        membound_free(block, size, align, Allocator::Rust)
    }

    REALLOC =>
    pub unsafe fn realloc(block: *mut u8, size: usize, align: usize, new_size: usize) -> *mut u8 {
        resize(block, size, align, Allocator::Rust, new_size)
    }

    /// The real ones call `malloc` and its kin, which are not told the layout.
    SYSTEM_ALLOC =>
    pub unsafe fn system_alloc(_system: &(), layout: Layout) -> *mut u8 {
        require_bytes(layout.size());
        let block = membound_allocate(layout.size(), layout.align(), Allocator::RustSystem);
        as_from_malloc(block, layout.size(), layout.align())
    }

    SYSTEM_ALLOC_ZEROED =>
    pub unsafe fn system_alloc_zeroed(_system: &(), layout: Layout) -> *mut u8 {
        require_bytes(layout.size());
        let block = membound_allocate_zeroed(layout.size(), layout.align(), Allocator::RustSystem);
        as_from_malloc(block, layout.size(), layout.align())
    }

    SYSTEM_DEALLOC =>
    pub unsafe fn system_dealloc(_system: &(), block: *mut u8, layout: Layout) {
        membound_free(block, layout.size(), layout.align(), Allocator::RustSystem)
    }

    SYSTEM_REALLOC =>
    pub unsafe fn system_realloc(_system: &(), block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        let moved = resize(block, layout.size(), layout.align(), Allocator::RustSystem, new_size);
        as_from_malloc(moved, new_size, layout.align())
    }

    /// Every allocation calls this, only so that linking without an allocator fails.
    ALLOCATOR_IS_LINKED =>
    pub fn allocator_is_linked() {}

    HANDLE_ALLOC_ERROR =>
    pub fn handle_alloc_error(layout: Layout) -> ! {
        membound_accept_refusal(layout.size().max(layout.align()));
        fail("panic", format_args!("memory allocation of {} bytes failed", layout.size()))
    }
}
