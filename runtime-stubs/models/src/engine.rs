//! The primitives that the executor defines.

use core::fmt;

#[repr(u32)]
#[derive(Clone, Copy)]
pub enum Allocator {
    Rust = 0,
    Malloc = 1,
    New = 2,
    NewArray = 3,
    Mmap = 4,
}

/// How a report prints a drawn number. The values are those of the harness library.
pub mod tag {
    pub const UNSIGNED: u32 = 0;
    pub const LENGTH: u32 = 5;
}

unsafe extern "C" {
    pub safe fn membound_nondet_bool(tag: u32) -> bool;
    pub safe fn membound_nondet_u8(tag: u32) -> u8;
    pub safe fn membound_nondet_u16(tag: u32) -> u16;
    pub safe fn membound_nondet_up_to(tag: u32, most: usize) -> usize;
    pub safe fn membound_assume(condition: bool);

    /// Under `--malloc-may-fail` it may return null, as may zeroing and reallocating.
    pub safe fn membound_allocate(size: usize, align: usize, from: Allocator) -> *mut u8;
    pub safe fn membound_allocate_zeroed(size: usize, align: usize, from: Allocator) -> *mut u8;
    pub safe fn membound_allocate_surely(size: usize, align: usize, from: Allocator) -> *mut u8;
    /// The size and the alignment are checked, unless the alignment is zero or it is `malloc`'s.
    pub fn membound_free(block: *mut u8, size: usize, align: usize, to: Allocator);
    pub fn membound_reallocate(
        block: *mut u8,
        size: usize,
        align: usize,
        with: Allocator,
        new_size: usize,
    ) -> *mut u8;
    /// Whether the range lies in a live mapping, and is less than all of it.
    pub safe fn membound_is_proper_part_of_mapping(start: *const u8, len: usize) -> bool;
    /// Checks that the bytes are there to be read, whether or not they are initialized.
    pub fn membound_require_readable(start: *const u8, len: usize);
    pub safe fn membound_overlap(first: *const u8, second: *const u8, len: usize) -> bool;
    pub safe fn membound_ranges_overlap(
        first: *const u8,
        first_len: usize,
        second: *const u8,
        second_len: usize,
    ) -> bool;

    /// Whether std uses the atomic operation in progress for its own ends.
    pub safe fn membound_is_atomic_of_std() -> bool;
    pub safe fn membound_panic_may_be_survived() -> bool;
    /// Whether this is the run that gathers a report, so that messages are worth writing.
    pub safe fn membound_is_explaining() -> bool;
    /// Ends the run, which counts as reaching the end of the harness.
    pub safe fn membound_exit() -> !;
    /// The arguments after the fixed ones of the innermost variadic call, a word or more each.
    pub safe fn membound_variadic_arguments() -> *const usize;

    /// Returns only while explaining, for the message to be written.
    fn membound_fail(kind: *const u8, len: usize);
    fn membound_message(text: *const u8, len: usize);
    safe fn membound_stop() -> !;
    fn membound_unsupported(what: *const u8, len: usize) -> !;
    fn membound_note_assumption(text: *const u8, len: usize);
}

unsafe extern "C-unwind" {
    pub fn membound_throw(exception: *mut u8) -> !;
}

/// Writes the message of the failure or panic at hand.
pub struct Message;

impl fmt::Write for Message {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        // SAFETY: the pointer and length are those of one string.
        unsafe { membound_message(text.as_ptr(), text.len()) };
        Ok(())
    }
}

/// `kind` is the name of a finding kind.
pub fn fail(kind: &str, message: fmt::Arguments<'_>) -> ! {
    // SAFETY: the pointer and length are those of one string.
    unsafe { membound_fail(kind.as_ptr(), kind.len()) };
    let _ = fmt::write(&mut Message, message);
    membound_stop()
}

pub fn unsupported(what: &str) -> ! {
    // SAFETY: the pointer and length are those of one string.
    unsafe { membound_unsupported(what.as_ptr(), what.len()) }
}

/// Lists a choice of ours that leaves some real runs out.
pub fn note_assumption(text: &str) {
    // SAFETY: the pointer and length are those of one string.
    unsafe { membound_note_assumption(text.as_ptr(), text.len()) }
}
