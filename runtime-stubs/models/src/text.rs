//! UTF-8 validation. The real one branches on addresses and moves on by one to sixteen bytes, so that
//! runs at different positions meet. Here all runs of an iteration are at the same byte.

use core::mem::transmute;
use core::str::Utf8Error;

use crate::engine::fail;

/// The fields of a `Utf8Error`, which are private.
#[expect(dead_code, reason = "they are read as those of a `Utf8Error`")]
struct Invalid {
    valid_up_to: usize,
    error_len: Option<u8>,
}

const fn error(valid_up_to: usize, error_len: Option<u8>) -> Utf8Error {
    // SAFETY: the assertion below shows that the layouts agree.
    unsafe { transmute::<Invalid, Utf8Error>(Invalid { valid_up_to, error_len }) }
}

const _: () = {
    assert!(error(5, None).valid_up_to() == 5 && error(5, None).error_len().is_none());
    assert!(matches!(error(5, Some(2)).error_len(), Some(2)));
};

/// Whether the program has had the bytes of some string to write. Until it has, every string was
/// made by safe code or was checked when it was made.
static mut MAY_BE_BROKEN: bool = false;

models! {
    "membound.expose_string" =>
    pub unsafe extern "C" fn expose_string() {
        MAY_BE_BROKEN = true;
    }

    /// A string is given to a function of std's.
    "membound.use_string" =>
    pub unsafe extern "C" fn use_string(start: *const u8, len: usize) {
        if MAY_BE_BROKEN {
            require_utf8(start, len);
        }
    }

    "membound.require_utf8" =>
    pub unsafe extern "C" fn require_utf8(start: *const u8, len: usize) {
        if let Err(error) = from_utf8(&*core::ptr::slice_from_raw_parts(start, len)) {
            let at = error.valid_up_to();
            fail("invalid-value", format_args!("a string is not UTF-8 from byte {at} of {len} on"));
        }
    }

    /// By the table of well-formed sequences in RFC 3629, section 4.
    FROM_UTF8 =>
    pub fn from_utf8(bytes: &[u8]) -> Result<&str, Utf8Error> {
        // Of the character in progress: its first byte, and how many have been read and are missing.
        let (mut first, mut read, mut missing) = (0, 0u8, 0u8);
        let mut index = 0;
        while index < bytes.len() {
            let byte = bytes[index];
            if missing == 0 {
                missing = match byte {
                    0x00..=0x7F => 0,
                    0xC2..=0xDF => 1,
                    0xE0..=0xEF => 2,
                    0xF0..=0xF4 => 3,
                    _ => return Err(error(index, Some(1))),
                };
                read = 1;
                first = match byte {
                    0xE0 => 0xE0,
                    0xED => 0xED,
                    0xF0 => 0xF0,
                    0xF4 => 0xF4,
                    _ => 0u8,
                };
            } else {
                let continues = match first {
                    0xE0 => matches!(byte, 0xA0..=0xBF),
                    0xED => matches!(byte, 0x80..=0x9F),
                    0xF0 => matches!(byte, 0x90..=0xBF),
                    0xF4 => matches!(byte, 0x80..=0x8F),
                    _ => matches!(byte, 0x80..=0xBF),
                };
                if !continues {
                    return Err(error(index - read as usize, Some(read)));
                }
                (first, read, missing) = (0, read + 1, missing - 1);
            }
            index += 1;
        }
        if missing != 0 {
            return Err(error(index - read as usize, None));
        }
        // SAFETY: every character is well formed.
        Ok(unsafe { core::str::from_utf8_unchecked(bytes) })
    }
}

/// The bytes are the ends of all ranges in the table.
#[test]
fn agrees_with_std() {
    let edges = b"\x00\x7F\x80\x8F\x90\x9F\xA0\xBF\xC0\xC1\xC2\xDF\xE0\xE1\xEC\xED\xEE\xEF\xF0\xF1\xF3\xF4\xF5\xFF";
    for number in 0..edges.len().pow(4) {
        let [a, b, c, d] = [0, 1, 2, 3].map(|at| edges[number / edges.len().pow(at) % edges.len()]);
        for bytes in [&[a, b, c, d][..], &[0xC2, 0x80, a, b, c, d, 0x80]] {
            assert_eq!(from_utf8(bytes), core::str::from_utf8(bytes), "{bytes:x?}");
        }
    }
}
