//! Programs that Tree Borrows rejects.

use membound::{any, any_where};
use std::hint::black_box;
use std::cell::Cell;

fn ignore_and_write(_unique: &mut u8, raw: *mut u8) {
    unsafe { *raw = 1 };
}

fn release(_held: &u32, raw: *mut u32) {
    drop(unsafe { Box::from_raw(raw) });
}

pub fn halves(bytes: &mut [u8], left: usize, right: usize) -> (&mut [u8], &mut [u8]) {
    let (raw, len) = (bytes.as_mut_ptr(), bytes.len());
    unsafe { (std::slice::from_raw_parts_mut(raw, left), std::slice::from_raw_parts_mut(raw.add(right), len - right)) }
}

struct Lender {
    items: *mut [u8; 3],
    at: usize,
}

impl Lender {
    /// Borrows the whole array again for each item.
    fn next<'a>(&mut self) -> &'a mut u8 {
        let whole = unsafe { &mut *self.items };
        self.at += 1;
        &mut whole[self.at - 1]
    }
}

struct Cached {
    text: Box<[u8; 4]>,
    first: *const u8,
}

#[repr(C)]
struct Mixed {
    fixed: u32,
    open: Cell<u32>,
}

/// expect: failed aliasing
#[membound::proof]
fn child_used_after_parent_wrote() {
    let mut value = 0u8;
    let raw = &raw mut value;
    let child = unsafe { &mut *raw };
    *child = 1;
    unsafe { *raw = 2 };
    black_box(*child); // fails here
}

/// expect: failed aliasing
#[membound::proof]
fn child_writes_after_parent_read() {
    let mut value = 0u8;
    let raw = &raw mut value;
    let child = unsafe { &mut *raw };
    *child = 1;
    black_box(unsafe { *raw });
    *child = 2; // fails here
}

/// expect: failed aliasing
#[membound::proof]
fn pointer_outlives_a_direct_write() {
    let mut value = 0u8;
    let raw = &mut value as *mut u8;
    value = 1;
    black_box(unsafe { *raw }); // fails here
}

/// expect: failed aliasing
#[membound::proof]
fn write_through_a_shared_local() {
    let mut value = 0u8;
    value = any();
    let raw = &value as *const u8 as *mut u8;
    unsafe { *raw = 1 }; // fails here
}

/// expect: failed aliasing
#[membound::proof]
fn write_through_as_ptr() {
    let mut bytes = [0u8; 4];
    bytes[0] = 1;
    unsafe { *bytes.as_ptr().cast_mut().add(any_where(|at: &usize| *at < 4)) = 2 }; // fails here
}

/// One input in four billion.
/// expect: failed aliasing
#[membound::proof]
fn shared_read_after_a_write() {
    let mut value = 0u8;
    let raw = &raw mut value;
    let shared = unsafe { &*raw };
    if any::<u32>() == 0xdead_beef {
        unsafe { *raw = 1 };
    }
    black_box(*shared); // fails here
}

/// expect: failed aliasing
#[membound::proof]
fn protected_though_unused() {
    let mut value = 0;
    let raw = &raw mut value;
    ignore_and_write(unsafe { &mut *raw }, raw); // fails here
}

/// expect: failed aliasing
#[membound::proof]
fn freed_under_a_parameter() {
    let raw = Box::into_raw(Box::new(0));
    release(unsafe { &*raw }, raw); // fails here
}

/// expect: failed aliasing
#[membound::proof]
fn halves_share_a_byte() {
    let mut bytes = [0; 8];
    let mid = any_where(|mid: &usize| *mid < 8);
    let (left, right) = halves(&mut bytes, mid + usize::from(mid == 5), mid);
    left.fill(1);
    right.fill(2); // fails here
    left.fill(3);
}

/// expect: failed aliasing
#[membound::proof]
fn lender_borrows_the_whole() {
    let mut items = [0; 3];
    let mut lender = Lender { items: &raw mut items, at: 0 };
    let first = lender.next();
    *first = 1;
    *lender.next() = 2;
    *first = 3; // fails here
}

/// expect: failed aliasing
#[membound::proof]
fn cached_pointer_into_a_box() {
    let text = Box::new([0; 4]);
    let mut cached = Cached { first: text.as_ptr(), text };
    cached.text[0] = 1;
    black_box(unsafe { *cached.first }); // fails here
}

/// expect: failed aliasing
#[membound::proof]
fn plain_field_beside_a_cell() {
    let mixed = Mixed { fixed: 0, open: Cell::new(0) };
    let raw = &mixed as *const Mixed as *mut u32;
    unsafe { *raw = 1 }; // fails here
}
