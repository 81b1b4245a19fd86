//! The harness library: each input covers every valid value and no other.
//!
//! A failing case here shows that a value is reached; a proved one, that nothing invalid is.

use crate::*;
use membound::{any_slice, Arbitrary};
use std::marker::PhantomData;
use std::num::{NonZero, Wrapping};
use std::ops::Bound::{self, Excluded, Included, Unbounded};
use std::ops::{Range, RangeInclusive};

/// expect: proved
#[membound::proof]
fn chars_are_valid() {
    assert!(char::from_u32(any::<char>() as u32).is_some());
}

/// expect: failed assertion
#[membound::proof]
fn chars_reach_their_limits() {
    assert!(any::<[char; 4]>() != ['\0', '\u{D7FF}', '\u{E000}', char::MAX]); // fails here
}

/// expect: proved
#[membound::proof]
fn non_zero_is_not_zero() {
    assert!(any::<NonZero<i16>>().get() != 0);
}

/// expect: failed assertion
#[membound::proof]
fn floats_include_nan() {
    assert!(!(any::<f32>().is_nan() && any::<f64>().is_nan())); // fails here
}

/// expect: failed assertion
#[membound::proof]
fn integers_reach_their_limits() {
    assert!(any::<(i8, u128, isize, Wrapping<u16>)>() != (-128, !0, isize::MIN, Wrapping(!0))); // fails here
}

/// expect: failed assertion
#[membound::proof]
fn every_variant_of_stds_enums() {
    let options = any::<[Option<u8>; 2]>() == [None, Some(1)];
    let results = any::<[Result<u8, bool>; 2]>() == [Ok(2), Err(true)];
    let bounds = any::<[Bound<u8>; 3]>() == [Included(3), Excluded(4), Unbounded];
    assert!(!(options && results && bounds)); // fails here
}

/// expect: failed assertion
#[membound::proof]
fn ranges_may_run_backwards() {
    let (open, closed): (Range<u8>, RangeInclusive<u8>) = any();
    assert!(open.start <= open.end || closed.start() <= closed.end()); // fails here
}

/// expect: proved
#[membound::proof]
fn vectors_keep_to_their_bound() {
    let vector = any_vec::<Box<u16>, 3>();
    assert!(vector.len() <= 3 && vector.capacity() - vector.len() <= 11);
}

/// expect: failed assertion
#[membound::proof]
fn vectors_reach_both_lengths() {
    assert!(!(any_vec::<u8, 3>().is_empty() && any_vec::<u8, 3>() == [1, 2, 3])); // fails here
}

/// expect: proved
#[membound::proof]
fn vectors_of_nothing() {
    assert!(any_vec::<(), 3>().len() <= 3 && any_vec::<u8, 0>().is_empty());
}

/// expect: proved
#[membound::proof]
fn strings_are_utf8() {
    let text = any_string::<3>();
    assert!(text.len() <= 3 && std::str::from_utf8(text.as_bytes()).is_ok());
}

/// expect: failed assertion
#[membound::proof]
fn strings_reach_the_last_character() {
    assert!(any_string::<4>() != "\u{10FFFF}"); // fails here
}

/// expect: proved
#[membound::proof]
fn slices_of_any_length() {
    let (len, index): (usize, usize) = any();
    let slice = any_slice::<u32>(len);
    assume(index < len);
    assert!(slice.len() == len && slice[index] == slice[index]);
}

/// expect: failed out-of-bounds
#[membound::proof]
fn slices_end_at_their_length() {
    let slice = any_slice::<u32>(between(1, 1 << 30));
    black_box(unsafe { slice.as_ptr().wrapping_add(slice.len()).read() }); // fails here
}

/// expect: failed assertion
#[membound::proof]
fn slice_elements_differ() {
    let slice = any_slice::<i16>(1 << 20);
    assert!(slice[7] != -1 || slice[70_000] != 2); // fails here
}

/// expect: failed assertion
#[membound::proof]
fn long_array_elements_differ() {
    let array: [u16; 4096] = any();
    assert!(array[0] != 1 || array[4095] != 0xFFFF); // fails here
}

/// expect: proved
#[membound::proof]
fn long_arrays_of_bool_are_valid() {
    let flags: [bool; 200] = any();
    assert!(unsafe { *(&raw const flags[199]).cast::<u8>() } <= 1);
}

#[derive(Arbitrary, PartialEq)]
struct Unit;

#[derive(Arbitrary, PartialEq)]
struct Pair<T>(pub(crate) T, Result<u8, T>)
where
    T: Copy;

#[derive(Arbitrary)]
pub struct Table<'a, T: Into<Option<T>> = u8, const N: usize = 2> {
    /// A comment is an attribute.
    pub r#type: [T; N],
    marker: PhantomData<fn(&'a u8, T) -> T>,
    last: bool,
}

#[derive(Arbitrary, PartialEq)]
#[repr(u8)]
enum Command {
    Stop = 1 << 2,
    #[cfg(any())]
    Absent,
    Move(i8, Unit) = size_of::<Result<u8, u8>>() as u8,
    Resize {
        to: Pair<u8>,
    },
}

/// expect: failed assertion
#[membound::proof]
fn derived_enums_reach_every_variant() {
    let resize = Command::Resize { to: Pair(1, Err(2)) };
    assert!(any::<[Command; 3]>() != [Command::Stop, Command::Move(-1, Unit), resize]); // fails here
}

/// expect: failed assertion
#[membound::proof]
fn derived_structs_fill_every_field() {
    let table: Table = any();
    assert!(!(table.r#type == [1, 2] && table.last)); // fails here
}
