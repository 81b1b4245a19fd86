//! The keys of `<pthread.h>`, for the main thread, whose values get no destructor call at exit.

use core::ffi::{c_int, c_uint};
use core::ptr::null_mut;

use crate::engine::*;

const MOST_KEYS: usize = 16;

#[derive(Clone, Copy)]
struct Key {
    is_live: bool,
    value: *mut u8,
}

const UNUSED: Key = Key { is_live: false, value: null_mut() };

static mut KEYS: [Key; MOST_KEYS] = [UNUSED; MOST_KEYS];

unsafe fn live(key: c_uint) -> *mut Key {
    if key as usize >= MOST_KEYS || !KEYS[key as usize].is_live {
        fail("precondition", format_args!("a `pthread_key_t` is used that does not exist"));
    }
    &raw mut KEYS[key as usize]
}

models! {
    "pthread_key_create" =>
    pub unsafe extern "C" fn create(key: *mut c_uint, _destructor: *const u8) -> c_int {
        let mut free = 0;
        while KEYS[free].is_live {
            free += 1;
            if free == MOST_KEYS {
                unsupported("more than 16 keys of `pthread_key_create` at once");
            }
        }
        KEYS[free].is_live = true;
        *key = free as c_uint;
        0
    }

    "pthread_key_delete" =>
    pub unsafe extern "C" fn delete(key: c_uint) -> c_int {
        *live(key) = UNUSED;
        0
    }

    "pthread_getspecific" =>
    pub unsafe extern "C" fn get(key: c_uint) -> *mut u8 {
        (*live(key)).value
    }

    "pthread_setspecific" =>
    pub unsafe extern "C" fn set(key: c_uint, value: *mut u8) -> c_int {
        (*live(key)).value = value;
        0
    }
}
