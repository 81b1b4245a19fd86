//! The functions of `<math.h>` that have models.

use std::ffi::{c_int, c_long};

use membound_models::libc::math;

use crate::{rounds, with_errno};

macro_rules! compare {
    ($test:ident, $float:ident, $bits:ident: $fdim:ident $nextafter:ident $ldexp:ident $logb:ident $ilogb:ident
     $frexp:ident $modf:ident $remquo:ident $lround:ident) => {
        #[test]
        fn $test() {
            unsafe extern "C" {
                fn $fdim(x: $float, y: $float) -> $float;
                fn $nextafter(x: $float, y: $float) -> $float;
                fn $ldexp(x: $float, by: c_int) -> $float;
                fn $logb(x: $float) -> $float;
                fn $ilogb(x: $float) -> c_int;
                fn $frexp(x: $float, exponent: *mut c_int) -> $float;
                fn $modf(x: $float, whole: *mut $float) -> $float;
                fn $remquo(x: $float, y: $float, quotient: *mut c_int) -> $float;
                fn $lround(x: $float) -> c_long;
            }
            use math::$test as ours;
            rounds(50_000, |rng| unsafe {
                let mut any = || {
                    let (bits, small) = (rng.$bits(..), rng.i32(..) as $float / 8.0);
                    let edges = [
                        0.0,
                        $float::MIN_POSITIVE,
                        $float::MAX,
                        $float::INFINITY,
                        $float::NAN,
                        small,
                    ];
                    let x = if rng.bool() {
                        edges[rng.usize(..6)]
                    } else {
                        $float::from_bits(bits >> (rng.u32(..3) * 6))
                    };
                    if rng.bool() { x } else { -x }
                };
                let (x, y, by) = (any(), any(), rng.i32(-2200..2200) >> rng.u32(..8));
                // The text of a float tells the zeros apart, and not the NaNs.
                macro_rules! same {
                    ($ours:expr, $theirs:expr) => {
                        let [ours, theirs] = [
                            format!("{:?}", with_errno(|| $ours)),
                            format!("{:?}", with_errno(|| $theirs)),
                        ];
                        assert_eq!(ours, theirs, "{} of {x:?}, {y:?}, {by}", stringify!($theirs));
                    };
                }
                let (mut number, mut whole) = (0, 0.0);
                // Rust links an `fdim` of its own, which does not set `errno`.
                if (x - y).is_finite() {
                    same!(ours::fdim(x, y), $fdim(x, y));
                }
                same!(ours::nextafter(x, y), $nextafter(x, y));
                same!(ours::ldexp(x, by), $ldexp(x, by));
                same!(ours::logb(x), $logb(x));
                same!(ours::ilogb(x), $ilogb(x));
                same!((ours::frexp(x, &mut number), number), ($frexp(x, &mut number), number));
                same!((ours::modf(x, &mut whole), whole), ($modf(x, &mut whole), whole));
                if x.is_finite() && y.is_finite() && y != 0.0 {
                    same!(
                        (ours::remquo(x, y, &mut number), number % 8),
                        ($remquo(x, y, &mut number), number % 8)
                    );
                }
                if x.abs() < 1e18 {
                    same!(ours::lround(x), $lround(x));
                }
            });
        }
    };
}

compare!(double, f64, u64: fdim nextafter ldexp logb ilogb frexp modf remquo lround);
compare!(single, f32, u32: fdimf nextafterf ldexpf logbf ilogbf frexpf modff remquof lroundf);
