//! Threads. Each case has no other fault. The labels are model-labelled, by reasoning from the C++20 memory model,
//! which is Rust's.
#![cfg(membound)]
#![allow(dead_code)]

mod bounds;
mod c_side;
mod ends;
mod library;
mod orderings;
mod races;
mod references;
mod spins;
mod structures;
mod waits;

use std::cell::UnsafeCell;

/// Plain memory that any thread may touch, so that only the code around it keeps accesses apart.
pub struct Plain<T>(UnsafeCell<T>);

unsafe impl<T> Sync for Plain<T> {}
unsafe impl<T> Send for Plain<T> {}

impl<T: Copy> Plain<T> {
    pub const fn new(value: T) -> Self {
        Plain(UnsafeCell::new(value))
    }
    pub fn as_ptr(&self) -> *mut T {
        self.0.get()
    }
    pub fn get(&self) -> T {
        unsafe { *self.0.get() }
    }
    pub fn set(&self, value: T) {
        unsafe { *self.0.get() = value }
    }
}

/// Runs both at once, and waits for them.
pub fn both<A: Send, B: Send>(
    a: impl FnOnce() -> A + Send,
    b: impl FnOnce() -> B + Send,
) -> (A, B) {
    std::thread::scope(|scope| {
        let other = scope.spawn(a);
        let mine = b();
        (other.join().unwrap(), mine)
    })
}
