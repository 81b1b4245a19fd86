//! A callback from a thread that C has started.

use crate::Plain;
use std::ffi::c_void;
use std::sync::Mutex;

extern "C" {
    fn call_twice(function: unsafe extern "C" fn(*const c_void), argument: *const c_void);
}

unsafe extern "C" fn bump(count: *const c_void) {
    let count = &*count.cast::<Plain<u8>>();
    count.set(count.get() + 1);
}

unsafe extern "C" fn bump_locked(count: *const c_void) {
    *(*count.cast::<Mutex<u8>>()).lock().unwrap() += 1;
}

/// expect: failed data-race
#[membound::proof]
fn callback() {
    let count = Plain::new(0u8);
    unsafe { call_twice(bump, (&raw const count).cast()) };
}

/// expect: proved
#[membound::proof]
fn callback_with_a_lock() {
    let count = Mutex::new(0u8);
    unsafe { call_twice(bump_locked, (&raw const count).cast()) };
    assert_eq!(count.into_inner().unwrap(), 2);
}
