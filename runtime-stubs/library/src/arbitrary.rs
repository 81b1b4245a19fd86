//! Types whose every value can be an input.
//!
//! Parts are made with `any`, not `Arbitrary::any`: the command prints a counterexample from the
//! tree of those calls, whose names give the types.

use alloc::boxed::Box;
use core::marker::{PhantomData, PhantomPinned};
use core::mem::MaybeUninit;
use core::num::{NonZero, Saturating, Wrapping};
use core::ops::{Bound, Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

use crate::primitives::*;
use crate::{any, protocol::tag};

/// A type whose every valid value can be an input. Derive it, or write it to keep an invariant:
///
/// ```
/// struct Percent(u8);
///
/// impl membound::Arbitrary for Percent {
///     fn any() -> Self {
///         Percent(membound::any_where(|value: &u8| *value <= 100))
///     }
/// }
/// ```
pub trait Arbitrary: Sized {
    /// Every valid value.
    fn any() -> Self;

    /// Only this crate can name the type, and so promise that any bytes are a valid value.
    #[doc(hidden)]
    const ANY_BYTES: Option<sealed::AnyBytes> = None;

    /// Whether `any` gives every value that the fields allow, and none of them holds a pointer.
    #[doc(hidden)]
    const IS_COMPLETE: bool = false;
}

/// The primitive integer types.
pub trait Integer: Arbitrary + Copy + sealed::Sealed {}

mod sealed {
    pub trait Sealed {}

    pub struct AnyBytes;
}

/// Writes `len` arbitrary elements.
///
/// # Safety
/// `start` must be valid for writing `len` elements.
pub unsafe fn fill<T: Arbitrary>(start: *mut T, len: usize) {
    let mut index = 0;
    while index < len {
        // SAFETY: `index` is below `len`.
        unsafe { start.wrapping_add(index).write(any()) };
        index += 1;
    }
}

macro_rules! integers {
    ($($unsigned:ty, $signed:ty: $draw:ident;)*) => {$(
        integers!($unsigned, $draw, tag::UNSIGNED);
        integers!($signed, $draw, tag::SIGNED);
    )*};
    ($integer:ty, $draw:ident, $tag:expr) => {
        impl Arbitrary for $integer {
            const ANY_BYTES: Option<sealed::AnyBytes> = Some(sealed::AnyBytes);
            const IS_COMPLETE: bool = true;

            fn any() -> Self {
                $draw($tag) as Self
            }
        }

        impl Arbitrary for NonZero<$integer> {
            const IS_COMPLETE: bool = true;

            fn any() -> Self {
                let value = $draw($tag) as $integer;
                membound_assume(value != 0);
                // SAFETY: runs in which it is zero have been dropped.
                unsafe { Self::new_unchecked(value) }
            }
        }

        impl sealed::Sealed for $integer {}
        impl Integer for $integer {}
    };
}

integers! {
    u8, i8: membound_nondet_u8;
    u16, i16: membound_nondet_u16;
    u32, i32: membound_nondet_u32;
    u64, i64: membound_nondet_u64;
    u128, i128: membound_nondet_u128;
}
#[cfg(target_pointer_width = "16")]
integers!(usize, isize: membound_nondet_u16;);
#[cfg(target_pointer_width = "32")]
integers!(usize, isize: membound_nondet_u32;);
#[cfg(target_pointer_width = "64")]
integers!(usize, isize: membound_nondet_u64;);

impl Arbitrary for bool {
    const IS_COMPLETE: bool = true;

    fn any() -> Self {
        membound_nondet_bool(tag::BOOL)
    }
}

impl Arbitrary for char {
    const IS_COMPLETE: bool = true;

    fn any() -> Self {
        let code = membound_nondet_u32(tag::CHAR);
        membound_assume(matches!(code, 0..=0xD7FF | 0xE000..=0x10FFFF));
        // SAFETY: runs with a surrogate or a code beyond the last have been dropped.
        unsafe { char::from_u32_unchecked(code) }
    }
}

impl Arbitrary for f32 {
    const IS_COMPLETE: bool = true;

    fn any() -> Self {
        f32::from_bits(membound_nondet_u32(tag::FLOAT))
    }
}

impl Arbitrary for f64 {
    const IS_COMPLETE: bool = true;

    fn any() -> Self {
        f64::from_bits(membound_nondet_u64(tag::FLOAT))
    }
}

/// A longer array of integers is one block of arbitrary bytes, not a variable for each element.
const LONG_ARRAY: usize = 128;

impl<T: Arbitrary, const N: usize> Arbitrary for [T; N] {
    const IS_COMPLETE: bool = T::IS_COMPLETE;

    fn any() -> Self {
        let mut array = MaybeUninit::<[T; N]>::uninit();
        let start = &raw mut array as *mut T;
        // SAFETY: both branches write all `N` elements, the first only if any bytes are valid.
        unsafe {
            if const { T::ANY_BYTES.is_some() && N > LONG_ARRAY } {
                membound_nondet_bytes(start as *mut u8, const { size_of::<[T; N]>() });
            } else {
                fill(start, N);
            }
            array.assume_init()
        }
    }
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: Arbitrary, $($rest: Arbitrary),*> Arbitrary for ($first, $($rest,)*) {
            const IS_COMPLETE: bool = $first::IS_COMPLETE $(&& $rest::IS_COMPLETE)*;

            fn any() -> Self {
                (any::<$first>(), $(any::<$rest>(),)*)
            }
        }
        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H I J K L);

/// Implements the trait for types with one parameter `T`, given how to make a value.
macro_rules! containers {
    ($is_complete:expr; $($container:ty => $value:expr,)*) => {$(
        impl<T: Arbitrary> Arbitrary for $container {
            const IS_COMPLETE: bool = $is_complete;

            fn any() -> Self {
                $value
            }
        }
    )*};
}

// A box holds a pointer, and this kind of range may be exhausted.
containers! { false;
    Box<T> => Box::new(any()),
    RangeInclusive<T> => any()..=any(),
}

containers! { T::IS_COMPLETE;
    Wrapping<T> => Wrapping(any()),
    Saturating<T> => Saturating(any()),
    Range<T> => any()..any(),
    RangeFrom<T> => any()..,
    RangeTo<T> => ..any(),
    RangeToInclusive<T> => ..=any(),
    Option<T> => match membound_nondet_up_to(tag::VARIANT, 1) {
        0 => None,
        _ => Some(any()),
    },
    Bound<T> => match membound_nondet_up_to(tag::VARIANT, 2) {
        0 => Bound::Included(any()),
        1 => Bound::Excluded(any()),
        _ => Bound::Unbounded,
    },
}

impl<T: Arbitrary, E: Arbitrary> Arbitrary for Result<T, E> {
    const IS_COMPLETE: bool = T::IS_COMPLETE && E::IS_COMPLETE;

    fn any() -> Self {
        match membound_nondet_up_to(tag::VARIANT, 1) {
            0 => Ok(any()),
            _ => Err(any()),
        }
    }
}

impl Arbitrary for () {
    const IS_COMPLETE: bool = true;

    fn any() -> Self {}
}

impl Arbitrary for RangeFull {
    const IS_COMPLETE: bool = true;

    fn any() -> Self {
        ..
    }
}

impl Arbitrary for PhantomPinned {
    const IS_COMPLETE: bool = true;

    fn any() -> Self {
        PhantomPinned
    }
}

impl<T: ?Sized> Arbitrary for PhantomData<T> {
    const IS_COMPLETE: bool = true;

    fn any() -> Self {
        PhantomData
    }
}
