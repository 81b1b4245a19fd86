//! What a value loses when it is transmuted into a variable.

use crate::*;
use std::mem::{MaybeUninit, transmute};

#[repr(C)]
struct Header {
    kind: u8,
    length: u16,
}

#[repr(C)]
struct Table([Header; 5]);

fn byte_of<T>(value: &T, index: usize) -> u8 {
    unsafe { *(&raw const *value).cast::<u8>().add(index) }
}

/// expect: failed uninitialized (by reasoning)
#[membound::proof]
fn padding_of_a_transmuted_integer() {
    let header: Header = unsafe { transmute(any::<u32>()) };
    black_box(byte_of(&header, upto(3))); // fails here
}

/// expect: failed uninitialized (by reasoning)
#[membound::proof]
fn padding_of_a_transmuted_array() {
    let halves: [u16; 10] = any();
    let table: Table = unsafe { transmute(halves) };
    black_box(byte_of(&table, 17)); // fails here
}

/// expect: proved
#[membound::proof]
fn fields_and_tags_of_transmuted_values() {
    #[repr(u8)]
    enum Message {
        Short(u8),
        Long(u32),
    }
    let halves: [u16; 10] = any();
    let table: Table = unsafe { transmute(halves) };
    assert!(table.0[4].length == halves[9] && byte_of(&table, 16) == byte_of(&halves, 16));

    let bytes = [1u8, 2, 3, 4, 7, 7, 7, 7];
    let message: Message = unsafe { transmute(bytes) };
    assert!(matches!(message, Message::Long(0x0707_0707)));
    let kept: [MaybeUninit<Header>; 2] = unsafe { transmute(bytes) };
    assert!(byte_of(&kept, 1) == 2);
}

/// expect: failed out-of-bounds (by reasoning)
#[membound::proof]
fn pointers_transmuted_to_integers_and_back() {
    let pointers = [&1u8, &2, &3];
    let integers: [usize; 3] = unsafe { transmute(pointers) };
    let back: [*const u8; 3] = unsafe { transmute(integers) };
    black_box(unsafe { *back[2] }); // fails here
}

/// expect: failed out-of-bounds (by reasoning)
#[membound::proof]
fn slice_transmuted_to_integers_and_back() {
    let words: [usize; 2] = unsafe { transmute(&b"text"[..]) };
    let back: *const [u8] = unsafe { transmute(words) };
    black_box(unsafe { (*back)[0] }); // fails here
}

/// expect: proved
#[membound::proof]
fn pointers_transmuted_to_what_keeps_provenance() {
    let pointers = [&1u8, &2, &3];
    let words: [MaybeUninit<usize>; 3] = unsafe { transmute(pointers) };
    let options: [Option<&u8>; 3] = unsafe { transmute(words) };
    let again: [Option<&u8>; 3] = unsafe { transmute(pointers) };
    assert!(options[2] == Some(&3) && again[2] == Some(&3));

    let exposed = pointers[0] as *const u8 as usize;
    let integers: [usize; 3] = unsafe { transmute(pointers) };
    assert!(integers[0] == exposed && unsafe { *(integers[0] as *const u8) } == 1);
}

/// expect: failed out-of-bounds
#[membound::proof]
fn reference_transmuted_from_an_address() {
    let byte = 1u8;
    let reference: &u8 = unsafe { std::mem::transmute(&raw const byte as usize) }; // fails here
    black_box(*reference);
}
