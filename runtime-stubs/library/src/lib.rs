//! Inputs, assumptions and attributes for membound harnesses.
//!
//! `cargo membound` supplies this crate itself. As an ordinary dependency it serves editors:
//! harnesses then compile and never run, and a call of [`any`] panics.
//!
//! ```
//! #[membound::proof]
//! fn last_byte_is_in_bounds() {
//!     let bytes = membound::any_vec::<u8, 8>();
//!     membound::assume(!bytes.is_empty());
//!     let last = unsafe { *bytes.get_unchecked(bytes.len() - 1) };
//!     assert_eq!(Some(&last), bytes.last());
//! }
//! ```
#![no_std]
#![cfg_attr(membound, feature(specialization))]

// The checker interprets this code unoptimised, so it uses raw pointers and `while` loops where
// iterators would cost a dozen calls for each element.
//
// The checker also takes each outermost call of a function named `membound::any*` for one input,
// which is why those functions are defined here and not in a module.

extern crate alloc;
#[cfg(all(not(membound), feature = "replay"))]
extern crate std;

#[cfg(membound)]
mod any_by_contract;
mod arbitrary;
#[cfg(membound)]
#[doc(hidden)]
pub mod contract;
#[doc(hidden)]
pub mod directives;
#[cfg(membound)]
mod fuzz;
mod heap;
pub mod mem;
#[cfg(all(not(membound), feature = "replay"))]
mod native;
mod primitives;
mod protocol;
mod record;
#[cfg(all(not(membound), feature = "__runner"))]
mod runner;
mod shapes;
mod utf8;

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

pub use arbitrary::{Arbitrary, Integer};
#[cfg(not(membound))]
#[doc(hidden)]
pub use membound_macros::unchanged as __always_generated;
#[cfg(membound)]
#[doc(hidden)]
pub use membound_macros::{__contract, always_generated as __always_generated};
pub use membound_macros::{
    Arbitrary, allow_findings as allow, ensures, frees, ignore_harness as ignore, may_panic,
    modifies, preemptions, proof, proof_for_contract, requires, should_panic, stub, stub_verified,
    terminates, unwind,
};

/// Every valid value of `T`.
pub fn any<T: Arbitrary>() -> T {
    T::any()
}

/// Every valid value of `T` that `filter` accepts.
pub fn any_where<T: Arbitrary, F: FnOnce(&T) -> bool>(filter: F) -> T {
    let value = any();
    primitives::membound_assume(filter(&value));
    value
}

/// Every vector of at most `N` elements, with room for up to `N + 8` more, which covers all that
/// pushing gives. The room may be none, so a read past the end is seen.
pub fn any_vec<T: Arbitrary, const N: usize>() -> Vec<T> {
    let len = primitives::membound_nondet_up_to(protocol::tag::LENGTH, N);
    let capacity = len + heap::spare::<T, N>();
    let start = heap::allocate::<T>(capacity);
    // SAFETY: the block comes from the global allocator and has room for exactly `capacity`
    // elements, the first `len` of which are written.
    unsafe {
        arbitrary::fill(start, len);
        Vec::from_raw_parts(start, len, capacity)
    }
}

/// Every string of at most `N` bytes, with spare room as in [`any_vec`].
pub fn any_string<const N: usize>() -> String {
    let len = primitives::membound_nondet_up_to(protocol::tag::LENGTH, N);
    utf8::string(len, len + heap::spare::<u8, N>())
}

/// The same without spare room, which is what Kani's function means.
#[doc(hidden)]
pub fn any_full_string<const N: usize>() -> String {
    let len = primitives::membound_nondet_up_to(protocol::tag::LENGTH, N);
    utf8::string(len, len)
}

/// A slice of `len` arbitrary integers, at the same cost for any `len`, which may be arbitrary too.
///
/// Runs in which the slice would exceed `isize::MAX` bytes are dropped: no such slice exists.
pub fn any_slice<T: Integer>(len: usize) -> Box<[T]> {
    let start = heap::allocate::<T>(len);
    // SAFETY: the block comes from the global allocator and has room for exactly `len` elements.
    // Any bytes are a valid integer.
    unsafe {
        primitives::membound_nondet_bytes(start as *mut u8, len * const { size_of::<T>() });
        Box::from_raw(core::ptr::slice_from_raw_parts_mut(start, len))
    }
}

