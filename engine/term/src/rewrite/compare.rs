//! Comparisons of two terms.

use membound_ops::{Comparison, Signedness, mask, sign_extend};

use super::linear::{Integral, Linear};
use crate::facts::window;
use crate::node::{EQUAL, GREATER, LESS};
use crate::{Cond, Node, Rule, Term, Terms};

/// The most pairs of cases to compare: of constants, with a constant on one side, and of any leaves.
const CONSTANT_PAIRS: usize = 1024;
const HALF_CONSTANT_PAIRS: usize = 64;
const SYMBOLIC_PAIRS: usize = 16;

/// The values of `Node::Order` at which a comparison other than `Ne` holds.
pub(crate) fn outcomes(comparison: Comparison) -> (Signedness, u128, u128) {
    match comparison {
        Comparison::Eq | Comparison::Ne => (Signedness::Unsigned, EQUAL, EQUAL),
        Comparison::ULt => (Signedness::Unsigned, LESS, LESS),
        Comparison::ULe => (Signedness::Unsigned, LESS, EQUAL),
        Comparison::SLt => (Signedness::Signed, LESS, LESS),
        Comparison::SLe => (Signedness::Signed, LESS, EQUAL),
    }
}

/// The inverse of [`outcomes`].
fn comparison_of(signedness: Signedness, first: u128, last: u128) -> Comparison {
    match (signedness, first, last) {
        (_, EQUAL, _) => Comparison::Eq,
        (Signedness::Unsigned, _, LESS) => Comparison::ULt,
        (Signedness::Unsigned, ..) => Comparison::ULe,
        (Signedness::Signed, _, LESS) => Comparison::SLt,
        (Signedness::Signed, ..) => Comparison::SLe,
    }
}

impl Terms {
    pub fn non_zero(&mut self, term: Term) -> Cond {
        let zero = self.constant(self.width(term), 0);
        self.compare(Comparison::Ne, term, zero)
    }

    pub fn compare(&mut self, comparison: Comparison, a: Term, b: Term) -> Cond {
        assert_eq!(self.width(a), self.width(b), "the operands of {comparison:?} differ in width");
        if let (Some(a), Some(b)) = (self.as_bits(a), self.as_bits(b)) {
            return self.by(Rule::FoldConstants, comparison.on_bits(a, b).into());
        }
        if comparison == Comparison::Ne {
            return !self.compare(Comparison::Eq, a, b);
        }
        self.caches.comparisons.get(&(comparison, a, b)).unwrap_or_else(|| {
            let cancelled = self.cancel(comparison, a, b, Cond::TRUE);
            let result = cancelled.unwrap_or_else(|| self.compare_directly(comparison, a, b));
            self.caches.comparisons.put((comparison, a, b), result)
        })
    }

    /// Without looking for addends to cancel. Not for `Ne`.
    pub(super) fn compare_directly(&mut self, comparison: Comparison, a: Term, b: Term) -> Cond {
        let (signedness, first, last) = outcomes(comparison);
        if a == b {
            return self.by(Rule::Identity, Cond::from(last == EQUAL));
        }
        if self.width(a) <= 128 {
            if let Some(outcome) = self.facts(a).compare(comparison, self.facts(b)) {
                return self.by(Rule::CompareByFacts, outcome.into());
            }
            if signedness == Signedness::Signed
                && self.is_non_negative(a)
                && self.is_non_negative(b)
            {
                let unsigned = comparison_of(Signedness::Unsigned, first, last);
                let result = self.compare_directly(unsigned, a, b);
                return self.by(Rule::SignedAsUnsigned, result);
            }
            if let Some(result) = self.compare_with_constant(comparison, a, b) {
                return result;
            }
        }
        let simpler = self.compare_cases(comparison, a, b);
        let simpler = simpler.or_else(|| self.tabulate(comparison, a, b));
        let simpler = simpler.or_else(|| self.compare_extended(comparison, a, b));
        simpler.unwrap_or_else(|| {
            let order = self.order(signedness, a.min(b), a.max(b));
            let (first, last) =
                if a < b { (first, last) } else { (GREATER - last, GREATER - first) };
            self.atom(order, first, last)
        })
    }

