//! Arbitrary UTF-8, following the table of well-formed sequences in RFC 3629, section 4.
//!
//! Every test compares one byte with a constant, which the checker settles by ranges.
//! `str::from_utf8` would branch on addresses and read whole words.

use alloc::string::String;

use crate::primitives::{membound_assume, membound_nondet_u8};
use crate::{heap, protocol::tag};

/// Every string of `len` bytes, in a block of `capacity`, which is no less.
pub fn string(len: usize, capacity: usize) -> String {
    let start = heap::allocate::<u8>(capacity);
    // SAFETY: the block comes from the global allocator, and runs in which the bytes that are
    // written are not UTF-8 have been dropped.
    unsafe {
        fill(start, len);
        String::from_raw_parts(start, len, capacity)
    }
}

/// Writes `len` arbitrary bytes and drops the runs in which they are not UTF-8.
///
/// # Safety
/// `start` must be valid for writing `len` bytes.
unsafe fn fill(start: *mut u8, len: usize) {
    // One byte in each iteration keeps the index the same in all the runs that merge here.
    let mut expected = Expected::Start;
    let mut index = 0;
    while index < len {
        let byte = membound_nondet_u8(tag::UNSIGNED);
        expected = expected.after(byte);
        membound_assume(!matches!(expected, Expected::Nothing));
        // SAFETY: `index` is below `len`.
        unsafe { *start.wrapping_add(index) = byte };
        index += 1;
    }
    membound_assume(matches!(expected, Expected::Start));
}

/// What may come next.
#[derive(Clone, Copy)]
enum Expected {
    Start,
    OneMore,
    TwoMore,
    ThreeMore,
    AfterE0,
    AfterEd,
    AfterF0,
    AfterF4,
    /// The bytes so far are not UTF-8.
    Nothing,
}

impl Expected {
    fn after(self, byte: u8) -> Expected {
        use Expected::*;
        match self {
            Start => match byte {
                0x00..=0x7F => Start,
                0xC2..=0xDF => OneMore,
                0xE0 => AfterE0,
                0xED => AfterEd,
                0xE1..=0xEF => TwoMore,
                0xF0 => AfterF0,
                0xF4 => AfterF4,
                0xF1..=0xF3 => ThreeMore,
                _ => Nothing,
            },
            OneMore if matches!(byte, 0x80..=0xBF) => Start,
            TwoMore if matches!(byte, 0x80..=0xBF) => OneMore,
            ThreeMore if matches!(byte, 0x80..=0xBF) => TwoMore,
            AfterE0 if matches!(byte, 0xA0..=0xBF) => OneMore,
            AfterEd if matches!(byte, 0x80..=0x9F) => OneMore,
            AfterF0 if matches!(byte, 0x90..=0xBF) => TwoMore,
            AfterF4 if matches!(byte, 0x80..=0x8F) => TwoMore,
            _ => Nothing,
        }
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::Expected;

    /// Tries every next byte after a prefix of one character, and counts the characters completed.
    fn complete(prefix: &mut Vec<u8>, expected: Expected) -> usize {
        let mut characters = 0;
        for byte in 0..=u8::MAX {
            prefix.push(byte);
            let by_std = core::str::from_utf8(prefix).map(drop).map_err(|error| error.error_len());
            match expected.after(byte) {
                Expected::Start => {
                    assert_eq!(by_std, Ok(()), "{prefix:x?}");
                    characters += 1;
                }
                Expected::Nothing => assert!(matches!(by_std, Err(Some(_))), "{prefix:x?}"),
                next => {
                    assert_eq!(by_std, Err(None), "{prefix:x?}");
                    characters += complete(prefix, next);
                }
            }
            prefix.pop();
        }
        characters
    }

    #[test]
    fn accepts_exactly_what_std_accepts() {
        let characters = complete(&mut Vec::new(), Expected::Start);
        assert_eq!(characters, ('\0'..=char::MAX).count());
    }
}
