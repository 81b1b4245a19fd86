//! The `str*` functions, in the "C" locale.

use core::ffi::c_int;
use core::ptr::{self, null_mut};

use super::heap::malloc;
use crate::engine::*;

/// The bytes that a function writes must not be among those that it reads.
fn require_apart(function: &str, to: *const u8, written: usize, from: *const u8, read: usize) {
    if membound_ranges_overlap(to, written, from, read) {
        fail("overlapping-copy", format_args!("`{function}` between strings that overlap"));
    }
}

/// For a function that may have stopped before the end of its string. It comes after the function's
/// own reads, whose faults say more.
pub(super) unsafe fn require_terminator(text: *const u8) {
    if !membound_check_terminator(text) {
        strlen(text);
    }
}

/// Copies `len` bytes and ends them with a zero. Returns where that is.
unsafe fn put(to: *mut u8, from: *const u8, len: usize) -> *mut u8 {
    ptr::copy(from, to, len);
    let end = at!(to, len);
    *end = 0;
    end
}

/// Copies at most `size` bytes and fills up with zeros. Returns the end of the text.
unsafe fn put_padded(function: &str, to: *mut u8, from: *const u8, size: usize) -> *mut u8 {
    let len = strnlen(from, size);
    require_apart(function, to, size, from, len + (len < size) as usize);
    ptr::copy(from, to, len);
    ptr::write_bytes(at!(to, len), 0, size - len);
    at!(to, len)
}

unsafe fn duplicate(text: *const u8, len: usize) -> *mut u8 {
    let copy = malloc(len + 1);
    if copy as usize != 0 {
        put(copy, text, len);
    }
    copy
}

/// -1, 0 or 1. The functions that a program calls promise only the sign.
pub(super) unsafe fn compare(left: *const u8, right: *const u8, most: usize) -> c_int {
    let mut index = 0;
    while index < most {
        let (a, b) = (*at!(left, index), *at!(right, index));
        if a != b {
            return if a < b { -1 } else { 1 };
        }
        if a == 0 {
            break;
        }
        index += 1;
    }
    0
}

fn lower(byte: u8) -> u8 {
    byte | (((byte.wrapping_sub(b'A') < 26) as u8) << 5)
}

/// Whether `set`, of `len` bytes, has the byte. It does not branch on either.
unsafe fn has(set: *const u8, len: usize, byte: u8) -> bool {
    let (mut found, mut index) = (false, 0);
    while index < len {
        found |= *at!(set, index) == byte;
        index += 1;
    }
    found
}

#[cfg_attr(membound, unsafe(export_name = "unguarded state of strtok"))]
static mut NEXT_TOKEN: *mut u8 = null_mut();

