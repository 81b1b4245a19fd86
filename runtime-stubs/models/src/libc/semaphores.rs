//! The unnamed semaphores of `<semaphore.h>`.

use core::ffi::c_int;
use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::errno::{EAGAIN, set_errno};
use super::threads::misuse;
use crate::engine::*;

const SEMAPHORE_SIZE: usize = 4 * size_of::<usize>();

/// What `sem_init` leaves in the second word. No static initializer does.
const INITIALIZED: u32 = 0x5e4a_0001;

/// The start of a `sem_t`.
#[repr(C)]
pub struct Semaphore {
    count: AtomicU32,
    mark: u32,
}

unsafe fn count<'a>(semaphore: *mut Semaphore) -> &'a AtomicU32 {
    if (*semaphore).mark != INITIALIZED {
        misuse("a semaphore is used that is not initialized");
    }
    &(*semaphore).count
}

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
    pub unsafe extern "C" fn init(semaphore: *mut Semaphore, _is_shared: c_int, value: u32) -> c_int {
        core::ptr::write_bytes(semaphore as *mut u8, 0, SEMAPHORE_SIZE);
        *(semaphore as *mut u32) = value;
        (*semaphore).mark = INITIALIZED;
        0
    }

    "sem_destroy" =>
    pub unsafe extern "C" fn destroy(semaphore: *mut Semaphore) -> c_int {
        *(count(semaphore).as_ptr() as *mut core::mem::MaybeUninit<u32>) = core::mem::MaybeUninit::uninit();
        (*semaphore).mark = 0;
        0
    }

    "sem_post" =>
    pub unsafe extern "C" fn post(semaphore: *mut Semaphore) -> c_int {
        count(semaphore).fetch_add(1, Release);
        0
    }

    "sem_wait" =>
    pub unsafe extern "C" fn wait(semaphore: *mut Semaphore) -> c_int {
        let count = count(semaphore);
        while !take(count) {
            membound_tried_in_vain();
        }
        0
    }

    "sem_trywait" =>
    pub unsafe extern "C" fn try_wait(semaphore: *mut Semaphore) -> c_int {
        if take(count(semaphore)) {
            return 0;
        }
        set_errno(EAGAIN);
        -1
    }
}
