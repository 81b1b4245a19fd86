//! References and places that are invalid, though they are neither read nor bound to a variable.

use crate::*;
use std::fmt::{Debug, Display};
use std::mem::{self, transmute};
use std::{ptr, slice};

/// Calls `then` with a block that has been freed, or with one that is freed afterwards.
fn with_block<T>(value: T, is_freed: bool, then: impl FnOnce(*mut T)) {
    let block = Box::into_raw(Box::new(value));
    if is_freed {
        drop(unsafe { Box::from_raw(block) });
        then(block);
    } else {
        then(block);
        drop(unsafe { Box::from_raw(block) });
    }
}

fn through_a_reference<T>(pointer: *mut T) {
    black_box(unsafe { &*pointer as *const T });
}

/// expect: failed use-after-free (by reasoning)
#[membound::proof]
fn freed_block_borrowed_in_passing() {
    with_block([1u32; 2], true, through_a_reference); // fails here
}

/// expect: proved
#[membound::proof]
fn live_block_borrowed_in_passing() {
    with_block([1u32; 2], false, through_a_reference);
    through_a_reference(ptr::dangling_mut::<[u32; 0]>());
}

fn name_a_field(pointer: *mut (u8, u8, u8)) {
    let _ = unsafe { &raw const *pointer };
    unsafe {
        let _ = (*pointer).2;
    }
}

/// expect: failed use-after-free (by reasoning)
#[membound::proof]
fn field_of_a_freed_block_is_named() {
    with_block((1, 2, 3), true, name_a_field); // fails here
}

/// expect: proved
#[membound::proof]
fn field_of_a_live_block_is_named() {
    with_block((1, 2, 3), false, name_a_field);
}

fn own_and_forget(pointer: *mut u32) {
    mem::forget(unsafe { Box::from_raw(pointer) });
}

/// expect: failed use-after-free (by reasoning)
#[membound::proof]
fn freed_block_is_boxed_and_forgotten() {
    with_block(1, true, own_and_forget); // fails here
}

/// expect: proved
#[membound::proof]
fn live_block_is_boxed_and_forgotten() {
    with_block(1, false, own_and_forget);
}

fn follow_as_a_box(mut pointer: *mut u32) {
    let boxed = (&raw mut pointer).cast::<Box<u32>>();
    black_box(unsafe { &raw const **boxed });
}

/// expect: failed use-after-free (by reasoning)
#[membound::proof]
fn freed_box_is_followed() {
    with_block(1, true, follow_as_a_box); // fails here
}

/// expect: proved
#[membound::proof]
fn live_box_is_followed() {
    with_block(1, false, follow_as_a_box);
}

struct View<'a, T> {
    items: &'a [T],
    cursor: usize,
}

fn view<T>(items: &[T], len: usize) -> View<'_, T> {
    View { items: unsafe { slice::from_raw_parts(items.as_ptr(), len) }, cursor: 0 }
}

/// expect: failed out-of-bounds (by reasoning)
#[membound::proof]
fn overlong_slice_in_a_field() {
    assert!(view(&[1u32; 4], upto(5)).cursor == 0); // fails here
}

/// expect: proved
#[membound::proof]
fn slice_in_a_field_fits() {
    assert!(view(&[1u32; 4], upto(4)).cursor == 0);
}

fn cast_view(items: &[(u16, u8)], len: usize) -> View<'_, (u16, u8)> {
    View { items: unsafe { &*ptr::slice_from_raw_parts(items.as_ptr(), len) }, cursor: 0 }
}

/// expect: failed out-of-bounds (by reasoning)
#[membound::proof]
fn overlong_slice_borrowed_into_a_field() {
    cast_view(&[(1, 2); 4], upto(5)); // fails here
}

/// expect: proved
#[membound::proof]
fn slice_borrowed_into_a_field_fits() {
    cast_view(&[(1, 2); 4], upto(4));
}

fn widened(bytes: &[u8]) -> Option<&[u32]> {
    Some(unsafe { transmute::<&[u8], &[u32]>(bytes) })
}

