//! Arbitrary vectors and strings have room to spare, as most real ones do.

use std::mem::ManuallyDrop;

use membound::{any_string, any_vec};

fn free_by_length(bytes: Vec<u8>) {
    let mut bytes = ManuallyDrop::new(bytes);
    drop(unsafe { Vec::from_raw_parts(bytes.as_mut_ptr(), bytes.len(), bytes.len()) });
}

/// expect: failed invalid-free|leak
#[membound::proof]
fn vector_is_freed_by_its_length() {
    free_by_length(any_vec::<u8, 4>()); // fails here
}

/// expect: failed invalid-free|leak
#[membound::proof]
fn string_is_freed_by_its_length() {
    free_by_length(any_string::<2>().into_bytes()); // fails here
}

/// expect: proved
#[membound::proof]
fn vector_is_shrunk_first() {
    free_by_length(any_vec::<u8, 4>().into_boxed_slice().into_vec());
}

/// expect: failed uninitialized
#[membound::proof]
fn spare_room_is_read() {
    let bytes = any_vec::<u8, 2>();
    if bytes.capacity() > 0 {
        std::hint::black_box(unsafe { *bytes.as_ptr() }); // fails here
    }
}
