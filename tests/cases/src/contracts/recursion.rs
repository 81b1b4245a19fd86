//! Recursion too deep to unwind, checked through the function's own contract.

use super::*;

#[membound::requires(len == 0 || mem::can_read(p, len))]
#[membound::ensures(|result| *result <= len)]
unsafe fn count_odd(p: *const u8, len: usize) -> usize {
    if len == 0 {
        return 0;
    }
    (*p & 1) as usize + count_odd(p.add(1), len - 1)
}

/// expect: proved
#[membound::proof_for_contract(count_odd)]
fn count_odd_at_any_depth() {
    let bytes = any_slice::<u8>(upto(1 << 32));
    unsafe { count_odd(bytes.as_ptr(), bytes.len()) };
}

#[membound::requires(n % 2 == 0)]
#[membound::ensures(|result| *result <= n)]
fn steps_down(n: u64) -> u64 {
    match n {
        0 => 0,
        1..=5 => 1,
        _ => 1 + steps_down(n - 3),
    }
}

/// expect: failed contract
#[membound::proof_for_contract(steps_down)]
fn inner_call_breaks_the_precondition() {
    steps_down(any()); // fails here
}

#[membound::requires(n <= MOST)]
#[membound::ensures(|result| *result == n)]
fn count_up<const MOST: u64>(n: u64) -> u64 {
    match n {
        0 => 0,
        1_000_000 => count_up::<MOST>(n - 1),
        _ => count_up::<MOST>(n - 1) + 1,
    }
}

/// expect: failed contract
#[membound::proof_for_contract(count_up::<1_000_000>)]
fn one_deep_step_is_wrong() {
    count_up::<1_000_000>(any()); // fails here
}

/// expect: proved
#[membound::proof_for_contract(count_up::<999_999>)]
fn every_step_below_it_is_right() {
    count_up::<999_999>(any());
}

#[membound::ensures(|result| *result == 0)]
fn stall(n: u8) -> u8 {
    if n == 0 {
        0
    } else {
        stall(n)
    }
}

/// expect: inconclusive bound-reached
#[membound::proof_for_contract(stall)]
#[membound::terminates]
#[membound::unwind(8)]
fn contract_does_not_show_termination() {
    stall(any());
}

#[membound::ensures(|result| *result == 0)]
fn bottom(n: u8, base: u8) -> u8 {
    if n == 0 {
        base
    } else {
        bottom(n - 1, base)
    }
}

// Its one step is right, if the call for 2 is.
/// expect: failed contract
#[membound::proof_for_contract(bottom)]
fn constant_input_is_followed_to_the_base_case() {
    bottom(3, 1); // fails here
}

/// expect: proved
#[membound::proof_for_contract(bottom)]
fn constant_input_with_the_right_base_case() {
    bottom(3, 0);
    bottom(200, 0);
}
