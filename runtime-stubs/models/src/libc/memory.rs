//! The `mem*` functions.

use core::ffi::c_int;
use core::ptr::{self, null_mut};

use crate::engine::*;

/// -1, 0 or 1. The functions that a program calls promise only the sign.
unsafe fn compare(left: *const u8, right: *const u8, len: usize) -> c_int {
    membound_require_readable(left, len);
    membound_require_readable(right, len);
    let mut index = 0;
    while index < len {
        let (a, b) = (*at!(left, index), *at!(right, index));
        if a != b {
            return if a < b { -1 } else { 1 };
        }
        index += 1;
    }
    0
}

models! {
    "memcmp" =>
    pub unsafe extern "C" fn memcmp(left: *const u8, right: *const u8, len: usize) -> c_int {
        membound_any_with_sign(compare(left, right, len))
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

    "mempcpy" =>
    pub unsafe extern "C" fn mempcpy(to: *mut u8, from: *const u8, len: usize) -> *mut u8 {
        at!(memcpy(to, from, len), len)
    }

    "memccpy" =>
    pub unsafe extern "C" fn memccpy(to: *mut u8, from: *mut u8, byte: c_int, len: usize) -> *mut u8 {
        let last = memchr(from, byte, len);
        if last as usize == 0 {
            memcpy(to, from, len);
            return null_mut();
        }
        mempcpy(to, from, last as usize - from as usize + 1)
    }

    "bzero" =>
    pub unsafe extern "C" fn bzero(to: *mut u8, len: usize) {
        ptr::write_bytes(to, 0, len);
    }

    "explicit_bzero" =>
    pub unsafe extern "C" fn explicit_bzero(to: *mut u8, len: usize) {
        ptr::write_bytes(to, 0, len);
    }

    "memmem" =>
    pub unsafe extern "C" fn memmem(start: *mut u8, len: usize, part: *const u8, part_len: usize) -> *mut u8 {
        membound_require_readable(start, len);
        let mut index = 0;
        while part_len <= len && index <= len - part_len {
            if compare(at!(start, index), part, part_len) == 0 {
                return at!(start, index);
            }
            index += 1;
        }
        null_mut()
    }

    "memset" =>
    pub unsafe extern "C" fn memset(to: *mut u8, byte: c_int, len: usize) -> *mut u8 {
        ptr::write_bytes(to, byte as u8, len);
        to
    }

    /// It stops at the first match, so the bytes after that need not exist.
    "memchr" =>
    pub unsafe extern "C" fn memchr(start: *mut u8, byte: c_int, len: usize) -> *mut u8 {
        let mut index = 0;
        while index < len {
            let place = at!(start, index);
            if *place == byte as u8 {
                return place;
            }
            index += 1;
        }
        null_mut()
    }

    "memrchr" =>
    pub unsafe extern "C" fn memrchr(start: *mut u8, byte: c_int, mut len: usize) -> *mut u8 {
        membound_require_readable(start, len);
        while len > 0 {
            len -= 1;
            let place = at!(start, len);
            if *place == byte as u8 {
                return place;
            }
        }
        null_mut()
    }
}
