//! Variables that are invalid for their types, though nothing ever uses them.

use crate::*;
use std::fmt::Debug;
use std::ptr;

/// expect: failed use-after-free (by reasoning)
#[membound::proof]
fn unused_reference_to_a_freed_block() {
    let block = Box::into_raw(Box::new(1u32));
    drop(unsafe { Box::from_raw(block) });
    let _reference = unsafe { &*block }; // fails here
}

/// expect: failed out-of-bounds (by reasoning)
#[membound::proof]
fn unused_reference_past_the_end() {
    let words = [1u32; 4];
    let _reference = unsafe { &*words.as_ptr().add(upto(4)) }; // fails here
}

/// expect: failed out-of-bounds (by reasoning)
#[membound::proof]
fn slice_longer_than_its_array() {
    let words = [1u32; 4];
    let slice = unsafe { std::slice::from_raw_parts(words.as_ptr(), between(1, 5)) }; // fails here
    assert!(slice[0] == 1);
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn slice_whose_size_wraps() {
    let words = [1u32; 4];
    let _slice = unsafe { &*ptr::slice_from_raw_parts(words.as_ptr(), usize::MAX / 4 + 2) }; // fails here
}

#[repr(C)]
struct Packet {
    kind: u16,
    body: [u16],
}

fn packet(words: &[u16; 4], body_len: usize) -> *const Packet {
    ptr::slice_from_raw_parts(words.as_ptr(), body_len) as *const Packet
}

/// expect: failed out-of-bounds (by reasoning)
#[membound::proof]
fn tail_counted_with_its_header() {
    let words = [1; 4];
    let _packet = unsafe { &*packet(&words, upto(4)) }; // fails here
}

/// A trait object for a `u64` at any address.
fn erased(at: *const u8) -> *const dyn Debug {
    at.cast::<u64>()
}

/// expect: failed out-of-bounds (by reasoning)
#[membound::proof]
fn trait_object_past_the_end() {
    let words = [1u64; 2];
    let _object = unsafe { &*erased(words.as_ptr().add(upto(2)).cast()) }; // fails here
}

/// expect: failed misaligned (by reasoning)
#[membound::proof]
fn trait_object_off_alignment() {
    let words = [1u64; 2];
    let _object = unsafe { &*erased(words.as_ptr().cast::<u8>().add(upto(8))) }; // fails here
}

/// expect: proved
#[membound::proof]
#[membound::allow(misaligned)]
fn trait_object_allowed_off_alignment() {
    let words = [1u64; 2];
    let _object = unsafe { &*erased(words.as_ptr().cast::<u8>().add(upto(8))) };
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn vtable_without_the_methods() {
    let marker: &dyn Send = &1u8;
    let _object: *const dyn Debug = unsafe { std::mem::transmute(marker) }; // fails here
}

/// expect: proved
#[membound::proof]
fn vtables_of_raw_upcast_and_packed_objects() {
    #[repr(C, packed)]
    struct Packed<T: ?Sized>(u8, std::mem::ManuallyDrop<T>);
    let _null = erased(ptr::null());
    let error: &dyn std::error::Error = &std::fmt::Error;
    let _upcast: (&dyn Debug, &dyn std::fmt::Display) = (error, error);
    let _first: &dyn Debug = error;
    let _packed: &Packed<dyn Send> = &Packed(1, std::mem::ManuallyDrop::new(2u64));
}

/// expect: proved
#[membound::proof]
fn references_within_their_arrays() {
    let (words, halves) = ([1u64; 2], [1; 4]);
    unsafe {
        let _word = &*words.as_ptr().add(upto(1));
        let _slice = std::slice::from_raw_parts(words.as_ptr(), upto(2));
        let _packet = &*packet(&halves, upto(3));
        let _object = &*erased(words.as_ptr().add(upto(1)).cast());
        let _nothing = &*ptr::dangling::<[u64; 0]>();
        let _empty = std::slice::from_raw_parts(ptr::dangling::<u64>(), 0);
        let _units = std::slice::from_raw_parts(ptr::dangling::<()>(), any());
    }
}

union Frame {
    short: [u8; 2],
    long: [u8; 12],
}

/// expect: failed uninitialized (by reasoning)
#[membound::proof]
fn array_longer_than_the_field_written() {
    let frame = Frame { short: any() };
    let _bytes = unsafe { frame.long }; // fails here
}

/// expect: proved
#[membound::proof]
fn array_spoiled_only_through_a_raw_pointer() {
    let frame = Frame { short: any() };
    let mut bytes = unsafe { Frame { long: any() }.long };
    unsafe { *(&raw mut bytes as *mut Frame) = frame };
    black_box(bytes[1]);
}

/// expect: proved
#[membound::proof]
fn parameter_spoiled_only_through_a_raw_pointer() {
    fn spoil(mut bytes: [u8; 40], with: std::mem::MaybeUninit<[u8; 40]>) {
        unsafe { *(&raw mut bytes as *mut std::mem::MaybeUninit<[u8; 40]>) = with };
    }
    spoil([0; 40], std::mem::MaybeUninit::uninit());
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn vtable_made_by_hand() {
    let table = [0usize, 1, 1];
    let _object: *const dyn Send = unsafe { std::mem::transmute((&1u8, &table)) }; // fails here
}

/// expect: proved
#[membound::proof]
fn vtable_taken_from_another_object() {
    let boxed: Box<dyn Debug> = if any() { Box::new(1u8) } else { Box::new(1i8) };
    let [_, vtable]: [*const (); 2] = unsafe { std::mem::transmute(&*boxed) };
    let _object: &dyn Debug = unsafe { std::mem::transmute([&2u8 as *const u8 as _, vtable]) };
}
