//! Bit-vectors of any width.

use num_bigint::{BigInt, BigUint, Sign};

use crate::{BinaryOp, Comparison, Overflow, UnaryOp};

/// The low `width` bits set: none at 0, all from 128 up.
#[inline]
pub fn mask(width: u32) -> u128 {
    if width >= 128 { u128::MAX } else { (1 << width) - 1 }
}

/// The low `width` bits, 1 to 128, read as two's complement.
#[inline]
pub fn sign_extend(bits: u128, width: u32) -> i128 {
    ((bits << (128 - width)) as i128) >> (128 - width)
}

/// A concrete bit-vector. Only values of 2^128 and above allocate.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bits {
    width: u32,
    value: Value,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Value {
    Small(u128),
    /// Never fits a `u128`, so that equal values have equal forms.
    Large(BigUint),
}

fn big_mask(width: u32) -> BigUint {
    (BigUint::from(1u8) << width) - 1u8
}

impl Bits {
    /// The low `width` bits of `value`.
    #[inline]
    pub fn new(width: u32, value: u128) -> Self {
        Self { width, value: Value::Small(value & mask(width)) }
    }

    /// From words, least significant first.
    pub fn from_words(width: u32, words: &[u64]) -> Self {
        let value = words.iter().rev().fold(BigUint::default(), |sum, &word| (sum << 64u8) + word);
        Self::from_unsigned(width, value)
    }

    pub fn ones(width: u32) -> Self {
        if width <= 128 {
            return Self::new(width, u128::MAX);
        }
        Self::from_unsigned(width, big_mask(width))
    }

    fn from_unsigned(width: u32, value: BigUint) -> Self {
        let value = value & big_mask(width);
        Self { width, value: u128::try_from(&value).map_or(Value::Large(value), Value::Small) }
    }

    fn from_signed(width: u32, value: BigInt) -> Self {
        Self::from_unsigned(width, (value & BigInt::from(big_mask(width))).into_parts().1)
    }

    fn unsigned(&self) -> BigUint {
        match &self.value {
            Value::Small(value) => BigUint::from(*value),
            Value::Large(value) => value.clone(),
        }
    }

    fn signed(&self) -> BigInt {
        let value = BigInt::from(self.unsigned());
        if self.bit(self.width - 1) { value - (BigInt::from(1) << self.width) } else { value }
    }

    #[inline]
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The unsigned value, if it fits.
    #[inline]
    pub fn to_u128(&self) -> Option<u128> {
        match self.value {
            Value::Small(value) => Some(value),
            Value::Large(_) => None,
        }
    }

    /// The low 128 bits.
    #[inline]
    pub fn low_u128(&self) -> u128 {
        self.to_u128().unwrap_or_else(|| self.extract(0, 128).low_u128())
    }

    /// Words, least significant first, as many as the width needs.
    pub fn to_words(&self) -> Vec<u64> {
        let mut words = self.unsigned().to_u64_digits();
        words.resize(self.width.div_ceil(64) as usize, 0);
        words
    }

    pub fn is_zero(&self) -> bool {
        self.to_u128() == Some(0)
    }

    pub fn bit(&self, index: u32) -> bool {
        match &self.value {
            Value::Small(value) => index < 128 && value >> index & 1 == 1,
            Value::Large(value) => value.bit(index.into()),
        }
    }

    pub fn extract(&self, low: u32, width: u32) -> Self {
        match &self.value {
            Value::Small(value) => Self::new(width, value.checked_shr(low).unwrap_or(0)),
            Value::Large(value) => Self::from_unsigned(width, value >> low),
        }
    }

    /// `self` above `low`.
    pub fn concat(&self, low: &Self) -> Self {
        let width = self.width + low.width;
        if width <= 128 {
            return Self::new(width, self.low_u128() << low.width | low.low_u128());
        }
        Self::from_unsigned(width, self.unsigned() << low.width | low.unsigned())
    }

    pub fn zero_extend(&self, width: u32) -> Self {
        Self { width, value: self.value.clone() }
    }

    pub fn sign_extend(&self, width: u32) -> Self {
        if width <= 128 {
            return Self::new(width, sign_extend(self.low_u128(), self.width) as u128);
        }
        Self::from_signed(width, self.signed())
    }

    /// The operands as a `u128` each, if the width allows.
    fn small_pair(&self, other: &Self) -> Option<(u128, u128)> {
        (self.width <= 128).then(|| (self.low_u128(), other.low_u128()))
    }
}

impl BinaryOp {
    /// At widths 1 to 128, on zero-extended operands.
    pub fn on_u128(self, width: u32, a: u128, b: u128) -> u128 {
        let signed = |bits| sign_extend(bits, width);
        let result = match self {
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::UDiv => a.checked_div(b).unwrap_or(u128::MAX),
            Self::URem => a.checked_rem(b).unwrap_or(a),
            Self::SDiv if b == 0 && signed(a) < 0 => 1,
            Self::SDiv if b == 0 => u128::MAX,
            Self::SDiv => signed(a).wrapping_div(signed(b)) as u128,
            Self::SRem if b == 0 => a,
            Self::SRem => signed(a).wrapping_rem(signed(b)) as u128,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Shl | Self::LShr if b >= u128::from(width) => 0,
            Self::Shl => a << b,
            Self::LShr => a >> b,
            Self::AShr => (signed(a) >> b.min(127)) as u128,
        };
        result & mask(width)
    }

