//! The formats of `printf`.

use core::ffi::{c_int, c_long};
use core::ptr::{self, null_mut};

use super::errno::{EOVERFLOW, set_errno};
use super::float_format::{Digits, Form};
use super::strings::strnlen;
use super::variadic::Arguments;
use crate::engine::*;

/// Counts all of the text, and stores as much as it has room for.
pub struct Output {
    start: *mut u8,
    /// Without the terminator.
    room: usize,
    len: usize,
    /// How many bytes from the start are free of the strings that were read so far.
    unread: usize,
    is_stream: bool,
}

impl Output {
    /// Nobody reads it, but printing still reads what it prints.
    pub const STREAM: Output = Output { is_stream: true, ..Output::buffer(null_mut(), 0) };

    pub const fn buffer(start: *mut u8, room: usize) -> Output {
        Output { start, room, len: 0, unread: isize::MAX as usize, is_stream: false }
    }

    /// How many bytes are stored so far.
    pub fn stored(&self) -> usize {
        if self.len < self.room { self.len } else { self.room }
    }

    /// Ends the text with a zero.
    pub unsafe fn terminate(&self) {
        let stored = self.stored();
        if stored >= self.unread {
            fail("overlapping-copy", format_args!("a string is printed into its own buffer"));
        }
        *at!(self.start, stored) = 0;
    }

    /// What is read must not be written, whether before that or after.
    fn note_read(&mut self, from: *const u8, len: usize) {
        if !self.is_stream && membound_ranges_overlap(self.start, self.unread, from, len) {
            let has_start = membound_ranges_overlap(self.start, 1, from, len);
            self.unread = if has_start { 0 } else { from as usize - self.start as usize };
        }
    }

    fn fitting(&self, len: usize) -> usize {
        if len < self.room - self.len { len } else { self.room - self.len }
    }

    unsafe fn byte(&mut self, byte: u8) {
        if self.len < self.room {
            *at!(self.start, self.len) = byte;
        }
        self.len += 1;
    }

    unsafe fn bytes(&mut self, from: *const u8, len: usize) {
        if self.len < self.room {
            ptr::copy(from, at!(self.start, self.len), self.fitting(len));
        }
        self.len += len;
    }

    /// Repeats `byte` as often as `len` falls short of `wanted`.
    unsafe fn pad(&mut self, byte: u8, len: usize, wanted: usize) {
        if len < wanted {
            if self.len < self.room {
                ptr::write_bytes(at!(self.start, self.len), byte, self.fitting(wanted - len));
            }
            self.len += wanted - len;
        }
    }

    /// The last `count` digits. `ten` is the letter for that digit.
    unsafe fn digits(&mut self, value: u64, count: usize, base: u64, ten: u8) {
        if self.len < self.room {
            let (mut rest, mut done) = (value, 0);
            while done < count {
                let (digit, place) = ((rest % base) as u8, self.len + count - 1 - done);
                if place < self.room {
                    *at!(self.start, place) = digit + b'0' + (digit > 9) as u8 * (ten - b'9' - 1);
                }
                (rest, done) = (rest / base, done + 1);
            }
        }
        self.len += count;
    }
}

const NO_PRECISION: usize = usize::MAX;
/// With the digits before its point, a float then fits [`any_printed_length`].
const LONGEST_FIELD: usize = 65_000;

/// All that stands between `%` and the conversion's letter.
struct Specification {
    left_aligned: bool,
    zero_padded: bool,
    alternative: bool,
    /// What stands before a number that is not negative, or zero.
    plus: u8,
    width: usize,
    precision: usize,
    /// The size of an integer argument, or zero if none is stated.
    size: usize,
}

impl Specification {
    const PLAIN: Specification = Specification {
        left_aligned: false,
        zero_padded: false,
        alternative: false,
        plus: 0,
        width: 0,
        precision: NO_PRECISION,
        size: 0,
    };

