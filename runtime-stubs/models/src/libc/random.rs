//! The system's random bytes: any in a harness, and one fixed stream in a test.

use core::ffi::c_int;

use crate::engine::*;

/// A linear congruential generator with Knuth's constants, of which the high byte is used.
unsafe fn fill_from_seed(to: *mut u8, len: usize) {
    static mut STATE: u64 = 0;
    note_assumption("a test's random bytes come from one fixed seed");
    let mut index = 0;
    while index < len {
        STATE = STATE.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        *at!(to, index) = (STATE >> 56) as u8;
        index += 1;
    }
}

models! {
    "membound.any_random_bytes" =>
    pub unsafe fn any_random_bytes(to: *mut u8, len: usize) {
        membound_nondet_bytes(to, len)
    }

    /// Linux gives up to 256 bytes whole, and a signal may cut a longer request short.
    "getrandom" =>
    pub unsafe extern "C" fn getrandom(to: *mut u8, len: usize, _flags: u32) -> isize {
        membound_side_effect();
        if len > 256 && !membound_is_test() {
            note_assumption("no signal interrupts `getrandom`");
        }
        if membound_is_test() { fill_from_seed(to, len) } else { any_random_bytes(to, len) }
        len as isize
    }

    "getentropy" =>
    pub unsafe extern "C" fn getentropy(to: *mut u8, len: usize) -> c_int {
        const EIO: c_int = 5;
        if len > 256 {
            return super::errno::failure(EIO);
        }
        getrandom(to, len, 0);
        0
    }
}
