//! Every way to write or free passes the footprint.

use super::*;

extern "C" {
    fn strcpy(to: *mut u8, from: *const u8) -> *mut u8;
    fn malloc(size: usize) -> *mut u8;
    fn realloc(block: *mut u8, size: usize) -> *mut u8;
    fn free(block: *mut u8);
}

/// Writes `count` bytes, and may write `allowed`.
#[membound::modifies(ptr::slice_from_raw_parts_mut(p, allowed))]
unsafe fn write_by(how: usize, p: *mut u8, count: usize, allowed: usize) {
    match how {
        0 => p.write_bytes(1, count),
        1 => p.copy_from_nonoverlapping([0u8; 4].as_ptr(), count),
        2 => mem::havoc(p, count),
        3 => drop(strcpy(p, b"abc\0".as_ptr().add(4 - count))),
        _ => drop(std::sync::atomic::AtomicU8::from_ptr(p.add(count - 1)).fetch_or(0, RELAXED)),
    }
}

const RELAXED: std::sync::atomic::Ordering = std::sync::atomic::Ordering::Relaxed;

/// expect: proved
#[membound::proof_for_contract(write_by)]
fn each_write_within_the_footprint() {
    let count = between(1, 4);
    unsafe { write_by(upto(4), [0u8; 4].as_mut_ptr(), count, between(count, 4)) };
}

macro_rules! one_byte_too_many {
    ($how:expr) => {
        unsafe { write_by($how, [0u8; 4].as_mut_ptr(), 3, 2) } // fails here
    };
}

/// expect: failed contract
#[membound::proof_for_contract(write_by)]
fn fill_beyond_the_footprint() {
    one_byte_too_many!(0);
}

/// expect: failed contract
#[membound::proof_for_contract(write_by)]
fn copy_beyond_the_footprint() {
    one_byte_too_many!(1);
}

/// expect: failed contract
#[membound::proof_for_contract(write_by)]
fn havoc_beyond_the_footprint() {
    one_byte_too_many!(2);
}

/// expect: failed contract
#[membound::proof_for_contract(write_by)]
fn libc_beyond_the_footprint() {
    one_byte_too_many!(3);
}

// It even writes the value that was there.
/// expect: failed contract
#[membound::proof_for_contract(write_by)]
fn atomic_beyond_the_footprint() {
    one_byte_too_many!(4);
}

#[membound::modifies(&bytes[..first], &bytes[second..])]
fn zero_all(bytes: &mut [u8; 6], first: usize, second: usize) {
    *bytes = [0; 6];
}

/// expect: proved
#[membound::proof_for_contract(zero_all)]
fn one_write_across_two_targets() {
    let first = upto(6);
    zero_all(&mut any(), first, upto(first));
}

/// expect: failed contract
#[membound::proof_for_contract(zero_all)]
fn one_write_across_a_gap() {
    let first = between(1, 4);
    zero_all(&mut any(), first, first + 1); // fails here
}

#[membound::modifies(if to_first { first } else { second })]
unsafe fn set_one(first: *mut u8, second: *mut u8, to_first: bool, obeys: bool) {
    *(if to_first == obeys { first } else { second }) = 1;
}

/// expect: proved
#[membound::proof_for_contract(set_one)]
fn footprint_follows_a_condition() {
    unsafe { set_one(&mut 0, &mut 0, any(), true) };
}

/// expect: failed contract
#[membound::proof_for_contract(set_one)]
fn write_to_the_other_choice() {
    unsafe { set_one(&mut 0, &mut 0, any(), any()) }; // fails here
}

struct Cursor {
    bytes: [u8; 4],
    at: usize,
}

impl Cursor {
    #[membound::modifies(&self.at, &self.bytes[self.at])]
    fn advance_and_put(&mut self) {
        self.at += 1;
        self.bytes[self.at] = 7;
    }

    #[membound::modifies(&self.at, &self.bytes[self.at])]
    fn put_and_advance(&mut self) {
        self.bytes[self.at] = 7;
        self.at += 1;
    }
}

/// expect: failed contract
#[membound::proof_for_contract(Cursor::advance_and_put)]
fn footprint_is_fixed_at_entry() {
    Cursor { bytes: any(), at: upto(2) }.advance_and_put(); // fails here
}

