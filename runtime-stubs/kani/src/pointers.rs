//! Arbitrary pointers, good and bad.

use core::marker::PhantomData;
use core::mem::MaybeUninit;

use membound::__private::variant;

use crate::{Arbitrary, any};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AllocationStatus {
    Dangling,
    DeadObject,
    Null,
    /// It may be misaligned.
    InBounds,
    OutOfBounds,
}

impl Arbitrary for AllocationStatus {
    fn any() -> Self {
        use AllocationStatus::*;
        [Dangling, DeadObject, Null, InBounds, OutOfBounds][variant(4)]
    }
}

#[derive(Debug)]
pub struct ArbitraryPointer<'a, T> {
    pub ptr: *mut T,
    pub status: AllocationStatus,
    pub is_initialized: bool,
    generator: PhantomData<&'a T>,
}

/// A buffer to point into. The second parameter is for [`pointer_generator`], as stable Rust cannot
/// compute the first from a type.
pub struct PointerGenerator<const BYTES: usize, Buffer = [u8; BYTES]>(MaybeUninit<Buffer>);

/// A generator with room for `N` values of `T`.
pub fn pointer_generator<T, const N: usize>() -> PointerGenerator<0, [T; N]> {
    PointerGenerator(MaybeUninit::uninit())
}

impl<const BYTES: usize> PointerGenerator<BYTES> {
    #[allow(clippy::new_without_default)]
    pub fn new() -> Self {
        PointerGenerator(MaybeUninit::uninit())
    }
}

impl<const BYTES: usize, Buffer> PointerGenerator<BYTES, Buffer> {
    /// A pointer of each status.
    pub fn any_alloc_status<'a, T: Arbitrary>(&mut self) -> ArbitraryPointer<'a, T> {
        let status = any();
        let ptr = match status {
            AllocationStatus::InBounds => return self.any_in_bounds(),
            AllocationStatus::Dangling => core::ptr::dangling_mut(),
            AllocationStatus::Null => core::ptr::null_mut(),
            AllocationStatus::DeadObject => {
                let mut local = MaybeUninit::<T>::uninit();
                local.as_mut_ptr()
            }
            AllocationStatus::OutOfBounds => {
                crate::assume(size_of::<T>() > 0);
                self.at(
                    size_of::<Buffer>() - variant(size_of::<T>().min(size_of::<Buffer>() + 1) - 1)
                )
            }
        };
        ArbitraryPointer { ptr, status, is_initialized: false, generator: PhantomData }
    }

    /// Every place in the buffer that has room for a `T`, with or without a value written there.
    pub fn any_in_bounds<'a, T: Arbitrary>(&mut self) -> ArbitraryPointer<'a, T> {
        let room = size_of::<Buffer>().checked_sub(size_of::<T>());
        let ptr = self.at::<T>(variant(room.expect("the generator is too small for this type")));
        let is_initialized = any();
        if is_initialized {
            // SAFETY: the buffer has room from there on.
            unsafe { ptr.write_unaligned(any()) };
        }
        let status = AllocationStatus::InBounds;
        ArbitraryPointer { ptr, status, is_initialized, generator: PhantomData }
    }

    fn at<T>(&mut self, offset: usize) -> *mut T {
        self.0.as_mut_ptr().wrapping_byte_add(offset).cast()
    }
}
