//! A safe wrapper around the C library in `c/`. Each side is right alone; the bug lies between them.

use std::ffi::c_char;

unsafe extern "C" {
    fn escaped_length(bytes: *const u8, len: usize) -> usize;
    fn escape(bytes: *const u8, len: usize, out: *mut c_char);
}

/// A Rust string needs no terminator, so this leaves no room for the one that C writes.
pub fn escape_buggy(bytes: &[u8]) -> Vec<u8> {
    unsafe { escape_with_spare_room(bytes, 0) }
}

pub fn escape_fixed(bytes: &[u8]) -> Vec<u8> {
    // SAFETY: there is room for the terminator.
    unsafe { escape_with_spare_room(bytes, 1) }
}

/// # Safety
/// `spare` must cover what C writes beyond the length that it names.
unsafe fn escape_with_spare_room(bytes: &[u8], spare: usize) -> Vec<u8> {
    unsafe {
        let len = escaped_length(bytes.as_ptr(), bytes.len());
        let mut text = Vec::<u8>::with_capacity(len + spare);
        escape(bytes.as_ptr(), bytes.len(), text.as_mut_ptr().cast());
        text.set_len(len);
        text
    }
}

#[cfg(membound)]
mod proofs {
    /// expect: failed out-of-bounds
    #[membound::proof]
    fn buggy() {
        let bytes: [u8; 2] = membound::any();
        super::escape_buggy(&bytes); // fails here
    }

    /// expect: proved
    #[membound::proof]
    fn fixed() {
        let bytes = membound::any_vec::<u8, 3>();
        let text = super::escape_fixed(&bytes);
        assert!(text.iter().all(u8::is_ascii_graphic));
    }
}
