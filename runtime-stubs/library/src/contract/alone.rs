//! The proof of a contract that needs no harness: a call with every argument that the types allow.

use alloc::vec::Vec;
use core::marker::PhantomData;

use super::values::{is_complete, maker};
use super::*;
use crate::primitives::*;
use crate::protocol::tag;
use crate::{Integer, any, assume};

/// The largest block that a pointer may point into. No larger one can be allocated.
const LARGEST_BLOCK: usize = isize::MAX as usize;

/// What the arguments point to.
#[derive(Default)]
pub struct Memory {
    /// Arbitrary bytes, with their lengths. Any argument but a `&mut` may point into any of them.
    blocks: Vec<(*mut u8, usize)>,
    /// What must still be valid after the call, each with how to check that.
    places: Vec<(*mut u8, fn(*mut u8))>,
    has_exclusive: bool,
    has_raw: bool,
    /// Behind a `&`, in blocks of their own.
    shared_values: usize,
}

/// The checker finds `run` here, and calls that in the place of a harness.
pub const fn alone<F: Fn(&mut Memory)>(_call: &F, _run: fn(PhantomData<F>)) {}

pub fn run<F: Fn(&mut Memory)>(_: PhantomData<F>) {
    const { assert!(size_of::<F>() == 0) };
    // SAFETY: the closure captures nothing.
    let (call, mut memory) = (unsafe { core::mem::zeroed::<F>() }, Memory::default());
    call(&mut memory);
}

/// It is dropped after the call, whether that returns or unwinds.
impl Drop for Memory {
    fn drop(&mut self) {
        self.places.iter().for_each(|&(place, check)| check(place));
        self.blocks.iter().for_each(|&(start, _)| membound_contract_require_plain(start));
    }
}

/// The function whose contract is being proved.
pub fn itself<F>() -> F {
    // SAFETY: the macro names the type of a pointer to that function.
    unsafe { core::mem::transmute_copy(&membound_contract_itself()) }
}

pub const fn type_of<T>(_: &T) -> PhantomData<T> {
    PhantomData
}

pub fn argument<T>(_: PhantomData<T>, memory: &mut Memory) -> T {
    let argument = T::arbitrary(memory).unwrap_or_else(|| no_value::<T>());
    let may_overlap = memory.shared_values > 0 && memory.shared_values + memory.blocks.len() > 1;
    if may_overlap || memory.has_exclusive && memory.has_raw {
        beyond_proof("its arguments may overlap in ways that are not tried");
    }
    argument
}

/// What the result points to is the caller's, and so no leak.
pub fn keep<R>(_: PhantomData<R>, result: R) {
    static mut KEPT: *mut () = core::ptr::null_mut();
    if is_complete::<Native, R>() {
        return core::mem::forget(result);
    }
    let kept = alloc::boxed::Box::into_raw(alloc::boxed::Box::new(result));
    // SAFETY: nothing else uses it.
    unsafe { KEPT = kept.cast() };
}

/// Tells the checker if a call by contract has an argument that the proof does not try. It takes a
/// fault in here for that too.
pub fn covered<T>(argument: &T) {
    if !membound_contract_is_checked() {
        argument.require_covered();
    }
}

/// Any one of the elements stands for all.
pub(super) fn require_valid<T>(start: *const T, count: usize) {
    let index = membound_nondet_up_to(tag::ANSWER, usize::MAX);
    if !T::ANY_BYTES && index < count {
        membound_require_valid(start.wrapping_add(index).cast());
    }
}

fn borrows<T>(start: *const T, count: usize, is_exclusive: bool) {
    if (count == 0 || size_of::<T>() == 0)
        && !membound_is_live(start.cast())
        && start != core::ptr::dangling()
    {
        beyond_proof("a reference to no bytes has an unusual address");
    }
    membound_contract_borrows(start.cast(), count * size_of::<T>(), is_exclusive, T::ANY_BYTES);
    if is_complete::<Native, T>() {
        require_valid(start, count);
    }
}

fn no_value<T>() -> ! {
    let name = core::any::type_name::<T>();
    membound_contract_lacks_argument(name.as_ptr(), name.len())
}

