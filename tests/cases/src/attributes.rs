//! Harness attributes, in any order and under any name.

use crate::*;
use membound::{proof, should_panic as expect_panic};

const ROUNDS: usize = 3;

fn count_to(end: usize) {
    let mut count = 0;
    while count < end {
        count += 1;
    }
}

/// expect: inconclusive bound-reached
#[membound::unwind(2)]
#[membound::proof]
fn unwind_before_proof() {
    count_to(upto(ROUNDS));
}

/// expect: proved
#[membound::proof]
#[membound::unwind(ROUNDS)]
fn unwind_by_a_constant() {
    count_to(upto(ROUNDS));
}

/// expect: proved
#[membound::proof]
#[membound::unwind(1)]
fn unwind_spares_the_making_of_inputs() {
    let bytes: [u8; 8] = any();
    black_box(bytes);
}

/// expect: proved
#[proof]
#[cfg_attr(membound, expect_panic)]
fn imported_under_another_name() {
    assert!(any::<bool>());
}

/// expect: proved
#[membound::allow(pointer-arithmetic)]
#[membound::proof]
#[membound::allow(leak, misaligned)]
fn allowances_add_up() {
    let block = Box::into_raw(Box::new(0u8));
    black_box(unsafe { block.add(2) });
}

/// expect: failed assertion
#[membound::proof]
fn assertion_with_its_own_message() {
    let byte: u8 = any();
    assert!(byte != 7, "unlucky {byte}"); // fails here
}

/// expect: failed panic
#[membound::proof]
fn overflow_inside_an_assertion() {
    let byte: u8 = any();
    assert!(byte + 1 != 0, "cannot be zero"); // fails here
}
