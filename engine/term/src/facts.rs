//! What is known of a value: two intervals and some of its bits.

use membound_ops::{Comparison, Overflow, Signedness, mask, sign_extend};

/// All bounds are inclusive. Nothing is known of a value over 128 bits wide, and its facts must
/// not be read as bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Facts {
    pub low: u128,
    pub high: u128,
    /// Read as two's complement.
    pub min: i128,
    pub max: i128,
    /// The bits known to be zero, and to be one.
    pub zeros: u128,
    pub ones: u128,
}

pub(crate) fn bit_length(value: u128) -> u32 {
    128 - value.leading_zeros()
}

/// The least and greatest signed value of a width.
pub(crate) fn signed_limits(width: u32) -> (i128, i128) {
    let max = mask(width.min(128) - 1) as i128;
    (-max - 1, max)
}

/// The multiple of 2^width whose addition brings all of `low..=high` into the width's range.
pub(crate) fn window(width: u32, signedness: Signedness, low: i128, high: i128) -> Option<i128> {
    let (first, last) = match signedness {
        Signedness::Unsigned => (0, mask(width.min(127)) as i128),
        Signedness::Signed => signed_limits(width),
    };
    let offset =
        if width < 127 { (low.checked_sub(first)? >> width << width).checked_neg()? } else { 0 };
    (low.checked_add(offset)? >= first && high.checked_add(offset)? <= last).then_some(offset)
}

impl Facts {
    pub fn unknown(width: u32) -> Self {
        let (min, max) = signed_limits(width);
        Self { low: 0, high: mask(width), min, max, zeros: 0, ones: 0 }
    }

    pub fn exactly(width: u32, value: u128) -> Self {
        let signed = sign_extend(value, width);
        let zeros = !value & mask(width);
        Self { low: value, high: value, min: signed, max: signed, zeros, ones: value }
    }

    pub fn between(width: u32, low: u128, high: u128) -> Self {
        Self { low, high, ..Self::unknown(width) }.settled(width)
    }

    /// Of a value congruent to an integer in `low..=high`. Not yet settled.
    pub fn congruent(width: u32, bounds: Option<(i128, i128)>) -> Self {
        let mut facts = Self::unknown(width);
        let Some((low, high)) = bounds else { return facts };
        if let Some(offset) = window(width, Signedness::Unsigned, low, high) {
            (facts.low, facts.high) = ((low + offset) as u128, (high + offset) as u128);
        }
        if let Some(offset) = window(width, Signedness::Signed, low, high) {
            (facts.min, facts.max) = (low + offset, high + offset);
        }
        facts
    }

    /// Integers that the value is congruent to: its signed or unsigned range, whichever is shorter.
    pub fn integers(&self) -> Option<(i128, i128)> {
        if self.max.abs_diff(self.min) < self.high - self.low {
            return Some((self.min, self.max));
        }
        Some((self.low.try_into().ok()?, self.high.try_into().ok()?))
    }

    pub fn known(&self) -> u128 {
        self.zeros | self.ones
    }

    /// The bits that may be one.
    pub fn possible(&self, width: u32) -> u128 {
        !self.zeros & mask(width)
    }

    pub fn admits(&self, width: u32, value: u128) -> bool {
        (self.low..=self.high).contains(&value)
            && (self.min..=self.max).contains(&sign_extend(value, width))
            && value & self.known() == self.ones
    }

    /// Of a value that is one or the other.
    pub fn join(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            min: self.min.min(other.min),
            max: self.max.max(other.max),
            zeros: self.zeros & other.zeros,
            ones: self.ones & other.ones,
        }
    }

    /// Of a value that is both. Facts contradict only under a guard that never holds, where any
    /// answer is right.
    pub fn meet(self, width: u32, other: Self) -> Self {
        let both = Self {
            low: self.low.max(other.low),
            high: self.high.min(other.high),
            min: self.min.max(other.min),
            max: self.max.min(other.max),
            zeros: self.zeros | other.zeros,
            ones: self.ones | other.ones,
        };
        if both == self { self } else { both.tightened(width).unwrap_or(self) }
    }

    /// Lets the intervals and the bits sharpen each other.
    pub fn settled(self, width: u32) -> Self {
        self.tightened(width).unwrap_or_else(|| Self::unknown(width))
    }

    fn tightened(mut self, width: u32) -> Option<Self> {
        let all = mask(width);
        self.low = self.low.max(self.ones);
        self.high = self.high.min(self.possible(width));

        let (min, max) = (self.min as u128 & all, self.max as u128 & all);
        if (self.min < 0) == (self.max < 0) {
            (self.low, self.high) = (self.low.max(min), self.high.min(max));
        } else if self.low > max {
            self.low = self.low.max(min);
        } else if self.high < min {
            self.high = self.high.min(max);
        }

        // Both ends must have the known low bits.
        let tail = mask(self.known().trailing_ones());
        self.low = self.low.checked_add(self.ones.wrapping_sub(self.low) & tail)?;
        self.high = self.high.checked_sub(self.high.wrapping_sub(self.ones) & tail)?;
        if self.low > self.high {
            return None;
        }

        let (low, high) = (sign_extend(self.low, width), sign_extend(self.high, width));
        if (low < 0) == (high < 0) {
            (self.min, self.max) = (self.min.max(low), self.max.min(high));
        }
        let shared = all & !mask(bit_length(self.low ^ self.high));
        self.ones |= self.low & shared;
        self.zeros |= !self.low & shared;
        (self.min <= self.max && self.ones & self.zeros == 0).then_some(self)
    }

    /// The comparison's outcome, if the facts leave only one.
    pub fn compare(&self, comparison: Comparison, other: &Self) -> Option<bool> {
        let decide = |always, never| (always || never).then_some(always);
        match comparison {
            Comparison::ULt => decide(self.high < other.low, self.low >= other.high),
            Comparison::ULe => decide(self.high <= other.low, self.low > other.high),
            Comparison::SLt => decide(self.max < other.min, self.min >= other.max),
            Comparison::SLe => decide(self.max <= other.min, self.min > other.max),
            Comparison::Ne => self.compare(Comparison::Eq, other).map(|equal| !equal),
            Comparison::Eq => decide(
                self.low == other.high && self.high == other.low,
                self.high < other.low
                    || other.high < self.low
                    || self.max < other.min
                    || other.max < self.min
                    || self.ones & other.zeros | self.zeros & other.ones != 0,
            ),
        }
    }

    /// Whether the operation overflows, if the facts leave only one answer.
    pub fn overflows(&self, overflow: Overflow, width: u32, other: &Self) -> Option<bool> {
        let unsigned = |a, b| overflow.on_u128(width, a, b);
        let signed = |a: i128, b: i128| unsigned(a as u128 & mask(width), b as u128 & mask(width));
        match overflow {
            Overflow::USub => self.compare(Comparison::ULt, other),
            Overflow::UAdd | Overflow::UMul => {
                let least = unsigned(self.low, other.low);
                (least == unsigned(self.high, other.high)).then_some(least)
            }
            // The extremes of a sum, difference or product lie at the corners.
            Overflow::SAdd | Overflow::SSub | Overflow::SMul => {
                let fits = |a| !signed(a, other.min) && !signed(a, other.max);
                (fits(self.min) && fits(self.max)).then_some(false)
            }
        }
    }
}
