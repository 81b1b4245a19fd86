//! `<threads.h>`, in terms of `<pthread.h>`.

use core::ffi::c_int;
use core::ptr::{null, null_mut};
use core::sync::atomic::AtomicU32;

use super::conditions::{self, Condition};
use super::mutexes::{self, Mutex, NORMAL, RECURSIVE};
use super::{once, threads};
use crate::engine::*;

const BUSY: c_int = 1;
const ERROR: c_int = 2;

struct Start {
    run: unsafe extern "C" fn(*mut u8) -> c_int,
    argument: *mut u8,
}

unsafe extern "C" fn start(block: *mut u8) -> *mut u8 {
    let Start { run, argument } = (block as *mut Start).read();
    membound_free(block, size_of::<Start>(), align_of::<Start>(), Allocator::System);
    run(argument) as usize as *mut u8
}

fn status(error: c_int) -> c_int {
    if error == 0 { 0 } else { ERROR }
}

models! {
    "thrd_create" =>
    pub unsafe extern "C" fn create(thread: *mut usize, run: unsafe extern "C" fn(*mut u8) -> c_int, argument: *mut u8) -> c_int {
        let block = membound_allocate_surely(size_of::<Start>(), align_of::<Start>(), Allocator::System);
        *(block as *mut Start) = Start { run, argument };
        threads::create(thread, null(), start, block)
    }

    "thrd_join" =>
    pub unsafe extern "C" fn join(thread: usize, result: *mut c_int) -> c_int {
        let mut pointer = null_mut();
        let error = threads::join(thread, &raw mut pointer);
        if error == 0 && result as usize != 0 {
            *result = pointer as c_int;
        }
        status(error)
    }

    "thrd_detach" => pub unsafe extern "C" fn detach(thread: usize) -> c_int { threads::detach(thread) }
    "thrd_exit" => pub unsafe extern "C" fn exit(result: c_int) -> ! { threads::exit(result as usize as *mut u8) }
    "thrd_current" => pub unsafe extern "C" fn current() -> usize { threads::current_thread() }
    "thrd_equal" => pub extern "C" fn are_equal(a: usize, b: usize) -> c_int { (a == b) as c_int }
    "thrd_yield" => pub extern "C" fn yield_now() {}

    "mtx_init" =>
    pub unsafe extern "C" fn mutex_init(mutex: *mut Mutex, kind: c_int) -> c_int {
        mutexes::mutex_init(mutex, if kind & 1 == 0 { &NORMAL } else { &RECURSIVE })
    }

    "mtx_trylock" =>
    pub unsafe extern "C" fn try_lock(mutex: *mut Mutex) -> c_int {
        if mutexes::mutex_trylock(mutex) == 0 { 0 } else { BUSY }
    }

    "mtx_lock" => pub unsafe extern "C" fn lock(it: *mut Mutex) -> c_int { mutexes::mutex_lock(it) }
    "mtx_unlock" => pub unsafe extern "C" fn unlock(it: *mut Mutex) -> c_int { status(mutexes::mutex_unlock(it)) }
    "mtx_destroy" => pub unsafe extern "C" fn mutex_destroy(it: *mut Mutex) { mutexes::mutex_destroy(it); }
    "cnd_init" => pub unsafe extern "C" fn cond_init(it: *mut Condition) -> c_int { conditions::cond_init(it, null()) }
    "cnd_signal" => pub unsafe extern "C" fn signal(it: *mut Condition) -> c_int { conditions::cond_signal(it) }
    "cnd_broadcast" => pub unsafe extern "C" fn broadcast(it: *mut Condition) -> c_int { conditions::cond_broadcast(it) }
    "cnd_destroy" => pub unsafe extern "C" fn cond_destroy(it: *mut Condition) { conditions::cond_destroy(it); }

    "cnd_wait" =>
    pub unsafe extern "C" fn wait(condition: *mut Condition, mutex: *mut Mutex) -> c_int {
        status(conditions::cond_wait(condition, mutex))
    }

    "call_once" =>
    pub unsafe extern "C-unwind" fn call_once(state: *const AtomicU32, run: unsafe extern "C-unwind" fn()) {
        once::once(state, run);
    }
}
