//! The unnamed semaphores of `<semaphore.h>`.

use core::ffi::c_int;
use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::errno::{EAGAIN, set_errno};
use super::threads::misuse;
use crate::engine::*;

const SEMAPHORE_SIZE: usize = 4 * size_of::<usize>();

fn take(count: &AtomicU32) -> bool {
    let mut seen = 1;
    loop {
        match count.compare_exchange(seen, seen - 1, Acquire, Relaxed) {
            Ok(_) => return true,
            Err(0) => return false,
            Err(other) => seen = other,
        }
    }
}

models! {
    "sem_init" =>
    pub unsafe extern "C" fn init(count: *mut u32, _is_shared: c_int, value: u32) -> c_int {
        core::ptr::write_bytes(count as *mut u8, 0, SEMAPHORE_SIZE);
        *count = value;
        0
    }

    "sem_destroy" =>
    pub unsafe extern "C" fn destroy(count: *mut core::mem::MaybeUninit<u32>) -> c_int {
        if (*count).assume_init() > i32::MAX as u32 {
            misuse("a semaphore is destroyed that is not initialized");
        }
        *count = core::mem::MaybeUninit::uninit();
        0
    }

    "sem_post" =>
    pub unsafe extern "C" fn post(count: *const AtomicU32) -> c_int {
        (*count).fetch_add(1, Release);
        0
    }

    "sem_wait" =>
    pub unsafe extern "C" fn wait(count: *const AtomicU32) -> c_int {
        while !take(&*count) {
            membound_tried_in_vain();
        }
        0
    }

    "sem_trywait" =>
    pub unsafe extern "C" fn try_wait(count: *const AtomicU32) -> c_int {
        if take(&*count) {
            return 0;
        }
        set_errno(EAGAIN);
        -1
    }
}
