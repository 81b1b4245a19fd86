//! Reads a frame without bounds checks: a kind byte, a length byte, the payload and a checksum byte.

const HEADER: usize = 2;

pub struct Frame<'a> {
    pub kind: u8,
    pub payload: &'a [u8],
    pub checksum: u8,
}

/// The length check forgets the checksum, so a frame that lacks only its last byte gets through.
pub fn parse_buggy(bytes: &[u8]) -> Option<Frame<'_>> {
    let len = usize::from(*bytes.get(1)?);
    if bytes.len() < HEADER + len {
        return None;
    }
    Some(unsafe { split(bytes, len) })
}

pub fn parse_fixed(bytes: &[u8]) -> Option<Frame<'_>> {
    let len = usize::from(*bytes.get(1)?);
    if bytes.len() < HEADER + len + 1 {
        return None;
    }
    // SAFETY: the header, the payload and the checksum are all there.
    Some(unsafe { split(bytes, len) })
}

/// # Safety
/// `bytes` must hold a header, `len` bytes of payload and a checksum.
unsafe fn split(bytes: &[u8], len: usize) -> Frame<'_> {
    let start = bytes.as_ptr();
    unsafe {
        let payload = std::slice::from_raw_parts(start.add(HEADER), len);
        let checksum = *start.add(HEADER + len);
        Frame { kind: *start, payload, checksum }
    }
}

#[cfg(membound)]
mod proofs {
    /// expect: failed out-of-bounds
    #[membound::proof]
    fn buggy() {
        let bytes = membound::any_vec::<u8, 8>();
        super::parse_buggy(&bytes); // fails here
    }

    /// expect: proved
    #[membound::proof]
    fn fixed() {
        let bytes = membound::any_vec::<u8, 8>();
        if let Some(frame) = super::parse_fixed(&bytes) {
            assert!(frame.payload.len() + 3 <= bytes.len());
            membound::cover!(frame.payload.len() == 5);
        }
    }
}
