//! Numbers from text, and the small integer functions.

use core::ffi::{c_int, c_long, c_longlong, c_ulong, c_ulonglong};
use core::ptr::null_mut;
use core::str::FromStr;

use super::errno::{EINVAL, ERANGE, set_errno};
use super::strings::{require_terminator, strncasecmp};
use crate::engine::*;

/// A number that is too large for any base's digit.
const NO_DIGIT: u8 = 36;

pub(super) fn digit(byte: u8) -> u8 {
    let letter = byte | 0x20;
    if (byte >= b'0') & (byte <= b'9') {
        byte - b'0'
    } else if (letter >= b'a') & (letter <= b'z') {
        letter - (b'a' - 10)
    } else {
        NO_DIGIT
    }
}

/// Where the digits start after the white space and the sign, and whether that was a minus.
unsafe fn skip_to_digits(text: *const u8) -> (usize, bool) {
    let mut index = 0;
    loop {
        let byte = *at!(text, index);
        if !((byte == b' ') | ((byte >= b'\t') & (byte <= b'\r'))) {
            return (index + ((byte == b'-') | (byte == b'+')) as usize, byte == b'-');
        }
        index += 1;
    }
}

#[derive(Clone, Copy)]
enum Standard {
    C99,
    /// It adds the prefix `0b`.
    C23,
}

struct Integer {
    /// Meaningless if it overflows.
    magnitude: u64,
    is_negative: bool,
    overflows: bool,
}

/// Whether `0` and this letter start a number in this base.
unsafe fn has_prefix(text: *const u8, letter: u8, base: u8) -> bool {
    *text == b'0' && *at!(text, 1) | 0x20 == letter && digit(*at!(text, 2)) < base
}

unsafe fn parse(text: *const u8, end: *mut *mut u8, base: c_int, standard: Standard) -> Integer {
    if (base < 0) | (base == 1) | (base > 36) {
        set_errno(EINVAL);
        return Integer { magnitude: 0, is_negative: false, overflows: false };
    }
    let (mut index, is_negative) = skip_to_digits(text);
    let (mut base, first) = (base as u8, at!(text, index));
    if (base == 0 || base == 16) && has_prefix(first, b'x', 16) {
        (base, index) = (16, index + 2);
    } else if matches!((standard, base), (Standard::C23, 0 | 2)) && has_prefix(first, b'b', 2) {
        (base, index) = (2, index + 2);
    } else if base == 0 {
        base = if *first == b'0' { 8 } else { 10 };
    }
    let (mut magnitude, mut overflows, mut used) = (0u64, false, 0);
    loop {
        let value = digit(*at!(text, index));
        if value >= base {
            break;
        }
        let (scaled, too_large) = magnitude.overflowing_mul(base as u64);
        let (sum, carries) = scaled.overflowing_add(value as u64);
        (magnitude, overflows) = (sum, overflows | too_large | carries);
        index += 1;
        used = index;
    }
    require_terminator(text);
    if end as usize != 0 {
        *end = at!(text, used);
    }
    Integer { magnitude, is_negative, overflows }
}

impl Integer {
    fn fits_signed(&self, most: i64) -> bool {
        !self.overflows & (self.magnitude <= most as u64 + self.is_negative as u64)
    }

    fn wrapped(&self) -> u64 {
        if self.is_negative { self.magnitude.wrapping_neg() } else { self.magnitude }
    }

    fn signed(&self, most: i64) -> i64 {
        if self.fits_signed(most) {
            return self.wrapped() as i64;
        }
        set_errno(ERANGE);
        if self.is_negative { -most - 1 } else { most }
    }

    fn unsigned(&self, most: u64) -> u64 {
        if self.overflows | (self.magnitude > most) {
            set_errno(ERANGE);
            return most;
        }
        self.wrapped()
    }
}

macro_rules! strto {
    ($($name:literal $function:ident: $result:ty, $clamp:ident, $standard:ident;)*) => {
        models! {$(
            $name =>
            pub unsafe extern "C" fn $function(text: *const u8, end: *mut *mut u8, base: c_int) -> $result {
                parse(text, end, base, Standard::$standard).$clamp(<$result>::MAX as _) as _
            }
        )*}
    };
}

strto! {
    "strtol" strtol: c_long, signed, C99;
    "strtoul" strtoul: c_ulong, unsigned, C99;
    "strtoll" strtoll: c_longlong, signed, C99;
    "strtoull" strtoull: c_ulonglong, unsigned, C99;
    "strtoimax" strtoimax: i64, signed, C99;
    "strtoumax" strtoumax: u64, unsigned, C99;
    "__isoc23_strtol" strtol_c23: c_long, signed, C23;
    "__isoc23_strtoul" strtoul_c23: c_ulong, unsigned, C23;
    "__isoc23_strtoll" strtoll_c23: c_longlong, signed, C23;
    "__isoc23_strtoull" strtoull_c23: c_ulonglong, unsigned, C23;
    "__isoc23_strtoimax" strtoimax_c23: i64, signed, C23;
    "__isoc23_strtoumax" strtoumax_c23: u64, unsigned, C23;
}

