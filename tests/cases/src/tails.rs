//! References to structs that end in a slice or a trait object.

use crate::*;
use std::alloc::{alloc_zeroed, dealloc, Layout};
use std::mem::ManuallyDrop;
use std::ptr::slice_from_raw_parts_mut as slice_at;

#[repr(C)]
struct Headed<T: ?Sized> {
    head: u32,
    tail: T,
}

#[repr(C)]
struct Entry(u32, u32);

#[repr(transparent)]
struct Table([Entry]);

#[repr(C, packed)]
struct Packed<T: ?Sized>(u8, ManuallyDrop<T>);

fn borrow<T: ?Sized>(size: usize, widen: impl FnOnce(*mut u8) -> *mut T) {
    let layout = Layout::from_size_align(size, 8).unwrap();
    unsafe {
        let block = alloc_zeroed(layout);
        black_box(&mut *widen(block));
        dealloc(block, layout);
    }
}

/// expect: failed out-of-bounds (by reasoning)
#[membound::proof]
fn more_entries_than_fit() {
    borrow(16, |block| slice_at(block, upto(3)) as *mut Table); // fails here
}

/// expect: failed out-of-bounds (by reasoning)
#[membound::proof]
fn the_inner_head_is_left_out() {
    borrow(12, |block| slice_at(block, upto(2)) as *mut Headed<Headed<[u32]>>); // fails here
}

/// expect: failed out-of-bounds (by reasoning)
#[membound::proof]
fn the_padding_is_left_out() {
    borrow(5, |block| slice_at(block, upto(1)) as *mut Headed<[u8]>); // fails here
}

/// expect: failed out-of-bounds (by reasoning)
#[membound::proof]
fn a_path_is_longer_than_its_bytes() {
    borrow(4, |block| slice_at(block, upto(5)) as *mut std::path::Path); // fails here
}

/// expect: proved
#[membound::proof]
fn all_slices_fit() {
    borrow(16, |block| slice_at(block, upto(2)) as *mut Table);
    borrow(16, |block| slice_at(block, upto(2)) as *mut Headed<Headed<[u32]>>);
    borrow(8, |block| slice_at(block, upto(4)) as *mut Headed<[u8]>);
    borrow(4, |block| slice_at(block, upto(4)) as *mut std::path::Path);
    borrow(4, |block| slice_at(block, any()) as *mut Headed<[[u16; 0]]>);
    borrow(9, |block| slice_at(block, upto(2)) as *mut Packed<[u32]>);
}

/// expect: failed out-of-bounds (by reasoning)
#[membound::proof]
fn an_object_is_larger_than_its_block() {
    borrow(12, |block| block.cast::<Headed<u64>>() as *mut Headed<dyn Send>); // fails here
}

/// expect: failed misaligned (by reasoning)
#[membound::proof]
fn an_object_needs_more_alignment_than_the_head() {
    let at = |block: *mut u8| block.wrapping_add(4).cast::<Headed<u64>>();
    borrow(20, |block| at(block) as *mut Headed<dyn Send>); // fails here
}

/// expect: failed misaligned (by reasoning)
#[membound::proof]
fn an_object_that_is_not_dropped_is_still_aligned() {
    let at = |block: *mut u8| block.wrapping_add(4).cast::<ManuallyDrop<u64>>();
    borrow(12, |block| at(block) as *mut ManuallyDrop<dyn Send>); // fails here
}

/// expect: proved
#[membound::proof]
fn all_objects_fit() {
    borrow(16, |block| block.cast::<Headed<u64>>() as *mut Headed<dyn Send>);
    borrow(8, |block| block.cast::<ManuallyDrop<u64>>() as *mut ManuallyDrop<dyn Send>);
    borrow(10, |block| block.wrapping_add(1).cast::<Packed<u64>>() as *mut Packed<dyn Send>);
}

fn drop_plain_bytes(length: usize) {
    let mut bytes = [0u8; 4];
    unsafe { std::ptr::drop_in_place(slice_at(bytes.as_mut_ptr(), length)) }
}

/// expect: failed out-of-bounds (by reasoning)
#[membound::proof]
fn dropping_past_the_end_what_needs_no_drop() {
    drop_plain_bytes(upto(5)); // fails here
}

/// expect: proved
#[membound::proof]
fn dropping_what_needs_no_drop() {
    drop_plain_bytes(upto(4));
}
