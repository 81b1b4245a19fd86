//! Safety invariants of types.

pub trait Invariant: Sized {
    /// Whether safe code may be given this value.
    fn is_safe(&self) -> bool;
}

macro_rules! always_safe {
    ($($type:ty),*) => {$(
        impl Invariant for $type {
            fn is_safe(&self) -> bool {
                true
            }
        }
    )*};
}

always_safe!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);
always_safe!(f32, f64, bool, char, ());
#[cfg(kani)]
always_safe!(f16, f128);