    /// Leaves `format` at the conversion's letter.
    unsafe fn read(format: &mut *const u8, arguments: &mut Arguments) -> Specification {
        let mut this = Specification::PLAIN;
        loop {
            *format = at!(*format, 1);
            match **format {
                b'-' => this.left_aligned = true,
                b'0' => this.zero_padded = true,
                b'#' => this.alternative = true,
                b'+' => this.plus = b'+',
                b' ' if this.plus == 0 => this.plus = b' ',
                // The "C" locale groups no digits.
                b' ' | b'\'' => {}
                _ => break,
            }
        }
        let width = number(format, arguments);
        this.left_aligned |= width < 0;
        this.width = if width < 0 { -width } else { width } as usize;
        if **format == b'.' {
            *format = at!(*format, 1);
            let precision = number(format, arguments);
            this.precision = if precision < 0 { NO_PRECISION } else { precision as usize };
        }
        let modifier = *format;
        loop {
            this.size = match **format {
                b'h' => 2 - (this.size == 2) as usize,
                b'l' if this.size == 0 => size_of::<c_long>(),
                b'l' | b'j' | b'q' => 8,
                b'z' | b't' => size_of::<usize>(),
                _ => break,
            };
            *format = at!(*format, 1);
        }
        require_fitting_modifier(modifier, *format);
        this
    }

    unsafe fn signed(&self, arguments: &mut Arguments) -> i64 {
        match self.size {
            8 => arguments.next_integer(),
            2 => arguments.next_integer::<c_int>() as i16 as i64,
            1 => arguments.next_integer::<c_int>() as i8 as i64,
            _ => arguments.next_integer::<c_int>() as i64,
        }
    }

    unsafe fn unsigned(&self, arguments: &mut Arguments) -> u64 {
        match self.size {
            8 => arguments.next_integer(),
            2 => arguments.next_integer::<c_int>() as u16 as u64,
            1 => arguments.next_integer::<c_int>() as u8 as u64,
            _ => arguments.next_integer::<c_int>() as u32 as u64,
        }
    }

    /// Writes a field of `len` bytes after its `prefix`, in which a zero stands for nothing.
    unsafe fn field(
        &self,
        output: &mut Output,
        prefix: [u8; 2],
        len: usize,
        body: impl FnOnce(&mut Output),
    ) {
        let len = len + (prefix[0] != 0) as usize + (prefix[1] != 0) as usize;
        if !self.left_aligned && !self.zero_padded {
            output.pad(b' ', len, self.width);
        }
        if prefix[0] != 0 {
            output.byte(prefix[0]);
        }
        if prefix[1] != 0 {
            output.byte(prefix[1]);
        }
        if !self.left_aligned && self.zero_padded {
            output.pad(b'0', len, self.width);
        }
        body(output);
        if self.left_aligned {
            output.pad(b' ', len, self.width);
        }
    }

    unsafe fn text(&mut self, output: &mut Output, text: *const u8, len: usize) {
        self.zero_padded = false;
        self.field(output, [0, 0], len, |output| output.bytes(text, len));
    }

    unsafe fn integer(&mut self, output: &mut Output, prefix: [u8; 2], value: u64, letter: u8) {
        let (base, ten) = match letter {
            b'o' => (8, b'a'),
            b'x' | b'p' => (16, b'a'),
            b'X' => (16, b'A'),
            _ => (10, b'a'),
        };
        // A sum of comparisons, so that printing a symbolic number to a stream forks no state.
        let (mut count, mut power) = (((value != 0) | (self.precision != 0)) as usize, 1);
        while power <= u64::MAX / base {
            power *= base;
            count += (value >= power) as usize;
        }
        let mut least = 0;
        if self.precision != NO_PRECISION {
            (least, self.zero_padded) = (self.precision, false);
        }
        if self.alternative && letter == b'o' && least <= count {
            least = if value == 0 { 1 } else { count + 1 };
        }
        self.field(output, prefix, if count < least { least } else { count }, |output| {
            output.pad(b'0', count, least);
            output.digits(value, count, base, ten);
        });
    }

    unsafe fn float(&mut self, output: &mut Output, value: f64, letter: u8) {
        if output.is_stream {
            // Exact digits of a symbolic float are beyond any solver, and nobody reads these.
            output.len += any_printed_length() as usize;
            if self.width > LONGEST_FIELD
                || (self.precision > LONGEST_FIELD) & (self.precision != NO_PRECISION)
            {
                unsupported("printing a float with a width or precision above 65,000");
            }
            return;
        }
        let precision = if self.precision == NO_PRECISION { 6 } else { self.precision };
        let mut digits = Digits::of(value.abs(), letter, precision);
        if value.is_finite() {
            digits.finish(letter, if self.alternative { Form::Alternative } else { Form::Plain });
        }
        self.zero_padded &= value.is_finite();
        let (sign, text) = (if value.is_sign_negative() { b'-' } else { self.plus }, digits.text());
        self.field(output, [sign, 0], text.len(), |output| output.bytes(text.as_ptr(), text.len()));
    }

