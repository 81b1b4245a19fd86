//! The word, `u128` and big-number paths against Rust's own integers and against each other.

use fastrand::Rng;
use membound_ops::BinaryOp::*;
use membound_ops::{BinaryOp, Bits, Comparison, Overflow, UnaryOp, mask};

const BINARY: [BinaryOp; 13] =
    [Add, Sub, Mul, UDiv, SDiv, URem, SRem, And, Or, Xor, Shl, LShr, AShr];
const UNARY: [UnaryOp; 5] = {
    use UnaryOp::*;
    [CountOnes, LeadingZeros, TrailingZeros, SwapBytes, ReverseBits]
};
const COMPARISONS: [Comparison; 6] = {
    use Comparison::*;
    [Eq, Ne, ULt, ULe, SLt, SLe]
};
const OVERFLOWS: [Overflow; 6] = {
    use Overflow::*;
    [UAdd, SAdd, USub, SSub, UMul, SMul]
};

fn samples(width: u32) -> Vec<u128> {
    let mut random = Rng::with_seed(width.into());
    let edges = [0, 1, 2, width.into(), u128::MAX, mask(width - 1), 1 << (width - 1)];
    let others = (0..12).map(|_| random.u128(..) >> random.u32(..128));
    edges.into_iter().chain(others).map(|value| value & mask(width)).collect()
}

fn pairs(width: u32) -> impl Iterator<Item = (u128, u128)> {
    samples(width).into_iter().flat_map(move |a| samples(width).into_iter().map(move |b| (a, b)))
}

#[test]
fn bytes_behave_as_in_rust_and_smt_lib() {
    for (a, b) in (0..=255u8).flat_map(|a| (0..=255u8).map(move |b| (a, b))) {
        let (x, y) = (a as i8, b as i8);
        let by_zero = if x < 0 { 1 } else { -1 };
        let results = [
            a.wrapping_add(b),
            a.wrapping_sub(b),
            a.wrapping_mul(b),
            a.checked_div(b).unwrap_or(255),
            (if y == 0 { by_zero } else { x.wrapping_div(y) }) as u8,
            a.checked_rem(b).unwrap_or(a),
            (if y == 0 { x } else { x.wrapping_rem(y) }) as u8,
            a & b,
            a | b,
            a ^ b,
            a.unbounded_shl(b.into()),
            a.unbounded_shr(b.into()),
            x.unbounded_shr(b.into()) as u8,
        ];
        assert_eq!(BINARY.map(|op| op.on_word(8, a.into(), b.into())), results.map(u64::from));
        let compared = [a == b, a != b, a < b, a <= b, x < y, x <= y];
        assert_eq!(COMPARISONS.map(|op| op.on_word(8, a.into(), b.into())), compared);
        let overflows = [
            a.overflowing_add(b).1,
            x.overflowing_add(y).1,
            a.overflowing_sub(b).1,
            x.overflowing_sub(y).1,
            a.overflowing_mul(b).1,
            x.overflowing_mul(y).1,
        ];
        assert_eq!(OVERFLOWS.map(|op| op.on_word(8, a.into(), b.into())), overflows);

        let n = u16::from_le_bytes([a, b]);
        let counted = [
            n.count_ones(),
            n.leading_zeros(),
            n.trailing_zeros(),
            n.swap_bytes().into(),
            n.reverse_bits().into(),
        ];
        assert_eq!(UNARY.map(|op| op.on_word(16, n.into())), counted.map(u64::from));
    }
}

#[test]
fn words_agree_with_bits() {
    for width in [1, 7, 8, 32, 63, 64] {
        for (a, b) in pairs(width) {
            let (x, y, a, b) = (Bits::new(width, a), Bits::new(width, b), a as u64, b as u64);
            assert_eq!(
                BINARY.map(|op| op.on_bits(&x, &y).low_u128()),
                BINARY.map(|op| op.on_word(width, a, b).into())
            );
            assert_eq!(
                UNARY.map(|op| op.on_bits(&x).low_u128()),
                UNARY.map(|op| op.on_word(width, a).into())
            );
            assert_eq!(
                COMPARISONS.map(|op| op.on_bits(&x, &y)),
                COMPARISONS.map(|op| op.on_word(width, a, b))
            );
            assert_eq!(
                OVERFLOWS.map(|op| op.on_bits(&x, &y)),
                OVERFLOWS.map(|op| op.on_word(width, a, b))
            );
        }
    }
}

#[test]
fn wide_values_agree_with_128_bits() {
    for (a, b) in pairs(128) {
        let (a, b) = (Bits::new(128, a), Bits::new(128, b));
        for op in BINARY {
            let extend = if matches!(op, SDiv | SRem | AShr) {
                Bits::sign_extend
            } else {
                Bits::zero_extend
            };
            assert_eq!(
                op.on_bits(&extend(&a, 200), &extend(&b, 200)).extract(0, 128),
                op.on_bits(&a, &b),
                "{op:?}"
            );
        }
        // In the top bits, a value compares and overflows as it does alone.
        let [x, y] = [&a, &b].map(|bits| bits.concat(&Bits::new(72, 0)));
        assert_eq!(
            COMPARISONS.map(|op| op.on_bits(&x, &y)),
            COMPARISONS.map(|op| op.on_bits(&a, &b))
        );
        for op in OVERFLOWS {
            let y = match op {
                Overflow::UMul => b.zero_extend(200),
                Overflow::SMul => b.sign_extend(200),
                _ => y.clone(),
            };
            assert_eq!(op.on_bits(&x, &y), op.on_bits(&a, &b), "{op:?}");
        }
        for op in [UnaryOp::SwapBytes, UnaryOp::ReverseBits] {
            assert_eq!(op.on_bits(&x), op.on_bits(&a).zero_extend(200));
        }
        let count = |op: UnaryOp, bits: &Bits| op.on_bits(bits).low_u128();
        assert_eq!(count(UnaryOp::CountOnes, &x), count(UnaryOp::CountOnes, &a));
        assert_eq!(count(UnaryOp::TrailingZeros, &x), count(UnaryOp::TrailingZeros, &a) + 72);
        assert_eq!(
            count(UnaryOp::LeadingZeros, &a.zero_extend(200)),
            count(UnaryOp::LeadingZeros, &a) + 72
        );
        assert_eq!(Bits::from_words(200, &x.to_words()), x);
    }
}
