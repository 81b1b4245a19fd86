//! Pointers that go through integers or bytes, on paths that are merged.

use membound::any;
use std::hint::black_box;
use std::mem::MaybeUninit;
use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

fn write_then_read(reads_shared: bool) {
    let mut value = 0u8;
    let raw = &raw mut value;
    let cast = raw as usize as *mut u8;
    let shared = ptr::from_ref(unsafe { &*raw });
    shared.expose_provenance();
    let kept = if reads_shared { shared } else { raw };
    let (target, source) = if any() { (cast, kept) } else { (raw, raw.cast_const()) };
    unsafe { *target = 1 };
    black_box(unsafe { *source });
}

/// expect: proved
#[membound::proof]
fn a_write_through_an_address_spares_the_owner() {
    write_then_read(false);
}

/// Only the owner may write, so the address cannot stand for the shared reference.
/// expect: failed aliasing
#[membound::proof]
fn a_write_through_an_address_invalidates_a_shared_reference() {
    write_then_read(true); // fails here
}

fn copy_bytes(pointer: *mut u32, to: &mut *mut u32) {
    let from = (&raw const pointer).cast::<MaybeUninit<u8>>();
    for at in 0..size_of::<usize>() {
        unsafe { *ptr::from_mut(to).cast::<MaybeUninit<u8>>().add(at) = *from.add(at) };
    }
}

fn shared(pointer: *mut u32) -> *mut u32 {
    ptr::from_ref(unsafe { &*pointer }).cast_mut()
}

fn copy_one_of_two(borrow: fn(*mut u32) -> *mut u32) {
    let (mut first, mut second, mut copy) = (0, 0, ptr::null_mut());
    if any() {
        copy_bytes(borrow(&raw mut first), &mut copy);
    } else {
        copy_bytes(&raw mut second, &mut copy);
    }
    unsafe { *copy = 1 };
}

/// expect: proved
#[membound::proof]
fn merged_bytes_are_writable_pointers() {
    copy_one_of_two(|raw| raw);
}

/// expect: failed aliasing
#[membound::proof]
fn merged_bytes_may_be_a_shared_reference() {
    copy_one_of_two(shared); // fails here
}

fn copy_on_either_path(writes: bool) {
    let (mut value, mut copy) = (0, ptr::null_mut());
    let (raw, is_shared): (*mut u32, bool) = (&raw mut value, any());
    if !is_shared {
        copy_bytes(raw, &mut copy);
    }
    if is_shared {
        copy_bytes(shared(raw), &mut copy);
    }
    if writes || !is_shared {
        unsafe { *copy = 1 };
    }
}

/// expect: proved
#[membound::proof]
fn only_the_path_that_copied_the_owner_writes() {
    copy_on_either_path(false);
}

/// expect: failed aliasing
#[membound::proof]
fn another_paths_copy_gives_no_right() {
    copy_on_either_path(true); // fails here
}

/// Which pointer is copied depends on the schedule, and on no input.
fn copy_by_schedule(writes: bool) {
    static IS_SET: AtomicBool = AtomicBool::new(false);
    let (mut value, mut copy) = (0, ptr::null_mut());
    let raw = &raw mut value;
    let reference = shared(raw);
    let thread = std::thread::spawn(|| IS_SET.store(true, SeqCst));
    let is_shared = IS_SET.load(SeqCst);
    copy_bytes(if is_shared { reference } else { raw }, &mut copy);
    if writes || !is_shared {
        unsafe { *copy = 1 };
    }
    thread.join().unwrap();
}

/// expect: proved
#[membound::proof]
fn only_the_schedule_that_copied_the_owner_writes() {
    copy_by_schedule(false);
}

/// expect: failed aliasing
#[membound::proof]
fn another_schedules_copy_gives_no_right() {
    copy_by_schedule(true); // fails here
}