    unsafe fn convert(&mut self, output: &mut Output, letter: u8, arguments: &mut Arguments) {
        match letter {
            b'%' => output.byte(b'%'),
            b'd' | b'i' => {
                let value = self.signed(arguments);
                let sign = if value < 0 { b'-' } else { self.plus };
                self.integer(output, [sign, 0], value.unsigned_abs(), letter);
            }
            b'u' | b'o' | b'x' | b'X' => {
                let value = self.unsigned(arguments);
                let has_prefix = self.alternative && letter | 0x20 == b'x' && value != 0;
                self.integer(
                    output,
                    if has_prefix { [b'0', letter] } else { [0, 0] },
                    value,
                    letter,
                );
            }
            b'p' => match arguments.next_pointer() as usize {
                0 => self.text(output, c"(nil)".as_ptr().cast(), 5),
                address => self.integer(output, *b"0x", address as u64, letter),
            },
            b'c' if self.size == 0 => {
                let byte = arguments.next_integer::<c_int>() as u8;
                self.text(output, &byte, 1);
            }
            b's' if self.size == 0 => {
                let text = arguments.next_pointer();
                let len = strnlen(text, self.precision);
                output.note_read(text, len + (len < self.precision) as usize);
                self.text(output, text, len);
            }
            b'f' | b'F' | b'e' | b'E' | b'g' | b'G' => {
                self.float(output, arguments.next_float(), letter)
            }
            b'n' => match (self.size, arguments.next_pointer()) {
                (8, to) => *(to as *mut u64) = output.len as u64,
                (2, to) => *(to as *mut u16) = output.len as u16,
                (1, to) => *to = output.len as u8,
                (_, to) => *(to as *mut u32) = output.len as u32,
            },
            b'c' | b's' | b'C' | b'S' => unsupported("printing wide characters"),
            b'L' => unsupported("printing a `long double`"),
            b'$' => unsupported("a format that numbers its arguments"),
            b'a' | b'A' | b'b' | b'B' | b'm' | b'w' | b'I' | b'Z' => {
                unsupported("a format with `%a`, `%b`, `%m`, `%w`, `%I` or `%Z`")
            }
            _ => {
                let letter = letter.escape_ascii();
                fail(
                    "precondition",
                    format_args!("a format has the unknown conversion `%{letter}`"),
                )
            }
        }
    }
}

/// Writes what `%d` would, and no terminator.
pub unsafe fn print_int(output: &mut Output, value: c_int) {
    let sign = if value < 0 { b'-' } else { 0 };
    let mut plain = Specification::PLAIN;
    plain.integer(output, [sign, 0], value.unsigned_abs().into(), b'd');
}

/// glibc takes `%llf` for a `long double`. Only `l` may stand before the `letter` of a float.
pub unsafe fn require_fitting_modifier(modifier: *const u8, letter: *const u8) {
    let is_plain =
        modifier == letter || *modifier == b'l' && letter as usize - modifier as usize == 1;
    if !is_plain && matches!(*letter | 0x20, b'a' | b'e' | b'f' | b'g') {
        fail("precondition", format_args!("a format gives a float the length of an integer"));
    }
}

/// A width or a precision.
unsafe fn number(format: &mut *const u8, arguments: &mut Arguments) -> i64 {
    if **format == b'*' {
        *format = at!(*format, 1);
        return arguments.next_integer::<c_int>() as i64;
    }
    let mut number = 0;
    while (**format >= b'0') & (**format <= b'9') {
        number = number * 10 + (**format - b'0') as i64;
        if number > c_int::MAX as i64 {
            unsupported("a format with a width or precision above `INT_MAX`");
        }
        *format = at!(*format, 1);
    }
    number
}

/// Returns what `printf` does. It stores no terminator.
pub unsafe fn print(output: &mut Output, start: *const u8, mut arguments: Arguments) -> c_int {
    let mut format = start;
    while *format != 0 {
        if *format == b'%' {
            Specification::read(&mut format, &mut arguments).convert(
                output,
                *format,
                &mut arguments,
            );
        } else {
            output.byte(*format);
        }
        format = at!(format, 1);
    }
    output.note_read(start, format as usize - start as usize + 1);
    if output.len > c_int::MAX as usize {
        set_errno(EOVERFLOW);
        return -1;
    }
    output.len as c_int
}

models! {
    "membound.any_printed_length" =>
    pub fn any_printed_length() -> u16 {
        membound_nondet_u16(tag::UNSIGNED)
    }
}
