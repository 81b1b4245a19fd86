//! That a term lies in an interval, peeled down to a test of the innermost subject.

use std::rc::Rc;

use membound_ops::{BinaryOp, Comparison, Signedness, mask, sign_extend};

use super::linear::Linear;
use crate::facts::signed_limits;
use crate::manager::Shape;
use crate::node::{EQUAL, GREATER, LESS};
use crate::{Cond, Node, Rule, Term, Terms};

impl Terms {
    /// That `term`, of at most 128 bits, lies in `low..=high` as an unsigned number.
    pub fn within(&mut self, term: Term, low: u128, high: u128) -> Cond {
        let (width, facts) = (self.width(term), self.facts(term));
        let (low, high) = (low.max(facts.low), high.min(facts.high));
        let between_signs = facts.min < 0
            && facts.max >= 0
            && low > facts.max as u128
            && high < facts.min as u128 & mask(width);
        if low > high || between_signs || (low == high && !facts.admits(width, low)) {
            return self.by(Rule::CompareByFacts, Cond::FALSE);
        }
        if (low, high) == (facts.low, facts.high) {
            return self.by(Rule::CompareByFacts, Cond::TRUE);
        }
        if self.is_input(term) {
            return self.unpeeled(term, low, high);
        }
        self.caches.intervals.get(&(term, low, high)).unwrap_or_else(|| {
            let peeled = self.peel(term, low, high);
            let result = peeled.unwrap_or_else(|| self.unpeeled(term, low, high));
            self.caches.intervals.put((term, low, high), result)
        })
    }

    /// The same for a signed number.
    pub(crate) fn within_signed(&mut self, term: Term, min: i128, max: i128) -> Cond {
        let facts = self.facts(term);
        if min <= facts.min && facts.max <= max {
            return self.by(Rule::CompareByFacts, Cond::TRUE);
        }
        let (least, greatest) = signed_limits(self.width(term));
        let (min, max) = (min.max(least), max.min(greatest));
        if min > max { Cond::FALSE } else { self.within_cycle(term, min as u128, max as u128) }
    }

    /// That `term` is met when counting from `first` to `last`, modulo its width.
    fn within_cycle(&mut self, term: Term, first: u128, last: u128) -> Cond {
        let all = mask(self.width(term));
        let (first, last) = (first & all, last & all);
        if first <= last {
            self.within(term, first, last)
        } else {
            !self.within(term, last + 1, first - 1)
        }
    }

    fn unpeeled(&mut self, term: Term, low: u128, high: u128) -> Cond {
        let (width, facts) = (self.width(term), *self.facts(term));
        if facts.high <= u64::MAX.into() {
            return self.atom(term, low, high);
        }
        let mut ordered = |bound, first, last| {
            let bound = self.constant(width, bound);
            let order = self.order(Signedness::Unsigned, term, bound);
            self.atom(order, first, last)
        };
        let from_below = if low > facts.low { ordered(low, EQUAL, GREATER) } else { Cond::TRUE };
        let from_above = if high < facts.high { ordered(high, LESS, EQUAL) } else { Cond::TRUE };
        self.and(from_below, from_above)
    }

    /// For an interval that is part of the term's range.
    fn peel(&mut self, term: Term, low: u128, high: u128) -> Option<Cond> {
        let is_nested = self.shape(term) == Shape::NestedConstantCases;
        if self.is_mappable(term) || is_nested && !self.is_circuit() {
            let cases = self.own_cases(term);
            let result = self.any_case(&cases, |terms, leaf| terms.within(leaf, low, high));
            return Some(self.by(Rule::CompareCases, result));
        }
        if let Some(result) = self.invert(term, low, high) {
            return Some(self.by(Rule::PeelComparison, result));
        }
        if let Some(pieces) = self.simple_pieces(term) {
            let result = self.within_pieces(&pieces, low, high);
            return Some(self.by(Rule::SplitComparison, result));
        }
        let input = self.small_input(term).filter(|_| !self.is_circuit())?;
        let table = self.table(term, input)?;
        let result =
            self.atom_by_value(input, table.iter().map(|value| (low..=high).contains(value)))?;
        Some(self.by(Rule::Tabulate, result))
    }

