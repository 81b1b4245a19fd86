//! Panics. One that nothing can survive is a failure on the spot; any other goes through std as
//! it is, down to the unwinder.

use core::fmt::Arguments;
use core::panic::Location;

use crate::engine::*;

unsafe extern "Rust" {
    #[link_name = "membound.real:core::panicking::panic_fmt"]
    safe fn real_panic_fmt(message: Arguments<'_>, location: &Location<'_>) -> !;
}

models! {
    "core::panicking::panic_fmt" =>
    pub fn panic_fmt(message: Arguments<'_>, location: &Location<'_>) -> ! {
        if membound_panic_may_be_survived() {
            real_panic_fmt(message, location);
        }
        fail("panic", message)
    }

    "core::panicking::panic_nounwind_fmt" =>
    pub fn panic_nounwind_fmt(message: Arguments<'_>, _no_backtrace: bool, _: &Location<'_>) -> ! {
        fail("panic", message)
    }

    "_Unwind_RaiseException" =>
    pub unsafe extern "C-unwind" fn raise_exception(exception: *mut u8) -> u32 {
        membound_throw(exception)
    }
}

#[cfg(any(membound_std, not(membound)))]
models! {
    "std::panicking::default_hook" =>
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
