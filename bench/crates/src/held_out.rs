//! The engine was not profiled on these, so they show whether a gain carries over.

use membound::{any, any_vec};

fn httparse_response<const BYTES: usize>() {
    let bytes = any_vec::<u8, BYTES>();
    let _ = httparse::Response::new(&mut [httparse::EMPTY_HEADER; 2]).parse(&bytes);
}
sizes!(httparse_response: n12 = 12, n16 = 16, n20 = 20, n24 = 24, n32 = 32);

fn semver_parse<const BYTES: usize>() {
    if let Ok(text) = str::from_utf8(&any_vec::<u8, BYTES>()) {
        let _ = semver::Version::parse(text);
    }
}
sizes!(semver_parse: n4 = 4, n6 = 6, n8 = 8, n10 = 10, n12 = 12);

fn percent_decode<const BYTES: usize>() {
    let bytes = any_vec::<u8, BYTES>();
    assert!(percent_encoding::percent_decode(&bytes).count() <= bytes.len());
}
sizes!(percent_decode: n8 = 8, n16 = 16, n32 = 32, n64 = 64);

fn base64_round_trip<const BYTES: usize>() {
    use base64::prelude::{BASE64_STANDARD, Engine};
    let input: [u8; BYTES] = any();
    assert_eq!(BASE64_STANDARD.decode(BASE64_STANDARD.encode(input)).unwrap(), input);
}
sizes!(base64_round_trip: n3 = 3, n6 = 6, n12 = 12, n27 = 27, n48 = 48);

fn httparse_chunk_size<const BYTES: usize>() {
    let bytes = any_vec::<u8, BYTES>();
    if let Ok(httparse::Status::Complete((len, _))) = httparse::parse_chunk_size(&bytes) {
        assert!(len <= bytes.len());
    }
}
sizes!(httparse_chunk_size: n8 = 8, n16 = 16, n24 = 24, n48 = 48);

fn memmem_agrees<const BYTES: usize>() {
    let haystack: [u8; BYTES] = any();
    let first = haystack.windows(2).position(|pair| pair == b"\r\n");
    assert_eq!(memchr::memmem::find(&haystack, b"\r\n"), first);
}
sizes!(memmem_agrees: n8 = 8, n15 = 15, n24 = 24, n40 = 40, n72 = 72);

fn bstr_ascii_agrees<const BYTES: usize>() {
    let bytes = any_vec::<u8, BYTES>();
    let first = bytes.iter().position(|byte| !byte.is_ascii());
    assert_eq!(bstr::ByteSlice::find_non_ascii_byte(&bytes[..]), first);
}
sizes!(bstr_ascii_agrees: n15 = 15, n24 = 24, n40 = 40, n72 = 72);
