//! Arbitrary vectors. Their capacity equals their length, so a read past the end is seen.

use alloc::vec::Vec;

use membound::__private::{allocate, variant};

use crate::arbitrary::{Arbitrary, fill};

/// Every vector of at most `N` elements.
pub fn any_vec<T: Arbitrary, const N: usize>() -> Vec<T> {
    let len = variant(N);
    let start = allocate::<T>(len);
    // SAFETY: the block comes from the global allocator and has room for exactly `len` elements,
    // all of which are written.
    unsafe {
        fill(start, len);
        Vec::from_raw_parts(start, len, len)
    }
}

/// Every vector of `N` elements.
pub fn exact_vec<T: Arbitrary, const N: usize>() -> Vec<T> {
    let start = allocate::<T>(N);
    // SAFETY: as in `any_vec`.
    unsafe {
        start.cast::<[T; N]>().write(T::any_array());
        Vec::from_raw_parts(start, N, N)
    }
}