/// Drops the runs in which `condition` is false, from here on. An earlier failure still counts.
pub fn assume(condition: bool) {
    primitives::membound_assume(condition);
}

/// Runs a harness natively on one counterexample, as `cargo membound replay --print-test` gives it.
///
/// It needs this crate's `replay` feature.
///
/// # Panics
/// If the harness does, or if the counterexample no longer meets the harness's assumptions.
pub fn replay(harness: fn(), counterexample: &str) {
    #[cfg(all(not(membound), feature = "replay"))]
    native::run(harness, counterexample);
    #[cfg(any(membound, not(feature = "replay")))]
    {
        let _ = (harness, counterexample);
        panic!("`membound::replay` needs a plain build, and membound's `replay` feature");
    }
}

/// Reports whether a condition can hold here, or without one, whether any run gets here.
///
/// ```no_run
/// let len: u8 = membound::any();
/// membound::cover!(len == 4);
/// membound::cover!(len == 0, "the buffer can be empty");
/// membound::cover!();
/// ```
#[macro_export]
macro_rules! cover {
    () => {
        $crate::cover!(true, "reached")
    };
    ($condition:expr $(,)?) => {
        $crate::cover!($condition, ::core::stringify!($condition))
    };
    // The checker finds covers that no run reaches by looking for this call in a function's body,
    // so it is made directly and with constants.
    ($condition:expr, $text:expr $(,)?) => {
        $crate::__private::membound_cover(
            $condition,
            const { <str>::as_ptr($text) },
            const { <str>::len($text) },
        )
    };
}

/// As the first statement of a loop, a guess at its invariant. It is checked, never trusted.
///
/// Outside `cargo membound` the condition is not evaluated.
///
/// ```
/// let (mut done, mut left) = (0, 10);
/// while left > 0 {
///     membound::invariant!(done + left == 10);
///     (done, left) = (done + 1, left - 1);
/// }
/// ```
#[macro_export]
macro_rules! invariant {
    ($condition:expr $(,)?) => {
        $crate::__invariant!($condition)
    };
}

#[cfg(membound)]
#[doc(hidden)]
#[macro_export]
macro_rules! __invariant {
    ($condition:expr) => {
        $crate::__private::membound_invariant($condition)
    };
}

#[cfg(not(membound))]
#[doc(hidden)]
#[macro_export]
macro_rules! __invariant {
    ($condition:expr) => {
        if false {
            let _: bool = $condition;
        }
    };
}

/// Outside `cargo membound` a contract leaves no code.
#[cfg(not(membound))]
#[doc(hidden)]
#[macro_export]
macro_rules! __contract {
    ($($clauses:tt)*) => {};
}

/// Those of a function's body, without its inner attributes.
#[doc(hidden)]
#[macro_export]
macro_rules! __statements {
    (#!$attribute:tt $($rest:tt)*) => { $crate::__statements! { $($rest)* } };
    ($($statements:tt)*) => { $($statements)* };
}

/// What the macros expand to. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use membound_macros::values_from;

    pub use crate::heap::allocate;
    pub use crate::primitives::{membound_cover, membound_shape};
    pub use crate::record::Record;
    #[cfg(all(not(membound), feature = "__runner"))]
    pub use crate::runner::Entry;

    #[cfg(membound)]
    unsafe extern "C" {
        pub safe fn membound_invariant(condition: bool);
    }

    /// A source of results and footprints for calls by contract, tried before `Arbitrary`.
    pub trait Values {
        fn maker<T>() -> Option<fn() -> T>;
    }

    /// Every number from zero to `last`.
    pub fn variant(last: usize) -> usize {
        crate::primitives::membound_nondet_up_to(crate::protocol::tag::VARIANT, last)
    }
}
