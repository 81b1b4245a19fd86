//! Panics. One that nothing can survive is a failure on the spot; any other goes through std as
//! it is, down to the unwinder.

use core::fmt::Arguments;
use core::panic::Location;

use crate::engine::*;

#[cfg(all(membound_std, panic = "unwind"))]
unsafe extern "Rust" {
    #[link_name = concat!("membound.real:", std_name!(PANIC_FMT))]
    safe fn real_panic_fmt(message: Arguments<'_>, location: &Location<'_>) -> !;
}

/// Without std's unwinder a panic ends the program, in a handler that may well never return. All
/// that is left to check is the making of the message.
#[cfg(not(all(membound_std, panic = "unwind")))]
fn real_panic_fmt(message: Arguments<'_>, _: &Location<'_>) -> ! {
    let _ = core::fmt::write(&mut Message, message);
    // SAFETY: where panics abort, nothing receives the exception.
    unsafe { membound_throw(core::ptr::null_mut()) }
}

models! {
    PANIC_FMT =>
    pub fn panic_fmt(message: Arguments<'_>, location: &Location<'_>) -> ! {
        if membound_panic_may_be_survived() {
            real_panic_fmt(message, location);
        }
        fail("panic", message)
    }

    PANIC_NOUNWIND_FMT =>
    pub fn panic_nounwind_fmt(message: Arguments<'_>, _no_backtrace: bool, _: &Location<'_>) -> ! {
        fail("panic", message)
    }

    /// On a target without an unwinder, std's own aborts, which would fail an accepted panic too.
    #[cfg(panic = "abort")]
    START_PANIC =>
    pub unsafe fn start_panic(_payload: &mut dyn core::any::Any) -> u32 {
        membound_throw(core::ptr::null_mut())
    }

    "_Unwind_RaiseException" =>
    pub unsafe extern "C-unwind" fn raise_exception(exception: *mut u8) -> u32 {
        if membound_has_threads() {
            crate::libc::threads::note_panic();
        }
        membound_throw(exception)
    }
}

#[cfg(any(membound_std, not(membound)))]
models! {
    DEFAULT_HOOK =>
    pub fn default_hook(info: &std::panic::PanicHookInfo<'_>) {
        use core::fmt::Write;
        if membound_is_explaining() {
            let literal = info.payload().downcast_ref::<&str>().copied();
            let formatted = info.payload().downcast_ref::<std::string::String>();
            let _ = Message.write_str(literal.or(formatted.map(|text| &text[..])).unwrap_or(""));
        }
    }

    /// Catches a panic that has left the harness, as a test runner would.
    "membound.discard_panic" =>
    pub unsafe fn discard_panic(exception: *mut u8) {
        let _ = std::panic::catch_unwind(|| membound_throw(exception));
    }
}