    fn compare_with_constant(&mut self, comparison: Comparison, a: Term, b: Term) -> Option<Cond> {
        let signed = |value| sign_extend(value, self.width(a));
        Some(match (comparison, self.as_u128(a), self.as_u128(b)) {
            (_, None, None) => return None,
            (Comparison::ULt, _, Some(bound)) => !self.within(a, bound, u128::MAX),
            (Comparison::ULe, _, Some(bound)) => self.within(a, 0, bound),
            (Comparison::SLt, _, Some(bound)) => !self.within_signed(a, signed(bound), i128::MAX),
            (Comparison::SLe, _, Some(bound)) => self.within_signed(a, i128::MIN, signed(bound)),
            (Comparison::Eq | Comparison::Ne, _, Some(value)) => self.within(a, value, value),
            (Comparison::ULt, Some(bound), _) => !self.within(b, 0, bound),
            (Comparison::ULe, Some(bound), _) => self.within(b, bound, u128::MAX),
            (Comparison::SLt, Some(bound), _) => !self.within_signed(b, i128::MIN, signed(bound)),
            (Comparison::SLe, Some(bound), _) => self.within_signed(b, signed(bound), i128::MAX),
            (Comparison::Eq | Comparison::Ne, Some(value), _) => self.within(b, value, value),
        })
    }

    fn compare_cases(&mut self, comparison: Comparison, a: Term, b: Term) -> Option<Cond> {
        let is_flat = |term| self.is_mappable(term) || !matches!(self.node(term), Node::Cases(_));
        if !(is_flat(a) && is_flat(b) && (self.is_mappable(a) || self.is_mappable(b))) {
            return None;
        }
        let is_part = |whole: Term, part| self.node(whole).operands().contains(&part);
        if self.is_sample(a) && self.is_sample(b) && !is_part(a, b) && !is_part(b, a) {
            return None;
        }
        let limit = match (self.is_constant_set(a), self.is_constant_set(b)) {
            (true, true) => CONSTANT_PAIRS * self.room_for_cases().pow(2),
            (true, false) | (false, true) => HALF_CONSTANT_PAIRS,
            // Cases on the same conditions pair off however many they are.
            _ => SYMBOLIC_PAIRS.max(self.case_count(a).min(self.case_count(b))),
        };
        self.any_pair(a, b, limit, |terms, a, b| terms.compare(comparison, a, b))
    }

    fn tabulate(&mut self, comparison: Comparison, a: Term, b: Term) -> Option<Cond> {
        (!self.is_circuit()).then_some(())?;
        let input = self.small_input(a).filter(|&input| self.small_input(b) == Some(input))?;
        let (width, left, right) = (self.width(a), self.table(a, input)?, self.table(b, input)?);
        let outcomes =
            left.iter().zip(right.iter()).map(|(&a, &b)| comparison.on_u128(width, a, b));
        let result = self.atom_by_value(input, outcomes)?;
        Some(self.by(Rule::Tabulate, result))
    }

    /// Two terms that were extended alike compare as they did before.
    fn compare_extended(&mut self, comparison: Comparison, a: Term, b: Term) -> Option<Cond> {
        let (_, first, last) = outcomes(comparison);
        let (comparison, a, b) = match (self.node(a), self.node(b)) {
            (&Node::SignExtend(a), &Node::SignExtend(b)) if self.width(a) == self.width(b) => {
                (comparison, a, b)
            }
            (Node::Concat(left), Node::Concat(right)) if left.last() == right.last() => {
                let width = self.width(a) - self.width(*left.last()?);
                let unsigned = comparison_of(Signedness::Unsigned, first, last);
                (unsigned, self.extract(a, 0, width), self.extract(b, 0, width))
            }
            _ => return None,
        };
        let result = self.compare(comparison, a, b);
        Some(self.by(Rule::CancelCommon, result))
    }

