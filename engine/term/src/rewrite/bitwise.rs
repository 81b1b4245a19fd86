//! And, or and exclusive or, at up to 128 bits.

use membound_ops::{BinaryOp, mask};
use smallvec::{SmallVec, smallvec};

use super::linear::Linear;
use crate::facts::bit_length;
use crate::{Node, Rule, Term, Terms};

/// The most pieces that a bitwise operation is cut into.
const PIECES: usize = 6;
/// The most masks that are applied case by case.
const MASKS: usize = 4;
/// Longer exclusive ors nest.
const XOR_OPERANDS: usize = 8;

impl Terms {
    pub(super) fn on_single_bits(&mut self, op: BinaryOp, a: Term, b: Term) -> Term {
        let (a, b) = (self.non_zero(a), self.non_zero(b));
        let cond = match op {
            BinaryOp::And | BinaryOp::Mul => self.and(a, b),
            BinaryOp::Or => self.or(a, b),
            _ => self.xor(a, b),
        };
        let bit = self.bit(cond);
        self.by(Rule::BitsAsConditions, bit)
    }

    /// `term & kept`.
    pub(super) fn mask(&mut self, term: Term, kept: u128) -> Option<Term> {
        let width = self.width(term);
        if self.facts(term).possible(width) & !kept == 0 {
            return Some(self.by(Rule::Identity, term));
        }
        if let Some(result) = self.low_bits_of_sum(term, kept) {
            return Some(self.by(Rule::AlignedLowBits, result));
        }
        if let Some(result) = self.high_bits_of_sum(term, kept) {
            return Some(self.by(Rule::AlignedHighBits, result));
        }
        let zero = self.constant(width, 0);
        let result = self.interleave(zero, term, kept)?;
        Some(self.by(Rule::MaskToSlices, result))
    }

    /// A bitwise operation on a word and a mask that has all of its bits or none is a choice.
    pub(super) fn all_or_nothing(&mut self, op: BinaryOp, term: Term, masks: Term) -> Option<Term> {
        let (Node::Cases(cases), width) = (self.node(masks), self.width(masks)) else {
            return None;
        };
        let is_uniform = |value| value == 0 || value == mask(width);
        let suits = matches!(op, BinaryOp::And | BinaryOp::Or | BinaryOp::Xor)
            && (32..=128).contains(&width)
            && cases.iter().all(|case| self.as_u128(case.1).is_some_and(is_uniform));
        suits.then_some(())?;
        let apply = |terms: &mut Self, term, bits| terms.binary(op, term, bits);
        self.map_related_pairs(term, masks, apply)
            .or_else(|| self.map_cases(masks, |terms, bits| apply(terms, term, bits)))
    }

    /// An index into a table that has one of a few sizes: in each case it is some low bits.
    pub(super) fn mask_by_cases(&mut self, term: Term, masks: Term) -> Option<Term> {
        let Node::Cases(cases) = self.node(masks) else { return None };
        let (width, is_few) = (self.width(masks), cases.len() <= MASKS);
        let is_low = |kept: u128| kept == mask(bit_length(kept)) && kept < mask(width);
        (is_few && cases.iter().all(|case| self.as_u128(case.1).is_some_and(is_low)))
            .then_some(())?;
        self.map_cases(masks, |terms, kept| terms.binary(BinaryOp::And, term, kept))
    }

    /// The addends that are multiples of 2^bits, and the others with the constant.
    fn split_aligned(&mut self, term: Term, bits: u32) -> Option<(Linear, Linear)> {
        if !matches!(self.node(term), Node::Sum(..) | Node::Xor(..)) {
            return None;
        }
        let Linear { width, constant, addends } = self.linear(term);
        let (aligned, rest) =
            addends.into_iter().partition(|&(term, coefficient): &(Term, u128)| {
                self.trailing_zeros(term) + coefficient.trailing_zeros() >= bits
            });
        let aligned = Linear { width, constant: constant & !mask(bits), addends: aligned };
        let rest = Linear { width, constant: constant & mask(bits), addends: rest };
        (!aligned.addends.is_empty()).then_some((aligned, rest))
    }

