//! The pointers that a call by contract is given must have the rights that its body would use.

use membound::{any, mem};

#[membound::requires(mem::is_initialized(from, 1))]
#[membound::ensures(|byte| *byte == unsafe { *from })]
unsafe fn fetch(from: *const u8) -> u8 {
    unsafe { *from }
}

/// expect: proved
#[membound::proof_for_contract(fetch)]
fn the_contract_holds() {
    unsafe { fetch(&any()) };
}

/// expect: proved
#[membound::proof]
#[membound::stub_verified(fetch)]
fn given_a_fresh_pointer() {
    let mut value = 0;
    value = 1;
    assert_eq!(unsafe { fetch(&value) }, 1);
}

/// expect: failed contract
#[membound::proof]
#[membound::stub_verified(fetch)]
fn given_a_pointer_that_a_write_has_invalidated() {
    let mut value = 0;
    let stale: *const u8 = &value;
    value = 1;
    unsafe { fetch(stale) }; // fails here
}

#[membound::requires(mem::can_write(to, 1) && mem::can_read(from, 1))]
#[membound::modifies(to)]
unsafe fn clear_and_fetch(to: *mut u8, from: *const u8) -> u8 {
    unsafe {
        *to = 0;
        *from
    }
}

/// expect: failed aliasing
#[membound::proof]
#[membound::stub_verified(clear_and_fetch)]
fn the_body_invalidates_its_other_argument() {
    let mut value = 1;
    let to = &raw mut value;
    unsafe { clear_and_fetch(to, &*to) }; // fails here
}

/// expect: proved
#[membound::proof]
#[membound::stub_verified(clear_and_fetch)]
fn both_arguments_have_the_same_rights() {
    let mut value = 1;
    let to = &raw mut value;
    unsafe { clear_and_fetch(to, to) };
}
