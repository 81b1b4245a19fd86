//! `qsort` and `bsearch`.

use core::ffi::c_int;
use core::mem::MaybeUninit;
use core::ptr::{self, null_mut};

use crate::engine::*;

type Compare = unsafe extern "C-unwind" fn(*const u8, *const u8) -> c_int;
type CompareWith = unsafe extern "C-unwind" fn(*const u8, *const u8, *mut u8) -> c_int;

unsafe fn require_array(function: &str, base: *const u8, count: usize, size: usize) {
    let (len, overflows) = count.overflowing_mul(size);
    if overflows {
        fail("out-of-bounds", format_args!("`{function}` of {count} elements of {size} bytes"));
    }
    membound_require_readable(base, len);
    note_assumption("`qsort` and `bsearch` compare elements in one of the orders that C allows");
}

unsafe fn swap(first: *mut u8, second: *mut u8, size: usize) {
    const CHUNK: usize = 64;
    let mut kept = MaybeUninit::<[u8; CHUNK]>::uninit();
    let (kept, mut done) = (&raw mut kept as *mut u8, 0);
    while done < size {
        let len = if size - done < CHUNK { size - done } else { CHUNK };
        ptr::copy(at!(first, done), kept, len);
        ptr::copy(at!(second, done), at!(first, done), len);
        ptr::copy(kept, at!(second, done), len);
        done += len;
    }
}

/// Batcher's merge exchange. Which places it compares depends on the count alone, so no address
/// turns symbolic.
unsafe fn sort(
    base: *mut u8,
    count: usize,
    size: usize,
    order: impl Fn(*mut u8, *mut u8) -> c_int,
) {
    require_array("qsort", base, count, size);
    let mut run = 1;
    while run < count {
        let mut distance = run;
        while distance > 0 {
            let mut low = 0;
            while low + distance < count {
                let is_pair = if distance == run {
                    low & run == 0
                } else {
                    low & distance != 0 && (low ^ (low + distance)) < 2 * run
                };
                let (first, second) = (at!(base, low * size), at!(base, (low + distance) * size));
                if is_pair && order(first, second) > 0 {
                    swap(first, second, size);
                }
                low += 1;
            }
            distance >>= 1;
        }
        run <<= 1;
    }
}

models! {
    "qsort" =>
    pub unsafe extern "C-unwind" fn qsort(base: *mut u8, count: usize, size: usize, compare: Compare) {
        sort(base, count, size, |first, second| compare(first, second))
    }

    "qsort_r" =>
    pub unsafe extern "C-unwind" fn qsort_r(base: *mut u8, count: usize, size: usize, compare: CompareWith, context: *mut u8) {
        sort(base, count, size, |first, second| compare(first, second, context))
    }

    "bsearch" =>
    pub unsafe extern "C-unwind" fn bsearch(key: *const u8, base: *const u8, count: usize, size: usize, compare: Compare) -> *mut u8 {
        require_array("bsearch", base, count, size);
        let (mut low, mut high) = (0, count);
        while low < high {
            let middle = (low + high) >> 1;
            let element = at!(base, middle * size);
            match compare(key, element) {
                ..0 => high = middle,
                0 => return element,
                1.. => low = middle + 1,
            }
        }
        null_mut()
    }
}
