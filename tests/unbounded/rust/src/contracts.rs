//! Loops within a function that is proved against its contract, and around calls by contract.

use membound::{any, any_slice};

const LATE: u64 = 1 << 30;

#[membound::modifies(listed)]
fn count(listed: &mut u64, other: &mut u64, slips: bool) {
    for round in 0..any::<u64>() {
        *listed = round;
        if slips && round == LATE {
            *other = 0;
        }
    }
}

/// expect: proved
#[membound::proof_for_contract(count)]
fn writes_stay_in_the_footprint() {
    count(&mut 0, &mut 0, false);
}

/// expect: not-proved
#[membound::proof_for_contract(count)]
fn a_late_write_leaves_the_footprint() {
    count(&mut 0, &mut 0, true);
}

#[membound::modifies(bytes)]
fn clear(bytes: &mut [u8]) {
    for byte in bytes.iter_mut() {
        *byte = 0;
    }
}

/// expect: proved
#[membound::proof_for_contract(clear)]
fn a_footprint_of_any_length() {
    clear(&mut any_slice(any()));
}

#[membound::requires(*counter < LATE)]
#[membound::modifies(counter)]
#[membound::ensures(|_| *counter == old(*counter) + 1)]
fn increment(counter: &mut u64) {
    *counter += 1;
}

fn increment_up_to(limit: u64) {
    let mut counter = 0;
    for _ in 0..any::<u64>() {
        if counter < limit {
            increment(&mut counter);
        }
    }
}

/// expect: proved
#[membound::proof]
#[membound::stub_verified(increment)]
fn every_call_meets_the_precondition() {
    increment_up_to(LATE);
}

/// expect: not-proved
#[membound::proof]
#[membound::stub_verified(increment)]
fn a_late_call_breaks_the_precondition() {
    increment_up_to(LATE + 1);
}
