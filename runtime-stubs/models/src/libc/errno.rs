//! `errno`, its values and their texts.

use core::ffi::{CStr, c_int};

use super::strings::strlcpy;
use crate::engine::*;

pub const EPERM: c_int = 1;
pub const ENOMEM: c_int = 12;
pub const EBUSY: c_int = 16;
pub const EINVAL: c_int = 22;
pub const ERANGE: c_int = 34;
pub const EDEADLK: c_int = 35;
pub const EOVERFLOW: c_int = 75;

static mut ERRNO: c_int = 0;

pub fn set_errno(code: c_int) {
    // SAFETY: a checked program has one thread.
    unsafe { ERRNO = code };
}

fn text_of(code: c_int) -> &'static CStr {
    match code {
        0 => c"Success",
        EPERM => c"Operation not permitted",
        ENOMEM => c"Cannot allocate memory",
        EBUSY => c"Device or resource busy",
        EINVAL => c"Invalid argument",
        ERANGE => c"Numerical result out of range",
        EDEADLK => c"Resource deadlock avoided",
        EOVERFLOW => c"Value too large for defined data type",
        _ => {
            note_assumption("`strerror` calls most errors \"Unknown error\"");
            c"Unknown error"
        }
    }
}

models! {
    "__errno_location" =>
    pub extern "C" fn errno_location() -> *mut c_int {
        &raw mut ERRNO
    }

    "strerror" =>
    pub extern "C" fn strerror(code: c_int) -> *const u8 {
        text_of(code).as_ptr().cast()
    }

    "__xpg_strerror_r" =>
    pub unsafe extern "C" fn strerror_r(code: c_int, to: *mut u8, size: usize) -> c_int {
        if strlcpy(to, strerror(code), size) < size { 0 } else { ERANGE }
    }
}
