//! A call by contract may do all that the contract does not rule out.

use super::*;

#[derive(membound::Arbitrary)]
enum Mode {
    Idle,
    Busy(bool),
}

#[membound::modifies(mode, letters)]
fn switch(mode: &mut Mode, letters: &mut [char]) {}

/// expect: proved
#[membound::proof]
#[membound::stub_verified(switch)]
fn footprint_holds_valid_values() {
    let (mut mode, mut letters) = (Mode::Idle, ['a'; 2]);
    switch(&mut mode, &mut letters);
    branch_on(matches!(mode, Mode::Busy(true)));
    assert!(char::from_u32(letters[1].into()).is_some());
}

/// expect: failed assertion
#[membound::proof]
#[membound::stub_verified(switch)]
fn last_element_is_forgotten() {
    let mut letters = ['a'; 2];
    switch(&mut Mode::Idle, &mut letters);
    assert!(letters[1] == 'a'); // fails here
}

#[membound::modifies(p)]
fn touch<T>(p: *mut T) {}

/// expect: failed assertion
#[membound::proof]
#[membound::stub_verified(touch::<std::cell::Cell<u64>>)]
fn last_byte_of_another_type_is_forgotten() {
    let mut cell = std::cell::Cell::new(0u64);
    touch(&mut cell);
    assert!(cell.get() >> 56 == 0); // fails here
}

/// expect: proved
#[membound::proof]
#[membound::stub_verified(touch::<u32>)]
fn null_target_names_nothing() {
    touch(ptr::null_mut::<u32>());
}

/// expect: failed contract
#[membound::proof]
#[membound::stub_verified(touch::<u32>)]
fn target_beyond_its_allocation() {
    touch([0u32; 2].as_mut_ptr().wrapping_add(upto(2))); // fails here
}

/// expect: failed assertion
#[membound::proof]
#[membound::stub_verified(touch::<u32>)]
fn footprint_need_not_be_written() {
    let p = &mut 0u32;
    mem::reset_modified(p);
    touch(p);
    assert!(mem::is_modified(p)); // fails here
}

#[membound::ensures(|result| *result < 4)]
fn roll() -> u8 {
    0
}

/// expect: failed assertion
#[membound::proof]
#[membound::stub_verified(roll)]
fn two_calls_need_not_agree() {
    assert!(roll() == roll()); // fails here
}

#[membound::frees(block)]
unsafe fn maybe_release(block: *mut u8) -> bool {
    false
}

#[membound::frees(block)]
#[membound::ensures(|is_freed| *is_freed != mem::is_live(block))]
unsafe fn release_and_tell(block: *mut u8) -> bool {
    false
}

/// expect: failed double-free|use-after-free
#[membound::proof]
#[membound::stub_verified(maybe_release)]
fn listed_block_may_be_freed() {
    let block = Box::into_raw(any());
    unsafe {
        maybe_release(block);
        drop(Box::from_raw(block)); // fails here
    }
}

/// expect: failed leak
#[membound::proof]
#[membound::stub_verified(maybe_release)]
fn listed_block_need_not_be_freed() {
    unsafe { maybe_release(Box::into_raw(any())) }; // fails here
}

/// expect: proved
#[membound::proof]
#[membound::stub_verified(release_and_tell)]
fn postcondition_tells_whether_it_is_freed() {
    let block = Box::into_raw(any());
    unsafe {
        if !release_and_tell(block) {
            drop(Box::from_raw(block));
        }
    }
}

#[membound::ensures(|result| *result > floor)]
fn above(floor: u8) -> u8 {
    floor + 1
}

/// expect: inconclusive vacuous
#[membound::proof]
#[membound::stub_verified(above)]
fn postcondition_that_nothing_meets() {
    if any() {
        above(u8::MAX);
    }
}

#[membound::modifies(cursor)]
#[membound::ensures(|_| by == 0 || mem::can_read(*cursor, 1))]
unsafe fn skip(cursor: &mut *const u8, by: usize) {
    *cursor = cursor.add(by);
}

/// expect: inconclusive unsupported
#[membound::proof]
#[membound::stub_verified(skip)]
fn question_about_an_overwritten_pointer() {
    let (bytes, by) = ([0u8; 4], upto(3));
    unsafe { skip(&mut bytes.as_ptr(), by) };
    assert!(by == 0);
}

#[membound::requires(index < 3)]
#[membound::ensures(|result| result.unwrap() - 1 == index)]
fn successor(index: usize) -> Option<usize> {
    Some(index + 1)
}

/// expect: proved
#[membound::proof]
#[membound::stub_verified(successor)]
fn outcome_on_which_the_postcondition_panics_is_ruled_out() {
    assert!(successor(upto(2)).is_some_and(|next| (1..=3).contains(&next)));
}

/// expect: failed assertion
#[membound::proof]
#[membound::stub_verified(successor)]
fn other_outcomes_remain() {
    assert!(successor(upto(2)) != Some(3)); // fails here
}

/// expect: failed contract
#[membound::proof]
#[membound::stub_verified(maybe_release)]
#[membound::allow(leak)]
fn listed_block_may_be_dead_already() {
    let block = Box::into_raw(any());
    unsafe { [maybe_release(block), maybe_release(block)] }; // fails here
}

/// expect: failed contract
#[membound::proof]
#[membound::stub_verified(maybe_release)]
fn listed_block_is_a_local() {
    unsafe { maybe_release(&mut 0) }; // fails here
}

/// expect: proved
#[membound::proof]
#[membound::stub_verified(maybe_release)]
fn pointer_without_a_block_frees_nothing() {
    unsafe { maybe_release(if any() { ptr::null_mut() } else { Vec::new().as_mut_ptr() }) };
}