/// expect: proved
#[membound::proof_for_contract(Cursor::put_and_advance)]
fn write_where_the_footprint_was() {
    Cursor { bytes: any(), at: upto(2) }.put_and_advance();
}

static mut CALLS: u32 = 0;

#[membound::requires(true)]
fn count_secretly() {
    unsafe { CALLS += 1 };
}

#[membound::modifies(&raw mut CALLS)]
fn count_openly() {
    unsafe { CALLS += 1 };
}

/// expect: failed contract
#[membound::proof_for_contract(count_secretly)]
fn static_outside_the_footprint() {
    count_secretly(); // fails here
}

/// expect: proved
#[membound::proof_for_contract(count_openly)]
fn static_in_the_footprint() {
    count_openly();
}

#[membound::ensures(|result| *result == 2)]
fn count_distinct() -> usize {
    let mut set = std::collections::HashSet::new();
    set.extend(vec![1u8, 2, 1]);
    println!("{}", set.len());
    set.len()
}

/// expect: proved
#[membound::proof_for_contract(count_distinct)]
fn own_memory_needs_no_clause() {
    count_distinct();
}

#[membound::modifies(block)]
unsafe fn grow_secretly(block: &mut *mut u8) {
    *block = realloc(*block, 8);
}

#[membound::modifies(block)]
#[membound::frees(*block)]
unsafe fn grow_openly(block: &mut *mut u8) {
    *block = realloc(*block, 8);
}

/// expect: failed contract
#[membound::proof_for_contract(grow_secretly)]
fn realloc_is_a_free() {
    unsafe { grow_secretly(&mut malloc(4)) }; // fails here
}

/// expect: proved
#[membound::proof_for_contract(grow_openly)]
fn realloc_of_a_listed_block() {
    unsafe {
        let mut block = malloc(4);
        grow_openly(&mut block);
        free(block);
    }
}

#[membound::modifies(p)]
fn set_inner(p: &mut u8) {
    *p = 1;
}

#[membound::modifies(&pair[0])]
fn set_through(pair: &mut [u8; 2], index: usize) {
    set_inner(&mut pair[index]);
}

/// expect: failed contract
#[membound::proof_for_contract(set_through)]
#[membound::stub_verified(set_inner)]
fn callee_footprint_outside_the_callers() {
    set_through(&mut any(), upto(1)); // fails here
}

/// expect: proved
#[membound::proof_for_contract(set_through)]
#[membound::stub_verified(set_inner)]
fn callee_footprint_within_the_callers() {
    set_through(&mut any(), 0);
}

#[membound::frees(block)]
fn discard(block: Box<u8>) {}

#[membound::requires(true)]
fn discard_through(block: Box<u8>) {
    discard(block);
}

/// expect: failed contract
#[membound::proof_for_contract(discard_through)]
#[membound::stub_verified(discard)]
#[membound::allow(leak)]
fn callee_frees_what_the_caller_may_not() {
    discard_through(any()); // fails here
}

/// expect: proved
#[membound::proof_for_contract(discard)]
fn owned_parameter_is_dropped_once() {
    discard(any());
}

#[membound::requires(status > 0)]
fn give_up(status: i32, counts: bool) -> ! {
    if counts {
        count_secretly();
    }
    std::process::exit(status)
}

/// expect: proved
#[membound::proof_for_contract(give_up)]
fn exit_needs_no_clause() {
    give_up(any(), false);
}

/// expect: failed contract
#[membound::proof_for_contract(give_up)]
fn write_before_the_exit() {
    give_up(any(), true); // fails here
}

extern "C" {
    fn log(number: f64) -> f64;
}

#[membound::ensures(|_| true)]
fn logarithm(number: f64, by_libm: bool) -> f64 {
    if by_libm { unsafe { log(number) } } else { number.ln() }
}

/// expect: not-proved
#[membound::proof_for_contract(logarithm)]
fn libm_sets_errno_beside_the_footprint() {
    logarithm(-1.0, true);
}

/// expect: proved
#[membound::proof_for_contract(logarithm)]
fn a_method_of_a_float_needs_no_footprint() {
    logarithm(-1.0, false);
}
