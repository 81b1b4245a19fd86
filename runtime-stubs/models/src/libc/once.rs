//! What runs once however many threads get there: `pthread_once`, and C++'s local statics.

use core::ffi::c_int;
use core::sync::atomic::Ordering::{Acquire, Release};
use core::sync::atomic::{AtomicU8, AtomicU32};

use super::threads::misuse;
use crate::engine::*;

const NEW: u32 = 0;
const DONE: u32 = 1;
/// Plus the number of the thread that is at it.
const RUNNING: u32 = 2;

/// Whether the current thread is to do it. `recursion` is the message if it is doing it already.
fn claim(state: &AtomicU32, recursion: &str) -> bool {
    let own = RUNNING + membound_thread_number();
    loop {
        match state.compare_exchange(NEW, own, Acquire, Acquire) {
            Ok(_) => return true,
            Err(DONE) => return false,
            Err(other) if other == own => misuse(recursion),
            Err(_) => membound_tried_in_vain(),
        }
    }
}

/// The compiler's own code tests the first byte.
#[repr(C)]
pub struct Guard {
    is_done: AtomicU8,
    state: AtomicU32,
}

models! {
    "pthread_once" =>
    pub unsafe extern "C-unwind" fn once(state: *const AtomicU32, run: unsafe extern "C-unwind" fn()) -> c_int {
        /// If the routine unwinds, it counts as never having been called.
        struct Outcome<'a>(&'a AtomicU32, u32);
        impl Drop for Outcome<'_> {
            fn drop(&mut self) {
                self.0.store(self.1, Release);
            }
        }
        if claim(&*state, "`pthread_once` is called by its own routine") {
            let mut outcome = Outcome(&*state, NEW);
            run();
            outcome.1 = DONE;
            drop(outcome);
        }
        0
    }

    "__cxa_guard_acquire" =>
    pub unsafe extern "C" fn guard_acquire(guard: *const Guard) -> c_int {
        claim(&(*guard).state, "the initializer of a local static reaches that static") as c_int
    }

    "__cxa_guard_release" =>
    pub unsafe extern "C" fn guard_release(guard: *const Guard) {
        (*guard).is_done.store(1, Release);
        (*guard).state.store(DONE, Release);
    }

    "__cxa_guard_abort" =>
    pub unsafe extern "C" fn guard_abort(guard: *const Guard) {
        (*guard).state.store(NEW, Release);
    }
}
