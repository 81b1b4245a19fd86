//! Overflow tests.

use membound_ops::{Comparison, Overflow, mask, sign_extend};

use crate::facts::signed_limits;
use crate::{Cond, Node, Rule, Term, Terms};

/// The most pairs of constant cases to test.
const PAIRS: usize = 256;

impl Terms {
    pub fn overflows(&mut self, overflow: Overflow, a: Term, b: Term) -> Cond {
        let width = self.width(a);
        assert_eq!(width, self.width(b), "the operands of {overflow:?} differ in width");
        if let (Some(a), Some(b)) = (self.as_bits(a), self.as_bits(b)) {
            return self.by(Rule::FoldConstants, overflow.on_bits(a, b).into());
        }
        let commutes = !matches!(overflow, Overflow::USub | Overflow::SSub);
        let swap = commutes && (self.is_constant(a), a) > (self.is_constant(b), b);
        let (a, b) = if swap { (b, a) } else { (a, b) };
        if width <= 128 {
            if let Some(outcome) = self.facts(a).overflows(overflow, width, self.facts(b)) {
                return self.by(Rule::OverflowByFacts, outcome.into());
            }
            if let Some(result) = self.overflow_as_comparison(overflow, a, b) {
                return self.by(Rule::OverflowAsComparison, result);
            }
            if (self.is_constant_set(a) || self.is_constant_set(b))
                && let Some(result) =
                    self.any_pair(a, b, PAIRS * self.room_for_cases().pow(2), |terms, a, b| {
                        terms.overflows(overflow, a, b)
                    })
            {
                return result;
            }
        }
        if overflow == Overflow::UAdd {
            let sum = self.add(a, b);
            let result = self.compare(Comparison::ULt, sum, a);
            return self.by(Rule::OverflowAsComparison, result);
        }
        let predicate = self.intern(1, Node::Overflows(overflow, a, b));
        self.within(predicate, 1, 1)
    }

    /// Always succeeds if an operand is constant.
    fn overflow_as_comparison(&mut self, overflow: Overflow, a: Term, b: Term) -> Option<Cond> {
        let width = self.width(a);
        let (least, greatest) = signed_limits(width);
        if overflow == Overflow::USub {
            return Some(self.compare(Comparison::ULt, a, b));
        }
        if let Some(minuend) = self.as_u128(a).map(|value| sign_extend(value, width)) {
            let (min, max) = (minuend.saturating_sub(greatest), minuend.saturating_sub(least));
            return Some(!self.within_signed(b, min, max));
        }
        let constant = self.as_u128(b)?;
        let (min, max) = match (overflow, sign_extend(constant, width)) {
            (_, 0) => return Some(Cond::FALSE),
            (Overflow::UAdd, _) => return Some(!self.within(a, 0, mask(width) - constant)),
            (Overflow::UMul, _) => return Some(!self.within(a, 0, mask(width) / constant)),
            (Overflow::SAdd, n) => (least.saturating_sub(n), greatest.saturating_sub(n)),
            (Overflow::SSub, n) => (least.saturating_add(n), greatest.saturating_add(n)),
            (_, n) if n > 0 => (least / n, greatest / n),
            (_, n) => (greatest / n, least.saturating_div(n)),
        };
        Some(!self.within_signed(a, min, max))
    }
}
