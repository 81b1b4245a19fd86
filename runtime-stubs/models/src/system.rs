//! std's system layer, with nothing outside the process.

use core::fmt::{self, Arguments};
use core::num::NonZero;
use std::ffi::{CStr, OsString};
use std::io::{Stderr, StderrLock, Stdout, StdoutLock};
use std::thread::{Thread, ThreadId};
use std::vec::{IntoIter, Vec};

use crate::engine::*;
use crate::libc::arguments::{argc, argv};

/// Output goes nowhere, but printing still reads what it prints.
struct Discard;

impl fmt::Write for Discard {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        // SAFETY: the pointer and length are those of one string.
        unsafe { membound_require_initialized(text.as_ptr(), text.len()) };
        Ok(())
    }
}

fn print<Guard>(message: Arguments<'_>, lock: fn() -> Guard) {
    membound_side_effect();
    let _guard = membound_locks_streams().then(lock);
    if fmt::write(&mut Discard, message).is_err() {
        panic!("a formatting trait implementation returned an error when the stream did not");
    }
}

/// Only the main thread may be the first to ask.
pub fn main_thread() -> Option<ThreadId> {
    static mut ID: Option<ThreadId> = None;
    // SAFETY: threads switch only at atomic accesses.
    unsafe {
        if membound_thread_number() == 0 {
            ID = Some(std::thread::current().id());
        }
        ID
    }
}

unsafe extern "Rust" {
    #[link_name = concat!("membound.real:", std_name!(THREAD_NAME))]
    safe fn real_thread_name(thread: &Thread) -> Option<&str>;
    #[link_name = concat!("membound.real:", std_name!(LOCK_STDOUT))]
    safe fn real_lock_stdout(stream: &Stdout) -> StdoutLock<'static>;
    #[link_name = concat!("membound.real:", std_name!(LOCK_STDERR))]
    safe fn real_lock_stderr(stream: &Stderr) -> StderrLock<'static>;
    #[link_name = concat!("membound.real:", std_name!(PARK))]
    safe fn real_park();
    #[link_name = concat!("membound.real:", std_name!(PARALLELISM))]
    safe fn real_parallelism() -> std::io::Result<NonZero<usize>>;
}

models! {
    /// std's start-up, which names the main thread, is not run.
    THREAD_NAME =>
    pub fn thread_name(thread: &Thread) -> Option<&str> {
        real_thread_name(thread).or_else(|| (main_thread() == Some(thread.id())).then_some("main"))
    }

    PRINT =>
    pub fn print_to_stdout(message: Arguments<'_>) {
        print(message, || std::io::stdout().lock())
    }

    EPRINT =>
    pub fn print_to_stderr(message: Arguments<'_>) {
        print(message, || std::io::stderr().lock())
    }

    LOCK_STDOUT =>
    pub fn lock_stdout(stream: &Stdout) -> StdoutLock<'static> {
        membound_may_hold_stream();
        real_lock_stdout(stream)
    }

    LOCK_STDERR =>
    pub fn lock_stderr(stream: &Stderr) -> StderrLock<'static> {
        membound_may_hold_stream();
        real_lock_stderr(stream)
    }

    /// std allows that, and the real one returns early too if other code has left a token.
    PARK =>
    pub fn park() {
        // A scope looks at its count of threads before it parks.
        if membound_has_threads() && !membound_is_in_scope_itself() {
            membound_needs_token();
        }
        if !membound_has_threads() || !membound_wakes_spuriously() {
            real_park()
        }
    }

    /// The real one reads the files of cgroups, which only a test has.
    PARALLELISM =>
    pub unsafe fn parallelism() -> std::io::Result<NonZero<usize>> {
        if membound_is_test() {
            return real_parallelism();
        }
        Ok(NonZero::new_unchecked(any_processor_count()))
    }

    /// Linux can be built for at most 8,192.
    "membound.any_processor_count" =>
    pub fn any_processor_count() -> usize {
        let count = membound_nondet_up_to(tag::UNSIGNED, 8192);
        membound_assume(count != 0);
        count
    }

    /// SipHash under symbolic keys is beyond any solver.
    RANDOM_KEYS =>
    pub fn hashmap_random_keys() -> (u64, u64) {
        let step = u64::from(membound_hash_seed()).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (0x243f_6a88_85a3_08d3 ^ step, 0x1319_8a2e_0370_7344)
    }

    REGISTER_DESTRUCTOR =>
    pub unsafe fn register_destructor(value: *mut u8, destructor: unsafe extern "C" fn(*mut u8)) {
        crate::libc::process::at_thread_exit(destructor, value, core::ptr::null_mut());
    }

    /// No thread has a stack for signals. The lock that std takes would only order the threads' ends.
    DROP_SIGNAL_STACK =>
    pub fn drop_signal_stack(_stack: *mut u8) {}

    DROP_HANDLER =>
    pub fn drop_handler(_handler: *mut u8) {}
}

/// `Args` and `ArgsOs` only wrap an iterator over a vector, but std has no public way to make one.
unsafe fn arguments_as<T>() -> T {
    if size_of::<T>() != size_of::<IntoIter<OsString>>() {
        unsupported(concat!("`", std_name!(ARGS), "` with this version of std"));
    }
    let mut list = Vec::new();
    while list.len() < argc() as usize {
        let text = CStr::from_ptr((*argv().add(list.len())).cast());
        list.push(OsString::from_encoded_bytes_unchecked(text.to_bytes().to_vec()));
    }
    core::mem::transmute_copy(&core::mem::ManuallyDrop::new(list.into_iter()))
}

models! {
    ARGS =>
    pub unsafe fn args() -> std::env::Args {
        arguments_as()
    }

    ARGS_OS =>
    pub unsafe fn args_os() -> std::env::ArgsOs {
        arguments_as()
    }
}
