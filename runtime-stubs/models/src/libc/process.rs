//! How a program ends.

use core::ffi::c_int;
use core::ptr::null_mut;

use super::threads::outlive_others;
use crate::engine::*;

type Run = unsafe extern "C" fn(*mut u8);

struct Handler {
    run: Run,
    value: *mut u8,
    next: *mut Handler,
}

/// The destructors of thread-locals. All lists have the newest first.
static mut AT_THREAD_EXIT: *mut Handler = null_mut();
/// `atexit` handlers, and the destructors of C++ statics.
static mut AT_EXIT: *mut Handler = null_mut();
/// The functions of `.fini_array`.
static mut DESTRUCTORS: *mut Handler = null_mut();
/// Whether the current thread has called `exit`, or returned from `main`.
static mut IS_EXITING: bool = false;

/// `cargo test` fails on any status but 0, whatever the test expects. It sees only the lowest byte.
fn end_with(status: c_int) -> ! {
    if membound_is_test() && status as u8 != 0 {
        fail("assertion", format_args!("the test ends the process with status {status}"));
    }
    // libFuzzer takes any exit for a crash.
    if membound_input_lengths() != 0 {
        fail("assertion", format_args!("the fuzz target ends the process with status {status}"));
    }
    membound_exit()
}

unsafe fn register(list: *mut *mut Handler, run: Run, value: *mut u8) -> c_int {
    let (size, align) = const { (size_of::<Handler>(), align_of::<Handler>()) };
    let entry = membound_allocate_surely(size, align, Allocator::System) as *mut Handler;
    *entry = Handler { run, value, next: *list };
    *list = entry;
    0
}

unsafe fn run_all(list: *mut *mut Handler) {
    while *list as usize != 0 {
        let entry = *list;
        let Handler { run, value, next } = *entry;
        *list = next;
        membound_free(
            entry as *mut u8,
            size_of::<Handler>(),
            align_of::<Handler>(),
            Allocator::System,
        );
        run(value);
    }
}

pub unsafe fn destroy_thread_locals() {
    run_all(own!(AT_THREAD_EXIT: *mut Handler));
}

unsafe extern "C" fn call_without_argument(function: *mut u8) {
    core::mem::transmute::<*mut u8, unsafe extern "C" fn()>(function)()
}

models! {
    "__cxa_thread_atexit_impl" =>
    pub unsafe extern "C" fn at_thread_exit(run: Run, value: *mut u8, _library: *mut u8) -> c_int {
        register(own!(AT_THREAD_EXIT: *mut Handler), run, value)
    }

    "__cxa_thread_atexit" =>
    pub unsafe extern "C" fn cxx_at_thread_exit(run: Run, value: *mut u8, _library: *mut u8) -> c_int {
        register(own!(AT_THREAD_EXIT: *mut Handler), run, value)
    }

    "__cxa_atexit" =>
    pub unsafe extern "C" fn cxx_at_exit(run: Run, value: *mut u8, _library: *mut u8) -> c_int {
        register(&raw mut AT_EXIT, run, value)
    }

    "atexit" =>
    pub unsafe extern "C" fn at_exit(function: *mut u8) -> c_int {
        register(&raw mut AT_EXIT, call_without_argument, function)
    }

    "membound.add_destructor" =>
    pub unsafe extern "C" fn add_destructor(function: *mut u8) {
        register(&raw mut DESTRUCTORS, call_without_argument, function);
    }

    /// The engine calls this after the harness, before it looks for leaks.
    "membound.finish" =>
    pub unsafe extern "C" fn finish() {
        let is_exiting = own!(IS_EXITING: bool);
        // C17 7.22.4.4p2.
        if *is_exiting {
            fail("precondition", format_args!("`exit` is called while the program is exiting"));
        }
        *is_exiting = true;
        destroy_thread_locals();
        run_all(&raw mut AT_EXIT);
        run_all(&raw mut DESTRUCTORS);
        // A destructor may register a handler too.
        run_all(&raw mut AT_EXIT);
        outlive_others();
        if AT_EXIT as usize != 0 {
            unsupported("a thread that registers an exit handler while the program ends");
        }
    }

    "exit" =>
    pub unsafe extern "C" fn exit(status: c_int) -> ! {
        finish();
        end_with(status)
    }

    "_exit" =>
    pub unsafe extern "C" fn exit_at_once(status: c_int) -> ! {
        outlive_others();
        end_with(status)
    }

    "_Exit" =>
    pub unsafe extern "C" fn exit_at_once_c99(status: c_int) -> ! {
        outlive_others();
        end_with(status)
    }

    "abort" =>
    pub extern "C" fn abort() -> ! {
        fail("panic", format_args!("the program aborts"))
    }
}