    /// A simpler comparison that agrees wherever `guard` holds, if the sides have addends or a
    /// factor in common. Not for `Ne`.
    pub(crate) fn cancel(
        &mut self,
        comparison: Comparison,
        a: Term,
        b: Term,
        guard: Cond,
    ) -> Option<Cond> {
        let is_sum = |term| match self.node(term) {
            Node::Concat(pieces) => self.is_constant(pieces[0]),
            node => matches!(node, Node::Sum(..)),
        };
        if self.width(a) > 128
            || self.is_constant(a)
            || self.is_constant(b)
            || !(is_sum(a) || is_sum(b))
        {
            return None;
        }
        let exactly = self.cancel_integers(comparison, a, b, guard);
        let result = exactly.or_else(|| self.cancel_modular(comparison, a, b))?;
        Some(self.by(Rule::CancelCommon, result))
    }

    /// Where neither side wraps, the comparison is that of their difference with zero.
    fn cancel_integers(
        &mut self,
        comparison: Comparison,
        a: Term,
        b: Term,
        guard: Cond,
    ) -> Option<Cond> {
        let (width, (signedness, first, mut last)) = (self.width(a), outcomes(comparison));
        let (left, right) =
            (self.integral(a, signedness, guard)?, self.integral(b, signedness, guard)?);
        let mut difference = left.clone().minus(&right)?;
        let (low, high) = self.integral_bounds(&difference, guard)?;
        let outcome = |difference: i128| (difference.signum() + 1) as u128;
        if outcome(high) < first || outcome(low) > last {
            return Some(Cond::FALSE);
        } else if first <= outcome(low) && outcome(high) <= last {
            return Some(Cond::TRUE);
        }

        let mut simpler = difference.addends.len() < left.addends.len() + right.addends.len()
            || (left.constant != 0 && right.constant != 0);
        let stride = i128::try_from(difference.stride()).ok()?;
        if stride > 1 && difference.constant % stride == 0 {
            difference.constant /= stride;
            difference.addends.iter_mut().for_each(|addend| addend.1 /= stride);
            simpler = true;
        }
        // `x + 1 <= y` is `x < y`, and `x < y + 1` is `x <= y`.
        if let (LESS, EQUAL, 1) | (LESS, LESS, -1) = (first, last, difference.constant) {
            (last, difference.constant, simpler) = (EQUAL - last, 0, true);
        }
        if !simpler {
            return None;
        }

        let mut left = Integral { constant: difference.constant.max(0), ..difference.clone() };
        left.addends.retain(|addend| addend.1 > 0);
        let right = left.clone().minus(&difference)?;
        let bounds = [self.integral_bounds(&left, guard)?, self.integral_bounds(&right, guard)?];
        let signedness = [signedness, Signedness::Unsigned].into_iter().find(|&signedness| {
            bounds.iter().all(|&(low, high)| window(width, signedness, low, high) == Some(0))
        })?;
        let (left, right) = (self.term_of(&left.modulo(width)), self.term_of(&right.modulo(width)));
        Some(self.compare_directly(comparison_of(signedness, first, last), left, right))
    }

    /// Equality survives wrapping.
    fn cancel_modular(&mut self, comparison: Comparison, a: Term, b: Term) -> Option<Cond> {
        if comparison != Comparison::Eq {
            return None;
        }
        let (left, right) = (self.linear(a), self.linear(b));
        let difference = left.clone().plus(&right, u128::MAX);
        let shares = difference.addends.len() < left.addends.len() + right.addends.len();
        if !shares && (left.constant == 0 || right.constant == 0) {
            return None;
        }
        let mut left = Linear { constant: 0, ..difference.clone() };
        left.addends.retain(|addend| addend.1 <= mask(difference.width - 1));
        if left.addends.is_empty() {
            left.constant = difference.constant;
        }
        let right = left.clone().plus(&difference, u128::MAX);
        let (left, right) = (self.term_of(&left), self.term_of(&right));
        Some(self.compare_directly(Comparison::Eq, left, right))
    }
}
