//! What a function may write and free, through raw pointers.

use super::*;

#[membound::requires(mem::can_write(p, count))]
#[membound::modifies(ptr::slice_from_raw_parts_mut(p, count))]
unsafe fn clear(p: *mut u16, count: usize) {
    for i in 0..count {
        *p.add(i) = 0;
    }
}

/// expect: proved
#[membound::proof_for_contract(clear)]
fn clear_stays_in_its_range() {
    let mut cells = any_slice::<u16>(6);
    unsafe { clear(cells.as_mut_ptr().add(upto(5)), upto(6)) };
}

/// expect: proved
#[membound::proof]
#[membound::stub_verified(clear)]
fn neighbours_of_the_range_survive() {
    let mut cells = any_slice::<u16>(6);
    let count = 1 + upto(3);
    let (before, after) = (cells[0], cells[1 + count]);
    unsafe { clear(cells.as_mut_ptr().add(1), count) };
    assert!(cells[0] == before && cells[1 + count] == after);
}

// The body writes zeros, but the contract does not say so.
/// expect: failed assertion
#[membound::proof]
#[membound::stub_verified(clear)]
fn the_range_itself_is_forgotten() {
    let mut cells = Box::new([0u16; 4]);
    unsafe { clear(cells.as_mut_ptr(), 3) };
    assert!(cells[2] == 0); // fails here
}

#[membound::requires(mem::can_write(p, count))]
#[membound::modifies(ptr::slice_from_raw_parts_mut(p, count))]
unsafe fn dashes(p: *mut u8, count: usize) {
    p.write_bytes(b'-', count);
    *p.add(count) = 0;
}

// The terminator is inside the allocation and outside the footprint.
/// expect: failed contract
#[membound::proof_for_contract(dashes)]
fn terminator_outside_the_footprint() {
    let mut line = any_slice::<u8>(8);
    unsafe { dashes(line.as_mut_ptr(), 1 + upto(5)) }; // fails here
}

#[membound::requires(mem::can_read(slot, 1))]
#[membound::frees(slot)]
#[membound::ensures(|result| *result == old(unsafe { *slot }) && !mem::is_live(slot))]
unsafe fn redeem(slot: *mut u8) -> u8 {
    *Box::from_raw(slot)
}

/// expect: proved
#[membound::proof_for_contract(redeem)]
fn redeem_frees_what_it_names() {
    unsafe { redeem(Box::into_raw(any())) };
}

/// expect: failed use-after-free
#[membound::proof]
#[membound::stub_verified(redeem)]
fn read_after_a_contract_freed() {
    let slot: *mut u8 = Box::into_raw(any());
    unsafe {
        redeem(slot);
        black_box(*slot); // fails here
    }
}

#[membound::requires(mem::can_write(into, 1) && mem::can_read(from, 1))]
#[membound::modifies(into)]
unsafe fn absorb(into: *mut u32, from: *mut u32) {
    *into |= *Box::from_raw(from);
}

/// expect: failed contract
#[membound::proof_for_contract(absorb)]
fn free_without_a_frees_clause() {
    let mut into: u32 = any();
    unsafe { absorb(&mut into, Box::into_raw(any())) }; // fails here
}

#[membound::requires(byte <= MOST)]
#[membound::modifies(flags)]
fn raise<const MOST: u8>(flags: &mut [bool; 40], byte: u8) {
    unsafe { *flags.as_mut_ptr().cast::<u8>().add(39) = byte };
}

/// expect: failed invalid-value
#[membound::proof]
#[membound::stub_verified(raise::<2>)]
fn footprint_is_left_with_an_invalid_element() {
    let mut flags = [false; 40];
    raise::<2>(&mut flags, 2);
    branch_on(flags[39]); // fails here
}

/// expect: proved
#[membound::proof]
#[membound::stub_verified(raise::<1>)]
fn footprint_is_left_with_valid_elements() {
    let mut flags = [false; 40];
    raise::<1>(&mut flags, 1);
    branch_on(flags[39]);
}

#[membound::modifies(letter)]
fn spell(letter: &mut char, code: u16) {
    unsafe { *ptr::from_mut(letter).cast::<u32>() = code.into() };
}

/// expect: not-proved
#[membound::proof]
#[membound::stub_verified(spell)]
fn footprint_is_left_with_a_surrogate() {
    let mut letter = 'a';
    spell(&mut letter, 0xD800);
    assert!(char::from_u32(letter.into()).is_some());
}