/// C leaves each of these undefined where its result does not fit.
macro_rules! by_type {
    ($($type:ty: $ato_name:literal $ato:ident, $abs_name:literal $abs:ident;)*) => {
        models! {$(
            $ato_name =>
            pub unsafe extern "C" fn $ato(text: *const u8) -> $type {
                let integer = parse(text, null_mut(), 10, Standard::C99);
                if !integer.fits_signed(<$type>::MAX as _) {
                    fail("arithmetic", format_args!("the result of `{}` overflows", $ato_name));
                }
                integer.wrapped() as _
            }

            $abs_name =>
            pub extern "C" fn $abs(value: $type) -> $type {
                if value == <$type>::MIN {
                    fail("arithmetic", format_args!("`{}` of {value} overflows", $abs_name));
                }
                if value < 0 { -value } else { value }
            }
        )*}
    };
}

by_type! {
    c_int: "atoi" atoi, "abs" abs;
    c_long: "atol" atol, "labs" labs;
    c_longlong: "atoll" atoll, "llabs" llabs;
}

/// Moves past decimal digits, and says whether one was not zero.
unsafe fn skip_digits(text: *const u8, index: &mut usize) -> bool {
    let mut has_value = false;
    while digit(*at!(text, *index)) < 10 {
        has_value |= *at!(text, *index) != b'0';
        *index += 1;
    }
    has_value
}

/// The length of the unsigned float that starts `text`, and whether it is finite and not zero.
unsafe fn float_length(text: *const u8) -> (usize, bool) {
    for word in [&b"infinity"[..], b"inf", b"nan"] {
        if strncasecmp(text, word.as_ptr(), word.len()) == 0 {
            if word == b"nan" && *at!(text, 3) == b'(' {
                unsupported("`strtod` of a NaN with a payload");
            }
            return (word.len(), false);
        }
    }
    if strncasecmp(text, c"0x".as_ptr().cast(), 2) == 0 {
        unsupported("`strtod` of a hexadecimal number");
    }
    let mut len = 0;
    let mut has_value = skip_digits(text, &mut len);
    let has_point = *at!(text, len) == b'.';
    if has_point {
        len += 1;
        has_value |= skip_digits(text, &mut len);
    }
    if len == has_point as usize {
        return (0, false);
    }
    if *at!(text, len) | 0x20 == b'e' {
        let mut end = len + 1 + matches!(*at!(text, len + 1), b'+' | b'-') as usize;
        if digit(*at!(text, end)) < 10 {
            skip_digits(text, &mut end);
            len = end;
        }
    }
    (len, has_value)
}

unsafe fn parse_float<F>(text: *const u8, end: *mut *mut u8, is_normal: fn(F) -> bool) -> F
where
    F: FromStr + Default + Copy + core::ops::Neg<Output = F>,
{
    let (start, is_negative) = skip_to_digits(text);
    let (len, has_value) = float_length(at!(text, start));
    require_terminator(text);
    if end as usize != 0 {
        *end = at!(text, if len == 0 { 0 } else { start + len });
    }
    let digits = core::str::from_utf8_unchecked(core::slice::from_raw_parts(at!(text, start), len));
    let Ok(value) = digits.parse::<F>() else { return F::default() };
    if has_value && !is_normal(value) {
        set_errno(ERANGE);
    }
    if is_negative { -value } else { value }
}

models! {
    "strtod" =>
    pub unsafe extern "C" fn strtod(text: *const u8, end: *mut *mut u8) -> f64 {
        parse_float(text, end, f64::is_normal)
    }

    "strtof" =>
    pub unsafe extern "C" fn strtof(text: *const u8, end: *mut *mut u8) -> f32 {
        parse_float(text, end, f32::is_normal)
    }

    "atof" =>
    pub unsafe extern "C" fn atof(text: *const u8) -> f64 {
        strtod(text, null_mut())
    }

    "htons" => pub extern "C" fn htons(value: u16) -> u16 { value.to_be() }
    "ntohs" => pub extern "C" fn ntohs(value: u16) -> u16 { u16::from_be(value) }
    "htonl" => pub extern "C" fn htonl(value: u32) -> u32 { value.to_be() }
    "ntohl" => pub extern "C" fn ntohl(value: u32) -> u32 { u32::from_be(value) }

    "ffs" =>
    pub extern "C" fn ffs(value: c_int) -> c_int {
        if value == 0 { 0 } else { value.trailing_zeros() as c_int + 1 }
    }
}
