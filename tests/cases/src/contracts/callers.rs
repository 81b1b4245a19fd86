//! A caller owes the precondition, and learns only what the postcondition says.

use super::*;

#[membound::requires(slots > 0)]
#[membound::ensures(|result| *result < slots)]
fn home_slot(hash: u8, slots: u8) -> u8 {
    if hash < slots {
        hash
    } else {
        0
    }
}

/// expect: proved
#[membound::proof_for_contract(home_slot)]
fn home_slot_keeps_its_contract() {
    home_slot(any(), any());
}

// The body would do no harm with no slots.
/// expect: failed contract
#[membound::proof]
#[membound::stub_verified(home_slot)]
fn table_may_be_empty() {
    black_box(home_slot(any(), upto(8) as u8)); // fails here
}

/// expect: proved
#[membound::proof]
fn small_hash_with_the_body() {
    let hash = upto(7) as u8;
    assert!(home_slot(hash, 8) == hash);
}

/// expect: failed assertion
#[membound::proof]
#[membound::stub_verified(home_slot)]
fn small_hash_with_the_contract() {
    let hash = upto(7) as u8;
    assert!(home_slot(hash, 8) == hash); // fails here
}
