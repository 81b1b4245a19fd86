//! What a value loses when it is transmuted, and transmutes that leave no instruction.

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

fn letter<const CODE: u32>() -> char {
    unsafe { transmute(CODE) }
}

fn pass_letter<const CODE: u32>() {
    black_box::<char>(unsafe { transmute(CODE) });
}

fn store_letter<const CODE: u32>() {
    let mut entry = ('a', 0u8, 0u64);
    entry.0 = unsafe { transmute(CODE) };
    black_box(&entry);
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn constant_surrogate_is_returned() {
    letter::<0xD800>(); // fails here
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn constant_surrogate_is_passed() {
    pass_letter::<0xD800>(); // fails here
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn constant_surrogate_is_stored() {
    store_letter::<0xD800>(); // fails here
}

/// expect: proved
#[membound::proof]
fn constant_letter_is_returned_passed_and_stored() {
    letter::<0xE000>();
    pass_letter::<0xE000>();
    store_letter::<0xE000>();
}

#[derive(Clone, Copy)]
#[repr(u8)]
enum Reply {
    No = 0,
    Yes = 5,
}

fn reply_by_union(byte: u8) -> Reply {
    union Either {
        byte: u8,
        reply: Reply,
    }
    unsafe { Either { byte }.reply }
}

fn reply_through_a_function_pointer(byte: u8) {
    let read: unsafe fn(*const Reply) -> Reply = std::ptr::read;
    black_box(unsafe { read((&raw const byte).cast()) });
}

fn letter_from_signed(code: i32) -> char {
    unsafe { transmute(code as u32) }
}

fn flags_written_as_bytes(byte: u8) -> [bool; 24] {
    let mut flags = [true; 24];
    unsafe { *flags.as_mut_ptr().cast() = byte };
    flags
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn gap_is_read_from_a_temporary_union() {
    reply_by_union(1); // fails here
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn gap_is_read_through_a_function_pointer() {
    reply_through_a_function_pointer(1); // fails here
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn surrogate_is_cast_and_transmuted() {
    letter_from_signed(0xD800); // fails here
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn array_is_moved_after_a_bad_byte_was_written() {
    flags_written_as_bytes(2); // fails here
}

/// expect: proved
#[membound::proof]
fn valid_values_come_by_all_those_ways() {
    reply_by_union(5);
    reply_through_a_function_pointer(5);
    letter_from_signed(0xE000);
    flags_written_as_bytes(any::<bool>().into());
}
