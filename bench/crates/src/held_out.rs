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
sizes!(semver_parse: n8 = 8, n10 = 10, n12 = 12, n14 = 14);

fn percent_decode<const BYTES: usize>() {
    let bytes = any_vec::<u8, BYTES>();
    assert!(percent_encoding::percent_decode(&bytes).count() <= bytes.len());
}
sizes!(percent_decode: n16 = 16, n64 = 64, n256 = 256);

fn base64_round_trip<const BYTES: usize>() {
    use base64::prelude::{BASE64_STANDARD, Engine};
    let input: [u8; BYTES] = any();
    assert_eq!(BASE64_STANDARD.decode(BASE64_STANDARD.encode(input)).unwrap(), input);
}
sizes!(base64_round_trip: n48 = 48, n384 = 384, n3072 = 3072);

fn httparse_chunk_size<const BYTES: usize>() {
    let bytes = any_vec::<u8, BYTES>();
    if let Ok(httparse::Status::Complete((len, _))) = httparse::parse_chunk_size(&bytes) {
        assert!(len <= bytes.len());
    }
}
sizes!(httparse_chunk_size: n16 = 16, n48 = 48, n192 = 192);

fn memmem_agrees<const BYTES: usize>() {
    let haystack: [u8; BYTES] = any();
    let first = haystack.windows(2).position(|pair| pair == b"\r\n");
    assert_eq!(memchr::memmem::find(&haystack, b"\r\n"), first);
}
sizes!(memmem_agrees: n24 = 24, n72 = 72, n256 = 256);

fn bstr_ascii_agrees<const BYTES: usize>() {
    let bytes = any_vec::<u8, BYTES>();
    let first = bytes.iter().position(|byte| !byte.is_ascii());
    assert_eq!(bstr::ByteSlice::find_non_ascii_byte(&bytes[..]), first);
}
sizes!(bstr_ascii_agrees: n24 = 24, n72 = 72, n256 = 256);
