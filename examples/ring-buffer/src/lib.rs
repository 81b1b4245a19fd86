//! A queue of fixed capacity that owns its elements.

use std::mem::MaybeUninit;

pub struct Ring<T, const N: usize> {
    /// The `len` slots from `head` on, wrapping around, hold elements.
    slots: [MaybeUninit<T>; N],
    head: usize,
    len: usize,
}

impl<T, const N: usize> Default for Ring<T, N> {
    fn default() -> Self {
        Ring { slots: [const { MaybeUninit::uninit() }; N], head: 0, len: 0 }
    }
}

impl<T, const N: usize> Ring<T, N> {
    /// Gives the element back if the queue is full.
    pub fn push(&mut self, element: T) -> Result<(), T> {
        if self.len == N {
            return Err(element);
        }
        self.slots[(self.head + self.len) % N].write(element);
        self.len += 1;
        Ok(())
    }

    pub fn pop(&mut self) -> Option<T> {
        self.len = self.len.checked_sub(1)?;
        let head = self.head;
        self.head = (head + 1) % N;
        // SAFETY: the slot held the first element, and no longer counts as holding one.
        Some(unsafe { self.slots[head].assume_init_read() })
    }

    /// Drops the first `len` slots, which are the elements only until something has been popped.
    pub fn clear_buggy(&mut self) {
        for index in 0..std::mem::take(&mut self.len) {
            unsafe { self.slots[index].assume_init_drop() };
        }
    }

    pub fn clear_fixed(&mut self) {
        for index in 0..std::mem::take(&mut self.len) {
            // SAFETY: the slot held an element, and no longer counts as holding one.
            unsafe { self.slots[(self.head + index) % N].assume_init_drop() };
        }
    }
}

impl<T, const N: usize> Drop for Ring<T, N> {
    fn drop(&mut self) {
        self.clear_fixed();
    }
}

#[cfg(membound)]
mod proofs {
    use super::Ring;

    /// A queue after any three pushes and pops.
    fn used_ring() -> Ring<Box<u8>, 2> {
        let mut ring = Ring::default();
        for _ in 0..3 {
            let pushes: bool = membound::any();
            if pushes {
                let _ = ring.push(Box::new(0));
            } else {
                ring.pop();
            }
        }
        ring
    }

    /// expect: failed double-free|use-after-free
    #[membound::proof]
    fn buggy() {
        used_ring().clear_buggy(); // fails here
    }

    /// expect: proved
    #[membound::proof]
    fn fixed() {
        let mut ring = used_ring();
        ring.clear_fixed();
        assert!(ring.pop().is_none());
    }
}
