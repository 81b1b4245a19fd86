//! The precondition of `to_int_unchecked`.

/// Whether `value` is finite and, without its fraction, fits in `Int`.
pub fn float_to_int_in_range<Float: FitsIn<Int>, Int>(value: Float) -> bool {
    value.fits()
}

#[doc(hidden)]
pub trait FitsIn<Int> {
    fn fits(self) -> bool;
}

macro_rules! conversions {
    ($($integer:ty),*) => {$(
        conversions!(f32 => $integer);
        conversions!(f64 => $integer);
        #[cfg(kani)]
        conversions!(f128 => $integer);
        #[cfg(kani)]
        impl FitsIn<$integer> for f16 {
            fn fits(self) -> bool {
                FitsIn::<$integer>::fits(self as f32)
            }
        }
    )*};
    ($float:ty => $integer:ty) => {
        impl FitsIn<$integer> for $float {
            fn fits(self) -> bool {
                // The least value and the one after the greatest are zero or powers of two, and so
                // exact. The one before the least may round to the least.
                const LEAST: $float = <$integer>::MIN as $float;
                const BEYOND: $float = (<$integer>::MAX / 2 + 1) as $float * 2.0;
                (self >= LEAST || self > const { LEAST - 1.0 }) && self < BEYOND
            }
        }
    };
}

conversions!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);
