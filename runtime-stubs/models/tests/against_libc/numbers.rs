//! `strtol` and its kin, and `qsort`.

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

use membound_models::libc::{numbers, sort};

use crate::{rounds, text_of, with_errno};

/// The result, `errno` and the end must be equal.
macro_rules! same {
    ($text:ident, |$value:ident| $view:expr; $($function:ident($($base:expr)?)),*) => {$({
        let (mut our_end, mut their_end) = (null_mut(), null_mut());
        let start = $text.as_ptr();
        let ours = with_errno(|| unsafe {
            let $value = numbers::$function(start, &mut our_end $(, $base)?);
            $view
        });
        let theirs = with_errno(|| unsafe {
            let $value = libc::$function(start.cast(), &mut their_end $(, $base)?);
            $view
        });
        let call = format!("{} of {} {:?}", stringify!($function), $text.escape_ascii(), ($($base,)?));
        assert_eq!((ours, our_end), (theirs, their_end.cast()), "{call}");
    })*};
}

#[test]
fn integers() {
    let pieces = " |\t|-|+|0|0x|0X|1|7|9|f|z|G|_|9223372036854775807|9223372036854775808|\
                  18446744073709551615|18446744073709551616|7fffffffffffffff";
    let pieces: Vec<_> = pieces.split('|').map(str::as_bytes).collect();
    rounds(20_000, |rng| {
        let text = text_of(rng, &pieces, 4);
        let base = *rng.choice(&[0, 0, 10, 10, 16, 16, 2, 8, 36, 1, 37, -1]).unwrap();
        same!(text, |value| value; strtol(base), strtoul(base), strtoll(base), strtoull(base));
        unsafe {
            let (ours, theirs) = (text.as_ptr(), text.as_ptr().cast());
            let (value, error) = with_errno(|| libc::strtol(theirs, null_mut(), 10));
            if error == 0 {
                assert_eq!(numbers::atol(ours), libc::atol(theirs));
                assert_eq!(numbers::atoll(ours), libc::atoll(theirs));
            }
            if c_int::try_from(value).is_ok() {
                assert_eq!(numbers::atoi(ours), libc::atoi(theirs));
            }
        }
    });
}

#[test]
fn floats() {
    let pieces = " |-|+|0|1|25|999999999|.|.|e|E-|e+|e400|e-400|e39|inf|INFINITY|NaN|,";
    let pieces: Vec<_> = pieces.split('|').map(str::as_bytes).collect();
    rounds(20_000, |rng| {
        let text = text_of(rng, &pieces, 5);
        same!(text, |value| value.to_bits(); strtod(), strtof());
    });
}

#[test]
fn small_functions() {
    unsafe extern "C" {
        safe fn ffs(value: c_int) -> c_int;
        safe fn htons(value: u16) -> u16;
        safe fn ntohl(value: u32) -> u32;
    }
    rounds(1000, |rng| unsafe {
        let value = rng.i32(-i32::MAX..) >> rng.u32(..32);
        assert_eq!(numbers::abs(value), libc::abs(value));
        assert_eq!(numbers::labs(value.into()), libc::labs(value.into()));
        assert_eq!(numbers::ffs(value), ffs(value));
        assert_eq!(numbers::htons(value as u16), htons(value as u16));
        assert_eq!(numbers::ntohl(value as u32), ntohl(value as u32));
    });
}

/// Longer than the chunk in which the model swaps.
type Element = [u8; 70];

unsafe extern "C-unwind" fn compare(a: *const u8, b: *const u8) -> c_int {
    unsafe { c_int::from(*a) - c_int::from(*b) }
}

unsafe extern "C" fn compare_for_libc(a: *const c_void, b: *const c_void) -> c_int {
    unsafe { compare(a.cast(), b.cast()) }
}

#[test]
fn sorting_and_searching() {
    const SIZE: usize = size_of::<Element>();
    rounds(2000, |rng| unsafe {
        let count = rng.usize(..70);
        let mut ours: Vec<Element> = (0..count).map(|_| [rng.u8(..40); SIZE]).collect();
        let mut theirs = ours.clone();
        sort::qsort(ours.as_mut_ptr().cast(), count, SIZE, compare);
        libc::qsort(theirs.as_mut_ptr().cast(), count, SIZE, Some(compare_for_libc));
        assert_eq!(ours, theirs);

        ours.dedup();
        let (key, base, count) = (&rng.u8(..42) as *const u8, ours.as_ptr(), ours.len());
        assert_eq!(
            sort::bsearch(key, base.cast(), count, SIZE, compare),
            libc::bsearch(key.cast(), base.cast(), count, SIZE, Some(compare_for_libc)).cast()
        );
    });
}
