//! The keys of `<pthread.h>`. The main thread's values get no destructor call when the program exits.

use core::ffi::{c_int, c_uint};
use core::ptr::null_mut;

use super::threads::misuse;
use crate::engine::*;

/// None is given out twice, so that no thread has an old value for a new key.
const MOST_KEYS: usize = 64;

const PTHREAD_DESTRUCTOR_ITERATIONS: u32 = 4;

type Destructor = Option<unsafe extern "C" fn(*mut u8)>;

static mut COUNT: usize = 0;
#[cfg_attr(membound, unsafe(export_name = "unguarded table of keys"))]
static mut IS_LIVE: [bool; MOST_KEYS] = [false; MOST_KEYS];
static mut DESTRUCTORS: [Destructor; MOST_KEYS] = [None; MOST_KEYS];
/// For each thread.
static mut VALUES: [*mut u8; MOST_KEYS] = [null_mut(); MOST_KEYS];

unsafe fn value_of(key: c_uint) -> *mut *mut u8 {
    if key as usize >= MOST_KEYS || !IS_LIVE[key as usize] {
        misuse("a `pthread_key_t` is used that does not exist");
    }
    &raw mut (*own!(VALUES: [*mut u8; MOST_KEYS]))[key as usize]
}

/// The current thread ends.
pub unsafe fn destroy_values() {
    let (mut rounds, mut has_destroyed) = (0, true);
    while has_destroyed && rounds < PTHREAD_DESTRUCTOR_ITERATIONS {
        let mut key = 0;
        (rounds, has_destroyed) = (rounds + 1, false);
        while key < COUNT {
            let value = &raw mut (*own!(VALUES: [*mut u8; MOST_KEYS]))[key];
            if let Some(destroy) = DESTRUCTORS[key]
                && *value as usize != 0
            {
                has_destroyed = true;
                destroy(value.replace(null_mut()));
            }
            key += 1;
        }
    }
}

models! {
    "pthread_key_create" =>
    pub unsafe extern "C" fn create(key: *mut c_uint, destructor: Destructor) -> c_int {
        if COUNT == MOST_KEYS {
            unsupported("more than 64 calls of `pthread_key_create`");
        }
        (IS_LIVE[COUNT], DESTRUCTORS[COUNT], *key) = (true, destructor, COUNT as c_uint);
        COUNT += 1;
        0
    }

    "pthread_key_delete" =>
    pub unsafe extern "C" fn delete(key: c_uint) -> c_int {
        *value_of(key) = null_mut();
        (IS_LIVE[key as usize], DESTRUCTORS[key as usize]) = (false, None);
        0
    }

    "pthread_getspecific" =>
    pub unsafe extern "C" fn get(key: c_uint) -> *mut u8 {
        *value_of(key)
    }

    "pthread_setspecific" =>
    pub unsafe extern "C" fn set(key: c_uint, value: *mut u8) -> c_int {
        *value_of(key) = value;
        0
    }
}
