//! A value for each byte of memory.

use alloc::vec::Vec;

pub struct ShadowMem<T: Copy> {
    initial: T,
    /// The latest comes last.
    writes: Vec<(*const u8, T)>,
}

// SAFETY: the pointers are only compared.
unsafe impl<T: Copy + Send> Send for ShadowMem<T> {}
// SAFETY: the same.
unsafe impl<T: Copy + Sync> Sync for ShadowMem<T> {}

impl<T: Copy> ShadowMem<T> {
    pub const fn new(initial: T) -> Self {
        ShadowMem { initial, writes: Vec::new() }
    }

    pub fn get<U>(&self, pointer: *const U) -> T {
        // A later allocation may have the address of an earlier one.
        let is_here =
            |other| membound::mem::same_allocation(other, pointer) && other == pointer.cast();
        let latest = self.writes.iter().rev().find(|write| is_here(write.0));
        latest.map_or(self.initial, |write| write.1)
    }

    pub fn set<U>(&mut self, pointer: *const U, value: T) {
        self.writes.push((pointer.cast(), value));
    }
}