/// expect: failed out-of-bounds (by reasoning)
#[membound::proof]
fn slice_transmuted_with_its_length() {
    let words = [0u32; 2];
    widened(unsafe { slice::from_raw_parts(words.as_ptr().cast(), 8) }); // fails here
}

/// expect: proved
#[membound::proof]
fn slice_transmuted_with_room() {
    let words = [0u32; 2];
    widened(unsafe { slice::from_raw_parts(words.as_ptr().cast(), 2) });
}

fn any_target<T: ?Sized>(pointer: *const T) -> usize {
    size_of_val(unsafe { &*pointer })
}

/// expect: failed out-of-bounds (by reasoning)
#[membound::proof]
fn overlong_slice_as_a_type_parameter() {
    any_target(ptr::slice_from_raw_parts(&1u32, 2)); // fails here
}

/// expect: proved
#[membound::proof]
fn empty_slice_as_a_type_parameter() {
    any_target(ptr::slice_from_raw_parts(ptr::dangling::<u32>(), 0));
    any_target("" as *const str);
    any_target(&() as &dyn Debug);
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn vtable_of_another_trait() {
    black_box(unsafe { transmute::<&dyn Debug, &dyn Display>(&1u8) }); // fails here
}

/// expect: proved
#[membound::proof]
fn vtable_with_other_markers() {
    black_box(unsafe { transmute::<&dyn Debug, &'static (dyn Debug + Send)>(&1u8) });
    black_box(unsafe { transmute::<Box<dyn Fn(&u8) + '_>, Box<dyn Fn(&u8)>>(Box::new(|_| ())) })(
        &1,
    );
}

#[allow(integer_to_ptr_transmutes)]
fn transmuted_from(address: usize) -> *const u8 {
    unsafe { transmute(address) }
}

/// expect: failed out-of-bounds (by reasoning)
#[membound::proof]
fn integer_transmuted_to_a_pointer() {
    let byte = 1u8;
    black_box(unsafe { *transmuted_from(&raw const byte as usize) }); // fails here
}

/// expect: proved
#[membound::proof]
fn transmuted_integer_is_only_an_address() {
    let byte = 1u8;
    let pointer = &raw const byte;
    assert!(transmuted_from(pointer as usize) == pointer);
    black_box(unsafe { *(transmuted_from(pointer as usize) as usize as *const u8) });
}

fn transmute_to_reference(offset: usize) {
    let words = [0u32; 2];
    let _word: &u32 = unsafe { transmute(words.as_ptr().byte_add(offset)) };
}

/// expect: failed misaligned (by reasoning)
#[membound::proof]
fn transmuted_reference_between_numbers() {
    transmute_to_reference(upto(4)); // fails here
}

/// expect: proved
#[membound::proof]
fn transmuted_reference_to_a_number() {
    transmute_to_reference(4 * upto(1));
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Entry(u8, u16);

fn byte_under_an_entry(index: usize) -> u8 {
    let mut word = 0u32;
    let start = &raw mut word;
    unsafe {
        *start.cast::<Entry>() = Entry(1, 2);
        *start.cast::<u8>().add(index)
    }
}

/// expect: failed uninitialized (by reasoning)
#[membound::proof]
fn padding_written_over_bytes() {
    byte_under_an_entry(upto(3)); // fails here
}

/// expect: proved
#[membound::proof]
fn fields_written_over_bytes() {
    byte_under_an_entry(0);
    byte_under_an_entry(between(2, 3));
}

struct Cursor<'a>([Option<&'a u8>; 1], [usize; 2]);

fn position(cursor: Cursor) -> usize {
    cursor.1[0]
}

fn pass_cursor(is_freed_first: bool) {
    let block = Box::into_raw(Box::new(0));
    let (cursor, free) = (Cursor([unsafe { block.as_ref() }], [0; 2]), || drop(unsafe { Box::from_raw(block) }));
    is_freed_first.then(free);
    position(cursor);
    (!is_freed_first).then(free);
}

/// expect: failed use-after-free
#[membound::proof]
fn struct_with_a_dangling_reference_is_passed() {
    pass_cursor(true); // fails here
}

/// expect: proved
#[membound::proof]
fn struct_with_a_live_reference_is_passed() {
    pass_cursor(false);
}
