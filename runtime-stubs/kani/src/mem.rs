//! Questions about a pointer. Asking is never a fault, whatever the pointer.

use core::mem::{align_of_val_raw, size_of_val_raw};
use core::ptr::{Pointee, from_raw_parts, metadata};

use membound::mem;

use crate::engine::{holds_valid, unsupported};

/// Whether a `T` can be written here.
pub fn can_write<T: ?Sized>(pointer: *mut T) -> bool {
    can_write_unaligned(pointer) && is_aligned(pointer)
}

/// As [`can_write`], whatever the alignment.
pub fn can_write_unaligned<T: ?Sized>(pointer: *const T) -> bool {
    checked_size_of_raw(pointer).is_some_and(|size| mem::can_write(pointer.cast::<u8>(), size))
}

/// Whether a `T` can be read here, and its bytes are a valid value.
pub fn can_dereference<T: ?Sized>(pointer: *const T) -> bool {
    can_read_unaligned(pointer) && is_aligned(pointer)
}

/// As [`can_dereference`], whatever the alignment.
pub fn can_read_unaligned<T: ?Sized>(pointer: *const T) -> bool {
    is_inbounds(pointer) && T::is_valid(pointer)
}

trait Validity {
    /// The pointer is in bounds.
    fn is_valid(pointer: *const Self) -> bool;
}

impl<T: ?Sized> Validity for T {
    default fn is_valid(_: *const T) -> bool {
        unsupported("asking whether a trait object, or a struct that ends in a slice, is valid");
        false
    }
}

impl<T> Validity for T {
    fn is_valid(pointer: *const T) -> bool {
        holds_valid(pointer)
    }
}

impl<T> Validity for [T] {
    fn is_valid(pointer: *const [T]) -> bool {
        (0..pointer.len()).all(|index| T::is_valid(pointer.cast::<T>().wrapping_add(index)))
    }
}

impl Validity for str {
    fn is_valid(_: *const str) -> bool {
        true
    }
}

/// Whether all bytes of the `T`, if it has any, lie in the pointer's live allocation.
pub fn is_inbounds<T: ?Sized>(pointer: *const T) -> bool {
    checked_size_of_raw(pointer).is_some_and(|size| mem::can_read(pointer.cast::<u8>(), size))
}

/// Whether both point into one live allocation, or at its end.
pub fn same_allocation<T: ?Sized>(first: *const T, second: *const T) -> bool {
    mem::same_allocation(first, second)
}

/// The size of the `T`, unless it is more than `isize::MAX`.
pub fn checked_size_of_raw<T: ?Sized>(pointer: *const T) -> Option<usize> {
    let size = metadata(pointer).size(|metadata| layout::<T>(metadata));
    size.filter(|&size| size <= isize::MAX as usize)
}

/// The alignment of the `T`.
pub fn checked_align_of_raw<T: ?Sized>(pointer: *const T) -> Option<usize> {
    Some(layout::<T>(metadata(pointer).least()).align)
}

fn is_aligned<T: ?Sized>(pointer: *const T) -> bool {
    checked_align_of_raw(pointer).is_some_and(|align| pointer.addr() & (align - 1) == 0)
}

struct Layout {
    size: usize,
    align: usize,
}

/// It is given only lengths up to the alignment, as one that makes the size overflow is undefined.
fn layout<T: ?Sized>(metadata: <T as Pointee>::Metadata) -> Layout {
    let pointer = from_raw_parts::<T>(core::ptr::null::<u8>(), metadata);
    // SAFETY: a length is small, and a vtable is valid even in a raw pointer.
    unsafe { Layout { size: size_of_val_raw(pointer), align: align_of_val_raw(pointer) } }
}

/// What a pointer has besides its address: nothing, a vtable or a length.
trait Metadata: Sized {
    fn least(self) -> Self;
    fn size(self, layout: impl Fn(Self) -> Layout) -> Option<usize>;
}

impl<M> Metadata for M {
    default fn least(self) -> M {
        self
    }

    default fn size(self, layout: impl Fn(M) -> Layout) -> Option<usize> {
        Some(layout(self).size)
    }
}

impl Metadata for usize {
    fn least(self) -> usize {
        0
    }

    /// `align` more elements add the same bytes, whatever the padding at the end.
    fn size(self, layout: impl Fn(usize) -> Layout) -> Option<usize> {
        let Layout { size: empty, align } = layout(0);
        let element = (layout(align).size - empty) / align;
        let rest = self & (align - 1);
        (self - rest).checked_mul(element)?.checked_add(layout(rest).size)
    }
}
