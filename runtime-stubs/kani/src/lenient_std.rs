//! The root of a crate of its own: std, with comparisons that need no `Debug`, as Kani's. It is given
//! only to a crate that does not compile without it.
#![no_std]

extern crate std as real;

pub use real::*;

macro_rules! preludes {
    ($($edition:ident)*) => {
        pub mod prelude {$(
            pub mod $edition {
                pub use real::prelude::$edition::*;
                pub use crate::{assert_eq, assert_ne, debug_assert_eq, debug_assert_ne};
            }
        )*}
    };
}

preludes!(v1 rust_2015 rust_2018 rust_2021 rust_2024);

#[macro_export]
macro_rules! assert_eq {
    ($left:expr, $right:expr $(, $($message:tt)*)?) => {
        $crate::assert!(($left) == ($right) $(, $($message)*)?)
    };
}

#[macro_export]
macro_rules! assert_ne {
    ($left:expr, $right:expr $(, $($message:tt)*)?) => {
        $crate::assert!(($left) != ($right) $(, $($message)*)?)
    };
}

#[macro_export]
macro_rules! debug_assert_eq {
    ($left:expr, $right:expr $(, $($message:tt)*)?) => {
        $crate::debug_assert!(($left) == ($right) $(, $($message)*)?)
    };
}

#[macro_export]
macro_rules! debug_assert_ne {
    ($left:expr, $right:expr $(, $($message:tt)*)?) => {
        $crate::debug_assert!(($left) != ($right) $(, $($message)*)?)
    };
}
