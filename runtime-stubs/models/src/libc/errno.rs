//! `errno`, its values and their texts.

use core::ffi::c_int;

use super::format::{Output, print_int};
use super::strings::strlcpy;
use crate::engine::*;

pub const EPERM: c_int = 1;
pub const ENOENT: c_int = 2;
pub const EBADF: c_int = 9;
pub const EAGAIN: c_int = 11;
pub const ENOMEM: c_int = 12;
pub const EBUSY: c_int = 16;
pub const EISDIR: c_int = 21;
pub const EINVAL: c_int = 22;
pub const EDOM: c_int = 33;
pub const ENOTTY: c_int = 25;
pub const ERANGE: c_int = 34;
pub const EDEADLK: c_int = 35;
pub const ENOSYS: c_int = 38;
pub const EOVERFLOW: c_int = 75;
pub const ETIMEDOUT: c_int = 110;

pub fn set_errno(code: c_int) {
    // SAFETY: it is this thread's own.
    unsafe { *errno_location() = code };
}

/// Ends a call that has failed.
pub fn failure(code: c_int) -> c_int {
    set_errno(code);
    -1
}

const START: &str = "Unknown error ";
const DIGITS: usize = "-2147483648".len();
const UNKNOWN_SIZE: usize = START.len() + DIGITS + 1;

/// The text that `strerror` last made up for this thread. glibc frees it when it makes the next.
static mut LAST_UNKNOWN: *mut u8 = core::ptr::null_mut();

/// What glibc calls a number that has no text.
unsafe fn unknown_error(code: c_int) -> *mut u8 {
    let text = membound_allocate_surely(UNKNOWN_SIZE, 1, Allocator::System);
    core::ptr::copy(START.as_ptr(), text, START.len());
    let mut output = Output::buffer(at!(text, START.len()), DIGITS);
    print_int(&mut output, code);
    output.terminate();
    text
}

models! {
    /// The engine sets it for the functions of libm.
    "membound.errno" =>
    pub static mut ERRNO: c_int = 0;

    "__errno_location" =>
    pub extern "C" fn errno_location() -> *mut c_int {
        own!(ERRNO: c_int)
    }

    "strerror" =>
    pub unsafe extern "C" fn strerror(code: c_int) -> *const u8 {
        let text = membound_error_text(code);
        if text as usize != 0 {
            return text;
        }
        let last = own!(LAST_UNKNOWN: *mut u8);
        if *last as usize != 0 {
            membound_free(*last, UNKNOWN_SIZE, 1, Allocator::System);
        }
        *last = unknown_error(code);
        *last
    }

    "__xpg_strerror_r" =>
    pub unsafe extern "C" fn strerror_r(code: c_int, to: *mut u8, size: usize) -> c_int {
        let text = membound_error_text(code);
        let fits = strlcpy(to, if text as usize == 0 { unknown_error(code) } else { text }, size) < size;
        match code {
            // Two numbers in the range were never given out.
            ..0 | 41 | 58 | 134.. => EINVAL,
            _ if fits => 0,
            _ => ERANGE,
        }
    }
}
