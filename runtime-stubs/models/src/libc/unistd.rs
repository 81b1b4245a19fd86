//! The system calls that have no effect outside the program.

use core::ffi::{c_int, c_long};

use super::clocks;
use super::errno::{EAGAIN, ENOSYS, ENOTTY, ETIMEDOUT, failure, set_errno};
use super::futex::{self, Waking};
use super::random::getrandom;
use crate::engine::*;

/// The numbers of three system calls.
const NUMBERS: [c_long; 3] = if cfg!(target_arch = "x86_64") {
    [202, 318, 332]
} else if cfg!(target_arch = "x86") {
    [240, 355, 383]
} else {
    [98, 278, 291]
};
const FUTEX: c_long = NUMBERS[0];
const GETRANDOM: c_long = NUMBERS[1];
const STATX: c_long = NUMBERS[2];

const FUTEX_WAIT: u32 = 0;
const FUTEX_WAKE: u32 = 1;
const FUTEX_WAIT_BITSET: u32 = 9;
const FUTEX_WAKE_BITSET: u32 = 10;
const FUTEX_OPERATION: u32 = 0x7f;

models! {
    "write" =>
    pub unsafe extern "C" fn write(descriptor: c_int, bytes: *const u8, len: usize) -> isize {
        if descriptor != 1 && descriptor != 2 {
            unsupported("`write` to a file: real input and output are not modelled");
        }
        note_assumption("writing to standard output and error succeeds");
        membound_side_effect();
        membound_require_initialized(bytes, len);
        len as isize
    }

    "syscall" =>
    pub unsafe extern "C" fn syscall(number: c_long) -> c_long {
        let arguments = membound_variadic_arguments();
        match number {
            FUTEX => {}
            GETRANDOM => return getrandom(*arguments.cast(), *arguments.add(1), 0) as c_long,
            // std then turns to `stat`.
            STATX => return failure(ENOSYS) as c_long,
            _ => unsupported("`syscall`: real system calls are not modelled"),
        }
        let argument = |index: usize| *arguments.add(index).cast::<u32>();
        let (word, operation) = (*arguments.cast::<*const u8>(), argument(1) & FUTEX_OPERATION);
        if matches!(operation, FUTEX_WAIT_BITSET | FUTEX_WAKE_BITSET) && argument(5) != u32::MAX {
            unsupported("a futex with a bit set of its own");
        }
        let error = match operation {
            FUTEX_WAKE | FUTEX_WAKE_BITSET => return futex::wake(word, argument(2)) as c_long,
            FUTEX_WAIT | FUTEX_WAIT_BITSET => match futex::wait(word.cast(), argument(2), *arguments.add(3) != 0) {
                Waking::Woken => return 0,
                Waking::Changed => EAGAIN,
                Waking::TimedOut => {
                    clocks::run_out(*arguments.add(3).cast(), operation == FUTEX_WAIT);
                    ETIMEDOUT
                }
            },
            _ => unsupported("this operation on a futex"),
        };
        set_errno(error);
        -1
    }

    /// No test forks, so no handler is ever run.
    "pthread_atfork" =>
    pub extern "C" fn at_fork(_before: *const u8, _in_parent: *const u8, _in_child: *const u8) -> c_int {
        0
    }

    "getpid" =>
    pub extern "C" fn process_id() -> c_int {
        static mut ID: c_int = 0;
        // SAFETY: threads switch only at atomic accesses.
        unsafe {
            if ID == 0 {
                ID = if membound_is_test() { 4242 } else { any_process_id() };
            }
            ID
        }
    }

    /// Linux has at most 2^22.
    "membound.any_process_id" =>
    pub fn any_process_id() -> c_int {
        membound_nondet_up_to(tag::UNSIGNED, (1 << 22) - 1) as c_int + 1
    }

    "isatty" =>
    pub unsafe extern "C" fn is_terminal(descriptor: c_int) -> c_int {
        static mut ANSWERS: [Option<bool>; 3] = [None; 3];
        if !matches!(descriptor, 0..3) {
            unsupported("`isatty` of anything but a standard stream");
        }
        let answer = &raw mut ANSWERS[descriptor as usize];
        if *(*answer).get_or_insert_with(|| !membound_is_test() && any_is_terminal()) {
            return 1;
        }
        set_errno(ENOTTY);
        0
    }

    "membound.any_is_terminal" =>
    pub fn any_is_terminal() -> bool {
        membound_nondet_bool(tag::BOOL)
    }

    "sched_getaffinity" =>
    pub unsafe extern "C" fn affinity(_process: c_int, size: usize, set: *mut u8) -> c_int {
        if !membound_is_test() {
            unsupported("counting processors");
        }
        note_assumption("a test has two processors");
        core::ptr::write_bytes(set, 0, size);
        *set = 0b11;
        0
    }

    "sched_yield" =>
    pub extern "C" fn sched_yield() -> c_int {
        0
    }
}
