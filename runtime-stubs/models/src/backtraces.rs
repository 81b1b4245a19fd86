//! `std::backtrace`. One that is captured has a frame, of which nothing can be seen without printing it.

use core::ffi::{CStr, c_int};
use core::ptr::without_provenance_mut;
use std::backtrace::Backtrace;

use crate::engine::*;
use crate::libc::environment::getenv;

const END_OF_STACK: c_int = 5;

unsafe fn is_switched_on(name: &CStr) -> Option<bool> {
    let value = getenv(name.as_ptr().cast());
    (value as usize != 0).then(|| *value != b'0' || *at!(value, 1) != 0)
}

/// Other code could see that the frames are made up.
fn made_up_address() -> *mut u8 {
    if !membound_is_called_by_std() {
        unsupported("walking the stack");
    }
    without_provenance_mut(4096)
}

models! {
    /// The real one first checks that each variable is UTF-8, which takes a loop without a bound.
    CAPTURE_BACKTRACE =>
    pub unsafe fn capture() -> Backtrace {
        static mut IS_ON: Option<bool> = None;
        let asks = || is_switched_on(c"RUST_LIB_BACKTRACE").or_else(|| is_switched_on(c"RUST_BACKTRACE"));
        IS_ON = Some(IS_ON.or_else(asks) == Some(true));
        if IS_ON == Some(true) { Backtrace::force_capture() } else { Backtrace::disabled() }
    }

    "_Unwind_Backtrace" =>
    pub unsafe extern "C" fn walk(visit: unsafe extern "C" fn(*mut u8, *mut u8) -> c_int, argument: *mut u8) -> c_int {
        visit(made_up_address(), argument);
        END_OF_STACK
    }

    "_Unwind_GetIP" =>
    pub extern "C" fn instruction_of(_frame: *mut u8) -> usize {
        made_up_address() as usize
    }

    "_Unwind_GetCFA" =>
    pub extern "C" fn stack_of(_frame: *mut u8) -> usize {
        made_up_address() as usize
    }

    "_Unwind_FindEnclosingFunction" =>
    pub extern "C" fn function_around(_instruction: *mut u8) -> *mut u8 {
        made_up_address()
    }
}
