//! Types whose every value can be an input.
//!
//! The trait is not `membound::Arbitrary`, so that a type may implement both.

use alloc::boxed::Box;
use alloc::rc::Rc;
use core::marker::{PhantomData, PhantomPinned};
use core::mem::MaybeUninit;
use core::num::{NonZero, Saturating, Wrapping};
use core::ops::{Bound, Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};
use core::time::Duration;

use membound::__private::variant;

use crate::{any, any_where};

pub trait Arbitrary: Sized {
    /// Every valid value.
    fn any() -> Self;

    /// Every array of valid values.
    fn any_array<const N: usize>() -> [Self; N] {
        let mut array = MaybeUninit::<[Self; N]>::uninit();
        // SAFETY: all `N` elements are written.
        unsafe {
            fill(&raw mut array as *mut Self, N);
            array.assume_init()
        }
    }
}

/// # Safety
/// `start` must be valid for writing `len` elements.
pub(crate) unsafe fn fill<T: Arbitrary>(start: *mut T, len: usize) {
    let mut index = 0;
    while index < len {
        // SAFETY: `index` is below `len`.
        unsafe { start.wrapping_add(index).write(any()) };
        index += 1;
    }
}

macro_rules! as_in_membound {
    ($($type:ty),*) => {$(
        impl Arbitrary for $type {
            fn any() -> Self {
                membound::any()
            }

            fn any_array<const N: usize>() -> [Self; N] {
                membound::any()
            }
        }
    )*};
}

macro_rules! integers {
    ($($type:ty),*) => { as_in_membound!($($type, NonZero<$type>),*); };
}

integers!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);
as_in_membound!(bool, char, f32, f64, (), RangeFull, PhantomPinned);

#[cfg(kani)]
impl Arbitrary for f16 {
    fn any() -> f16 {
        f16::from_bits(any())
    }
}

#[cfg(kani)]
impl Arbitrary for f128 {
    fn any() -> f128 {
        f128::from_bits(any())
    }
}

impl<T: Arbitrary, const N: usize> Arbitrary for [T; N] {
    fn any() -> Self {
        T::any_array()
    }
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: Arbitrary, $($rest: Arbitrary),*> Arbitrary for ($first, $($rest,)*) {
            fn any() -> Self {
                (any::<$first>(), $(any::<$rest>(),)*)
            }
        }
        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H I J K L);

macro_rules! containers {
    ($($container:ty => $value:expr,)*) => {$(
        impl<T: Arbitrary> Arbitrary for $container {
            fn any() -> Self {
                $value
            }
        }
    )*};
}

containers! {
    Box<T> => Box::new(any()),
    Rc<T> => Rc::new(any()),
    Wrapping<T> => Wrapping(any()),
    Saturating<T> => Saturating(any()),
    Range<T> => any()..any(),
    RangeInclusive<T> => any()..=any(),
    RangeFrom<T> => any()..,
    RangeTo<T> => ..any(),
    RangeToInclusive<T> => ..=any(),
    Option<T> => if variant(1) == 0 { None } else { Some(any()) },
    MaybeUninit<T> => if variant(1) == 0 { MaybeUninit::uninit() } else { MaybeUninit::new(any()) },
    Bound<T> => match variant(2) {
        0 => Bound::Included(any()),
        1 => Bound::Excluded(any()),
        _ => Bound::Unbounded,
    },
}

#[cfg(target_has_atomic = "ptr")]
containers! {
    alloc::sync::Arc<T> => alloc::sync::Arc::new(any()),
}

impl<T: Arbitrary, E: Arbitrary> Arbitrary for Result<T, E> {
    fn any() -> Self {
        if variant(1) == 0 { Ok(any()) } else { Err(any()) }
    }
}

impl<T: ?Sized> Arbitrary for PhantomData<T> {
    fn any() -> Self {
        PhantomData
    }
}

impl Arbitrary for Duration {
    fn any() -> Self {
        Duration::new(any(), any_where(|nanoseconds| *nanoseconds < 1_000_000_000))
    }
}
