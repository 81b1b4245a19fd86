//! Harnesses on published crates, each at several sizes. `bench/run` looks for the largest that is
//! proved in a minute.

#![cfg(membound)]

/// A module with a harness for each size, which calls the function of the same name.
macro_rules! sizes {
    ($name:ident $(#[$attribute:meta])?: $($harness:ident = $size:literal),+) => {
        mod $name {
            sizes!(@each $name [$(#[$attribute])?] $($harness $size)+);
        }
    };
    (@each $name:ident [$($attribute:tt)*] $harness:ident $size:literal $($rest:tt)*) => {
        #[membound::proof]
        $($attribute)*
        fn $harness() {
            super::$name::<$size>()
        }
        sizes!(@each $name [$($attribute)*] $($rest)*);
    };
    (@each $name:ident $attribute:tt) => {};
}

mod held_out;
mod tuned;
