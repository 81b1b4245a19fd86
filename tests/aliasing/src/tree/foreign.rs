//! Pointers that C keeps between calls.

use std::hint::black_box;

extern "C" {
    fn keep(counter: *mut u32);
    fn bump_kept();
}

/// expect: failed aliasing
#[membound::proof]
fn kept_pointer_after_rust_wrote() {
    let mut counter = Box::new(0);
    unsafe { keep(&mut *counter) };
    *counter = 5;
    unsafe { bump_kept() }; // fails here
}

/// expect: proved
#[membound::proof]
fn kept_pointer_and_only_raw_use() {
    let counter = Box::into_raw(Box::new(0));
    unsafe {
        keep(counter);
        *counter = 5;
        bump_kept();
        black_box(Box::from_raw(counter));
    }
}

/// expect: failed aliasing
#[membound::proof]
fn kept_pointer_from_a_shared_reference() {
    let counter = Box::new(0u32);
    unsafe {
        keep(&*counter as *const u32 as *mut u32);
        bump_kept(); // fails here
    }
}
