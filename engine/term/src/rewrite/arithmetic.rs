//! Shifts, division and remainder.

use membound_ops::{BinaryOp, Signedness, mask, sign_extend};

use super::linear::{Integral, Linear};
use crate::facts::bit_length;
use crate::{Cond, Node, Rule, Term, Terms};

impl Terms {
    pub(super) fn shift(&mut self, op: BinaryOp, a: Term, amount: Term) -> Option<Term> {
        let width = self.width(a);
        if op == BinaryOp::AShr && self.is_non_negative(a) {
            let result = self.binary(BinaryOp::LShr, a, amount);
            return Some(self.by(Rule::SignedAsUnsigned, result));
        }
        let amount = self.as_bits(amount)?.to_u128().map_or(width, |n| n.min(width.into()) as u32);
        let is_sum = matches!(self.node(a), Node::Sum(..));
        let result = match op {
            BinaryOp::Shl | BinaryOp::LShr if amount == width => self.constant(width, 0),
            BinaryOp::Shl if is_sum && bit_length(self.facts(a).high) + amount <= width => {
                return Some(self.scale(a, 1 << amount));
            }
            BinaryOp::Shl => self.shift_left(a, amount),
            BinaryOp::LShr => {
                if is_sum
                    && let Some((quotient, _)) = self.divide(a, Signedness::Unsigned, 1 << amount)
                {
                    return Some(quotient);
                }
                let upper = self.upper_bits(a, amount);
                self.zero_extend(upper, width)
            }
            _ => {
                let amount = amount.min(width - 1);
                if is_sum
                    && let Some((quotient, _)) = self.divide(a, Signedness::Signed, 1 << amount)
                {
                    return Some(quotient);
                }
                let upper = self.upper_bits(a, amount);
                self.sign_extend(upper, width)
            }
        };
        Some(self.by(Rule::ShiftToSlices, result))
    }

    /// By less than the width, and more than nothing.
    pub(super) fn shift_left(&mut self, term: Term, amount: u32) -> Term {
        let kept = self.extract(term, 0, self.width(term) - amount);
        let zeros = self.constant(amount, 0);
        self.concat(kept, zeros)
    }

    /// The bits from `low` up. Those of `4 * a - 4 * b` from 2 up are the low bits of `a - b`.
    fn upper_bits(&mut self, term: Term, low: u32) -> Term {
        let width = self.width(term);
        if let Node::Sum(constant, ref addends) = *self.node(term)
            && addends.iter().fold(constant, |all, addend| all | addend.1).trailing_zeros() >= low
        {
            let divide = |value| (sign_extend(value, width) >> low) as u128 & mask(width);
            let addends = addends.iter().map(|&(term, factor)| (term, divide(factor))).collect();
            let quotient = self.term_of(&Linear { width, constant: divide(constant), addends });
            return self.extract(quotient, 0, width - low);
        }
        self.extract(term, low, width - low)
    }

    pub(super) fn unsigned_division(&mut self, op: BinaryOp, a: Term, b: Term) -> Option<Term> {
        let width = self.width(a);
        if op == BinaryOp::URem && self.facts(a).high < self.facts(b).low {
            return Some(self.by(Rule::Identity, a));
        }
        let divisor = self.as_u128(b).filter(|&divisor| divisor != 0)?;
        if divisor.is_power_of_two() {
            let (op, operand) = match op {
                BinaryOp::UDiv => (BinaryOp::LShr, divisor.trailing_zeros().into()),
                _ => (BinaryOp::And, divisor - 1),
            };
            let operand = self.constant(width, operand);
            let result = self.binary(op, a, operand);
            return Some(self.by(Rule::PowerOfTwo, result));
        }
        let (quotient, remainder) = self.divide(a, Signedness::Unsigned, divisor)?;
        Some(if op == BinaryOp::UDiv { quotient } else { remainder })
    }

    pub(super) fn signed_division(&mut self, op: BinaryOp, a: Term, b: Term) -> Option<Term> {
        let is_quotient = op == BinaryOp::SDiv;
        if self.is_non_negative(a) && self.is_non_negative(b) {
            let result =
                self.binary(if is_quotient { BinaryOp::UDiv } else { BinaryOp::URem }, a, b);
            return Some(self.by(Rule::SignedAsUnsigned, result));
        }
        let divisor = self.as_u128(b).filter(|_| self.facts(b).min > 0)?;
        match self.divide(a, Signedness::Signed, divisor) {
            // Rounding toward zero and rounding down agree only where nothing remains.
            Some((quotient, remainder)) if self.is_zero(remainder) => {
                Some(if is_quotient { quotient } else { remainder })
            }
            _ if divisor.is_power_of_two()
                && self.trailing_zeros(a) >= divisor.trailing_zeros() =>
            {
                let width = self.width(a);
                let amount = self.constant(width, divisor.trailing_zeros().into());
                let result = match op {
                    BinaryOp::SDiv => self.binary(BinaryOp::AShr, a, amount),
                    _ => self.constant(width, 0),
                };
                Some(self.by(Rule::PowerOfTwo, result))
            }
            _ => None,
        }
    }

    /// The quotient, rounded down, and the remainder, if `term` is a multiple of `divisor` plus
    /// something smaller than it.
    fn divide(
        &mut self,
        term: Term,
        signedness: Signedness,
        divisor: u128,
    ) -> Option<(Term, Term)> {
        let (width, divisor) = (self.width(term), i128::try_from(divisor).ok()?);
        let sum = self.integral(term, signedness, Cond::TRUE)?;
        let (multiples, others) =
            sum.addends.iter().copied().partition(|addend| addend.1 % divisor == 0);
        let remainder = Integral { constant: sum.constant.rem_euclid(divisor), addends: others };
        let (low, high) = self.integral_bounds(&remainder, Cond::TRUE)?;
        if low < 0 || high >= divisor {
            return None;
        }
        let mut quotient =
            Integral { constant: sum.constant.div_euclid(divisor), addends: multiples };
        quotient.addends.iter_mut().for_each(|addend| addend.1 /= divisor);
        let both = (self.term_of(&quotient.modulo(width)), self.term_of(&remainder.modulo(width)));
        Some(self.by(Rule::ExactDivision, both))
    }

    pub(crate) fn is_non_negative(&self, term: Term) -> bool {
        self.facts(term).min >= 0
    }
}