    fn invert(&mut self, term: Term, low: u128, high: u128) -> Option<Cond> {
        let width = self.width(term);
        if self.involves_wide(term) {
            return None;
        }
        match *self.node(term) {
            Node::Sum(..) => self.invert_sum(term, low, high),
            Node::SignExtend(inner) => {
                let (first, last) = (sign_extend(low, width), sign_extend(high, width));
                Some(if first <= last {
                    self.within_signed(inner, first, last)
                } else {
                    !self.within_signed(inner, last + 1, first - 1)
                })
            }
            // All higher bits are known, so this is a division.
            Node::Extract(whole, from) => {
                let above = mask(self.width(whole)) & !mask(from + width);
                let facts = self.facts(whole);
                let (known, top) = (facts.known(), facts.ones & above);
                (known & above == above)
                    .then(|| self.within(whole, top | low << from, top | high << from | mask(from)))
            }
            Node::Binary(BinaryOp::UDiv, dividend, divisor) => {
                let divisor = self.as_u128(divisor).filter(|&divisor| divisor != 0)?;
                let last = high.saturating_mul(divisor).saturating_add(divisor - 1);
                Some(self.within(dividend, low.checked_mul(divisor)?, last))
            }
            Node::Xor(constant, ref operands) => match operands[..] {
                [only] if constant == mask(width) => {
                    Some(self.within(only, high ^ constant, low ^ constant))
                }
                [only] if low == high => Some(self.within(only, low ^ constant, low ^ constant)),
                [a, b] if low == high && low == constant => {
                    Some(self.compare(Comparison::Eq, a, b))
                }
                _ => None,
            },
            _ => None,
        }
    }

    fn invert_sum(&mut self, term: Term, low: u128, high: u128) -> Option<Cond> {
        let sum = self.linear(term);
        let minus_one = mask(sum.width);
        let (first, last) = (low.wrapping_sub(sum.constant), high.wrapping_sub(sum.constant));
        match sum.addends[..] {
            [(only, 1)] => return Some(self.within_cycle(only, first, last)),
            [(only, factor)] if factor == minus_one => {
                return Some(self.within_cycle(only, last.wrapping_neg(), first.wrapping_neg()));
            }
            [(only, _)] => {
                if let Some(result) = self.invert_multiple(term, only, low, high) {
                    return Some(result);
                }
            }
            [(a, 1), (b, factor)] | [(b, factor), (a, 1)]
                if factor == minus_one && low == high && low == sum.constant =>
            {
                return Some(self.compare_directly(Comparison::Eq, a, b));
            }
            _ => {}
        }
        // Sums that differ only in their constant share a subject.
        let rest = (sum.constant != 0).then(|| self.term_of(&Linear { constant: 0, ..sum }))?;
        Some(self.within_cycle(rest, first, last))
    }

    /// For `term = constant + factor * operand`, where that does not wrap.
    fn invert_multiple(
        &mut self,
        term: Term,
        operand: Term,
        low: u128,
        high: u128,
    ) -> Option<Cond> {
        let sum = self.integral(term, Signedness::Unsigned, Cond::TRUE)?;
        let offset = |bound: u128| i128::try_from(bound).ok()?.checked_sub(sum.constant);
        let (mut low, mut high, mut factor) = (offset(low)?, offset(high)?, sum.addends[0].1);
        if factor < 0 {
            (low, high, factor) = (high.checked_neg()?, low.checked_neg()?, factor.checked_neg()?);
        }
        let (least, greatest) = self.facts(operand).integers()?;
        let first = least.max(low.div_euclid(factor) + i128::from(low % factor != 0));
        let last = greatest.min(high.div_euclid(factor));
        Some(if first > last {
            Cond::FALSE
        } else {
            self.within_cycle(operand, first as u128, last as u128)
        })
    }

    /// Those of a concatenation, if they make good subjects: there is just one, or each is an input
    /// or depends on one small input.
    pub(super) fn simple_pieces(&self, term: Term) -> Option<Rc<[Term]>> {
        let Node::Concat(pieces) = self.node(term) else { return None };
        let mut symbolic = pieces.iter().filter(|&&piece| !self.is_constant(piece));
        let is_simple = |&piece: &Term| {
            self.is_input(piece) || self.is_constant_set(piece) || self.small_input(piece).is_some()
        };
        (symbolic.clone().count() <= 1 || symbolic.all(is_simple)).then(|| pieces.clone())
    }

    /// As one compares words in a dictionary.
    fn within_pieces(&mut self, pieces: &[Term], low: u128, high: u128) -> Cond {
        let (&top, below) = pieces.split_last().expect("a concatenation has pieces");
        if below.is_empty() {
            return self.within(top, low, high);
        }
        let shift: u32 = below.iter().map(|&piece| self.width(piece)).sum();
        let (first, last, all) = (low >> shift, high >> shift, mask(shift));
        let rest = |terms: &mut Self, low, high| match (low, high) == (0, all) {
            true => Cond::TRUE,
            false => terms.within_pieces(below, low, high),
        };
        if first == last {
            let at_first = self.within(top, first, first);
            let at_first_rest = rest(self, low & all, high & all);
            return self.and(at_first, at_first_rest);
        }
        let (mut ends, mut inner) = (Cond::FALSE, (first + 1, last - 1));
        for (value, below) in
            [(first, rest(self, low & all, all)), (last, rest(self, 0, high & all))]
        {
            if below == Cond::TRUE {
                *if value == first { &mut inner.0 } else { &mut inner.1 } = value;
            } else if below != Cond::FALSE {
                let at_end = self.within(top, value, value);
                let at_end = self.and(at_end, below);
                ends = self.or(ends, at_end);
            }
        }
        let inner = self.within(top, inner.0, inner.1);
        self.or(inner, ends)
    }
}
