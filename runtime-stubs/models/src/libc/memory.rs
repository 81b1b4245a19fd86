//! The `mem*` functions.

use core::ffi::c_int;
use core::ptr::{self, null_mut};

use crate::engine::*;

/// Only the sign of a comparison is specified. This size shows up code that expects 1, or that
/// keeps the result in a byte.
pub const GREATER: c_int = 256;

models! {
    "memcmp" =>
    pub unsafe extern "C" fn memcmp(left: *const u8, right: *const u8, len: usize) -> c_int {
        membound_require_readable(left, len);
        membound_require_readable(right, len);
        let mut at = 0;
        while at < len {
            let (a, b) = (*left.wrapping_add(at), *right.wrapping_add(at));
            if a != b {
                return if a < b { -GREATER } else { GREATER };
            }
            at += 1;
        }
        0
    }

    "bcmp" =>
    pub unsafe extern "C" fn bcmp(left: *const u8, right: *const u8, len: usize) -> c_int {
        memcmp(left, right, len)
    }

    "memmove" =>
    pub unsafe extern "C" fn memmove(to: *mut u8, from: *const u8, len: usize) -> *mut u8 {
        ptr::copy(from, to, len);
        to
    }

    "memcpy" =>
    pub unsafe extern "C" fn memcpy(to: *mut u8, from: *const u8, len: usize) -> *mut u8 {
        memmove(to, from, len);
        if membound_overlap(to, from, len) {
            fail("overlapping-copy", format_args!("`memcpy` of {len} bytes between ranges that overlap"));
        }
        to
    }

    "memset" =>
    pub unsafe extern "C" fn memset(to: *mut u8, byte: c_int, len: usize) -> *mut u8 {
        ptr::write_bytes(to, byte as u8, len);
        to
    }

    /// It stops at the first match, so the bytes after that need not exist.
    "memchr" =>
    pub unsafe extern "C" fn memchr(start: *mut u8, byte: c_int, len: usize) -> *mut u8 {
        let mut at = 0;
        while at < len {
            let place = start.wrapping_add(at);
            if *place == byte as u8 {
                return place;
            }
            at += 1;
        }
        null_mut()
    }

    "memrchr" =>
    pub unsafe extern "C" fn memrchr(start: *mut u8, byte: c_int, mut len: usize) -> *mut u8 {
        membound_require_readable(start, len);
        while len > 0 {
            len -= 1;
            let place = start.wrapping_add(len);
            if *place == byte as u8 {
                return place;
            }
        }
        null_mut()
    }
}