models! {
    "strlen" =>
    pub unsafe extern "C" fn strlen(text: *const u8) -> usize {
        let known = membound_known_length(text);
        if known != usize::MAX {
            return known;
        }
        let mut len = 0;
        while *at!(text, len) != 0 {
            len += 1;
        }
        len
    }

    "strnlen" =>
    pub unsafe extern "C" fn strnlen(text: *const u8, most: usize) -> usize {
        let known = membound_known_length(text);
        if known != usize::MAX {
            return if known < most { known } else { most };
        }
        let mut len = 0;
        while len < most && *at!(text, len) != 0 {
            len += 1;
        }
        len
    }

    "strcmp" =>
    pub unsafe extern "C" fn strcmp(left: *const u8, right: *const u8) -> c_int {
        let order = strncmp(left, right, usize::MAX);
        require_terminator(left);
        require_terminator(right);
        order
    }

    "strcoll" =>
    pub unsafe extern "C" fn strcoll(left: *const u8, right: *const u8) -> c_int {
        strcmp(left, right)
    }

    "strncmp" =>
    pub unsafe extern "C" fn strncmp(left: *const u8, right: *const u8, most: usize) -> c_int {
        membound_any_with_sign(compare(left, right, most))
    }

    "strcasecmp" =>
    pub unsafe extern "C" fn strcasecmp(left: *const u8, right: *const u8) -> c_int {
        let order = strncasecmp(left, right, usize::MAX);
        require_terminator(left);
        require_terminator(right);
        order
    }

    "strncasecmp" =>
    pub unsafe extern "C" fn strncasecmp(left: *const u8, right: *const u8, most: usize) -> c_int {
        let mut index = 0;
        while index < most {
            let (a, b) = (lower(*at!(left, index)), lower(*at!(right, index)));
            if a != b {
                return membound_any_with_sign(if a < b { -1 } else { 1 });
            }
            if a == 0 {
                break;
            }
            index += 1;
        }
        0
    }

    "strcpy" =>
    pub unsafe extern "C" fn strcpy(to: *mut u8, from: *const u8) -> *mut u8 {
        let size = strlen(from) + 1;
        require_apart("strcpy", to, size, from, size);
        ptr::copy(from, to, size);
        to
    }

    "stpcpy" =>
    pub unsafe extern "C" fn stpcpy(to: *mut u8, from: *const u8) -> *mut u8 {
        let len = strlen(from);
        require_apart("stpcpy", to, len + 1, from, len + 1);
        put(to, from, len)
    }

    "strncpy" =>
    pub unsafe extern "C" fn strncpy(to: *mut u8, from: *const u8, size: usize) -> *mut u8 {
        put_padded("strncpy", to, from, size);
        to
    }

    "stpncpy" =>
    pub unsafe extern "C" fn stpncpy(to: *mut u8, from: *const u8, size: usize) -> *mut u8 {
        put_padded("stpncpy", to, from, size)
    }

    "strcat" =>
    pub unsafe extern "C" fn strcat(to: *mut u8, from: *const u8) -> *mut u8 {
        let (old, added) = (strlen(to), strlen(from));
        require_apart("strcat", to, old + added + 1, from, added + 1);
        ptr::copy(from, at!(to, old), added + 1);
        to
    }

    "strncat" =>
    pub unsafe extern "C" fn strncat(to: *mut u8, from: *const u8, most: usize) -> *mut u8 {
        let (old, added) = (strlen(to), strnlen(from, most));
        require_apart("strncat", at!(to, old), added + 1, from, added + (added < most) as usize);
        put(at!(to, old), from, added);
        to
    }

    "strlcpy" =>
    pub unsafe extern "C" fn strlcpy(to: *mut u8, from: *const u8, size: usize) -> usize {
        let len = strlen(from);
        if size > 0 {
            let kept = if len < size { len } else { size - 1 };
            require_apart("strlcpy", to, kept + 1, from, len + 1);
            put(to, from, kept);
        }
        len
    }

    "strlcat" =>
    pub unsafe extern "C" fn strlcat(to: *mut u8, from: *const u8, size: usize) -> usize {
        let old = strnlen(to, size);
        old + strlcpy(at!(to, old), from, size - old)
    }

    "strdup" =>
    pub unsafe extern "C" fn strdup(text: *const u8) -> *mut u8 {
        duplicate(text, strlen(text))
    }

    "strndup" =>
    pub unsafe extern "C" fn strndup(text: *const u8, most: usize) -> *mut u8 {
        duplicate(text, strnlen(text, most))
    }

    "strchrnul" =>
    pub unsafe extern "C" fn strchrnul(text: *mut u8, byte: c_int) -> *mut u8 {
        let mut found = text;
        while (*found != byte as u8) & (*found != 0) {
            found = at!(found, 1);
        }
        require_terminator(text);
        found
    }

    "strchr" =>
    pub unsafe extern "C" fn strchr(text: *mut u8, byte: c_int) -> *mut u8 {
        let found = strchrnul(text, byte);
        if *found == byte as u8 { found } else { null_mut() }
    }

    "strrchr" =>
    pub unsafe extern "C" fn strrchr(text: *mut u8, byte: c_int) -> *mut u8 {
        super::memory::memrchr(text, byte, strlen(text) + 1)
    }

    "strstr" =>
    pub unsafe extern "C" fn strstr(text: *mut u8, part: *const u8) -> *mut u8 {
        let (len, mut found) = (strlen(part), text);
        while compare(found, part, len) != 0 {
            if *found == 0 {
                return null_mut();
            }
            found = at!(found, 1);
        }
        // For an empty `part`, nothing else has looked at it.
        membound_require_readable(text, 1);
        require_terminator(text);
        found
    }

    "strspn" =>
    pub unsafe extern "C" fn strspn(text: *const u8, accepted: *const u8) -> usize {
        let (count, mut len) = (strlen(accepted), 0);
        while has(accepted, count, *at!(text, len)) {
            len += 1;
        }
        require_terminator(text);
        len
    }

    "strcspn" =>
    pub unsafe extern "C" fn strcspn(text: *const u8, rejected: *const u8) -> usize {
        let (count, mut len) = (strlen(rejected) + 1, 0);
        while !has(rejected, count, *at!(text, len)) {
            len += 1;
        }
        require_terminator(text);
        len
    }

    "strpbrk" =>
    pub unsafe extern "C" fn strpbrk(text: *mut u8, wanted: *const u8) -> *mut u8 {
        let found = at!(text, strcspn(text, wanted));
        if *found == 0 { null_mut() } else { found }
    }

    "strtok_r" =>
    pub unsafe extern "C" fn strtok_r(text: *mut u8, separators: *const u8, next: *mut *mut u8) -> *mut u8 {
        let text = if text as usize == 0 { *next } else { text };
        let token = at!(text, strspn(text, separators));
        let mut end = at!(token, strcspn(token, separators));
        let is_empty = *token == 0;
        if *end != 0 {
            *end = 0;
            end = at!(end, 1);
        }
        *next = end;
        if is_empty { null_mut() } else { token }
    }

    "strtok" =>
    pub unsafe extern "C" fn strtok(text: *mut u8, separators: *const u8) -> *mut u8 {
        strtok_r(text, separators, &raw mut NEXT_TOKEN)
    }

    "strsep" =>
    pub unsafe extern "C" fn strsep(next: *mut *mut u8, separators: *const u8) -> *mut u8 {
        let token = *next;
        if token as usize != 0 {
            *next = strpbrk(token, separators);
            if *next as usize != 0 {
                **next = 0;
                *next = at!(*next, 1);
            }
        }
        token
    }
}
