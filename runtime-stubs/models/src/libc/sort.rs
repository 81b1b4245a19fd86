//! `qsort` and `bsearch`.

use core::ffi::c_int;
use core::mem::MaybeUninit;
use core::ptr::{self, null_mut};

use crate::engine::*;

type Compare = unsafe extern "C-unwind" fn(*const u8, *const u8) -> c_int;
type CompareWith = unsafe extern "C-unwind" fn(*const u8, *const u8, *mut u8) -> c_int;

/// Up to so many elements, which are often symbolic, the order is checked before the sort.
const FEW: usize = 8;

unsafe fn require_array(function: &str, base: *const u8, count: usize, size: usize) {
    let (len, overflows) = count.overflowing_mul(size);
    if overflows {
        fail("out-of-bounds", format_args!("`{function}` of {count} elements of {size} bytes"));
    }
    membound_require_readable(base, len);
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
/// turns symbolic. Equal elements may or may not be exchanged, which gives each of their orders.
unsafe fn sort(
    base: *mut u8,
    count: usize,
    size: usize,
    order: impl Fn(*mut u8, *mut u8) -> c_int,
) {
    require_array("qsort", base, count, size);
    if count > 1 {
        // A library may write what is in order already.
        ptr::copy(base, base, count * size);
    }
    if count <= FEW {
        require_order_of_few(base, count, size, &order);
    }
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
                if is_pair {
                    let order = order(first, second);
                    if (order > 0) | (order == 0) & (membound_unspecified(1) == 1) {
                        swap(first, second, size);
                    }
                }
                low += 1;
            }
            distance >>= 1;
        }
        run <<= 1;
    }
    if count > FEW {
        require_order_of_sorted(base, count, size, order);
    }
}

/// Another library compares other pairs, and may do anything if their results disagree
/// (C17 7.22.5p4). So every pair is compared, both ways.
fn reject_order() -> ! {
    fail("precondition", format_args!("the comparisons given to `qsort` are no consistent order"))
}

/// It goes through all triples. That spares the solver the proof that the network sorts.
unsafe fn require_order_of_few(
    base: *mut u8,
    count: usize,
    size: usize,
    order: impl Fn(*mut u8, *mut u8) -> c_int,
) {
    let (mut is_before, mut pair) = ([[false; FEW]; FEW], 0);
    let mut is_after = is_before;
    while pair < count * count {
        let (a, b) = (pair / count, pair % count);
        if a != b {
            let order = order(at!(base, a * size), at!(base, b * size));
            (is_before[a][b], is_after[a][b]) = (order < 0, order > 0);
        }
        pair += 1;
    }
    let mut triple = 0;
    while triple < count * count * count {
        let (a, b, c) = (triple / count / count, triple / count % count, triple % count);
        let skips_one = is_before[a][c] & !is_before[a][b] & !is_before[b][c];
        if skips_one
            || c == 0 && (is_before[a][b] != is_after[b][a]) | is_before[a][b] & is_before[b][a]
        {
            reject_order();
        }
        triple += 1;
    }
}

/// Once they are sorted, the neighbours tell how each pair must compare.
unsafe fn require_order_of_sorted(
    base: *mut u8,
    count: usize,
    size: usize,
    order: impl Fn(*mut u8, *mut u8) -> c_int,
) {
    let mut low = 0;
    while low < count {
        let (first, mut high, mut has_risen) = (at!(base, low * size), low + 1, false);
        while high < count {
            let second = at!(base, high * size);
            has_risen |= order(at!(base, (high - 1) * size), second) < 0;
            let (forth, back) = (order(first, second), order(second, first));
            let (rises, ties) = ((forth < 0) & (back > 0), (forth == 0) & (back == 0));
            if !(has_risen & rises | !has_risen & ties) {
                reject_order();
            }
            high += 1;
        }
        low += 1;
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

    /// A library may probe any element, and return any that matches.
    "bsearch" =>
    pub unsafe extern "C-unwind" fn bsearch(key: *const u8, base: *const u8, count: usize, size: usize, compare: Compare) -> *mut u8 {
        require_array("bsearch", base, count, size);
        let (mut found, mut index, mut previous) = (null_mut(), 0, 1);
        while index < count {
            let element = at!(base, index * size);
            let order = compare(key, element);
            let sign = (order > 0) as c_int - (order < 0) as c_int;
            if sign > previous {
                fail("precondition", format_args!("the array given to `bsearch` is not sorted"));
            }
            if (sign == 0) & ((previous != 0) | (membound_unspecified(1) == 1)) {
                found = element;
            }
            (index, previous) = (index + 1, sign);
        }
        found
    }
}
