// Kani has no `frees` clause, and accepts a function that drops an argument that it owns.
#[kani::ensures(|total| *total >= u16::from(extra))]
fn settle(amount: Box<u8>, extra: u8) -> u16 {
    u16::from(*amount) + u16::from(extra)
}

#[kani::ensures(|len| *len <= 3)]
fn consume(bytes: Vec<u8>) -> usize {
    bytes.len().min(3)
}

/// expect: proved
#[kani::proof_for_contract(settle)]
fn owned_box() {
    settle(Box::new(kani::any()), kani::any());
}

/// expect: proved
#[kani::proof_for_contract(consume)]
fn owned_vec() {
    consume(vec![kani::any(); 2]);
}

#[kani::ensures(|_| true)]
unsafe fn release(block: *mut u8) {
    unsafe { std::alloc::dealloc(block, std::alloc::Layout::new::<u8>()) };
}

/// expect: failed contract
#[kani::proof_for_contract(release)]
fn block_that_is_not_owned() {
    unsafe { release(Box::into_raw(Box::new(0))) }; // fails here
}
