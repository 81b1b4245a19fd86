//! What libFuzzer does with a target, on every input at once.

use alloc::vec::Vec;
use core::ptr::null;

use crate::primitives::membound_nondet_up_to;
use crate::protocol::tag;
use crate::{arbitrary, heap};

#[allow(improper_ctypes, reason = "`fuzz_target!` defines them so")]
unsafe extern "C" {
    fn LLVMFuzzerInitialize(count: *const isize, arguments: *const *const *const u8) -> isize;
    fn rust_fuzzer_test_input(input: &[u8]) -> i32;
    safe fn membound_input_lengths() -> usize;
}

/// It has a block of exactly its length, so a read past the end is seen.
fn any_input() -> Vec<u8> {
    let len = membound_nondet_up_to(tag::LENGTH, membound_input_lengths() - 1);
    let start = heap::allocate::<u8>(len);
    // SAFETY: the block comes from the global allocator, and all of it is written.
    unsafe {
        arbitrary::fill(start, len);
        Vec::from_raw_parts(start, len, len)
    }
}

#[unsafe(no_mangle)]
extern "C-unwind" fn membound_fuzz() {
    // SAFETY: `fuzz_target!` does not look at the command line, and takes any bytes.
    unsafe {
        LLVMFuzzerInitialize(null(), null());
        rust_fuzzer_test_input(&any_input());
    }
}
