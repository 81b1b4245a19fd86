//! The mutexes of `<pthread.h>`.

use core::ffi::c_int;
use core::mem::offset_of;
use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::clocks::{self, Time};
use super::errno::{EBUSY, EDEADLK, EINVAL, EPERM, ETIMEDOUT};
use super::threads::misuse;
use crate::engine::*;

pub const NORMAL: c_int = 0;
pub const RECURSIVE: c_int = 1;
const ERROR_CHECKING: c_int = 2;
const ADAPTIVE: c_int = 3;
const DESTROYED: c_int = -1;

/// The start of a `pthread_mutex_t`. glibc's static initializers put the kind where it is here.
#[repr(C)]
pub struct Mutex {
    /// One more than the number of the thread that holds it, or zero.
    holder: AtomicU32,
    /// How often that has locked it again.
    depth: u32,
    unused: [u32; if size_of::<usize>() == 8 { 2 } else { 1 }],
    kind: c_int,
    /// Points to itself once the mutex has been locked, which tells that from a copy or stray bytes.
    locked_at: *mut u8,
}

const MUTEX_SIZE: usize = if size_of::<usize>() == 8 { 40 } else { 24 };

unsafe fn kind_of(mutex: *mut Mutex) -> c_int {
    membound_require_readable(at!(mutex, MUTEX_SIZE - 1), 1);
    match (*mutex).kind {
        DESTROYED => misuse("a mutex is used after `pthread_mutex_destroy`"),
        kind @ NORMAL..=ADAPTIVE => kind,
        _ => misuse("a mutex is used without having been initialized"),
    }
}

unsafe fn was_locked_here(mutex: *mut Mutex) -> bool {
    membound_points_to_itself(at!(mutex, offset_of!(Mutex, locked_at)))
}

unsafe fn check_attributes(attributes: *const c_int) {
    if !matches!(*attributes, NORMAL..=ADAPTIVE) {
        misuse("a `pthread_mutexattr_t` is used that is not initialized");
    }
}

/// The error tells whether the current thread holds it.
unsafe fn attempt(mutex: *mut Mutex, kind: c_int) -> Result<(), bool> {
    let own = membound_thread_number() + 1;
    match (*mutex).holder.compare_exchange(0, own, Acquire, Relaxed) {
        Ok(_) => (*mutex).locked_at = &raw mut (*mutex).locked_at as *mut u8,
        Err(holder) if holder == own && kind == RECURSIVE => (*mutex).depth += 1,
        Err(holder) => return Err(holder == own),
    }
    Ok(())
}

models! {
    "pthread_mutex_init" =>
    pub unsafe extern "C" fn mutex_init(mutex: *mut Mutex, attributes: *const c_int) -> c_int {
        if was_locked_here(mutex) && *(mutex as *const u32) != 0 {
            misuse("a mutex is initialized while it is locked");
        }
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
        if *(mutex as *const u32) != 0 {
            misuse("a mutex is destroyed while it is locked");
        }
        (*mutex).kind = DESTROYED;
        0
    }

    "pthread_mutex_trylock" =>
    pub unsafe extern "C" fn mutex_trylock(mutex: *mut Mutex) -> c_int {
        if attempt(mutex, kind_of(mutex)).is_ok() { 0 } else { EBUSY }
    }

    "pthread_mutex_timedlock" =>
    pub unsafe extern "C" fn mutex_timedlock(mutex: *mut Mutex, limit: *const Time) -> c_int {
        let kind = kind_of(mutex);
        match attempt(mutex, kind) {
            Ok(()) => 0,
            Err(true) if kind == ERROR_CHECKING => EDEADLK,
            Err(_) if clocks::is_valid(limit) => ETIMEDOUT,
            Err(_) => EINVAL,
        }
    }

    "pthread_mutex_lock" =>
    pub unsafe extern "C" fn mutex_lock(mutex: *mut Mutex) -> c_int {
        let kind = kind_of(mutex);
        loop {
            match attempt(mutex, kind) {
                Ok(()) => return 0,
                Err(false) => membound_tried_in_vain(),
                Err(true) if kind == ERROR_CHECKING => return EDEADLK,
                Err(true) => misuse("a mutex is locked again by the thread that holds it"),
            }
        }
    }

    "pthread_mutex_unlock" =>
    pub unsafe extern "C" fn mutex_unlock(mutex: *mut Mutex) -> c_int {
        let (kind, own) = (kind_of(mutex), membound_thread_number() + 1);
        if kind == RECURSIVE && (*mutex).holder.load(Relaxed) == own && (*mutex).depth > 0 {
            (*mutex).depth -= 1;
            return 0;
        }
        let is_in_place = was_locked_here(mutex);
        match (*mutex).holder.compare_exchange(own, 0, Release, Relaxed) {
            Ok(_) if !is_in_place => misuse("a mutex is unlocked that was copied or moved while locked"),
            // The next thread to lock it may be writing there already.
            Ok(_) if membound_has_threads() => 0,
            // A node that points to itself cannot be folded into a list.
            Ok(_) => {
                (*mutex).locked_at = core::ptr::null_mut();
                0
            }
            Err(_) if matches!(kind, RECURSIVE | ERROR_CHECKING) => EPERM,
            Err(0) => misuse("a mutex is unlocked while it is not locked"),
            Err(_) => misuse("a mutex is unlocked by a thread that does not hold it"),
        }
    }

    "pthread_mutexattr_init" =>
    pub unsafe extern "C" fn mutexattr_init(attributes: *mut c_int) -> c_int {
        *attributes = NORMAL;
        0
    }

    "pthread_mutexattr_settype" =>
    pub unsafe extern "C" fn mutexattr_settype(attributes: *mut c_int, kind: c_int) -> c_int {
        check_attributes(attributes);
        if !matches!(kind, NORMAL..=ADAPTIVE) {
            return EINVAL;
        }
        *attributes = kind;
        0
    }

    "pthread_mutexattr_destroy" =>
    pub unsafe extern "C" fn mutexattr_destroy(attributes: *mut c_int) -> c_int {
        check_attributes(attributes);
        *attributes = DESTROYED;
        0
    }
}
