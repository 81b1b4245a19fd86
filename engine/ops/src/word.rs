//! The operators at widths 1 to 64. Operands and results are zero-extended to a `u64`.

use crate::{BinaryOp, Comparison, Overflow, UnaryOp};

/// The low `width` bits set.
#[inline]
pub fn word_mask(width: u32) -> u64 {
    u64::MAX >> (64 - width)
}

/// The low `width` bits read as two's complement.
#[inline]
pub fn sign_extend_word(bits: u64, width: u32) -> i64 {
    ((bits << (64 - width)) as i64) >> (64 - width)
}

impl BinaryOp {
    #[inline]
    pub fn on_word(self, width: u32, a: u64, b: u64) -> u64 {
        let signed = |bits| sign_extend_word(bits, width);
        let result = match self {
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::UDiv => a.checked_div(b).unwrap_or(u64::MAX),
            Self::URem => a.checked_rem(b).unwrap_or(a),
            Self::SDiv if b == 0 && signed(a) < 0 => 1,
            Self::SDiv if b == 0 => u64::MAX,
            Self::SDiv => signed(a).wrapping_div(signed(b)) as u64,
            Self::SRem if b == 0 => a,
            Self::SRem => signed(a).wrapping_rem(signed(b)) as u64,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Shl | Self::LShr if b >= u64::from(width) => 0,
            Self::Shl => a << b,
            Self::LShr => a >> b,
            Self::AShr => (signed(a) >> b.min(63)) as u64,
        };
        result & word_mask(width)
    }
}

impl UnaryOp {
    #[inline]
    pub fn on_word(self, width: u32, a: u64) -> u64 {
        match self {
            Self::CountOnes => a.count_ones().into(),
            Self::LeadingZeros => (a.leading_zeros() - (64 - width)).into(),
            Self::TrailingZeros => a.trailing_zeros().min(width).into(),
            Self::SwapBytes => a.swap_bytes() >> (64 - width),
            Self::ReverseBits => a.reverse_bits() >> (64 - width),
        }
    }
}

impl Comparison {
    #[inline]
    pub fn on_word(self, width: u32, a: u64, b: u64) -> bool {
        match self {
            Self::Eq => a == b,
            Self::Ne => a != b,
            Self::ULt => a < b,
            Self::ULe => a <= b,
            Self::SLt => sign_extend_word(a, width) < sign_extend_word(b, width),
            Self::SLe => sign_extend_word(a, width) <= sign_extend_word(b, width),
        }
    }
}

impl Overflow {
    #[inline]
    pub fn on_word(self, width: u32, a: u64, b: u64) -> bool {
        let signed = |bits| sign_extend_word(bits, width);
        let too_large = |exact: Option<u64>| exact.is_none_or(|n| n > word_mask(width));
        let too_wide = |exact: Option<i64>| exact.is_none_or(|n| signed(n as u64) != n);
        match self {
            Self::UAdd => too_large(a.checked_add(b)),
            Self::USub => a < b,
            Self::UMul => too_large(a.checked_mul(b)),
            Self::SAdd => too_wide(signed(a).checked_add(signed(b))),
            Self::SSub => too_wide(signed(a).checked_sub(signed(b))),
            Self::SMul => too_wide(signed(a).checked_mul(signed(b))),
        }
    }
}
