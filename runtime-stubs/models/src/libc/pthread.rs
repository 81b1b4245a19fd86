//! What one thread can do with `<pthread.h>`.

use core::ffi::c_int;

use super::errno::{EBUSY, EDEADLK, EINVAL, EPERM};
use crate::engine::*;

const NORMAL: c_int = 0;
const RECURSIVE: c_int = 1;
const ERROR_CHECKING: c_int = 2;
const ADAPTIVE: c_int = 3;
const DESTROYED: c_int = -1;

/// The start of a `pthread_mutex_t`. glibc's static initializers put the kind where it is here.
#[repr(C)]
pub struct Mutex {
    depth: u32,
    unused: [u32; if size_of::<usize>() == 8 { 3 } else { 2 }],
    kind: c_int,
}

const MUTEX_SIZE: usize = if size_of::<usize>() == 8 { 40 } else { 24 };

fn misuse(what: &str) -> ! {
    fail("precondition", format_args!("{what}"))
}

unsafe fn kind_of(mutex: *mut Mutex) -> c_int {
    membound_require_readable(mutex as *const u8, MUTEX_SIZE);
    match (*mutex).kind {
        DESTROYED => misuse("a mutex is used after `pthread_mutex_destroy`"),
        kind @ NORMAL..=ADAPTIVE => kind,
        _ => misuse("a mutex is used without having been initialized"),
    }
}

models! {
    "pthread_mutex_init" =>
    pub unsafe extern "C" fn mutex_init(mutex: *mut Mutex, attributes: *const c_int) -> c_int {
        core::ptr::write_bytes(mutex as *mut u8, 0, MUTEX_SIZE);
        if attributes as usize != 0 {
            (*mutex).kind = *attributes;
        }
        kind_of(mutex);
        0
    }

    "pthread_mutex_destroy" =>
    pub unsafe extern "C" fn mutex_destroy(mutex: *mut Mutex) -> c_int {
        kind_of(mutex);
        if (*mutex).depth != 0 {
            misuse("a mutex is destroyed while it is locked");
        }
        (*mutex).kind = DESTROYED;
        0
    }

    "pthread_mutex_trylock" =>
    pub unsafe extern "C" fn mutex_trylock(mutex: *mut Mutex) -> c_int {
        if kind_of(mutex) != RECURSIVE && (*mutex).depth != 0 {
            return EBUSY;
        }
        (*mutex).depth += 1;
        0
    }

    "pthread_mutex_lock" =>
    pub unsafe extern "C" fn mutex_lock(mutex: *mut Mutex) -> c_int {
        match mutex_trylock(mutex) {
            0 => 0,
            _ if (*mutex).kind == ERROR_CHECKING => EDEADLK,
            _ => misuse("a mutex is locked again by the thread that holds it"),
        }
    }

    "pthread_mutex_unlock" =>
    pub unsafe extern "C" fn mutex_unlock(mutex: *mut Mutex) -> c_int {
        match (kind_of(mutex), (*mutex).depth) {
            (RECURSIVE | ERROR_CHECKING, 0) => return EPERM,
            (_, 0) => misuse("a mutex is unlocked while it is not locked"),
            _ => (*mutex).depth -= 1,
        }
        0
    }

    "pthread_mutexattr_init" =>
    pub unsafe extern "C" fn mutexattr_init(attributes: *mut c_int) -> c_int {
        mutexattr_settype(attributes, NORMAL)
    }

    "pthread_mutexattr_settype" =>
    pub unsafe extern "C" fn mutexattr_settype(attributes: *mut c_int, kind: c_int) -> c_int {
        if !matches!(kind, NORMAL..=ADAPTIVE) {
            return EINVAL;
        }
        *attributes = kind;
        0
    }

    "pthread_mutexattr_destroy" =>
    pub unsafe extern "C" fn mutexattr_destroy(attributes: *mut c_int) -> c_int {
        *attributes = DESTROYED;
        0
    }

    "pthread_once" =>
    pub unsafe extern "C-unwind" fn once(state: *mut c_int, run: unsafe extern "C-unwind" fn()) -> c_int {
        const RUNNING: c_int = 1;
        const DONE: c_int = 2;
        /// If the routine unwinds, it counts as never having been called.
        struct Outcome(*mut c_int, c_int);
        impl Drop for Outcome {
            fn drop(&mut self) {
                // SAFETY: the state has been written to already.
                unsafe { *self.0 = self.1 };
            }
        }
        match *state {
            DONE => {}
            RUNNING => misuse("`pthread_once` is called by its own routine"),
            _ => {
                *state = RUNNING;
                let mut outcome = Outcome(state, 0);
                run();
                outcome.1 = DONE;
                drop(outcome);
            }
        }
        0
    }

    "pthread_self" =>
    pub extern "C" fn current_thread() -> usize {
        static THREAD: usize = 0;
        &raw const THREAD as usize
    }

    "pthread_create" =>
    pub extern "C" fn create(_thread: *mut u8, _attributes: *mut u8, _run: *mut u8, _argument: *mut u8) -> c_int {
        unsupported("spawning a thread: only single-threaded code is checked")
    }
}
