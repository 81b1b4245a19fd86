//! Preconditions and postconditions on values.

use super::*;

#[membound::requires(align.is_power_of_two() && size <= u32::MAX - (align - 1))]
#[membound::ensures(|result| *result >= size && *result - size < align)]
#[membound::ensures(|result| *result & (align - 1) == 0)]
fn round_up(size: u32, align: u32) -> u32 {
    (size + (align - 1)) & !(align - 1)
}

/// expect: proved
#[membound::proof_for_contract(round_up)]
fn round_up_keeps_its_contract() {
    round_up(any(), any());
}

#[membound::requires(low <= high)]
#[membound::ensures(|result| low <= *result && *result <= high)]
fn middle(low: u32, high: u32) -> u32 {
    low.wrapping_add(high) / 2
}

/// expect: failed contract
#[membound::proof_for_contract(middle)]
fn middle_wraps() {
    middle(any(), any()); // fails here
}

#[membound::requires(index <= table.len())]
fn entry(table: &[u16], index: usize) -> u16 {
    unsafe { *table.as_ptr().add(index) }
}

/// expect: failed out-of-bounds
#[membound::proof_for_contract(entry)]
fn precondition_too_weak() {
    black_box(entry(&any_slice(4), any())); // fails here
}
