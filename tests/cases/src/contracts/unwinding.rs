//! Contracts and panics.

use super::*;

struct SetOnDrop<'a>(&'a mut u8);

impl Drop for SetOnDrop<'_> {
    fn drop(&mut self) {
        *self.0 = 1;
    }
}

#[membound::modifies(&flags[0])]
#[membound::frees(token)]
#[membound::ensures(|_| !fails && old(Box::new(0)) == Box::new(0))]
fn guarded(flags: &mut [u8; 2], index: usize, token: Box<u8>, fails: bool) {
    let guard = SetOnDrop(&mut flags[index]);
    assert!(!fails);
    std::mem::forget(guard);
}

/// expect: failed contract
#[membound::proof_for_contract(guarded)]
#[membound::may_panic]
fn write_outside_while_unwinding() {
    guarded(&mut any(), 1, any(), any()); // fails here
}

/// expect: proved
#[membound::proof_for_contract(guarded)]
#[membound::may_panic]
fn write_within_while_unwinding() {
    guarded(&mut any(), 0, any(), any());
}

/// expect: proved
#[membound::proof_for_contract(guarded)]
fn footprint_ends_with_the_call() {
    let (mut flags, fails) = any();
    assert!(panics(|| guarded(&mut flags, 0, any(), fails)) == fails);
    *black_box(&mut flags[1]) = 0;
}

/// expect: failed assertion
#[membound::proof_for_contract(guarded)]
fn panic_breaks_a_plain_proof() {
    guarded(&mut any(), 0, any(), any()); // fails here
}

#[membound::requires(true)]
fn step() {}

/// expect: failed double-free|use-after-free
#[membound::proof]
#[membound::may_panic]
#[membound::stub_verified(step)]
fn call_by_contract_may_unwind() {
    let block: Box<u8> = any();
    let twin = unsafe { ptr::read(&block) };
    step();
    std::mem::forget(twin);
} // fails here

/// expect: proved
#[membound::proof]
#[membound::may_panic]
#[membound::stub_verified(step)]
fn caller_survives_the_unwinding() {
    let _block: Box<u8> = any();
    step();
}

/// expect: failed missing-panic
#[membound::proof]
#[membound::should_panic]
#[membound::stub_verified(step)]
fn contract_promises_no_panic() { // fails here
    step();
}

#[membound::requires(membound::mem::can_write(flags, 1))]
#[membound::modifies(flags.cast::<u8>())]
fn descend<const INDEX: usize>(flags: *mut [u8; 2], depth: u64) {
    assert!(depth > 0);
    let guard = SetOnDrop(unsafe { &mut (*flags)[INDEX] });
    descend::<INDEX>(flags, depth - 1);
    std::mem::forget(guard);
}

/// expect: failed contract
#[membound::proof_for_contract(descend::<_>)]
#[membound::may_panic]
fn recursive_call_may_unwind() {
    descend::<1>(&mut any(), any()); // fails here
}

/// Each guard's write invalidates the reference of the one before it.
/// expect: proved
/// merging-only
#[membound::proof_for_contract(descend::<_>)]
#[membound::may_panic]
#[membound::allow(aliasing)]
fn recursion_unwinds_within_the_footprint() {
    descend::<0>(&mut any(), any());
}

#[membound::ensures(|result| *result < 10)]
fn digit() -> u8 {
    1
}

/// expect: failed missing-panic
#[membound::proof]
#[membound::should_panic]
#[membound::stub_verified(digit)]
fn only_the_contract_allows_the_panic() { // fails here
    assert!(digit() != 5);
}

/// expect: proved
#[membound::proof]
#[membound::should_panic]
#[membound::stub_verified(digit)]
fn the_body_leads_to_the_panic() {
    assert!(digit() != 1);
}
