//! Arbitrary parts of an array.

use core::ops::Range;

use membound::__private::variant;

/// Every slice of the array, the empty ones included.
pub fn any_slice_of_array<T, const N: usize>(array: &[T; N]) -> &[T] {
    &array[range_within(N)]
}

/// Every slice of the array, the empty ones included.
pub fn any_slice_of_array_mut<T, const N: usize>(array: &mut [T; N]) -> &mut [T] {
    &mut array[range_within(N)]
}

fn range_within(len: usize) -> Range<usize> {
    let (start, end) = (variant(len), variant(len));
    crate::assume(start <= end);
    start..end
}
