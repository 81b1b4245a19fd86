//! The formats of `printf`.

use std::ffi::{CStr, c_char, c_int};
use std::ptr::null_mut;

use fastrand::Rng;
use membound_models::libc::stdio;

use crate::primitives::VARIADIC;
use crate::rounds;

/// `%*.*` with some of `flags`, and the width and precision to go with it.
fn specification(rng: &mut Rng, flags: &str) -> (String, [c_int; 2]) {
    let flags: String = flags.chars().filter(|_| rng.u8(..3) == 0).collect();
    (format!("%{flags}*.*"), [rng.i32(-24..24) * rng.i32(0..2), rng.i32(-8..22)])
}

/// Prints one value both with `*` and with the numbers written out, into a buffer that may be short.
fn compare(
    rng: &mut Rng,
    flags: &str,
    conversion: &str,
    word: u64,
    real: impl Fn(*mut c_char, usize, *const c_char, [c_int; 2]) -> c_int,
) {
    let (starred, [width, precision]) = specification(rng, flags);
    let written = [
        if width == 0 { String::new() } else { width.to_string() },
        if precision < 0 { String::new() } else { format!(".{precision}") },
    ];
    let formats = [starred.clone(), starred.replace("*.*", &written.concat())];
    let formats = formats.map(|start| format!("a%%{start}{conversion}z\0"));
    let size = if rng.bool() { 400 } else { rng.usize(..20) };
    let mut theirs = [b'#'; 400];
    let len =
        real(theirs.as_mut_ptr().cast(), size, formats[0].as_ptr().cast(), [width, precision]);

    let words = [width as u64, precision as u64, word];
    for (format, words) in formats.iter().zip([&words[..], &words[2..]]) {
        let mut ours = [b'#'; 400];
        VARIADIC.set(words.as_ptr());
        let our_len = unsafe { stdio::snprintf(ours.as_mut_ptr(), size, format.as_ptr()) };
        let show = |bytes: &[u8]| bytes.escape_ascii().to_string().trim_end_matches('#').to_owned();
        assert_eq!((our_len, show(&ours)), (len, show(&theirs)), "{format:?} {words:x?} {size}");
    }
}

macro_rules! real {
    ($value:expr) => {
        |to, size, format, [width, precision]| unsafe {
            libc::snprintf(to, size, format, width, precision, $value)
        }
    };
}

#[test]
fn integers() {
    rounds(20_000, |rng| {
        let value = (rng.i64(..) >> rng.u32(..64)) as u64;
        let size = *rng.choice(&["", "", "hh", "h", "l", "ll", "z", "t", "j"]).unwrap();
        let (letter, flags) = [("d", "-0+ "), ("i", "-0+ "), ("u", "-0")]
            .into_iter()
            .chain(["o", "x", "X"].map(|letter| (letter, "-0#")))
            .nth(rng.usize(..6))
            .unwrap();
        compare(rng, flags, &format!("{size}{letter}"), value, real!(value));
    });
}

#[test]
fn floats() {
    let special = [0.0, -0.0, 0.5, 2.5, 1e-5, 1e-4, 999_999.5, 1e6, f64::MAX, 5e-324, f64::NAN];
    rounds(20_000, |rng| {
        let value = match rng.u8(..4) {
            0 => *rng.choice(&special).unwrap(),
            1 => f64::from_bits(rng.u64(..)),
            2 => f64::from(rng.i16(..)) / f64::from(rng.u8(..4)),
            _ => rng.f64() * 10f64.powi(rng.i32(-8..12)),
        };
        let letter = *rng.choice(&["f", "F", "e", "E", "g", "G", "lf"]).unwrap();
        // glibc drops the zeros of `%#g` where rounding carries into the exponent.
        let carries = value == 999_999.5 && letter.eq_ignore_ascii_case("g");
        let flags = if carries { "-0+ " } else { "-0+ #" };
        compare(rng, flags, letter, value.to_bits(), real!(value));
    });
}

#[test]
fn strings() {
    rounds(2000, |rng| {
        let text = rng.choice([c"", c"a", c"some longer text"]).unwrap().as_ptr();
        compare(rng, "-", "s", text as u64, real!(text));
    });
}

#[test]
fn characters_pointers_and_counts_into_a_new_block() {
    unsafe extern "C" {
        fn asprintf(block: *mut *mut c_char, format: *const c_char, ...) -> c_int;
    }
    let format = c"%c|%3c|%-3c|%p|%12p|%p%n.";
    let (mut our_count, mut their_count) = (0 as c_int, 0 as c_int);
    let (mut ours, mut theirs) = (null_mut(), null_mut());
    let words = [97, 98 + 256, 99, 0xabc, 0x10, 0, &raw mut our_count as u64];
    let [a, b, c, d, e, f, _] = words;
    rounds(1, |_| unsafe {
        VARIADIC.set(words.as_ptr());
        assert_eq!(
            stdio::asprintf(&mut ours, format.as_ptr().cast()),
            asprintf(&mut theirs, format.as_ptr(), a, b, c, d, e, f, &raw mut their_count)
        );
        assert_eq!((CStr::from_ptr(ours.cast()), our_count), (CStr::from_ptr(theirs), their_count));
    });
}
