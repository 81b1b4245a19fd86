//! `<stdio.h>`: printing to strings, to standard output and to standard error.

use core::ffi::c_int;
use core::ptr::null_mut;

use super::format::{Output, print};
use super::heap::malloc;
use super::strings::strlen;
use super::variadic::{Arguments, VaList};
use crate::engine::*;

/// A `FILE`, of which only the address matters.
type Stream = u8;

static mut OUTPUT_STREAM: Stream = 0;
static mut ERROR_STREAM: Stream = 0;

unsafe fn require_standard(stream: *mut Stream) {
    membound_require_readable(stream, 1);
    if stream != &raw mut OUTPUT_STREAM && stream != &raw mut ERROR_STREAM {
        unsupported("writing to a file: real input and output are not modelled");
    }
    note_assumption("writing to standard output and error succeeds");
    membound_side_effect();
}

unsafe fn to_stream(stream: *mut Stream, format: *const u8, arguments: Arguments) -> c_int {
    require_standard(stream);
    let mut output = Output::STREAM;
    print(&mut output, format, arguments)
}

unsafe fn to_buffer(to: *mut u8, size: usize, format: *const u8, arguments: Arguments) -> c_int {
    let mut output = Output::buffer(to, size - (size > 0) as usize);
    let len = print(&mut output, format, arguments);
    if size > 0 {
        output.terminate();
    }
    len
}

unsafe fn to_block(block: *mut *mut u8, format: *const u8, arguments: Arguments) -> c_int {
    let len = to_buffer(null_mut(), 0, format, arguments.copy());
    let text = if len < 0 { null_mut() } else { malloc(len as usize + 1) };
    if text as usize == 0 {
        return -1;
    }
    *block = text;
    to_buffer(text, usize::MAX, format, arguments)
}

models! {
    "stdout" =>
    pub static mut STDOUT: *mut Stream = &raw mut OUTPUT_STREAM;

    "stderr" =>
    pub static mut STDERR: *mut Stream = &raw mut ERROR_STREAM;

    "printf" =>
    pub unsafe extern "C" fn printf(format: *const u8) -> c_int {
        to_stream(STDOUT, format, Arguments::own())
    }

    "vprintf" =>
    pub unsafe extern "C" fn vprintf(format: *const u8, list: *mut VaList) -> c_int {
        to_stream(STDOUT, format, Arguments::take(list))
    }

    "fprintf" =>
    pub unsafe extern "C" fn fprintf(stream: *mut Stream, format: *const u8) -> c_int {
        to_stream(stream, format, Arguments::own())
    }

    "vfprintf" =>
    pub unsafe extern "C" fn vfprintf(stream: *mut Stream, format: *const u8, list: *mut VaList) -> c_int {
        to_stream(stream, format, Arguments::take(list))
    }

    "sprintf" =>
    pub unsafe extern "C" fn sprintf(to: *mut u8, format: *const u8) -> c_int {
        to_buffer(to, usize::MAX, format, Arguments::own())
    }

    "vsprintf" =>
    pub unsafe extern "C" fn vsprintf(to: *mut u8, format: *const u8, list: *mut VaList) -> c_int {
        to_buffer(to, usize::MAX, format, Arguments::take(list))
    }

    "snprintf" =>
    pub unsafe extern "C" fn snprintf(to: *mut u8, size: usize, format: *const u8) -> c_int {
        to_buffer(to, size, format, Arguments::own())
    }

    "vsnprintf" =>
    pub unsafe extern "C" fn vsnprintf(to: *mut u8, size: usize, format: *const u8, list: *mut VaList) -> c_int {
        to_buffer(to, size, format, Arguments::take(list))
    }

    "asprintf" =>
    pub unsafe extern "C" fn asprintf(block: *mut *mut u8, format: *const u8) -> c_int {
        to_block(block, format, Arguments::own())
    }

    "vasprintf" =>
    pub unsafe extern "C" fn vasprintf(block: *mut *mut u8, format: *const u8, list: *mut VaList) -> c_int {
        to_block(block, format, Arguments::take(list))
    }

    "puts" =>
    pub unsafe extern "C" fn puts(text: *const u8) -> c_int {
        require_standard(STDOUT);
        (strlen(text) as c_int) + 1
    }

    "fputs" =>
    pub unsafe extern "C" fn fputs(text: *const u8, stream: *mut Stream) -> c_int {
        require_standard(stream);
        strlen(text);
        1
    }

    "fputc" =>
    pub unsafe extern "C" fn fputc(byte: c_int, stream: *mut Stream) -> c_int {
        require_standard(stream);
        byte as u8 as c_int
    }

    "putc" =>
    pub unsafe extern "C" fn putc(byte: c_int, stream: *mut Stream) -> c_int {
        fputc(byte, stream)
    }

    "putchar" =>
    pub unsafe extern "C" fn putchar(byte: c_int) -> c_int {
        fputc(byte, STDOUT)
    }

    "fwrite" =>
    pub unsafe extern "C" fn fwrite(from: *const u8, size: usize, count: usize, stream: *mut Stream) -> usize {
        require_standard(stream);
        membound_require_initialized(from, size.saturating_mul(count));
        if size == 0 { 0 } else { count }
    }

    "fflush" =>
    pub unsafe extern "C" fn fflush(stream: *mut Stream) -> c_int {
        require_standard(if stream as usize == 0 { STDOUT } else { stream });
        0
    }

    "perror" =>
    pub unsafe extern "C" fn perror(text: *const u8) {
        if text as usize != 0 {
            fputs(text, STDERR);
        }
    }
}
