// Kani gives mutable statics arbitrary values in a `proof_for_contract`.
static mut NEXT: usize = 0;

#[kani::ensures(|slot| *slot < 4)]
fn current_slot() -> usize {
    unsafe { NEXT }
}

/// expect: failed contract
#[kani::proof_for_contract(current_slot)]
fn contract_holds_in_any_state() {
    current_slot(); // fails here
}

#[kani::ensures(|slot| *slot < 4)]
fn wrapped_slot() -> usize {
    unsafe { NEXT % 4 }
}

/// expect: proved
#[kani::proof_for_contract(wrapped_slot)]
fn corrected_contract_holds_in_any_state() {
    wrapped_slot();
}