impl Memory {
    /// A place for `size` bytes, in a block of its own or in an earlier one.
    fn place(&mut self, size: usize, is_exclusive: bool) -> *mut u8 {
        let len = membound_nondet_up_to(tag::ANSWER, LARGEST_BLOCK);
        self.blocks.push((membound_contract_block(len, is_exclusive), len));
        self.has_exclusive |= is_exclusive;
        let (mut start, mut len) = self.blocks[self.blocks.len() - 1];
        if is_exclusive {
            self.places.push((start, |start| membound_contract_require_plain(start)));
            self.blocks.pop();
        } else {
            for &earlier in &self.blocks[..self.blocks.len() - 1] {
                (start, len) = if any() { earlier } else { (start, len) };
            }
        }
        let offset = membound_nondet_up_to(tag::ANSWER, len);
        assume(size <= len - offset);
        start.wrapping_add(offset)
    }

    fn value<T>(&mut self, is_exclusive: bool) -> Option<*mut T> {
        let make = maker::<Native, T>().filter(|_| is_complete::<Native, T>())?;
        if size_of::<T>() == 0 && any() {
            // It ends the run if the type has no value.
            core::mem::forget(make());
            return Some(core::ptr::dangling_mut());
        }
        if is_exclusive || !T::ANY_BYTES {
            self.shared_values += usize::from(!is_exclusive);
            let place = membound_contract_block(size_of::<T>(), true) as *mut T;
            assume(place.is_aligned());
            // SAFETY: it has just been made for one `T`.
            unsafe { place.write(make()) };
            self.places.push((place.cast(), T::check));
            self.has_exclusive = true;
            return Some(place);
        }
        let place = self.place(size_of::<T>(), false) as *mut T;
        assume(place.is_aligned());
        Some(place)
    }

    fn slice<T>(&mut self, is_exclusive: bool) -> *mut [T] {
        if any() {
            return core::ptr::slice_from_raw_parts_mut(core::ptr::dangling_mut(), 0);
        }
        let len = membound_nondet_up_to(tag::ANSWER, LARGEST_BLOCK / size_of::<T>());
        let start = self.place(len * size_of::<T>(), is_exclusive) as *mut T;
        assume(start.is_aligned());
        core::ptr::slice_from_raw_parts_mut(start, len)
    }

    fn raw<T>(&mut self) -> *mut T {
        self.has_raw = true;
        if any() {
            return self.place(0, false).cast();
        }
        let address = membound_nondet_up_to(tag::UNSIGNED, usize::MAX);
        membound_contract_bare_argument(address);
        core::ptr::without_provenance_mut(address)
    }
}

trait Parameter: Sized {
    /// None unless it can be every value that a caller may pass.
    fn arbitrary(memory: &mut Memory) -> Option<Self>;

    /// Tells the checker if a caller's value is not among those.
    fn require_covered(&self);
}

impl<T> Parameter for T {
    default fn arbitrary(_: &mut Memory) -> Option<T> {
        maker::<Native, T>().filter(|_| is_complete::<Native, T>()).map(|make| make())
    }

    default fn require_covered(&self) {}
}

macro_rules! references {
    ($([$($generics:tt)*] $type:ty => |$memory:ident| $value:expr, |$it:ident| $borrows:expr,)*) => {$(
        impl<$($generics)*> Parameter for $type {
            fn arbitrary($memory: &mut Memory) -> Option<Self> {
                // SAFETY: each points to initialized memory that lasts, and a `&mut` to its own.
                Some(unsafe { $value })
            }

            fn require_covered(&self) {
                let $it = self;
                $borrows
            }
        }
    )*};
}

references! {
    [T] &T => |memory| &*memory.value::<T>(false)?, |it| borrows(&raw const **it, 1, false),
    [T] &mut T => |memory| &mut *memory.value::<T>(true)?, |it| borrows(&raw const **it, 1, true),
    [T: Integer] &[T] => |memory| &*memory.slice::<T>(false), |it| borrows(it.as_ptr(), it.len(), false),
    [T: Integer] &mut [T] => |memory| &mut *memory.slice::<T>(true), |it| borrows(it.as_ptr(), it.len(), true),
}

macro_rules! raw_pointers {
    ($($type:ty),*) => {$(
        impl<T> Parameter for $type {
            fn arbitrary(memory: &mut Memory) -> Option<Self> {
                Some(memory.raw())
            }

            fn require_covered(&self) {
                membound_contract_require_plain(self.cast());
            }
        }
    )*};
}

raw_pointers!(*const T, *mut T);

/// What a `&mut` points to is left valid.
trait Checked {
    const ANY_BYTES: bool;

    fn check(place: *mut u8);
}

impl<T> Checked for T {
    const ANY_BYTES: bool = super::values::are_any_bytes_valid::<T>();

    fn check(place: *mut u8) {
        if Self::ANY_BYTES {
            return membound_contract_require_plain(place);
        }
        require_valid(place.cast::<T>(), 1);
    }
}
