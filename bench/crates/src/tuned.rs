//! The engine was profiled on these.

use membound::{any, any_vec, any_where};

fn parse_request(bytes: &[u8]) {
    let _ = httparse::Request::new(&mut [httparse::EMPTY_HEADER; 2]).parse(bytes);
}

fn httparse_request<const BYTES: usize>() {
    parse_request(&any_vec::<u8, BYTES>());
}
sizes!(httparse_request: n12 = 12, n16 = 16, n20 = 20, n24 = 24, n32 = 32);

fn httparse_headers<const BYTES: usize>() {
    parse_request(&[b"GET / HTTP/1.1\r\nA: ", &any::<[u8; BYTES]>()[..]].concat());
}
sizes!(httparse_headers: n8 = 8, n12 = 12, n16 = 16, n24 = 24, n34 = 34);

fn memchr_agrees<const BYTES: usize>() {
    let (haystack, needle) = (any_vec::<u8, BYTES>(), any());
    assert_eq!(memchr::memchr(needle, &haystack), haystack.iter().position(|&it| it == needle));
}
sizes!(memchr_agrees: n24 = 24, n40 = 40, n64 = 64, n96 = 96);

fn simdutf8_agrees<const BYTES: usize>() {
    let bytes: [u8; BYTES] = any();
    assert_eq!(simdutf8::basic::from_utf8(&bytes).is_ok(), str::from_utf8(&bytes).is_ok());
}
// From 128 bytes on it prefetches through a pointer that `add` has taken past the end.
sizes!(simdutf8_agrees #[membound::allow(pointer-arithmetic)]: n64 = 64, n96 = 96, n128 = 128);

#[derive(membound::Arbitrary)]
enum BytesOperation {
    Advance(u8),
    SplitOff(u8),
    SplitTo(u8),
    Truncate(u8),
    Reserve(u8),
    Push(u8),
}

fn bytes_operations<const OPERATIONS: usize>() {
    use bytes::Buf;
    let mut buffer = bytes::BytesMut::from(&any::<[u8; 8]>()[..]);
    for operation in any::<[BytesOperation; OPERATIONS]>() {
        match operation {
            BytesOperation::Advance(count) => buffer.advance(count.into()),
            BytesOperation::SplitOff(at) => drop(buffer.split_off(at.into())),
            BytesOperation::SplitTo(at) => drop(buffer.split_to(at.into())),
            BytesOperation::Truncate(len) => buffer.truncate(len.into()),
            BytesOperation::Reserve(more) => buffer.reserve(more.into()),
            BytesOperation::Push(byte) => buffer.extend_from_slice(&[byte]),
        }
    }
    std::hint::black_box(buffer.freeze().last().copied());
}
sizes!(bytes_operations #[membound::may_panic]: n2 = 2, n3 = 3, n4 = 4);

fn bumpalo_layouts<const BLOCKS: usize>() {
    let bump = bumpalo::Bump::new();
    let blocks = [(); BLOCKS].map(|()| {
        let size = any_where(|size: &usize| *size <= 1024);
        let align = 1 << any_where(|exponent: &u8| *exponent <= 6);
        let start = bump.alloc_layout(std::alloc::Layout::from_size_align(size, align).unwrap());
        assert!(start.addr().get() % align == 0 && membound::mem::can_write(start.as_ptr(), size));
        (start.addr().get(), size)
    });
    for (index, &(start, size)) in blocks.iter().enumerate() {
        for &(other, other_size) in &blocks[..index] {
            let are_apart = start + size <= other || other + other_size <= start;
            assert!(size == 0 || other_size == 0 || are_apart);
        }
    }
}
sizes!(bumpalo_layouts: n1 = 1, n2 = 2, n3 = 3);

fn lz4_flex_round_trip<const BYTES: usize>() {
    let input: [u8; BYTES] = any();
    let packed = lz4_flex::block::compress(&input);
    assert_eq!(lz4_flex::block::decompress(&packed, BYTES).unwrap(), input);
}
sizes!(lz4_flex_round_trip: n16 = 16, n18 = 18, n20 = 20, n24 = 24);

fn std_hash_set<const KEYS: usize>() {
    let (keys, mut set) = (any::<[u8; KEYS]>(), std::collections::HashSet::new());
    for (index, key) in keys.iter().enumerate() {
        assert_eq!(set.insert(*key), !keys[..index].contains(key));
    }
}
sizes!(std_hash_set: n2 = 2, n3 = 3, n4 = 4, n5 = 5, n6 = 6);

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
