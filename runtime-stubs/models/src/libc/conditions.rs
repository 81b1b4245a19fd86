//! The condition variables and barriers of `<pthread.h>`.

use core::ffi::c_int;
use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicU32, AtomicUsize};

use super::clocks::{self, Time};
use super::errno::{EINVAL, ETIMEDOUT};
use super::futex::{self, Waking};
use super::mutexes::{Mutex, mutex_lock, mutex_unlock};
use super::threads::misuse;
use crate::engine::*;

/// The start of a `pthread_cond_t`, whose static initializer is all zeros.
#[repr(C)]
pub struct Condition {
    is_destroyed: bool,
}

const CONDITION_SIZE: usize = 48;

/// The start of a `pthread_barrier_t`.
#[repr(C)]
pub struct Barrier {
    count: u32,
    arrivals: AtomicU32,
    /// How many threads the earlier barriers at this address have let through.
    earlier: usize,
}

const BARRIER_SIZE: usize = if size_of::<usize>() == 8 { 32 } else { 20 };

/// Counts those that were let through. It is kept apart, as the first to leave may free the barrier.
fn released(barrier: *mut Barrier) -> &'static AtomicUsize {
    membound_futex_queue(barrier as *const u8)
}

unsafe fn check(condition: *mut Condition) {
    if (*condition).is_destroyed {
        misuse("a condition variable is used after `pthread_cond_destroy`");
    }
}

/// It is kept apart, as POSIX lets a thread free the variable once all that wait have been woken.
unsafe fn signals(condition: *mut Condition) -> *const AtomicU32 {
    check(condition);
    membound_futex_queue(condition as *const u8).as_ptr() as *const AtomicU32
}

unsafe fn wait(condition: *mut Condition, mutex: *mut Mutex, is_timed: bool) -> c_int {
    let signals = signals(condition);
    let seen = (*signals).load(Relaxed);
    match mutex_unlock(mutex) {
        0 => {}
        error => return error,
    }
    let waking = futex::wait(signals, seen, is_timed);
    mutex_lock(mutex);
    if waking == Waking::TimedOut { ETIMEDOUT } else { 0 }
}

unsafe fn notify(condition: *mut Condition, most: u32) -> c_int {
    if !membound_has_threads() {
        check(condition);
        return 0;
    }
    let signals = signals(condition);
    (*signals).fetch_add(1, Relaxed);
    futex::wake(signals as *const u8, most);
    0
}

models! {
    "pthread_cond_init" =>
    pub unsafe extern "C" fn cond_init(condition: *mut Condition, _attributes: *const u8) -> c_int {
        if membound_has_threads() {
            futex::destroy(membound_futex_queue(condition as *const u8).as_ptr() as *const u8);
        }
        core::ptr::write_bytes(condition as *mut u8, 0, CONDITION_SIZE);
        0
    }

    "pthread_cond_destroy" =>
    pub unsafe extern "C" fn cond_destroy(condition: *mut Condition) -> c_int {
        check(condition);
        if membound_has_threads() {
            futex::destroy(signals(condition) as *const u8);
        }
        (*condition).is_destroyed = true;
        0
    }

    "pthread_cond_wait" =>
    pub unsafe extern "C" fn cond_wait(condition: *mut Condition, mutex: *mut Mutex) -> c_int {
        wait(condition, mutex, false)
    }

    "pthread_cond_timedwait" =>
    pub unsafe extern "C" fn cond_timedwait(condition: *mut Condition, mutex: *mut Mutex, limit: *const Time) -> c_int {
        if clocks::is_valid(limit) { wait(condition, mutex, true) } else { EINVAL }
    }

    "pthread_cond_signal" =>
    pub unsafe extern "C" fn cond_signal(condition: *mut Condition) -> c_int {
        notify(condition, 1)
    }

    "pthread_cond_broadcast" =>
    pub unsafe extern "C" fn cond_broadcast(condition: *mut Condition) -> c_int {
        notify(condition, u32::MAX)
    }

    "pthread_barrier_init" =>
    pub unsafe extern "C" fn barrier_init(barrier: *mut Barrier, _attributes: *const u8, count: u32) -> c_int {
        if count == 0 {
            return EINVAL;
        }
        let earlier = released(barrier).load(Relaxed);
        core::ptr::write_bytes(barrier as *mut u8, 0, BARRIER_SIZE);
        *barrier = Barrier { count, arrivals: AtomicU32::new(0), earlier };
        0
    }

    "pthread_barrier_destroy" =>
    pub unsafe extern "C" fn barrier_destroy(barrier: *mut Barrier) -> c_int {
        (*barrier).count = 0;
        0
    }

    /// The last to arrive is the serial thread.
    "pthread_barrier_wait" =>
    pub unsafe extern "C" fn barrier_wait(barrier: *mut Barrier) -> c_int {
        let (count, earlier, released) = ((*barrier).count, (*barrier).earlier, released(barrier));
        if count == 0 {
            misuse("a barrier is used that is not initialized");
        }
        let number = (*barrier).arrivals.fetch_add(1, AcqRel) + 1;
        if number.is_multiple_of(count) {
            released.fetch_max(earlier + number as usize, Release);
            return -1;
        }
        while released.load(Acquire) < earlier + number as usize {
            membound_tried_in_vain();
        }
        0
    }
}
