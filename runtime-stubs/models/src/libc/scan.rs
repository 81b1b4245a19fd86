//! `sscanf`.

use core::ffi::{c_int, c_long};
use core::ptr::null_mut;

use super::format::require_fitting_modifier;
use super::numbers::{digit, strtod, strtof};
use super::strings::strlen;
use super::variadic::{Arguments, VaList};
use crate::engine::*;

/// A longer number is not followed.
const LONGEST_FLOAT: usize = 400;

fn is_space(byte: u8) -> bool {
    (byte == b' ') | ((byte >= b'\t') & (byte <= b'\r'))
}

/// One conversion of a format.
struct Conversion {
    letter: u8,
    /// The most characters that it takes.
    width: usize,
    /// Of an integer that it stores, or zero if none is stated.
    size: usize,
    /// Null if it stores nothing.
    target: *mut u8,
    is_stored: bool,
    /// What follows `[`.
    set: *const u8,
}

impl Conversion {
    /// From after the `%`. Leaves `format` at its last character.
    unsafe fn read(format: &mut *const u8, arguments: &mut Arguments) -> Conversion {
        let is_stored = **format != b'*';
        let (mut at, mut width, mut size) = (at!(*format, !is_stored as usize), 0, 0);
        while digit(*at) < 10 {
            (width, at) = (width * 10 + digit(*at) as usize, at!(at, 1));
        }
        let modifier = at;
        loop {
            size = match (*at, size) {
                (b'h', 0) => 2,
                (b'h', _) => 1,
                (b'l', 0) => size_of::<c_long>(),
                (b'l' | b'j' | b'q', _) => 8,
                (b'z' | b't', _) => size_of::<usize>(),
                _ => break,
            };
            at = at!(at, 1);
        }
        require_fitting_modifier(modifier, at);
        let (letter, set) = (*at, at!(at, 1));
        if letter == b'[' {
            at = at!(set, 1 + (*set == b'^') as usize);
            while *at != b']' {
                at = at!(at, 1);
            }
        }
        *format = at;
        let target =
            if is_stored && letter != b'%' { arguments.next_pointer() } else { null_mut() };
        let width = match (width, letter) {
            (0, b'c') => 1,
            (0, _) => usize::MAX,
            _ => width,
        };
        Conversion { letter, width, size, target, is_stored, set }
    }

    /// Whether `%c`, `%s` or `%[` takes the byte.
    unsafe fn takes(&self, byte: u8) -> bool {
        if self.letter != b'[' {
            return (byte != 0) & ((self.letter == b'c') | !is_space(byte));
        }
        let is_negated = *self.set == b'^';
        let (mut at, mut is_member) = (at!(self.set, is_negated as usize), false);
        loop {
            is_member |= byte == *at;
            if *at!(at, 1) == b'-' && *at!(at, 2) != b']' && *at <= *at!(at, 2) {
                is_member |= (byte >= *at) & (byte <= *at!(at, 2));
                at = at!(at, 1);
            }
            at = at!(at, 1);
            if *at == b']' {
                return (byte != 0) & (is_member != is_negated);
            }
        }
    }

    /// Each of these three gives how many bytes it has taken, which is zero if they do not match.
    unsafe fn text(&self, input: *const u8) -> usize {
        if self.size != 0 {
            unsupported("`sscanf` of wide characters");
        }
        let mut len = 0;
        while len < self.width && self.takes(*at!(input, len)) {
            if self.is_stored {
                *at!(self.target, len) = *at!(input, len);
            }
            len += 1;
        }
        if self.is_stored && self.letter != b'c' && len > 0 {
            *at!(self.target, len) = 0;
        }
        len
    }

    unsafe fn integer(&self, input: *const u8, mut base: u8, has_binary: bool) -> usize {
        let byte = |index: usize| if index < self.width { *at!(input, index) } else { 0 };
        let is_negative = *input == b'-';
        let start = (is_negative | (*input == b'+')) as usize;
        let (mut len, mut magnitude, mut overflows) = (start, 0u64, false);
        if byte(len) == b'0' && matches!(base, 0 | 16) {
            let letter = byte(len + 1) | 0x20;
            if letter == b'x' || has_binary && base == 0 && letter == b'b' {
                (base, len) = (if letter == b'x' { 16 } else { 2 }, len + 2);
            } else if base == 0 {
                base = 8;
            }
        } else if base == 0 {
            base = 10;
        }
        while digit(byte(len)) < base {
            let (scaled, is_too_large) = magnitude.overflowing_mul(base as u64);
            let (sum, carries) = scaled.overflowing_add(digit(byte(len)) as u64);
            (magnitude, overflows, len) = (sum, overflows | is_too_large | carries, len + 1);
        }
        if len == start {
            return 0;
        }
        let bits = if self.size == 0 { c_int::BITS } else { 8 * self.size as u32 };
        let most = match self.letter {
            b'd' | b'i' => (u64::MAX >> (65 - bits)) + is_negative as u64,
            _ => u64::MAX >> (64 - bits),
        };
        if self.is_stored & (overflows | (magnitude > most)) {
            fail(
                "arithmetic",
                format_args!("a number that `sscanf` reads does not fit its variable"),
            );
        }
        self.store(if is_negative { magnitude.wrapping_neg() } else { magnitude });
        len
    }

