//! The memory that a clause names, as it is at the function's entry.

use alloc::boxed::Box;
use core::ptr::NonNull;

use super::alone::require_valid;
use super::stand_in::{overwrite_elements, overwrite_value};
use crate::__private::Values;
use crate::protocol::RegionKind;

/// The checker reads the first three fields.
#[repr(C)]
pub struct Region {
    pub(super) start: *mut u8,
    pub(super) len: usize,
    pub(super) kind: RegionKind,
    pub(super) overwrite: unsafe fn(*mut u8, usize),
    pub(super) require_valid: fn(*mut u8, usize),
}

impl Region {
    pub fn parameter<T>(parameter: &T) -> Region {
        Region::never_overwritten(
            parameter as *const T as *mut u8,
            size_of::<T>(),
            RegionKind::Parameter,
        )
    }

    pub fn written<V: Values, T: Target<Pointee: Extent>>(target: &T) -> Region {
        Extent::region::<V>(target.pointer())
    }

    pub fn freed<T: Target>(target: &T) -> Region {
        Region::never_overwritten(target.pointer() as *mut u8, 0, RegionKind::Freed)
    }

    fn never_overwritten(start: *mut u8, len: usize, kind: RegionKind) -> Region {
        Region { start, len, kind, overwrite: |_, _| {}, require_valid: |_, _| {} }
    }
}

#[diagnostic::on_unimplemented(
    message = "`modifies` and `frees` take a pointer or a reference, not `{Self}`",
    note = "name a field or a static with `&`"
)]
pub trait Target {
    type Pointee: ?Sized;

    fn pointer(&self) -> *const Self::Pointee;
}

macro_rules! targets {
    ($($type:ty => |$target:ident| $pointer:expr,)*) => {$(
        impl<T: ?Sized> Target for $type {
            type Pointee = T;

            fn pointer(&self) -> *const T {
                let $target = self;
                $pointer
            }
        }
    )*};
}

targets! {
    *const T => |target| *target,
    *mut T => |target| *target,
    NonNull<T> => |target| target.as_ptr(),
    &T => |target| *target,
    &mut T => |target| &raw const **target,
    Box<T> => |target| &raw const **target,
}

#[diagnostic::on_unimplemented(
    message = "`modifies` needs a sized type, a slice or a `str` behind its pointer, not `{Self}`"
)]
pub trait Extent {
    fn region<V: Values>(pointer: *const Self) -> Region;
}

impl<T> Extent for T {
    fn region<V: Values>(pointer: *const T) -> Region {
        let (start, len) = (pointer as *mut u8, size_of::<T>());
        Region {
            start,
            len,
            kind: RegionKind::Written,
            overwrite: overwrite_value::<V, T>,
            require_valid: require_valid_bytes::<V, T>,
        }
    }
}

impl<T> Extent for [T] {
    fn region<V: Values>(pointer: *const [T]) -> Region {
        let (start, len) = (pointer as *mut u8, crate::mem::bytes::<T>(pointer.len()));
        Region {
            start,
            len,
            kind: RegionKind::Written,
            overwrite: overwrite_elements::<V, T>,
            require_valid: require_valid_bytes::<V, T>,
        }
    }
}

impl Extent for str {
    fn region<V: Values>(pointer: *const str) -> Region {
        Extent::region::<V>(pointer as *const [u8])
    }
}

/// What stands in for the body writes only valid values, so the body must too.
fn require_valid_bytes<V: Values, T>(start: *mut u8, len: usize) {
    if !start.is_null() && super::values::is_complete::<V, T>() {
        require_valid(start.cast::<T>(), len.checked_div(size_of::<T>()).unwrap_or(0));
    }
}