    fn low_bits_of_sum(&mut self, term: Term, kept: u128) -> Option<Term> {
        // An address is often truncated before its alignment is tested.
        let whole = match *self.node(term) {
            Node::Extract(whole, 0) if self.width(whole) <= 128 => whole,
            _ => term,
        };
        let (_, rest) = self.split_aligned(whole, bit_length(kept))?;
        let (rest, width) = (self.term_of(&rest), self.width(term));
        let (rest, kept) = (self.extract(rest, 0, width), self.constant(width, kept));
        Some(self.binary(BinaryOp::And, rest, kept))
    }

    fn high_bits_of_sum(&mut self, term: Term, kept: u128) -> Option<Term> {
        let width = self.width(term);
        let (aligned, rest) = self.split_aligned(term, bit_length(!kept & mask(width)))?;
        let (aligned, rest) = (self.term_of(&aligned), self.term_of(&rest));
        let kept = self.constant(width, kept);
        let rest = self.binary(BinaryOp::And, rest, kept);
        Some(self.add(aligned, rest))
    }

    pub(super) fn bitwise_or(&mut self, a: Term, b: Term) -> Option<Term> {
        let Some(set) = self.as_u128(b) else { return self.disjoint_union(a, b) };
        if set & !self.facts(a).ones == 0 {
            return Some(self.by(Rule::Identity, a));
        }
        let result = self.interleave(b, a, !set)?;
        Some(self.by(Rule::MaskToSlices, result))
    }

    fn disjoint_union(&mut self, a: Term, b: Term) -> Option<Term> {
        let width = self.width(a);
        let (in_a, in_b) = (self.facts(a).possible(width), self.facts(b).possible(width));
        if in_a & in_b != 0 {
            return None;
        }
        // `a` supplies the zeros too, which keeps its own pieces whole.
        let span = mask(bit_length(in_b)) & !mask(in_b.trailing_zeros());
        let result = self.interleave(a, b, if span & in_a == 0 { span } else { in_b })?;
        Some(self.by(Rule::DisjointToSlices, result))
    }

    /// `background` with the bits in `taken` from `source`, if that makes few pieces.
    fn interleave(&mut self, background: Term, source: Term, taken: u128) -> Option<Term> {
        let width = self.width(background);
        let mut runs: SmallVec<[(Term, u32, u32); PIECES]> = SmallVec::new();
        let mut at = 0;
        while at < width {
            let (from, length) = match taken >> at {
                rest if rest & 1 == 1 => (source, rest.trailing_ones()),
                rest => (background, rest.trailing_zeros()),
            };
            if runs.len() == PIECES {
                return None;
            }
            runs.push((from, at, length.min(width - at)));
            at += length;
        }
        let pieces: SmallVec<[Term; PIECES]> =
            runs.into_iter().map(|(from, low, length)| self.extract(from, low, length)).collect();
        Some(self.join(&pieces))
    }

    pub(super) fn bitwise_xor(&mut self, a: Term, b: Term) -> Term {
        if !self.is_constant(b)
            && let Some(result) = self.disjoint_union(a, b)
        {
            return result;
        }
        let (mut left, mut right) = (self.xor_operands(a), self.xor_operands(b));
        let operands = loop {
            let only = |these: &[Term], those: &[Term]| -> SmallVec<[Term; 8]> {
                these.iter().copied().filter(|term| !those.contains(term)).collect()
            };
            let mut operands = only(&left.1, &right.1);
            operands.extend(only(&right.1, &left.1));
            if operands.len() <= XOR_OPERANDS {
                operands.sort_unstable();
                break operands;
            } else if left.1.len() >= right.1.len() {
                left = (0, smallvec![a]);
            } else {
                right = (0, smallvec![b]);
            }
        };
        let result = match (left.0 ^ right.0, &operands[..]) {
            (constant, []) => self.constant(self.width(a), constant),
            (0, &[only]) => only,
            (constant, operands) => {
                self.intern(self.width(a), Node::Xor(constant, operands.into()))
            }
        };
        self.by(Rule::XorSet, result)
    }

    fn xor_operands(&self, term: Term) -> (u128, SmallVec<[Term; 8]>) {
        match self.node(term) {
            Node::Constant(bits) => (bits.low_u128(), SmallVec::new()),
            Node::Xor(constant, operands) => (*constant, SmallVec::from_slice(operands)),
            _ => (0, smallvec![term]),
        }
    }
}
