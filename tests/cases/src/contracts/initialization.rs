//! What may be written need not be: only a postcondition makes memory readable.

use super::*;
use std::mem::MaybeUninit;

#[membound::modifies(out)]
#[membound::ensures(|is_found| !is_found || unsafe { *out } < 10)]
unsafe fn look_up(out: *mut u32) -> bool {
    false
}

/// expect: failed uninitialized
#[membound::proof]
#[membound::stub_verified(look_up)]
fn out_parameter_read_regardless() {
    let mut out = MaybeUninit::uninit();
    unsafe {
        look_up(out.as_mut_ptr());
        black_box(out.assume_init()); // fails here
    }
}

/// expect: proved
#[membound::proof]
#[membound::stub_verified(look_up)]
fn out_parameter_read_where_the_postcondition_reads_it() {
    let mut out = MaybeUninit::uninit();
    unsafe { assert!(!look_up(out.as_mut_ptr()) || out.assume_init() < 10) };
}

#[membound::modifies(ptr::slice_from_raw_parts_mut(p, count))]
#[membound::ensures(|_| mem::is_initialized(p, promised))]
unsafe fn fill(p: *mut u16, count: usize, written: usize, promised: usize) {
    p.write_bytes(0, written);
}

/// Fills a new block, and reads any element of it.
fn fill_and_read(unwritten: usize, unpromised: usize) {
    let count = between(1, 1 << 20);
    let mut block = Vec::<u16>::with_capacity(count);
    unsafe {
        fill(block.as_mut_ptr(), count, count - unwritten, count - unpromised);
        black_box(*block.as_ptr().add(below(count)));
    }
}

/// expect: proved
#[membound::proof_for_contract(fill)]
fn body_initializes_all_that_is_promised() {
    fill_and_read(0, 0);
}

/// expect: failed contract
#[membound::proof_for_contract(fill)]
fn body_leaves_out_the_last_element() {
    fill_and_read(1, 0); // fails here
}

/// expect: proved
#[membound::proof]
#[membound::stub_verified(fill)]
fn contract_promises_every_element() {
    fill_and_read(0, 0);
}

/// expect: failed uninitialized
#[membound::proof]
#[membound::stub_verified(fill)]
fn contract_leaves_out_the_last_element() {
    fill_and_read(0, 1); // fails here
}
