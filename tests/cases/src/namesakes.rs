//! Types and functions that are named like others, and layouts that debug info understates.

use crate::*;

mod narrow {
    #[repr(C)]
    pub struct Body(pub u8);
}

mod wide {
    #[repr(C)]
    pub struct Body(pub u64);
}

#[repr(C)]
struct Packet<T>(u8, T);

fn widen(bytes: &[u8]) -> Packet<wide::Body> {
    let start = bytes.as_ptr();
    let first = unsafe { &*start.cast::<narrow::Body>() }.0;
    Packet(first, wide::Body(unsafe { &*start.cast::<Packet<narrow::Body>>() }.1 .0.into()))
}

/// expect: failed out-of-bounds (by reasoning)
#[membound::proof]
fn too_short_for_the_narrow_type() {
    widen(&[1]); // fails here
}

/// expect: proved
#[membound::proof]
fn only_too_short_for_its_namesake() {
    widen(&[1, 2]);
}

unsafe fn drop_in_place(pointer: *mut String) {
    if !pointer.is_null() {
        pointer.drop_in_place();
    }
}

/// expect: proved
#[membound::proof]
fn an_own_drop_in_place_has_its_own_rules() {
    unsafe { drop_in_place(std::ptr::null_mut()) }
}

fn drop_in_place_later() {}

fn read_after_a_call(number: u32) {
    drop_in_place_later();
    let _read = unsafe { std::ptr::read(&raw const number as *const char) };
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn a_surrogate_after_a_call_that_is_named_like_a_drop() {
    read_after_a_call(0xD800); // fails here
}

/// expect: proved
#[membound::proof]
fn a_character_after_a_call_that_is_named_like_a_drop() {
    read_after_a_call(0xE000);
}

/// expect: proved
#[membound::proof]
fn aligned_enums_have_padding() {
    #[derive(Clone, Copy)]
    #[repr(align(8))]
    enum State {
        Idle,
        Busy,
    }
    let states = black_box(&[State::Idle, State::Busy]);
    black_box(*states);
}
