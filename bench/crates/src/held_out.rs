//! The engine was not profiled on these, so they show whether a gain carries over.

use membound::{any, any_vec};

fn httparse_response<const BYTES: usize>() {
    let bytes = any_vec::<u8, BYTES>();
    let _ = httparse::Response::new(&mut [httparse::EMPTY_HEADER; 2]).parse(&bytes);
}
sizes!(httparse_response: n12 = 12, n16 = 16, n20 = 20, n24 = 24, n32 = 32);

fn memrchr2_agrees<const BYTES: usize>() {
    let (haystack, [one, other]) = (any_vec::<u8, BYTES>(), any::<[u8; 2]>());
    let last = haystack.iter().rposition(|&it| it == one || it == other);
    assert_eq!(memchr::memrchr2(one, other, &haystack), last);
}
sizes!(memrchr2_agrees: n15 = 15, n24 = 24, n40 = 40, n64 = 64);

fn bstr_utf8_agrees<const BYTES: usize>() {
    let bytes: [u8; BYTES] = any();
    assert_eq!(bstr::ByteSlice::is_utf8(&bytes[..]), str::from_utf8(&bytes).is_ok());
}
sizes!(bstr_utf8_agrees: n4 = 4, n8 = 8, n16 = 16, n32 = 32, n64 = 64);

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

fn indexmap_set<const KEYS: usize>() {
    let (keys, mut set) = (any::<[u32; KEYS]>(), indexmap::IndexSet::new());
    for (index, key) in keys.iter().enumerate() {
        assert_eq!(set.insert(*key), !keys[..index].contains(key));
    }
}
sizes!(indexmap_set: n1 = 1, n2 = 2, n3 = 3, n4 = 4, n5 = 5);

#[derive(membound::Arbitrary)]
enum VectorOperation {
    Push(u8),
    Pop,
    Insert(u8, u8),
    Remove(u8),
    Truncate(u8),
}

fn smallvec_operations<const OPERATIONS: usize>() {
    let mut vector = smallvec::SmallVec::<[u8; 2]>::new();
    for operation in any::<[VectorOperation; OPERATIONS]>() {
        match operation {
            VectorOperation::Push(item) => vector.push(item),
            VectorOperation::Pop => _ = vector.pop(),
            VectorOperation::Insert(at, item) => vector.insert(at.into(), item),
            VectorOperation::Remove(at) => _ = vector.remove(at.into()),
            VectorOperation::Truncate(len) => vector.truncate(len.into()),
        }
    }
    std::hint::black_box(vector.last().copied());
}
sizes!(smallvec_operations #[membound::may_panic]: n3 = 3, n4 = 4, n6 = 6, n8 = 8);
