//! How a program ends.

use core::ffi::c_int;
use core::ptr::null_mut;

use super::heap::{free, malloc};
use crate::engine::*;

struct Destructor {
    run: unsafe extern "C" fn(*mut u8),
    value: *mut u8,
    next: *mut Destructor,
}

/// The newest first.
static mut DESTRUCTORS: *mut Destructor = null_mut();

models! {
    "__cxa_thread_atexit_impl" =>
    pub unsafe extern "C" fn at_thread_exit(run: unsafe extern "C" fn(*mut u8), value: *mut u8, _library: *mut u8) -> c_int {
        let entry = malloc(size_of::<Destructor>()).cast::<Destructor>();
        *entry = Destructor { run, value, next: DESTRUCTORS };
        DESTRUCTORS = entry;
        0
    }

    /// The engine calls this after the harness, before it looks for leaks.
    "membound.finish" =>
    pub unsafe extern "C" fn finish() {
        while DESTRUCTORS as usize != 0 {
            let entry = DESTRUCTORS;
            let Destructor { run, value, next } = *entry;
            DESTRUCTORS = next;
            free(entry.cast());
            run(value);
        }
    }

    /// What the stack still points to is no leak, so none is looked for.
    "exit" =>
    pub unsafe extern "C" fn exit(_status: c_int) -> ! {
        finish();
        membound_exit()
    }

    "_exit" =>
    pub extern "C" fn exit_at_once(_status: c_int) -> ! {
        membound_exit()
    }

    "abort" =>
    pub extern "C" fn abort() -> ! {
        fail("panic", format_args!("the program aborts"))
    }
}
