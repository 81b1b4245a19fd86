//! Aggregates with a field that is invalid when they are made, though nothing reads that field.

use crate::*;
use std::mem::{self, transmute, ManuallyDrop, MaybeUninit};
use std::num::NonZeroU16;
use std::ptr::{self, NonNull};

struct Config {
    name: [u8; 24],
    retries: u32,
    verbose: bool,
}

fn config(verbose: Option<bool>) -> MaybeUninit<Config> {
    let mut config = MaybeUninit::<Config>::uninit();
    let place = config.as_mut_ptr();
    unsafe {
        (&raw mut (*place).name).write([0; 24]);
        (&raw mut (*place).retries).write(3);
        if let Some(verbose) = verbose {
            (&raw mut (*place).verbose).write(verbose);
        }
    }
    config
}

/// expect: failed uninitialized (by reasoning)
#[membound::proof]
fn struct_misses_a_field() {
    assert!(unsafe { config(any()).assume_init() }.retries == 3); // fails here
}

/// expect: proved
#[membound::proof]
fn struct_has_every_field() {
    assert!(unsafe { config(Some(any())).assume_init() }.retries == 3);
}

/// expect: failed uninitialized (by reasoning)
#[membound::proof]
fn borrowed_struct_misses_a_field() {
    assert!(unsafe { config(any()).assume_init_ref() }.retries == 3); // fails here
}

/// expect: proved
#[membound::proof]
fn borrowed_struct_has_every_field() {
    assert!(unsafe { config(Some(any())).assume_init_mut() }.retries == 3);
}

/// expect: failed uninitialized (by reasoning)
#[membound::proof]
fn boxed_struct_misses_a_field() {
    assert!(unsafe { Box::new(config(any())).assume_init() }.retries == 3); // fails here
}

/// expect: proved
#[membound::proof]
fn boxed_struct_has_every_field() {
    assert!(unsafe { Box::new(config(Some(any()))).assume_init() }.retries == 3);
}

/// expect: failed uninitialized (by reasoning)
#[membound::proof]
fn shared_struct_misses_a_field() {
    assert!(unsafe { std::rc::Rc::new(config(any())).assume_init() }.retries == 3); // fails here
}

/// expect: proved
#[membound::proof]
fn shared_struct_has_every_field() {
    assert!(unsafe { std::rc::Rc::new(config(Some(any()))).assume_init() }.retries == 3);
}

/// expect: failed uninitialized (by reasoning)
#[membound::proof]
fn dropped_struct_misses_a_field() {
    unsafe { config(any()).assume_init_drop() }; // fails here
}

/// expect: proved
#[membound::proof]
fn dropped_struct_has_every_field() {
    unsafe { config(Some(any())).assume_init_drop() };
}

#[derive(Clone, Copy)]
struct Point {
    x: i32,
    y: i16,
}

fn points<const N: usize>(written: usize) -> [Point; N] {
    let mut points = [MaybeUninit::<Point>::uninit(); N];
    for point in &mut points[..written] {
        point.write(Point { x: 1, y: 2 });
    }
    unsafe { mem::transmute_copy(&points) }
}

/// expect: failed uninitialized (by reasoning)
#[membound::proof]
fn short_array_misses_an_element() {
    assert!(points::<3>(2)[0].x == 1); // fails here
}

/// expect: proved
#[membound::proof]
fn short_array_has_every_element() {
    assert!(points::<3>(3)[0].x == 1);
}

/// expect: failed uninitialized (by reasoning)
#[membound::proof]
fn long_array_misses_an_element() {
    assert!(points::<100>(99)[0].x == 1); // fails here
}

/// expect: proved
#[membound::proof]
fn long_array_has_every_element() {
    assert!(points::<100>(100)[0].x == 1);
}

fn boxed_points(len: usize, written: usize) -> Box<[Point]> {
    let mut points = Box::<[Point]>::new_uninit_slice(len);
    for point in &mut points[..written] {
        point.write(Point { x: 1, y: 2 });
    }
    unsafe { points.assume_init() }
}

/// expect: failed uninitialized (by reasoning)
#[membound::proof]
fn slice_misses_an_element() {
    boxed_points(3, upto(3)); // fails here
}

/// expect: proved
#[membound::proof]
fn slice_has_every_element() {
    let len = upto(3);
    boxed_points(len, len);
}

