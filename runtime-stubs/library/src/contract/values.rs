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
}

impl<T> Maybe for T {
    default const MAKER: Option<fn() -> T> = None;
    default const ANY_BYTES: bool = false;
}

impl<T: Arbitrary> Maybe for T {
    const MAKER: Option<fn() -> T> = Some(any::<T>);
    const ANY_BYTES: bool = <T as Arbitrary>::ANY_BYTES.is_some();
}

pub fn maker<V: Values, T>() -> Option<fn() -> T> {
    V::maker().or(<T as Maybe>::MAKER)
}

pub fn are_any_bytes_valid<T>() -> bool {
    <T as Maybe>::ANY_BYTES
}
