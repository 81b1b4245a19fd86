//! The variables of the environment. In a harness each may be missing or hold any string, and a test
//! has those of the machine.

use core::ffi::c_int;
use core::ptr::{self, null_mut};

use super::errno::{EINVAL, failure};
use super::strings::{compare, strchr, strlen};
use crate::engine::*;

/// A variable that was asked for or set, and its value or null.
pub struct Variable {
    pub name: *const u8,
    pub value: *mut u8,
    pub next: *const Variable,
}

/// The latest first.
pub static mut VARIABLES: *const Variable = ptr::null();

/// Stands for glibc's array of them, which no lock guards from `getenv`.
#[cfg_attr(membound, unsafe(export_name = "unguarded environment"))]
static mut ENVIRONMENT: u8 = 0;

unsafe fn copy_of(text: *const u8) -> *mut u8 {
    let size = strlen(text) + 1;
    let copy = membound_allocate_surely(size, 1, Allocator::System);
    ptr::copy(text, copy, size);
    copy
}

unsafe fn remember(name: *const u8, value: *mut u8) -> *mut u8 {
    let (size, align) = const { (size_of::<Variable>(), align_of::<Variable>()) };
    let new = membound_allocate_surely(size, align, Allocator::System) as *mut Variable;
    *new = Variable { name: copy_of(name), value, next: VARIABLES };
    VARIABLES = new;
    value
}

unsafe fn is(name: *const u8, other: &core::ffi::CStr) -> bool {
    compare(name, other.as_ptr().cast(), usize::MAX) == 0
}

unsafe fn change(name: *const u8, value: *mut u8) -> c_int {
    if *name == 0 || strchr(name as *mut u8, b'='.into()) as usize != 0 {
        return failure(EINVAL);
    }
    (&raw mut ENVIRONMENT).write_volatile(0);
    remember(name, value);
    0
}

models! {
    "membound.any_variable" =>
    pub fn any_variable() -> *mut u8 {
        if membound_nondet_bool(tag::BOOL) { membound_given_string() } else { null_mut() }
    }

    /// A variable stays as it was first seen.
    "getenv" =>
    pub unsafe extern "C" fn getenv(name: *const u8) -> *mut u8 {
        (&raw const ENVIRONMENT).read_volatile();
        // With this one set, a fuzz target prints its input and runs nothing.
        if *name == 0 || membound_input_lengths() > 0 && is(name, c"RUST_LIBFUZZER_DEBUG_PATH") {
            return null_mut();
        }
        // std parses it before it starts a thread.
        if is(name, c"RUST_MIN_STACK") {
            note_assumption("the stack is large enough, so `RUST_MIN_STACK` is not set");
            return null_mut();
        }
        let mut known = VARIABLES;
        while known as usize != 0 {
            if compare((*known).name, name, usize::MAX) == 0 {
                return (*known).value;
            }
            known = (*known).next;
        }
        if !membound_is_test() {
            return remember(name, any_variable());
        }
        let found = membound_host(Host::Variable, name, strlen(name));
        remember(name, if found as usize == 0 { null_mut() } else { found.add(1).cast() })
    }

    "setenv" =>
    pub unsafe extern "C" fn setenv(name: *const u8, value: *const u8, overwrites: c_int) -> c_int {
        if overwrites == 0 && getenv(name) as usize != 0 { 0 } else { change(name, copy_of(value)) }
    }

    "unsetenv" =>
    pub unsafe extern "C" fn unsetenv(name: *const u8) -> c_int {
        change(name, null_mut())
    }
}
