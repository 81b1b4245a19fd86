//! Software floats against the host's, which IEEE 754 fixes for all but the bits of a NaN.

use fastrand::Rng;
use membound_ops::Signedness::{Signed, Unsigned};
use membound_ops::{FloatOp, Rounding};

macro_rules! agrees_with_the_host {
    ($test:ident, $float:ty, $bits:ty, $other:ty) => {
        #[test]
        fn $test() {
            const WIDTH: u32 = <$bits>::BITS;
            // The optimiser may swap one NaN for another, unless it cannot see which is meant.
            let nan = std::hint::black_box(<$float>::NAN.to_bits());
            let bits = |x: $float| u128::from(if x.is_nan() { nan } else { x.to_bits() });
            let mut random = Rng::with_seed(1);
            let edges = [
                0.0,
                -0.0,
                0.5,
                2.5,
                -128.5,
                256.0,
                <$float>::MAX,
                <$float>::INFINITY,
                -<$float>::NAN,
            ];
            let mut sample = || match random.u32(..4) {
                0 => edges[random.usize(..edges.len())],
                1 => random.i32(-2000..2000) as $float / 8.0,
                2 => <$float>::from_bits(random.u64(..) as $bits >> random.u32(..WIDTH)),
                _ => <$float>::from_bits(random.u64(..) as $bits),
            };
            for _ in 0..5000 {
                let (a, b, c) = (sample(), sample(), sample());
                let (operands, integer) = ([a, b, c].map(|x| x.to_bits().into()), a.to_bits());
                let converted =
                    if a.is_nan() { std::hint::black_box(<$other>::NAN) } else { a as $other };
                let expected = [
                    (FloatOp::Add, bits(a + b)),
                    (FloatOp::Sub, bits(a - b)),
                    (FloatOp::Mul, bits(a * b)),
                    (FloatOp::Div, bits(a / b)),
                    (FloatOp::Rem, bits(a % b)),
                    (FloatOp::Sqrt, bits(a.sqrt())),
                    (FloatOp::MulAdd, bits(a.mul_add(b, c))),
                    (FloatOp::ToIntegral(Rounding::NearestEven), bits(a.round_ties_even())),
                    (FloatOp::ToIntegral(Rounding::NearestAway), bits(a.round())),
                    (FloatOp::ToIntegral(Rounding::Up), bits(a.ceil())),
                    (FloatOp::ToIntegral(Rounding::Down), bits(a.floor())),
                    (FloatOp::ToIntegral(Rounding::TowardZero), bits(a.trunc())),
                    (FloatOp::Eq, (a == b).into()),
                    (FloatOp::Lt, (a < b).into()),
                    (FloatOp::Le, (a <= b).into()),
                    (FloatOp::Convert(8 * size_of::<$other>() as u32), converted.to_bits().into()),
                    (FloatOp::FromInt(Unsigned, WIDTH), bits(integer as $float)),
                    (FloatOp::FromInt(Signed, WIDTH), bits(integer.cast_signed() as $float)),
                    (FloatOp::ToInt(Unsigned, 8), (a as u8).into()),
                    (FloatOp::ToInt(Signed, 8), (a as i8 as u8).into()),
                    (FloatOp::ToInt(Unsigned, 128), a as u128),
                    (FloatOp::ToInt(Signed, 128), a as i128 as u128),
                ];
                for (op, expected) in expected {
                    assert_eq!(op.on_u128(WIDTH, &operands), expected, "{op:?} {a:e} {b:e} {c:e}");
                }
            }
        }
    };
}

agrees_with_the_host!(singles, f32, u32, f64);
agrees_with_the_host!(doubles, f64, u64, f32);

/// A single has so many more bits that rounding twice cannot differ from rounding once.
#[test]
fn every_half_has_the_root_that_its_single_has() {
    for half in 0..1 << 16 {
        let single = f32::from_bits(FloatOp::Convert(32).on_u128(16, &[half]) as u32);
        let expected = FloatOp::Convert(16).on_u128(32, &[single.sqrt().to_bits().into()]);
        assert_eq!(FloatOp::Sqrt.on_u128(16, &[half]), expected, "{half:#x}");
    }
}
