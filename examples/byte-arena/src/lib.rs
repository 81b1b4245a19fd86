//! An output buffer for an LZ-style decoder, which can repeat bytes that it already holds.

use std::ops::Range;
use std::ptr;

pub struct Arena {
    bytes: Vec<u8>,
}

impl Arena {
    pub fn new(bytes: Vec<u8>) -> Arena {
        Arena { bytes }
    }

    pub fn as_slice(&self) -> &[u8] {
        &self.bytes
    }

    /// Takes its source pointer first, and growing the buffer may move it.
    pub fn repeat_buggy(&mut self, range: Range<usize>) {
        let count = self.bytes[range.clone()].len();
        let source = self.bytes.as_ptr().wrapping_add(range.start);
        self.bytes.reserve(count);
        unsafe { self.append(source, count) }
    }

    pub fn repeat_fixed(&mut self, range: Range<usize>) {
        let count = self.bytes[range.clone()].len();
        self.bytes.reserve(count);
        let source = self.bytes.as_ptr().wrapping_add(range.start);
        // SAFETY: the indexing has checked the range, and there is room for it.
        unsafe { self.append(source, count) }
    }

    /// # Safety
    /// `source` must point at `count` bytes, and the buffer must have room for as many.
    unsafe fn append(&mut self, source: *const u8, count: usize) {
        let len = self.bytes.len();
        unsafe {
            ptr::copy_nonoverlapping(source, self.bytes.as_mut_ptr().add(len), count);
            self.bytes.set_len(len + count);
        }
    }
}

#[cfg(membound)]
mod proofs {
    use super::*;

    fn repeats_any_range(repeat: fn(&mut Arena, Range<usize>)) {
        let bytes: [u8; 4] = membound::any();
        let range = membound::any_where(|r: &Range<usize>| r.start < r.end && r.end <= 4);
        let mut arena = Arena::new(bytes.to_vec());
        repeat(&mut arena, range.clone());
        assert!(arena.as_slice().len() == 4 + range.len());
        assert!(arena.as_slice()[4] == bytes[range.start]);
    }

    /// expect: failed use-after-free
    #[membound::proof]
    fn buggy() {
        repeats_any_range(Arena::repeat_buggy); // fails here
    }

    /// expect: proved
    #[membound::proof]
    fn fixed() {
        repeats_any_range(Arena::repeat_fixed);
    }
}
