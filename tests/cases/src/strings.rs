//! Strings that are not UTF-8 when they are made or used.

use crate::*;
use std::mem::transmute;

/// A name stored in place, whose length may have fewer bits than its room needs.
struct Label<const MASK: usize> {
    bytes: [u8; 4],
    len: u8,
}

impl<const MASK: usize> Label<MASK> {
    fn new(text: &str) -> Self {
        let mut bytes = [0; 4];
        bytes[..text.len()].copy_from_slice(text.as_bytes());
        Label { bytes, len: (text.len() & MASK) as u8 }
    }

    fn as_str(&self) -> &str {
        unsafe { std::str::from_utf8_unchecked(&self.bytes[..self.len.into()]) }
    }
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn label_cut_inside_a_character() {
    Label::<1>::new(&any_string::<3>()).as_str(); // fails here
}

/// expect: proved
#[membound::proof]
fn label_with_room_for_its_length() {
    Label::<3>::new(&any_string::<3>()).as_str();
}

/// Any two bytes that have at most these bits.
fn pair(bits: u8) -> [u8; 2] {
    [any::<u8>() & bits, any::<u8>() & bits]
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn owned_string_from_any_bytes() {
    unsafe { String::from_utf8_unchecked(pair(0xFF).to_vec()) }; // fails here
}

/// expect: proved
#[membound::proof]
fn owned_string_from_ascii() {
    unsafe { String::from_utf8_unchecked(pair(0x7F).to_vec()) };
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn vector_transmuted_to_a_string() {
    unsafe { transmute::<Vec<u8>, String>(pair(0xFF).to_vec()) }; // fails here
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn slice_transmuted_to_a_string() {
    let _ = unsafe { transmute::<&[u8], &str>(&pair(0xFF)) }; // fails here
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn slice_cast_to_a_string() {
    let bytes = pair(0xFF);
    let _ = unsafe { &*(&raw const bytes[..] as *const str) }; // fails here
}

/// expect: proved
#[membound::proof]
fn ascii_cast_and_transmuted_to_strings() {
    let bytes = pair(0x7F);
    let _ = unsafe { &*(&raw const bytes[..] as *const str) };
    let _ = unsafe { transmute::<&[u8], &str>(&bytes) };
    unsafe { transmute::<Vec<u8>, String>(bytes.to_vec()) };
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn string_sliced_inside_a_character() {
    let _ = unsafe { "año".get_unchecked(..upto(4)) }; // fails here
}

/// expect: proved
#[membound::proof]
fn string_sliced_at_a_boundary() {
    let _ = unsafe { "año".get_unchecked(..between(3, 4)) };
}

/// Removes characters in place. Only with `GUARDED` is the string empty while the bytes move.
fn strip<const GUARDED: bool>(text: &mut String, mut unwanted: impl FnMut(char) -> bool) {
    let found: Vec<char> = text.chars().collect();
    let bytes = unsafe { text.as_mut_vec() };
    if GUARDED {
        bytes.clear();
    }
    let mut end = 0;
    for c in found {
        if !unwanted(c) {
            for byte in c.encode_utf8(&mut [0; 4]).bytes() {
                unsafe { bytes.as_mut_ptr().add(end).write(byte) };
                end += 1;
            }
        }
    }
    unsafe { bytes.set_len(end) };
}

fn strip_until_a_panic<const GUARDED: bool>() -> String {
    let mut text = String::from("-ñu-");
    let mut calls_left = below(5);
    panics(|| {
        strip::<GUARDED>(&mut text, |c| {
            calls_left = calls_left.checked_sub(1).expect("the filter gave up");
            c == '-'
        })
    });
    text
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn filter_panics_between_two_moves() {
    println!("{}", strip_until_a_panic::<false>()); // fails here
}

/// expect: proved
#[membound::proof]
fn filter_panics_behind_a_guard() {
    println!("{}", strip_until_a_panic::<true>());
}

#[derive(Debug)]
struct Name(String);

/// The string is broken in between, while only its length is asked for.
fn reversed(text: &str, times: usize) -> Name {
    let mut text = text.to_owned();
    for _ in 0..times {
        unsafe { text.as_bytes_mut() }.reverse();
        assert!(!text.is_empty());
    }
    Name(text)
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn reversed_bytes_are_printed() {
    println!("{:?}", reversed("né", 1)); // fails here
}

/// expect: proved
#[membound::proof]
fn restored_bytes_are_printed() {
    println!("{:?}", reversed("né", 2));
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn reversed_bytes_are_appended_to() {
    reversed("né", 1).0.push('s'); // fails here
}
