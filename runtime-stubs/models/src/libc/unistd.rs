//! The system calls that one thread can make with no effect outside the program.

use core::ffi::{c_int, c_long};

use crate::engine::*;

#[cfg(target_arch = "x86_64")]
const FUTEX: c_long = 202;
#[cfg(target_arch = "x86")]
const FUTEX: c_long = 240;
#[cfg(not(any(target_arch = "x86_64", target_arch = "x86")))]
const FUTEX: c_long = 98;

const FUTEX_WAKE: u32 = 1;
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
        if *membound_variadic_arguments().add(1).cast::<u32>() & FUTEX_OPERATION != FUTEX_WAKE {
            unsupported("waiting for another thread, such as on a lock that this one holds");
        }
        0
    }

    "sched_yield" =>
    pub extern "C" fn sched_yield() -> c_int {
        0
    }
}
