//! Questions about a pointer. Asking is never a fault, whatever the pointer.

use core::mem::{align_of_val_raw, size_of_val_raw};

use membound::mem;

use crate::engine::note_assumption;

/// Whether a `T` can be written here.
pub fn can_write<T: ?Sized>(pointer: *mut T) -> bool {
    can_write_unaligned(pointer) && is_aligned(pointer)
}

/// As [`can_write`], whatever the alignment.
pub fn can_write_unaligned<T: ?Sized>(pointer: *const T) -> bool {
    checked_size_of_raw(pointer).is_some_and(|size| mem::can_write(pointer.cast::<u8>(), size))
}

/// Whether a `T` can be read here.
pub fn can_dereference<T: ?Sized>(pointer: *const T) -> bool {
    can_read_unaligned(pointer) && is_aligned(pointer)
}

/// As [`can_dereference`], whatever the alignment.
pub fn can_read_unaligned<T: ?Sized>(pointer: *const T) -> bool {
    note_assumption("what `kani::mem` finds readable holds a valid value");
    is_inbounds(pointer)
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
    if const { size_of::<*const T>() == size_of::<usize>() } {
        // SAFETY: a thin pointer has no metadata that could be wrong.
        return Some(unsafe { size_of_val_raw(pointer) });
    }
    wide::size(pointer).filter(|&size| size <= isize::MAX as usize)
}

/// The alignment of the `T`.
pub fn checked_align_of_raw<T: ?Sized>(pointer: *const T) -> Option<usize> {
    // SAFETY: no length enters into it, and a vtable is valid even in a raw pointer.
    Some(unsafe { align_of_val_raw(pointer) })
}

fn is_aligned<T: ?Sized>(pointer: *const T) -> bool {
    checked_align_of_raw(pointer).is_some_and(|align| pointer.addr() & (align - 1) == 0)
}

/// `size_of_val_raw` is undefined for a length that makes the size overflow.
mod wide {
    use core::ptr::{Pointee, from_raw_parts, metadata};

    use super::*;

    pub fn size<T: ?Sized>(pointer: *const T) -> Option<usize> {
        // SAFETY: no length that it is given exceeds the alignment; a vtable is valid even
        // in a raw pointer.
        let size_with = |metadata| unsafe {
            size_of_val_raw(from_raw_parts::<T>(pointer.cast::<u8>(), metadata))
        };
        <T as Pointee>::Metadata::size(metadata(pointer), checked_align_of_raw(pointer)?, size_with)
    }

    trait Metadata: Sized {
        fn size(self, align: usize, size_with: impl Fn(Self) -> usize) -> Option<usize>;
    }

    impl<M> Metadata for M {
        default fn size(self, _align: usize, size_with: impl Fn(M) -> usize) -> Option<usize> {
            Some(size_with(self))
        }
    }

    impl Metadata for usize {
        /// `align` more elements add the same bytes whatever the padding.
        fn size(self, align: usize, size_with: impl Fn(usize) -> usize) -> Option<usize> {
            let element = (size_with(align) - size_with(0)) / align;
            let rest = self & (align - 1);
            (self - rest).checked_mul(element)?.checked_add(size_with(rest))
        }
    }
}
