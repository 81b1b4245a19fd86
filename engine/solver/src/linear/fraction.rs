//! Exact fractions of `i128`. Every operation gives `None` where it would overflow.

use std::cmp::Ordering;

/// In lowest terms, with a positive denominator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fraction {
    numerator: i128,
    denominator: i128,
}

pub fn greatest_common_divisor(mut a: u128, mut b: u128) -> u128 {
    while b > 1 {
        (a, b) = (b, a % b);
    }
    if b == 1 { 1 } else { a }
}

impl From<i128> for Fraction {
    fn from(numerator: i128) -> Fraction {
        Fraction { numerator, denominator: 1 }
    }
}

impl Fraction {
    pub const ZERO: Fraction = Fraction { numerator: 0, denominator: 1 };

    /// The denominator is positive.
    #[inline]
    fn reduced(numerator: i128, denominator: i128) -> Fraction {
        match greatest_common_divisor(numerator.unsigned_abs(), denominator as u128) as i128 {
            1 => Fraction { numerator, denominator },
            common => Fraction { numerator: numerator / common, denominator: denominator / common },
        }
    }

    #[inline]
    pub fn plus(self, other: Fraction) -> Option<Fraction> {
        if self.denominator == other.denominator {
            return Some(Self::reduced(
                self.numerator.checked_add(other.numerator)?,
                self.denominator,
            ));
        }
        let scale = Self::reduced(self.denominator, other.denominator);
        let ours = self.numerator.checked_mul(scale.denominator)?;
        let theirs = other.numerator.checked_mul(scale.numerator)?;
        let denominator = self.denominator.checked_mul(scale.denominator)?;
        Some(Self::reduced(ours.checked_add(theirs)?, denominator))
    }

    #[inline]
    pub fn times(self, other: Fraction) -> Option<Fraction> {
        // Cancelling first keeps the products as small as the result.
        let a = Self::reduced(self.numerator, other.denominator);
        let b = Self::reduced(other.numerator, self.denominator);
        let numerator = a.numerator.checked_mul(b.numerator)?;
        Some(Fraction { numerator, denominator: a.denominator.checked_mul(b.denominator)? })
    }

    pub fn negated(self) -> Option<Fraction> {
        Some(Fraction { numerator: self.numerator.checked_neg()?, ..self })
    }

    /// Not of zero.
    pub fn inverse(self) -> Option<Fraction> {
        let numerator = self.denominator * self.numerator.signum();
        Some(Fraction { numerator, denominator: self.numerator.checked_abs()? })
    }

    pub fn is_positive(self) -> bool {
        self.numerator > 0
    }

    pub fn is_whole(self) -> bool {
        self.denominator == 1
    }

    #[inline]
    pub fn floor(self) -> i128 {
        if self.is_whole() { self.numerator } else { self.numerator.div_euclid(self.denominator) }
    }

    #[inline]
    pub fn compare(self, whole: i128) -> Ordering {
        let rest = if self.is_whole() { Ordering::Equal } else { Ordering::Greater };
        self.floor().cmp(&whole).then(rest)
    }
}
