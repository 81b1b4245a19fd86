//! The checks for undefined behaviour that rustc and std insert. They are raised as panics, but
//! nothing may catch or accept them.

use core::panic::Location;

use crate::engine::*;

models! {
    "core::panicking::panic_misaligned_pointer_dereference" =>
    pub fn misaligned(required: usize, _found: usize, _: &Location<'_>) -> ! {
        fail("misaligned", format_args!("dereference of a pointer that may not be aligned to {required} bytes"))
    }

    "core::panicking::panic_null_pointer_dereference" =>
    pub fn null(_: &Location<'_>) -> ! {
        fail("null-dereference", format_args!("dereference of a null pointer"))
    }

    "core::panicking::panic_invalid_enum_construction" =>
    pub fn invalid_enum(tag: u128, _: &Location<'_>) -> ! {
        fail("invalid-value", format_args!("an enum is made from {tag:#x}, which is none of its variants"))
    }

    /// The real one subtracts addresses, which would bring the solver into every copy.
    "core::ub_checks::maybe_is_nonoverlapping::runtime" =>
    pub fn is_nonoverlapping(from: *const u8, to: *const u8, size: usize, count: usize) -> bool {
        let (len, overflows) = size.overflowing_mul(count);
        if overflows {
            fail("precondition", format_args!("the length of a copy in bytes overflows a `usize`"));
        }
        !membound_overlap(from, to, len)
    }
}
