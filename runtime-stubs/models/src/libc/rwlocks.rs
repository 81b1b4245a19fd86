//! The read-write locks of `<pthread.h>`, which prefer readers, as glibc's do by default.

use core::ffi::c_int;
use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::errno::{EBUSY, EDEADLK};
use super::threads::misuse;
use crate::engine::*;

/// With it, the other bits are the writer's number. Without, they count the readers.
const WRITER: u32 = 1 << 31;

const LOCK_SIZE: usize = if size_of::<usize>() == 8 { 56 } else { 32 };

/// Where glibc's static initializers put the kind, and the only one that it treats differently.
const KIND_OFFSET: usize = if size_of::<usize>() == 8 { 48 } else { 24 };
const PREFERS_WRITERS: u8 = 2;

/// For each thread: how often it holds any lock for reading.
static mut READINGS: u32 = 0;

#[repr(C)]
pub struct Lock {
    state: AtomicU32,
    is_destroyed: bool,
}

unsafe fn state<'a>(lock: *mut Lock) -> &'a AtomicU32 {
    if (*lock).is_destroyed {
        misuse("a lock is used after `pthread_rwlock_destroy`");
    }
    if *(at!(lock, KIND_OFFSET) as *const u8) == PREFERS_WRITERS {
        unsupported("a read-write lock that prefers writers");
    }
    &(*lock).state
}

/// The error is the state that was in the way.
fn try_reading(state: &AtomicU32) -> Result<u32, u32> {
    let mut seen = 0;
    loop {
        match state.compare_exchange(seen, seen + 1, Acquire, Relaxed) {
            Err(readers @ ..WRITER) => seen = readers,
            settled => {
                // SAFETY: it is the current thread's own.
                unsafe { *own!(READINGS: u32) += u32::from(settled.is_ok()) };
                return settled;
            }
        }
    }
}

fn try_writing(state: &AtomicU32) -> Result<u32, u32> {
    state.compare_exchange(0, WRITER | membound_thread_number(), Acquire, Relaxed)
}

fn insist(state: &AtomicU32, attempt: fn(&AtomicU32) -> Result<u32, u32>) -> c_int {
    while let Err(seen) = attempt(state) {
        if seen == WRITER | membound_thread_number() {
            return EDEADLK;
        }
        membound_tried_in_vain();
    }
    0
}

models! {
    "pthread_rwlock_init" =>
    pub unsafe extern "C" fn init(lock: *mut Lock, _attributes: *const u8) -> c_int {
        core::ptr::write_bytes(lock as *mut u8, 0, LOCK_SIZE);
        0
    }

    "pthread_rwlock_destroy" =>
    pub unsafe extern "C" fn destroy(lock: *mut Lock) -> c_int {
        if *state(lock).as_ptr() != 0 {
            misuse("a lock is destroyed while it is held");
        }
        (*lock).is_destroyed = true;
        0
    }

    "pthread_rwlock_rdlock" =>
    pub unsafe extern "C" fn read(lock: *mut Lock) -> c_int {
        insist(state(lock), try_reading)
    }

    "pthread_rwlock_wrlock" =>
    pub unsafe extern "C" fn write(lock: *mut Lock) -> c_int {
        insist(state(lock), try_writing)
    }

    "pthread_rwlock_tryrdlock" =>
    pub unsafe extern "C" fn try_read(lock: *mut Lock) -> c_int {
        if try_reading(state(lock)).is_ok() { 0 } else { EBUSY }
    }

    "pthread_rwlock_trywrlock" =>
    pub unsafe extern "C" fn try_write(lock: *mut Lock) -> c_int {
        if try_writing(state(lock)).is_ok() { 0 } else { EBUSY }
    }

    "pthread_rwlock_unlock" =>
    pub unsafe extern "C" fn unlock(lock: *mut Lock) -> c_int {
        let (state, own) = (state(lock), WRITER | membound_thread_number());
        if state.compare_exchange(own, 0, Release, Relaxed).is_err() {
            let readings = own!(READINGS: u32);
            if *readings == 0 || !matches!(state.fetch_sub(1, Release), 1..WRITER) {
                misuse("a lock is unlocked by a thread that does not hold it");
            }
            *readings -= 1;
        }
        0
    }
}
