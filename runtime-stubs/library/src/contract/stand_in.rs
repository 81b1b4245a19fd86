//! What takes the place of a body: everything that its contract does not rule out.

use super::region::{Kind, Region};
use super::values::{are_any_bytes_valid, maker};
use super::*;
use crate::any_by_contract::{
    any_elements, any_is_freed, any_is_written, any_panics, any_result, any_written,
};
use crate::primitives::{membound_can_write, membound_is_live, membound_is_modified};

pub fn stand_in<R, V: Values>(regions: &[Region], can_unwind: bool) -> R {
    let Some(make) = maker::<V, R>() else {
        let name = core::any::type_name::<R>();
        membound_contract_lacks_result(name.as_ptr(), name.len())
    };
    // Every `Written` comes before the first `Freed`.
    let mut rest = regions;
    while let [Region { start, len, kind, overwrite }, others @ ..] = rest {
        rest = others;
        match kind {
            Kind::Written if !start.is_null() => {
                let is_writable = membound_can_write(*start, *len);
                membound_contract_clause(Clause::Modifies, is_writable, core::ptr::null(), 0);
                // Only the modified flag can tell a write of the old bytes from none.
                if membound_is_modified(*start) || any_is_written() {
                    // SAFETY: the checker has just reported a region that cannot be written.
                    unsafe { overwrite(*start, *len) };
                }
            }
            Kind::Freed if membound_is_live(*start) && any_is_freed() => {
                membound_contract_free(*start);
            }
            _ => {}
        }
    }
    if can_unwind && membound_contract_may_panic() && any_panics() {
        panic!("a function that is known only by its contract panics");
    }
    any_result(make)
}

pub unsafe fn overwrite_bytes(start: *mut u8, len: usize) {
    // SAFETY: the caller has checked the range.
    unsafe { crate::mem::havoc(start, len) }
}

pub unsafe fn overwrite_elements<V: Values, T>(start: *mut u8, len: usize) {
    // SAFETY: the caller has checked the range, which holds whole elements.
    unsafe {
        match maker::<V, T>() {
            _ if const { size_of::<T>() == 0 } => {}
            Some(make) if !are_any_bytes_valid::<T>() => {
                any_elements(make, start as *mut T, len / size_of::<T>());
            }
            _ => overwrite_bytes(start, len),
        }
    }
}

/// One variable for the whole value is cheaper than arbitrary bytes.
pub unsafe fn overwrite_value<V: Values, T>(start: *mut u8, len: usize) {
    // SAFETY: the caller has checked the range, which is one `T`.
    unsafe {
        match maker::<V, T>() {
            Some(make) => (start as *mut T).write_unaligned(any_written(make)),
            None => overwrite_bytes(start, len),
        }
    }
}
