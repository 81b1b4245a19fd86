//! The exact functions of `<math.h>` that are no single operation. The engine has the others.

use core::ffi::{c_int, c_long, c_longlong};

use super::errno::{EDOM, ERANGE, set_errno};
use crate::engine::*;

/// What C leaves open is some `long`.
fn integer(whole: f64, most: i64) -> i64 {
    let limit = -(most as f64) - 1.0;
    if (whole >= limit) & (whole < -limit) {
        whole as i64
    } else {
        membound_unspecified(usize::MAX) as i64
    }
}

/// The functions for one type, in a module of its name. Each name is followed by `$suffix`.
macro_rules! functions {
    ($module:ident, $float:ident, $bits:ident, $suffix:literal, $trunc:ident $round:ident $rint:ident
     $fmod:ident $remainder:ident $sin:ident $cos:ident) => {
        pub mod $module {
            use super::*;

            type Float = $float;

            const FRACTION: u32 = Float::MANTISSA_DIGITS - 1;
            const SIGN: $bits = 1 << ($bits::BITS - 1);
            const NORMAL: $bits = 1 << FRACTION;
            const INFINITE: $bits = SIGN - NORMAL;
            /// The exponent field of one half.
            const HALF: c_int = Float::MAX_EXP - 2;
            /// Scaling by so many places makes any number normal.
            const LIFT: c_int = 64;

            unsafe extern "C" {
                safe fn $trunc(x: Float) -> Float;
                safe fn $round(x: Float) -> Float;
                safe fn $rint(x: Float) -> Float;
                safe fn $fmod(x: Float, y: Float) -> Float;
                safe fn $remainder(x: Float, y: Float) -> Float;
                safe fn $sin(x: Float) -> Float;
                safe fn $cos(x: Float) -> Float;
            }

            fn size(x: Float) -> $bits {
                x.to_bits() & !SIGN
            }

            /// C does not say what a signalling NaN gives. glibc gives a NaN, and others ignore it.
            fn extreme(x: Float, y: Float, usual: Float) -> Float {
                let signals = |it| (size(it) > INFINITE) & (size(it) < INFINITE | NORMAL >> 1);
                if (signals(x) | signals(y)) && membound_unspecified(1) == 0 { x + y } else { usual }
            }

            fn is_ordinary(x: Float) -> bool {
                (size(x) != 0) & (size(x) < INFINITE)
            }

            /// `x` must be normal, and so must the result. Of one half the exponent is zero.
            fn with_exponent(x: Float, exponent: c_int) -> Float {
                Float::from_bits(x.to_bits() & !INFINITE | ((exponent + HALF) as $bits) << FRACTION)
            }

            /// As `frexp`, of an ordinary number.
            fn parts(x: Float) -> (Float, c_int) {
                let (x, lifted) = if size(x) < NORMAL { (x * with_exponent(1.0, LIFT + 1), LIFT) } else { (x, 0) };
                (with_exponent(x, 0), (size(x) >> FRACTION) as c_int - HALF - lifted)
            }

            named! { $suffix:
                "fabs" pub fn fabs(x: Float) -> Float { Float::from_bits(size(x)) }
                "copysign" pub fn copysign(x: Float, y: Float) -> Float { Float::from_bits(size(x) | y.to_bits() & SIGN) }
                "fmin" pub fn fmin(x: Float, y: Float) -> Float { extreme(x, y, x.min(y)) }
                "fmax" pub fn fmax(x: Float, y: Float) -> Float { extreme(x, y, x.max(y)) }
                "lround" pub fn lround(x: Float) -> c_long { integer($round(x) as f64, c_long::MAX as _) as _ }
                "llround" pub fn llround(x: Float) -> c_longlong { integer($round(x) as f64, i64::MAX) }
                "lrint" pub fn lrint(x: Float) -> c_long { integer($rint(x) as f64, c_long::MAX as _) as _ }
                "llrint" pub fn llrint(x: Float) -> c_longlong { integer($rint(x) as f64, i64::MAX) }
                "isnan" pub fn isnan(x: Float) -> c_int { (size(x) > INFINITE) as c_int }
                "__isnan" pub fn inner_isnan(x: Float) -> c_int { isnan(x) }
                "finite" pub fn finite(x: Float) -> c_int { (size(x) < INFINITE) as c_int }
                "__finite" pub fn inner_finite(x: Float) -> c_int { finite(x) }
                "isinf" pub fn isinf(x: Float) -> c_int { (size(x) == INFINITE) as c_int * (1 - 2 * signbit(x)) }
                "__isinf" pub fn inner_isinf(x: Float) -> c_int { isinf(x) }
                "__signbit" pub fn signbit(x: Float) -> c_int { (x.to_bits() >= SIGN) as c_int }
                "scalbn" pub fn scalbn(x: Float, by: c_int) -> Float { scalbln(x, by as c_long) }
                "ldexp" pub fn ldexp(x: Float, by: c_int) -> Float { scalbln(x, by as c_long) }

                "__fpclassify" pub fn fpclassify(x: Float) -> c_int {
                    match size(x) {
                        0 => 2,
                        1..NORMAL => 3,
                        NORMAL..INFINITE => 4,
                        INFINITE => 1,
                        _ => 0,
                    }
                }

                "fdim" pub fn fdim(x: Float, y: Float) -> Float {
                    let difference = if x <= y { 0.0 } else { x - y };
                    if (size(difference) == INFINITE) & (size(x) < INFINITE) & (size(y) < INFINITE) {
                        set_errno(ERANGE);
                    }
                    difference
                }

                "nan" pub fn nan(payload: *const u8) -> Float {
                    if *payload != 0 {
                        unsupported("`nan` with a payload");
                    }
                    Float::NAN
                }

                "modf" pub fn modf(x: Float, whole: *mut Float) -> Float {
                    *whole = $trunc(x);
                    copysign(if size(x) == INFINITE { 0.0 } else { x - *whole }, x)
                }

                "frexp" pub fn frexp(x: Float, exponent: *mut c_int) -> Float {
                    let fraction;
                    (fraction, *exponent) = if is_ordinary(x) { parts(x) } else { (x, 0) };
                    fraction
                }

                "ilogb" pub fn ilogb(x: Float) -> c_int {
                    if is_ordinary(x) {
                        return parts(x).1 - 1;
                    }
                    set_errno(EDOM);
                    match size(x) {
                        INFINITE => c_int::MAX,
                        _ if cfg!(any(target_arch = "x86", target_arch = "x86_64")) => c_int::MIN,
                        0 => -c_int::MAX,
                        _ => c_int::MAX,
                    }
                }

                "logb" pub fn logb(x: Float) -> Float {
                    match size(x) {
                        0 => Float::NEG_INFINITY,
                        1..INFINITE => (parts(x).1 - 1) as Float,
                        _ => x * x,
                    }
                }

                "scalbln" pub fn scalbln(x: Float, by: c_long) -> Float {
                    if !is_ordinary(x) {
                        return x;
                    }
                    let (fraction, own) = parts(x);
                    let exponent = own + by.clamp(-10_000, 10_000) as c_int;
                    let result = if exponent > Float::MAX_EXP {
                        copysign(Float::INFINITY, x)
                    } else if exponent >= Float::MIN_EXP {
                        with_exponent(fraction, exponent)
                    } else {
                        // One multiplication, so that it is rounded once.
                        with_exponent(fraction, (exponent + LIFT).max(Float::MIN_EXP)) * with_exponent(1.0, 1 - LIFT)
                    };
                    if !is_ordinary(result) {
                        set_errno(ERANGE);
                    }
                    result
                }

                "nextafter" pub fn nextafter(x: Float, towards: Float) -> Float {
                    if (size(x) > INFINITE) | (size(towards) > INFINITE) {
                        return x + towards;
                    } else if x == towards {
                        return towards;
                    } else if size(x) == 0 {
                        return copysign(Float::from_bits(1), towards);
                    }
                    let next = Float::from_bits(if (x < towards) == (x > 0.0) { x.to_bits() + 1 } else { x.to_bits() - 1 });
                    if (size(next) < NORMAL) | (size(next) == INFINITE) {
                        set_errno(ERANGE);
                    }
                    next
                }

                "remquo" pub fn remquo(x: Float, y: Float, quotient: *mut c_int) -> Float {
                    if (size(x) >= INFINITE) | (size(y) == 0) | (size(y) > INFINITE) {
                        return Float::NAN;
                    }
                    // C asks for the last three bits only.
                    let (top, bottom) = (fabs(x), fabs(y));
                    let low = $round($fmod(top, 8.0 * bottom) / bottom - $remainder(top, bottom) / bottom) as c_int;
                    *quotient = if signbit(x) == signbit(y) { low } else { -low };
                    // A zero has the sign of `x`, which glibc's `remainder` gets wrong for a tiny `y`.
                    let rest = $remainder(x, y);
                    if size(rest) == 0 { 0.0 * x } else { rest }
                }

                "sincos" pub fn sincos(x: Float, sine: *mut Float, cosine: *mut Float) -> () {
                    (*sine, *cosine) = ($sin(x), $cos(x));
                }
            }
        }
    };
}

macro_rules! named {
    ($suffix:literal: $($name:literal pub fn $function:ident $parameters:tt -> $result:ty $body:block)*) => {$(
        #[cfg_attr(membound, unsafe(export_name = concat!("membound.model:", $name, $suffix)))]
        pub unsafe extern "C" fn $function $parameters -> $result $body
    )*};
}

functions!(double, f64, u64, "", trunc round rint fmod remainder sin cos);
functions!(single, f32, u32, "f", truncf roundf rintf fmodf remainderf sinf cosf);
