//! std's system layer, for one thread with nothing outside it.

use core::fmt::{self, Arguments};

use crate::engine::*;

/// Output goes nowhere, but printing still reads what it prints.
struct Discard;

impl fmt::Write for Discard {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        // SAFETY: the pointer and length are those of one string.
        unsafe {
            membound_require_readable(text.as_ptr(), text.len());
            crate::preconditions::require_initialized(text.as_ptr(), text.len());
        }
        Ok(())
    }
}

fn print(message: Arguments<'_>) {
    if fmt::write(&mut Discard, message).is_err() {
        panic!("a formatting trait implementation returned an error when the stream did not");
    }
}

models! {
    PRINT =>
    pub fn print_to_stdout(message: Arguments<'_>) {
        print(message)
    }

    EPRINT =>
    pub fn print_to_stderr(message: Arguments<'_>) {
        print(message)
    }

    /// SipHash under symbolic keys is beyond any solver.
    RANDOM_KEYS =>
    pub fn hashmap_random_keys() -> (u64, u64) {
        note_assumption("the seeds of `HashMap` and `HashSet` are fixed");
        (0x243f_6a88_85a3_08d3, 0x1319_8a2e_0370_7344)
    }

    REGISTER_DESTRUCTOR =>
    pub unsafe fn register_destructor(value: *mut u8, destructor: unsafe extern "C" fn(*mut u8)) {
        crate::libc::process::at_thread_exit(destructor, value, core::ptr::null_mut());
    }

    SPAWN_THREAD =>
    pub fn spawn_thread(_stack_size: usize, _start: *mut u8) -> (usize, *mut u8) {
        unsupported("spawning a thread: only single-threaded code is checked")
    }
}

#[cfg(any(membound_std, not(membound)))]
unsafe extern "Rust" {
    #[link_name = concat!("membound.real:", std_name!(ARGS))]
    safe fn real_args() -> std::env::Args;
    #[link_name = concat!("membound.real:", std_name!(ARGS_OS))]
    safe fn real_args_os() -> std::env::ArgsOs;
}

#[cfg(any(membound_std, not(membound)))]
const NO_ARGUMENTS: &str = "the program is given no arguments, not even its name";

#[cfg(any(membound_std, not(membound)))]
models! {
    ARGS =>
    pub fn args() -> std::env::Args {
        note_assumption(NO_ARGUMENTS);
        real_args()
    }

    ARGS_OS =>
    pub fn args_os() -> std::env::ArgsOs {
        note_assumption(NO_ARGUMENTS);
        real_args_os()
    }
}