    unsafe fn float(&self, input: *const u8) -> usize {
        let (mut copy, mut len) = ([0u8; LONGEST_FLOAT + 1], 0);
        while len < self.width
            && *at!(input, len) != 0
            && !is_space(*at!(input, len))
            && len < LONGEST_FLOAT
        {
            (copy[len], len) = (*at!(input, len), len + 1);
        }
        let (start, mut end) = (copy.as_ptr(), null_mut());
        let (double, single) = if self.size == 0 {
            (0.0, strtof(start, &mut end))
        } else {
            (strtod(start, &mut end), 0.0)
        };
        let used = end as usize - start as usize;
        // What becomes of a number that breaks off, as in `1e`, differs between releases of glibc.
        if used == LONGEST_FLOAT || used > 0 && matches!(copy[used] | 0x20, b'e' | b'i') {
            unsupported("`sscanf` of a float that is very long, or runs into a letter");
        }
        match self.size {
            _ if used == 0 || !self.is_stored => {}
            0 => *(self.target as *mut f32) = single,
            _ => *(self.target as *mut f64) = double,
        }
        used
    }

    /// What it has stored, after taking so many bytes, must not be among what `sscanf` reads.
    fn require_apart(&self, taken: usize, sources: &[(*const u8, usize); 2]) {
        let size = match self.letter {
            _ if !self.is_stored => return,
            b'%' => return,
            b'c' => taken,
            b's' | b'[' => taken + 1,
            // An `int` or a `float`.
            _ if self.size == 0 => 4,
            _ => self.size,
        };
        let [(text, text_size), (format, format_size)] = *sources;
        if membound_ranges_overlap(self.target, size, text, text_size)
            | membound_ranges_overlap(self.target, size, format, format_size)
        {
            fail("overlapping-copy", format_args!("`sscanf` stores into a string that it reads"));
        }
    }

    unsafe fn store(&self, number: u64) {
        match self.size {
            _ if !self.is_stored => {}
            0 | 4 => *(self.target as *mut u32) = number as u32,
            1 => *self.target = number as u8,
            2 => *(self.target as *mut u16) = number as u16,
            _ => *(self.target as *mut u64) = number,
        }
    }
}

unsafe fn skip_spaces(text: *const u8, mut used: usize) -> usize {
    while is_space(*at!(text, used)) {
        used += 1;
    }
    used
}

/// `has_binary` is whether `%i` knows the prefix `0b`, as in C23.
unsafe fn scan(
    text: *const u8,
    mut format: *const u8,
    mut arguments: Arguments,
    has_binary: bool,
) -> c_int {
    // glibc measures all of the text first.
    let sources = [(text, strlen(text) + 1), (format, strlen(format) + 1)];
    let (mut used, mut stored) = (0, 0);
    while *format != 0 {
        let (byte, mut conversion) = (*format, None);
        if byte == b'%' {
            format = at!(format, 1);
            conversion = Some(Conversion::read(&mut format, &mut arguments));
        }
        format = at!(format, 1);
        if is_space(byte)
            || matches!(&conversion, Some(it) if !matches!(it.letter, b'c' | b'[' | b'n'))
        {
            used = skip_spaces(text, used);
        }
        let input = at!(text, used);
        let taken = match &conversion {
            None if is_space(byte) => continue,
            Some(it) if it.letter == b'n' => {
                it.store(used as u64);
                it.require_apart(0, &sources);
                continue;
            }
            _ if *input == 0 => return if stored == 0 { -1 } else { stored },
            None | Some(Conversion { letter: b'%', .. }) => (*input == byte) as usize,
            Some(it) => match it.letter {
                b'c' | b's' | b'[' => it.text(input),
                b'd' | b'u' => it.integer(input, 10, false),
                b'i' => it.integer(input, 0, has_binary),
                b'o' => it.integer(input, 8, false),
                b'x' | b'X' => it.integer(input, 16, false),
                b'a' | b'A' | b'e'..=b'g' | b'E'..=b'G' => it.float(input),
                _ => unsupported("this conversion of `sscanf`"),
            },
        };
        if taken == 0 {
            return stored;
        }
        if let Some(it) = &conversion {
            it.require_apart(taken, &sources);
        }
        used += taken;
        stored += matches!(&conversion, Some(it) if it.is_stored && it.letter != b'%') as c_int;
    }
    stored
}

macro_rules! scanners {
    ($($name:literal $function:ident, $list_name:literal $with_list:ident, $has_binary:literal;)*) => {
        models! {$(
            $name =>
            pub unsafe extern "C" fn $function(text: *const u8, format: *const u8) -> c_int {
                scan(text, format, Arguments::own(), $has_binary)
            }

            $list_name =>
            pub unsafe extern "C" fn $with_list(text: *const u8, format: *const u8, list: *mut VaList) -> c_int {
                scan(text, format, Arguments::take(list), $has_binary)
            }
        )*}
    };
}

scanners! {
    "sscanf" sscanf, "vsscanf" vsscanf, false;
    "__isoc99_sscanf" sscanf_c99, "__isoc99_vsscanf" vsscanf_c99, false;
    "__isoc23_sscanf" sscanf_c23, "__isoc23_vsscanf" vsscanf_c23, true;
}
