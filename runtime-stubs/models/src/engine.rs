//! The primitives that the executor defines.

use core::fmt;
use core::sync::atomic::AtomicUsize;

pub use crate::protocol::{Allocator, Host, UNSTATED, Variadic, tag};

unsafe extern "C" {
    pub safe fn membound_nondet_bool(tag: u32) -> bool;
    pub safe fn membound_nondet_u16(tag: u32) -> u16;
    pub safe fn membound_nondet_u64(tag: u32) -> u64;
    pub safe fn membound_nondet_up_to(tag: u32, most: usize) -> usize;
    pub fn membound_nondet_bytes(start: *mut u8, len: usize);
    pub safe fn membound_assume(condition: bool);
    /// Whether this is a `#[test]`, whose surroundings are one sample.
    pub safe fn membound_is_test() -> bool;
    /// How many lengths the input of a fuzz target may have. Zero for any other harness.
    pub safe fn membound_input_lengths() -> usize;
    /// The length of what a test asks for, followed by that and a NUL. Null if there is none.
    pub fn membound_host(what: Host, name: *const u8, len: usize) -> *mut usize;
    /// Any number up to a constant. It is no input: a counterexample leaves it open.
    pub safe fn membound_unspecified(most: usize) -> usize;
    /// Likewise any result of a comparison that has this sign.
    pub safe fn membound_any_with_sign(order: i32) -> i32;

    /// Draws how many arguments the program has, its name included.
    pub safe fn membound_argument_count() -> usize;
    /// How many of them are to be made.
    pub safe fn membound_listed_arguments() -> usize;
    /// Draws a string that a process may be given.
    pub safe fn membound_given_string() -> *mut u8;
    /// The length of such a string, or `usize::MAX` for another or one that was written to.
    pub safe fn membound_known_length(text: *const u8) -> usize;
    /// Null for a number that is beyond those with a text.
    pub safe fn membound_error_text(code: i32) -> *const u8;
    /// The number of the sample that is being checked.
    pub safe fn membound_hash_seed() -> u32;
    /// A loop that gets here need not end.
    pub safe fn membound_side_effect();

    /// It returns null for a size or an alignment that no process can have, and under
    /// `--malloc-may-fail` at any time. So do zeroing and reallocating.
    pub safe fn membound_allocate(size: usize, align: usize, from: Allocator) -> *mut u8;
    pub safe fn membound_allocate_zeroed(size: usize, align: usize, from: Allocator) -> *mut u8;
    pub safe fn membound_allocate_surely(size: usize, align: usize, from: Allocator) -> *mut u8;
    /// The size and the alignment are checked, unless it is `malloc`'s, or `new`'s and they are [`UNSTATED`].
    pub fn membound_free(block: *mut u8, size: usize, align: usize, to: Allocator);
    pub fn membound_reallocate(
        block: *mut u8,
        size: usize,
        align: usize,
        with: Allocator,
        new_size: usize,
    ) -> *mut u8;
    /// Ends the run if it may panic and no process can have so many bytes.
    pub safe fn membound_accept_refusal(size: usize);
    /// Whether the range lies in a live mapping, and is less than all of it.
    pub safe fn membound_is_proper_part_of_mapping(start: *const u8, len: usize) -> bool;
    /// Checks that the bytes are there to be read, whether or not they are initialized.
    pub fn membound_require_readable(start: *const u8, len: usize);
    /// Checks that they are there and initialized, as output must be.
    pub fn membound_require_initialized(start: *const u8, len: usize);
    /// Checks that a zero follows within the array. False where that is too long to tell.
    pub safe fn membound_check_terminator(text: *const u8) -> bool;
    /// Whether the word holds its own address. It may be uninitialized, and is not accessed.
    pub safe fn membound_points_to_itself(word: *const u8) -> bool;
    pub safe fn membound_overlap(first: *const u8, second: *const u8, len: usize) -> bool;
    pub safe fn membound_ranges_overlap(
        first: *const u8,
        first_len: usize,
        second: *const u8,
        second_len: usize,
    ) -> bool;

    /// The current thread's copy of a static.
    pub safe fn membound_thread_local(global: *mut u8) -> *mut u8;
    /// Zero for the main thread.
    pub safe fn membound_thread_number() -> u32;
    /// Whether the scheduler has taken over, which any of the next requests has it do.
    pub safe fn membound_has_threads() -> bool;
    pub safe fn membound_begin_threads();
    /// Calls `run` with the other arguments in a new thread.
    pub fn membound_spawn(run: *const u8, first: *mut u8, second: *const u8, third: *mut u8);
    pub safe fn membound_end_thread() -> !;
    /// Ends the locals of the callers outside the models, which are never returned to.
    pub safe fn membound_leave_callers();
    /// Whether unwinding through them would run anything.
    pub safe fn membound_has_cleanups() -> bool;
    /// Whether printing has to take the stream's lock, which it does once the next has been called.
    pub safe fn membound_locks_streams() -> bool;
    pub safe fn membound_may_hold_stream();
    /// The thread parks, and may hang if a channel has used up its token.
    pub safe fn membound_needs_token();
    /// Returns once no other thread can run.
    pub safe fn membound_outlive_others();
    /// The last load or exchange has to be tried again, and nothing else was done since.
    pub safe fn membound_tried_in_vain();
    /// The same for a wait that another execution has run out instead, so that it is no deadlock.
    pub safe fn membound_could_time_out();
    /// A model has guessed wrong what it would read.
    pub safe fn membound_leave_to_other_execution() -> !;
    /// Any number below the count, each in executions of its own.
    pub safe fn membound_alternative(count: u32) -> u32;
    pub safe fn membound_wakes_spuriously() -> bool;
    /// A word that belongs to the futex at this address, and is zero at first.
    pub safe fn membound_futex_queue(word: *const u8) -> &'static AtomicUsize;
    /// Whether the innermost code outside the models is std's, and whether it is within those parts.
    pub safe fn membound_is_called_by_std() -> bool;
    pub safe fn membound_is_in_condvar() -> bool;
    pub safe fn membound_is_in_park_timeout() -> bool;
    pub safe fn membound_is_in_scope_itself() -> bool;
    pub safe fn membound_is_in_scoped_spawn() -> bool;
    /// Whether a panic here would be caught only where std starts a thread.
    pub safe fn membound_panic_ends_thread() -> bool;
    pub safe fn membound_panics_are_failures() -> bool;

    /// Whether std uses the atomic operation in progress for its own ends.
    pub safe fn membound_is_atomic_of_std() -> bool;
    pub safe fn membound_panic_may_be_survived() -> bool;
    /// Whether this is the run that gathers a report, so that messages are worth writing.
    pub safe fn membound_is_explaining() -> bool;
    /// Looks for leaks and ends the run, which counts as reaching the end of the harness.
    pub safe fn membound_exit() -> !;
    /// The arguments after the fixed ones of the innermost variadic call, a word or more each.
    pub safe fn membound_variadic_arguments() -> *const usize;
    /// Checks that the argument at `next` was passed in the class and with the bits that it is read with.
    pub safe fn membound_require_variadic(next: *const usize, read: Variadic, width: u32);

    /// Returns only while explaining, for the message to be written.
    fn membound_fail(kind: *const u8, len: usize);
    fn membound_message(text: *const u8, len: usize);
    safe fn membound_stop() -> !;
    fn membound_unsupported(what: *const u8, len: usize) -> !;
    fn membound_leave_unexplored(start: *const u8, len: usize, why: *const u8, why_len: usize);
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

/// Gives up each run that accesses the range, which must be in a block of symbolic size.
pub fn leave_unexplored(start: *const u8, len: usize, why: &str) {
    // SAFETY: the last pointer and length are those of one string, and the range is not accessed.
    unsafe { membound_leave_unexplored(start, len, why.as_ptr(), why.len()) }
}
