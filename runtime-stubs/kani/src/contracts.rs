//! Lets a call by contract make its result and footprint with Kani's `Arbitrary`.

use membound::__private::Values;

use crate::{Arbitrary, any};

pub struct FromKani;

impl Values for FromKani {
    fn maker<T>() -> Option<fn() -> T> {
        <T as Maybe>::MAKER
    }
}

trait Maybe: Sized {
    const MAKER: Option<fn() -> Self>;
}

impl<T> Maybe for T {
    default const MAKER: Option<fn() -> T> = None;
}

impl<T: Arbitrary> Maybe for T {
    const MAKER: Option<fn() -> T> = Some(any::<T>);
}
