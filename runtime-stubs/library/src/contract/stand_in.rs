//! What takes the place of a body: everything that its contract does not rule out.

use core::mem::MaybeUninit;

use super::region::Region;
use super::values::{are_any_bytes_valid, is_complete, maker};
use super::*;
use crate::any_by_contract::{
    any_elements, any_gap, any_is_freed, any_is_written, any_panics, any_result, any_written,
};
use crate::mem::havoc;
use crate::primitives::*;
use crate::protocol::{RegionKind, tag};

pub fn stand_in<R, V: Values>(regions: &[Region], can_unwind: bool) -> R {
    let Some(make) = maker::<V, R>() else {
        let name = core::any::type_name::<R>();
        membound_contract_lacks_result(name.as_ptr(), name.len())
    };
    if !is_complete::<V, R>() {
        beyond_proof("it may return what `Arbitrary` does not make");
    }
    let mut rest = regions;
    while let [Region { start, len, kind, overwrite, .. }, others @ ..] = rest {
        rest = others;
        match kind {
            RegionKind::Written if !start.is_null() => {
                let is_writable = membound_can_write(*start, *len);
                membound_contract_clause(Clause::Modifies, is_writable, core::ptr::null(), 0);
                // Only the modified flag can tell a write of the old bytes from none.
                if membound_is_modified(*start) || any_is_written() {
                    // SAFETY: the checker has just reported a region that cannot be written.
                    unsafe { overwrite(*start, *len) };
                }
            }
            RegionKind::Freed => membound_contract_require_block(*start),
            _ => {}
        }
    }
    // Apart from the checks, as two clauses may name one block.
    let mut rest = regions;
    while let [Region { start, kind, .. }, others @ ..] = rest {
        rest = others;
        if matches!(kind, RegionKind::Freed) && membound_is_live(*start) && any_is_freed() {
            membound_contract_free(*start);
        }
    }
    if can_unwind && membound_contract_may_panic() && any_panics() {
        panic!("a function that is known only by its contract panics");
    }
    any_result(make)
}

fn require_complete<V: Values, T>() {
    if !is_complete::<V, T>() {
        beyond_proof("it may write what `Arbitrary` does not make");
    }
}

pub unsafe fn overwrite_elements<V: Values, T>(start: *mut u8, len: usize) {
    if const { size_of::<T>() == 0 } {
        return;
    }
    require_complete::<V, T>();
    let (start, count) = (start as *mut T, len / size_of::<T>());
    // SAFETY: the caller has checked the range, which holds whole elements.
    unsafe {
        leaving_a_gap(start, count, || match maker::<V, T>() {
            Some(make) if !are_any_bytes_valid::<T>() => any_elements(make, start, count),
            _ => havoc(start, count),
        });
    }
}

/// One variable for the whole value is cheaper than arbitrary bytes.
pub unsafe fn overwrite_value<V: Values, T>(start: *mut u8, _len: usize) {
    require_complete::<V, T>();
    let start = start as *mut T;
    // SAFETY: the caller has checked the range, which is one `T`.
    unsafe {
        leaving_a_gap(start, 1, || match maker::<V, T>() {
            Some(make) => start.write_unaligned(any_written(make)),
            None => havoc(start, 1),
        });
    }
}

/// What may be written need not be, so an element that is not initialized may stay as it is. Any one
/// of them is enough to show a read of it.
unsafe fn leaving_a_gap<T>(start: *mut T, count: usize, overwrite: impl FnOnce()) {
    let index = membound_nondet_up_to(tag::ANSWER, usize::MAX);
    let is_gap = membound_contract_is_gap(start as *const u8, index, count, size_of::<T>());
    let mut kept = MaybeUninit::<T>::uninit();
    let element = || start.wrapping_add(index) as *mut MaybeUninit<T>;
    // SAFETY: the index of a gap is below `count`.
    unsafe {
        if is_gap {
            any_gap();
            kept = element().read_unaligned();
        }
        overwrite();
        if is_gap {
            element().write_unaligned(kept);
        }
    }
}