    pub fn on_bits(self, a: &Bits, b: &Bits) -> Bits {
        let width = a.width;
        if let Some((a, b)) = a.small_pair(b) {
            return Bits::new(width, self.on_u128(width, a, b));
        }
        let unsigned = |value| Bits::from_unsigned(width, value);
        let signed = |value| Bits::from_signed(width, value);
        let shift = b.to_u128().map_or(width, |shift| shift.min(width.into()) as u32);
        match self {
            Self::SDiv if b.is_zero() && a.signed().sign() == Sign::Minus => Bits::new(width, 1),
            Self::UDiv | Self::SDiv if b.is_zero() => Bits::ones(width),
            Self::URem | Self::SRem if b.is_zero() => a.clone(),
            Self::Add => unsigned(a.unsigned() + b.unsigned()),
            Self::Sub => signed(a.signed() - b.signed()),
            Self::Mul => unsigned(a.unsigned() * b.unsigned()),
            Self::UDiv => unsigned(a.unsigned() / b.unsigned()),
            Self::URem => unsigned(a.unsigned() % b.unsigned()),
            Self::SDiv => signed(a.signed() / b.signed()),
            Self::SRem => signed(a.signed() % b.signed()),
            Self::And => unsigned(a.unsigned() & b.unsigned()),
            Self::Or => unsigned(a.unsigned() | b.unsigned()),
            Self::Xor => unsigned(a.unsigned() ^ b.unsigned()),
            Self::Shl => unsigned(a.unsigned() << shift),
            Self::LShr => unsigned(a.unsigned() >> shift),
            Self::AShr => signed(a.signed() >> shift),
        }
    }
}

impl UnaryOp {
    /// At widths 1 to 128, on a zero-extended operand.
    pub fn on_u128(self, width: u32, a: u128) -> u128 {
        match self {
            Self::CountOnes => a.count_ones().into(),
            Self::LeadingZeros => (a.leading_zeros() - (128 - width)).into(),
            Self::TrailingZeros => a.trailing_zeros().min(width).into(),
            Self::SwapBytes => a.swap_bytes() >> (128 - width),
            Self::ReverseBits => a.reverse_bits() >> (128 - width),
        }
    }

    pub fn on_bits(self, a: &Bits) -> Bits {
        let width = a.width;
        if width <= 128 {
            return Bits::new(width, self.on_u128(width, a.low_u128()));
        }
        let count = |count: u64| Bits::new(width, count.into());
        let reverse = |each_word: fn(u64) -> u64| {
            let words: Vec<u64> = a.to_words().into_iter().rev().map(each_word).collect();
            let padded = width.next_multiple_of(64);
            Bits::from_words(padded, &words).extract(padded - width, width)
        };
        match self {
            Self::CountOnes => count(a.unsigned().count_ones()),
            Self::LeadingZeros => count(u64::from(width) - a.unsigned().bits()),
            Self::TrailingZeros => count(a.unsigned().trailing_zeros().unwrap_or(width.into())),
            Self::SwapBytes => reverse(u64::swap_bytes),
            Self::ReverseBits => reverse(u64::reverse_bits),
        }
    }
}

impl Comparison {
    /// At widths 1 to 128, on zero-extended operands.
    pub fn on_u128(self, width: u32, a: u128, b: u128) -> bool {
        match self {
            Self::Eq => a == b,
            Self::Ne => a != b,
            Self::ULt => a < b,
            Self::ULe => a <= b,
            Self::SLt => sign_extend(a, width) < sign_extend(b, width),
            Self::SLe => sign_extend(a, width) <= sign_extend(b, width),
        }
    }

    pub fn on_bits(self, a: &Bits, b: &Bits) -> bool {
        if let Some((x, y)) = a.small_pair(b) {
            return self.on_u128(a.width, x, y);
        }
        match self {
            Self::Eq => a == b,
            Self::Ne => a != b,
            Self::ULt => a.unsigned() < b.unsigned(),
            Self::ULe => a.unsigned() <= b.unsigned(),
            Self::SLt => a.signed() < b.signed(),
            Self::SLe => a.signed() <= b.signed(),
        }
    }
}

impl Overflow {
    /// At widths 1 to 128, on zero-extended operands.
    pub fn on_u128(self, width: u32, a: u128, b: u128) -> bool {
        let signed = |bits| sign_extend(bits, width);
        let too_large = |exact: Option<u128>| exact.is_none_or(|n| n > mask(width));
        let too_wide = |exact: Option<i128>| exact.is_none_or(|n| signed(n as u128) != n);
        match self {
            Self::UAdd => too_large(a.checked_add(b)),
            Self::USub => a < b,
            Self::UMul => too_large(a.checked_mul(b)),
            Self::SAdd => too_wide(signed(a).checked_add(signed(b))),
            Self::SSub => too_wide(signed(a).checked_sub(signed(b))),
            Self::SMul => too_wide(signed(a).checked_mul(signed(b))),
        }
    }

    pub fn on_bits(self, a: &Bits, b: &Bits) -> bool {
        if let Some((x, y)) = a.small_pair(b) {
            return self.on_u128(a.width, x, y);
        }
        let too_wide = |exact: BigInt| Bits::from_signed(a.width, exact.clone()).signed() != exact;
        match self {
            Self::UAdd => (a.unsigned() + b.unsigned()).bits() > a.width.into(),
            Self::USub => a.unsigned() < b.unsigned(),
            Self::UMul => (a.unsigned() * b.unsigned()).bits() > a.width.into(),
            Self::SAdd => too_wide(a.signed() + b.signed()),
            Self::SSub => too_wide(a.signed() - b.signed()),
            Self::SMul => too_wide(a.signed() * b.signed()),
        }
    }
}