fn popped(len: usize) -> Option<[u64; 3]> {
    let mut rows = Vec::<[u64; 3]>::with_capacity(2);
    unsafe {
        rows.as_mut_ptr().cast::<[u64; 5]>().write([0; 5]);
        rows.set_len(len);
    }
    rows.pop()
}

/// expect: failed uninitialized (by reasoning)
#[membound::proof]
fn vector_grown_over_half_an_element() {
    assert!(popped(2).is_some()); // fails here
}

/// expect: proved
#[membound::proof]
fn vector_grown_over_a_whole_element() {
    assert!(popped(1).is_some());
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Header {
    id: [u8; 7],
    is_last: bool,
}

/// Any bytes that end in at most `last`.
fn ending_in(last: u8) -> [u8; 8] {
    any_where(|bytes: &[u8; 8]| bytes[7] <= last)
}

fn decode<T: Copy>(bytes: &[u8]) -> T {
    assert!(bytes.len() >= size_of::<T>());
    unsafe { bytes.as_ptr().cast::<T>().read_unaligned() }
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn header_read_from_any_bytes() {
    black_box(decode::<Header>(&ending_in(2)).id[0]); // fails here
}

/// expect: proved
#[membound::proof]
fn header_read_from_checked_bytes() {
    black_box(decode::<Header>(&ending_in(1)).id[0]);
}

fn first_of_copy(bytes: [u8; 8]) -> u8 {
    let header = unsafe { &*bytes.as_ptr().cast::<Header>() };
    header.clone().id[0]
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn header_cloned_from_any_bytes() {
    first_of_copy(ending_in(2)); // fails here
}

/// expect: proved
#[membound::proof]
fn header_cloned_from_checked_bytes() {
    first_of_copy(ending_in(1));
}

fn first_of_temporary(bytes: [u8; 8]) -> u8 {
    unsafe { transmute::<[u8; 8], Header>(bytes) }.id[0]
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn header_never_bound_from_any_bytes() {
    first_of_temporary(ending_in(2)); // fails here
}

/// expect: proved
#[membound::proof]
fn header_never_bound_from_checked_bytes() {
    first_of_temporary(ending_in(1));
}

fn first_of_union(bytes: [u8; 8]) -> u8 {
    union Either {
        bytes: [u8; 8],
        header: Header,
    }
    black_box(unsafe { Either { bytes }.header }).id[0]
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn header_in_a_union_with_any_bytes() {
    first_of_union(ending_in(2)); // fails here
}

/// expect: proved
#[membound::proof]
fn header_in_a_union_with_checked_bytes() {
    first_of_union(ending_in(1));
}

#[derive(Clone, Copy)]
#[repr(i8)]
enum Slope {
    Down = -1,
    Up = 1,
}

#[derive(Clone, Copy)]
#[repr(C, u8)]
enum Command {
    Stop,
    Move(Slope, [u8; 6]),
    Skip([MaybeUninit<u8>; 7]),
}

fn command(tag: u8, slope: i8) {
    let mut bytes = [0; 8];
    (bytes[0], bytes[1]) = (tag, slope as u8);
    black_box(decode::<[(Command,); 1]>(&bytes));
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn nested_tag_is_no_variant() {
    command(any(), 1); // fails here
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn field_of_a_variant_lies_between_values() {
    command(1, any::<i8>().signum()); // fails here
}

/// expect: proved
#[membound::proof]
fn fields_of_other_variants_are_free() {
    command(1, if any() { -1 } else { 1 });
    command(any::<u8>() & 2, any());
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Key {
    modifiers: [u32; 4],
    symbol: Option<char>,
}

fn key(symbol: u32) {
    black_box(unsafe { transmute::<[u32; 5], Key>([0, 0, 0, 0, symbol]) });
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn surrogate_in_a_niche() {
    key(any::<u16>().into()); // fails here
}

/// expect: proved
#[membound::proof]
fn character_or_none_in_a_niche() {
    key(unsafe { transmute::<Option<char>, u32>(any()) });
}

#[allow(unnecessary_transmutes)]
fn width_of(code: u32) -> usize {
    unsafe { transmute::<u32, char>(code) }.len_utf8()
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn code_unit_becomes_a_char() {
    width_of(any::<u16>().into()); // fails here
}

/// expect: proved
#[membound::proof]
fn scalar_value_becomes_a_char() {
    width_of(any::<char>().into());
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn surrogate_read_through_a_pointer() {
    let code = u32::from(any::<u16>());
    black_box(unsafe { *(&raw const code).cast::<char>() }); // fails here
}

fn zeroed<T>() {
    mem::forget(unsafe { MaybeUninit::<([u64; 4], T)>::zeroed().assume_init() });
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn zeroed_function_pointer() {
    zeroed::<fn(u8)>(); // fails here
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn zeroed_non_zero() {
    zeroed::<[NonZeroU16; 2]>(); // fails here
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn zeroed_vector() {
    zeroed::<Vec<u8>>(); // fails here
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn zeroed_reference_kept_from_dropping() {
    zeroed::<ManuallyDrop<&u8>>(); // fails here
}

/// expect: proved
#[membound::proof]
fn zeroed_types_that_may_be() {
    zeroed::<(Option<fn(u8)>, Option<NonNull<u8>>, Option<Box<[u8]>>, *const [u8])>();
    zeroed::<(MaybeUninit<&u8>, [&u8; 0], Result<u8, std::convert::Infallible>, char)>();
}

/// expect: proved
#[membound::proof]
fn values_of_every_shape_are_moved_through_pointers() {
    fn moved<T>(value: T) -> T {
        let value = ManuallyDrop::new(value);
        unsafe { ptr::read(&*value) }
    }
    let (text, number) = (String::from("é"), any::<u8>());
    moved((Some(text.clone()), Err::<u8, _>(text.as_str()), Some(Some(number == 0))));
    moved((std::time::Duration::MAX, Layout::new::<u64>(), number.cmp(&1), u128::MAX));
    moved((moved::<u8>, || number, async { drop(text.clone()) }, Box::new(1) as Box<dyn Send>));
    moved((std::borrow::Cow::Borrowed("a"), None::<Vec<u8>>, std::rc::Rc::<str>::from("b")));
    moved((std::io::Error::other("c"), c"d", std::path::Path::new("e"), [Some(&number); 70]));
    let mut dropped = (1u64, ManuallyDrop::new(Box::new([1u8; 3]) as Box<[u8]>));
    unsafe { ManuallyDrop::drop(&mut dropped.1) };
    moved(dropped);
}

// A check of an array is no loop of the program's.
/// expect: proved
#[membound::proof]
#[membound::unwind(1)]
fn long_arrays_are_checked_under_a_bound() {
    black_box(unsafe { mem::zeroed::<([u8; 1000], [bool; 1000])>() });
}

/// expect: proved
#[membound::proof]
#[membound::allow(uninitialized)]
fn uninitialized_numbers_can_be_allowed() {
    black_box(unsafe { MaybeUninit::<([u8; 1000], [Point; 2])>::uninit().assume_init() });
}

enum Never {}

fn look_inside<T: Copy>() {
    union Slot<T: Copy> {
        full: T,
        empty: (),
    }
    let slot = Slot::<T> { empty: () };
    let _content = unsafe { slot.full };
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn value_of_an_empty_type() {
    look_inside::<std::convert::Infallible>(); // fails here
}

/// expect: proved
#[membound::proof]
fn value_of_a_type_without_bytes() {
    look_inside::<[std::convert::Infallible; 0]>();
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn reference_to_a_pair_that_cannot_exist() {
    let _pair = unsafe { &*(&raw const *&1u32).cast::<(u32, Never)>() }; // fails here
}

/// expect: proved
#[membound::proof]
fn reference_to_an_opaque_type() {
    let _opaque = unsafe { &*(&raw const *&1u32).cast::<Never>() };
}

macro_rules! decoders {
    ($($ty:ty),*) => {$(
        impl Decode for $ty {
            fn decode(bytes: [u8; 4]) -> u8 {
                let all = unsafe { transmute::<[u8; 4], [$ty; 4]>(bytes) };
                let all = (all, 1);
                all.1
            }
        }
    )*};
}

trait Decode {
    fn decode(bytes: [u8; 4]) -> u8;
}

decoders!(i8, bool, u8);

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn one_of_a_macros_functions_needs_more() {
    bool::decode(any()); // fails here
}

/// expect: proved
#[membound::proof]
fn the_others_of_a_macros_functions_do_not() {
    i8::decode(any());
    u8::decode(any());
}
