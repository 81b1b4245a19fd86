//! A call by contract holds its parameters as the body would.

use membound::any;

#[membound::modifies(first, second)]
#[membound::ensures(|_| *first == old(*second) && *second == old(*first))]
fn exchange(first: &mut u8, second: &mut u8) {
    (*first, *second) = (*second, *first);
}

/// expect: proved
#[membound::proof_for_contract(exchange)]
fn the_contract_holds() {
    exchange(&mut any(), &mut any());
}

fn exchange_first_and(index: usize) {
    let mut bytes: [u8; 2] = any();
    let start = bytes.as_mut_ptr();
    unsafe { exchange(&mut *start, &mut *start.add(index)) };
}

/// expect: proved
#[membound::proof]
#[membound::stub_verified(exchange)]
fn called_on_two_places() {
    exchange_first_and(1);
}

/// expect: failed aliasing
#[membound::proof]
#[membound::stub_verified(exchange)]
fn called_on_one_place() {
    exchange_first_and(0); // fails here
}
