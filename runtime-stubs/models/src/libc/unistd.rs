//! The system calls that have no effect outside the program.

use core::ffi::{c_int, c_long};

use super::errno::{EAGAIN, EINVAL, ETIMEDOUT, set_errno};
use super::futex::{self, Waking};
use crate::engine::*;

#[cfg(target_arch = "x86_64")]
const FUTEX: c_long = 202;
#[cfg(target_arch = "x86")]
const FUTEX: c_long = 240;
#[cfg(not(any(target_arch = "x86_64", target_arch = "x86")))]
const FUTEX: c_long = 98;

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
        if number != FUTEX {
            unsupported("`syscall`: real system calls are not modelled");
        }
        let arguments = membound_variadic_arguments();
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
                Waking::TimedOut => ETIMEDOUT,
            },
            _ => unsupported("this operation on a futex"),
        };
        set_errno(error);
        -1
    }

    /// std reads it for the limit of a wait, which may run out at any time anyway.
    "clock_gettime" =>
    pub unsafe extern "C" fn clock_gettime(_clock: c_int, time: *mut [c_long; 2]) -> c_int {
        if !membound_is_in_condvar() && !membound_is_in_park_timeout() {
            unsupported("reading a clock: time is not modelled");
        }
        *time = [0, 0];
        0
    }

    /// Sleeping orders nothing: any other thread may be slower still.
    "nanosleep" =>
    pub unsafe extern "C" fn nanosleep(duration: *const [c_long; 2], left: *mut u8) -> c_int {
        let code = clock_nanosleep(0, 0, duration, left);
        if code != 0 {
            set_errno(code);
        }
        -((code != 0) as c_int)
    }

    "clock_nanosleep" =>
    pub unsafe extern "C" fn clock_nanosleep(_clock: c_int, _flags: c_int, time: *const [c_long; 2], _left: *mut u8) -> c_int {
        membound_side_effect();
        let [seconds, nanos] = *time;
        if seconds >= 0 && matches!(nanos, 0..1_000_000_000) { 0 } else { EINVAL }
    }

    "sleep" =>
    pub extern "C" fn sleep(_seconds: u32) -> u32 {
        membound_side_effect();
        0
    }

    "usleep" =>
    pub extern "C" fn usleep(_microseconds: u32) -> c_int {
        sleep(0) as c_int
    }

    "sched_yield" =>
    pub extern "C" fn sched_yield() -> c_int {
        0
    }
}
