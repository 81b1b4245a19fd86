//! Cases for any target, built without unwinding and, but for one module, without std.
#![no_std]
#![cfg(membound)]

extern crate alloc;

use alloc::boxed::Box;
use alloc::{format, vec};
use core::hint::black_box;

use membound::any;

/// expect: proved
#[membound::proof]
fn vector_grows() {
    let mut items = vec![any::<u8>()];
    items.push(1);
    assert_eq!(items.len(), 2);
}

/// expect: failed use-after-free
#[membound::proof]
fn vector_moves() {
    let mut items = vec![any::<u8>()];
    let first = items.as_ptr();
    items.push(1);
    black_box(unsafe { *first }); // fails here
}

/// expect: proved
#[membound::proof]
fn text_is_made() {
    assert_eq!(format!("{}", 7u64 << 40).len(), 13);
}

fn element(index: usize) -> u8 {
    let owned = Box::new([1, 2]);
    owned[index]
}

/// expect: failed panic
#[membound::proof]
fn index_panics() {
    element(any()); // fails here
}

/// The box is not freed, as the process ends.
///
/// expect: proved
#[membound::proof]
#[membound::may_panic]
fn panic_is_accepted() {
    element(any());
}

/// expect: proved
#[membound::proof]
#[membound::should_panic]
fn panic_is_expected() {
    element(2);
}

/// expect: failed missing-panic
#[membound::proof]
#[membound::should_panic]
fn panic_is_missing() { // fails here
    element(1);
}

/// expect: failed assertion
#[membound::proof]
#[membound::may_panic]
fn own_assertion_is_not_accepted() {
    assert!(element(any()) == 1); // fails here
}

#[cfg(panic = "abort")]
fn replace_with(slot: &mut Box<u8>, make: impl FnOnce(Box<u8>) -> Box<u8>) {
    *slot = make(unsafe { core::ptr::read(slot) });
}

/// expect: failed double-free|use-after-free
#[membound::proof]
fn code_for_aborting_is_checked() {
    replace_with(&mut Box::new(any()), |old| old); // fails here
}

#[cfg(target_pointer_width = "32")]
mod narrow {
    use super::*;

    /// expect: failed panic
    #[membound::proof]
    fn sum_overflows() {
        black_box(4 + any::<u32>() as usize); // fails here
    }

    /// expect: proved
    #[membound::proof]
    fn sum_fits() {
        black_box(4 + any::<u16>() as usize);
    }
}

#[cfg(not(target_os = "none"))]
mod with_std {
    extern crate std;

    use super::*;

    /// expect: failed panic
    #[membound::proof]
    fn nothing_is_caught() {
        let _ = std::panic::catch_unwind(|| element(any())); // fails here
    }

    fn throw() {
        std::panic::panic_any(7);
    }

    /// expect: failed panic
    #[membound::proof]
    fn payload_is_thrown() {
        throw(); // fails here
    }

    /// expect: proved
    #[membound::proof]
    #[membound::may_panic]
    fn payload_is_accepted() {
        throw();
    }

    /// expect: proved
    #[membound::proof]
    fn map_is_filled() {
        let map = std::collections::HashMap::from([(1, any::<u8>())]);
        std::println!("{}", map.len());
    }
}
