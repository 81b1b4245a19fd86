//! Buffers that are moved to a larger block any number of times.

use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::SeqCst;

use membound::{any, any_slice, any_where};
use std::alloc::{dealloc, realloc, Layout};

/// expect: proved
#[membound::proof]
fn vector_pushed_and_popped() {
    let mut items = Vec::new();
    for _ in 0..any::<u32>() {
        if any() {
            items.push(any::<u32>());
        } else {
            items.pop();
        }
    }
}

/// expect: proved
#[membound::proof]
fn filtered_into_a_vector() {
    let text = any_slice::<u8>(any_where(|len: &usize| *len <= 1 << 32));
    let kept: Vec<u8> = text.iter().copied().filter(|byte| *byte != b' ').collect();
    assert!(kept.len() <= text.len());
}

/// expect: proved
#[membound::proof]
fn vector_of_boxes() {
    let mut items = Vec::new();
    for _ in 0..any::<u32>() {
        items.push(Box::new(any::<u8>()));
    }
}

fn grow_by_hand(step: fn(usize) -> usize) {
    let bytes = |size| Layout::array::<u8>(size).unwrap();
    let (mut len, mut capacity) = (0, 1);
    let mut start = unsafe { std::alloc::alloc(bytes(capacity)) };
    for _ in 0..any::<u32>() {
        if len == capacity {
            let larger = step(capacity);
            start = unsafe { realloc(start, bytes(capacity), larger) };
            capacity = larger;
        }
        unsafe { start.add(len).write(1) };
        len += 1;
    }
    unsafe { dealloc(start, bytes(capacity)) };
}

/// expect: proved
#[membound::proof]
fn buffer_doubled_by_hand() {
    grow_by_hand(|capacity| capacity * 2);
}

/// It stops growing at a mebibyte.
/// expect: not-proved
#[membound::proof]
fn buffer_with_a_ceiling() {
    grow_by_hand(|capacity| (capacity * 2).min(1 << 20));
}

fn many_boxes() -> Vec<Box<u8>> {
    let mut items = Vec::new();
    for _ in 0..any::<u32>() {
        items.push(Box::new(7));
    }
    items
}

/// expect: proved
#[membound::proof]
fn boxes_are_read_and_popped() {
    let mut items = many_boxes();
    assert!(items.iter().all(|item| **item == 7));
    while any() && items.pop().is_some() {}
}

/// expect: not-proved
#[membound::proof]
fn last_of_many_boxes_is_forgotten() {
    let mut items = many_boxes();
    if items.len() > 1000 {
        unsafe { items.set_len(items.len() - 1) };
    }
}

/// expect: not-proved
#[membound::proof]
fn one_of_many_boxes_is_dropped_twice() {
    let items = many_boxes();
    if items.len() > 1000 {
        drop(unsafe { items.as_ptr().add(500).read() });
    }
}

/// expect: not-proved
#[membound::proof]
fn one_of_many_boxes_is_overwritten() {
    let mut items = many_boxes();
    if items.len() > 1000 {
        unsafe { items.as_mut_ptr().add(500).write(Box::new(7)) };
    }
}

/// expect: not-proved
#[membound::proof]
fn spare_room_of_a_long_vector_is_read() {
    let mut items = Vec::new();
    for _ in 0..any::<u32>() {
        items.push(any::<u32>());
    }
    if items.len() > 1000 && items.len() < items.capacity() {
        std::hint::black_box(unsafe { *items.as_ptr().add(items.len()) });
    }
}

fn replace_first_box(replace: fn(&AtomicPtr<u8>, *mut u8)) {
    let mut items = Vec::new();
    for _ in 0..any::<u32>() {
        items.push(AtomicPtr::new(Box::into_raw(Box::new(7))));
    }
    if items.len() == 1_000_000 {
        replace(&items[0], items[0].load(SeqCst));
    }
    while let Some(item) = items.pop() {
        drop(unsafe { Box::from_raw(item.into_inner()) });
    }
}

/// expect: proved
#[membound::proof]
fn box_is_stored_again() {
    replace_first_box(|item, old| item.store(old, SeqCst));
}

/// expect: not-proved
#[membound::proof]
fn box_is_exchanged_for_a_dangling_pointer() {
    replace_first_box(|item, old| {
        let _ = item.compare_exchange(old, std::ptr::dangling_mut(), SeqCst, SeqCst);
    });
}
