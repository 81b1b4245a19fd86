//! Arbitrary values for the result and the footprint of a function that is used by its contract.
//!
//! A generic function with a contract has no `Arbitrary` bounds, so whether a type implements the
//! trait is found by specialization, for each instance.

use crate::__private::Values;
use crate::{Arbitrary, any};

/// No source besides [`Arbitrary`].
pub struct Native;

impl Values for Native {
    fn maker<T>() -> Option<fn() -> T> {
        None
    }
}

trait Maybe: Sized {
    const MAKER: Option<fn() -> Self>;
    const ANY_BYTES: bool;
    const IS_COMPLETE: bool;
}

impl<T> Maybe for T {
    default const MAKER: Option<fn() -> T> = None;
    default const ANY_BYTES: bool = false;
    default const IS_COMPLETE: bool = false;
}

impl<T: Arbitrary> Maybe for T {
    const MAKER: Option<fn() -> T> = Some(any::<T>);
    const ANY_BYTES: bool = <T as Arbitrary>::ANY_BYTES.is_some();
    const IS_COMPLETE: bool = <T as Arbitrary>::IS_COMPLETE;
}

pub fn maker<V: Values, T>() -> Option<fn() -> T> {
    V::maker().or(<T as Maybe>::MAKER)
}

/// Whether the maker gives every value that the type allows. One that is written by hand may not.
pub fn is_complete<V: Values, T>() -> bool {
    let is_ours = V::maker::<T>().is_none() || are_any_bytes_valid::<T>() || size_of::<T>() == 0;
    is_ours && <T as Maybe>::IS_COMPLETE
}

pub const fn are_any_bytes_valid<T>() -> bool {
    <T as Maybe>::ANY_BYTES
}
