//! Kani's documented interface over membound's primitives. `cargo membound --kani` supplies it
//! under the name `kani`.
#![no_std]
// The modules that need these are left out of a plain build.
#![cfg_attr(kani, feature(f16, f128, layout_for_ptr, specialization, ptr_metadata))]

// The checker takes each outermost call of `kani::any*`, `kani::bounded_any` or a function of
// `kani::vec` or `kani::slice` for one input.

#[doc(hidden)]
pub extern crate alloc;
#[cfg(membound_std)]
extern crate std;

pub mod arbitrary;
pub mod bounded_arbitrary;
#[cfg(kani)]
mod contracts;
mod engine;
pub mod float;
pub mod futures;
pub mod invariant;
mod macros;
#[cfg(kani)]
pub mod mem;
mod pointers;
pub mod shadow;
pub mod slice;
pub mod vec;

pub use arbitrary::Arbitrary;
pub use bounded_arbitrary::BoundedArbitrary;
pub use futures::{RoundRobin, block_on, block_on_with_spawn, spawn, yield_now};
pub use invariant::Invariant;
pub use membound::assume;
pub use membound_kani_macros::*;
pub use pointers::{AllocationStatus, ArbitraryPointer, PointerGenerator, pointer_generator};

/// Every valid value of `T`.
pub fn any<T: Arbitrary>() -> T {
    T::any()
}

/// Every valid value of `T` that `filter` accepts.
pub fn any_where<T: Arbitrary, F: FnOnce(&T) -> bool>(filter: F) -> T {
    let value = any();
    assume(filter(&value));
    value
}

/// Every valid value of `T` whose collections have at most `N` elements.
pub fn bounded_any<T: BoundedArbitrary, const N: usize>() -> T {
    T::bounded_any::<N>()
}

/// Panics with `message` unless `condition` holds. The checker lets nothing catch that.
#[track_caller]
pub const fn assert(condition: bool, message: &'static str) {
    if !condition {
        panic!("{}", message);
    }
}

/// As `cover!`. The checker knows it by name.
pub const fn cover(_condition: bool, _text: &'static str) {}

/// Lets the tests that Kani generated compile. `cargo membound replay` does their job.
pub fn concrete_playback_run<F: Fn()>(_values: alloc::vec::Vec<alloc::vec::Vec<u8>>, _harness: F) {
    engine::unsupported("Kani's concrete playback");
}

/// What the macros expand to.
#[doc(hidden)]
pub mod __private {
    pub use crate::alloc;
    #[cfg(kani)]
    pub use crate::contracts::FromKani;
    pub use crate::engine::unsupported;
    pub use crate::macros::finds;
}
