//! The arguments of C's `main`.

use core::ffi::c_int;
use core::mem::transmute;
use core::ptr::null_mut;

use crate::engine::*;

type Strings = *mut *mut u8;

static mut NAME: [u8; 8] = *b"program\0";
static mut ENVIRONMENT: *mut u8 = null_mut();

/// It keeps the strings from being leaks, wherever the program moves the pointers to them.
static mut KEPT: [Strings; 2] = [null_mut(); 2];

/// The kernel maps it, so to free it is a fault.
fn memory(size: usize, align: usize) -> *mut u8 {
    membound_allocate_surely(size, align, Allocator::Mmap)
}

models! {
    "membound::any_argc" =>
    pub fn any_argc(most_arguments: usize) -> usize {
        let count = membound_nondet_up_to(tag::UNSIGNED, most_arguments + 1);
        membound_assume(count > 0);
        count
    }

    "membound::any_argument" =>
    pub unsafe fn any_argument(longest: usize) -> *mut u8 {
        let len = membound_nondet_up_to(tag::LENGTH, longest);
        let (text, mut index) = (memory(len + 1, 1), 0);
        while index < len {
            let byte = membound_nondet_u8(tag::UNSIGNED);
            membound_assume(byte != 0);
            *at!(text, index) = byte;
            index += 1;
        }
        *at!(text, len) = 0;
        text
    }

    /// The engine calls this in place of a `main` that has two or three `parameters`.
    "membound.call_main" =>
    pub unsafe extern "C-unwind" fn call_main(main: *const (), parameters: usize, most: usize, longest: usize) {
        const WORD: usize = size_of::<usize>();
        let count = any_argc(most);
        let (argv, kept) = (memory((count + 1) * WORD, WORD), memory(count * WORD, WORD));
        KEPT = [argv as Strings, kept as Strings];
        let mut index = 0;
        while index < count {
            let text = if index == 0 { &raw mut NAME as *mut u8 } else { any_argument(longest) };
            *(at!(argv, index * WORD) as Strings) = text;
            *(at!(kept, index * WORD) as Strings) = text;
            index += 1;
        }
        *(at!(argv, count * WORD) as Strings) = null_mut();
        // A model may ignore a result, whatever its type.
        type Two = unsafe extern "C-unwind" fn(c_int, *mut u8);
        type Three = unsafe extern "C-unwind" fn(c_int, *mut u8, Strings);
        match parameters {
            2 => transmute::<*const (), Two>(main)(count as c_int, argv),
            _ => transmute::<*const (), Three>(main)(count as c_int, argv, &raw mut ENVIRONMENT),
        }
    }
}
