//! Extraction, concatenation and extension.

use std::rc::Rc;

use membound_ops::mask;
use smallvec::SmallVec;

use super::Operation;
use crate::{Node, Rule, Term, Terms};

const LISTED_COMBINATIONS: usize = 8;

type Pieces = SmallVec<[Term; 8]>;

impl Terms {
    /// `width` bits of `term`, from bit `low` up.
    pub fn extract(&mut self, term: Term, low: u32, width: u32) -> Term {
        assert!(width > 0 && low + width <= self.width(term), "an extract lies within its term");
        if width == self.width(term) {
            return term;
        }
        if let Some(bits) = self.as_bits(term) {
            let result = self.bits(bits.extract(low, width));
            return self.by(Rule::FoldConstants, result);
        }
        self.cached(Operation::Extract(low, width), term, term, |terms| {
            if let Some(result) = terms.extract_through(term, low, width) {
                return terms.by(Rule::ExtractThrough, result);
            }
            let mapped = terms.map_cases(term, |terms, leaf| terms.extract(leaf, low, width));
            mapped.unwrap_or_else(|| terms.intern(width, Node::Extract(term, low)))
        })
    }

    /// Never goes into arithmetic, whose bytes could then not be put together again.
    fn extract_through(&mut self, term: Term, low: u32, width: u32) -> Option<Term> {
        match *self.node(term) {
            Node::Extract(whole, from) => Some(self.extract(whole, from + low, width)),
            Node::SignExtend(inner) if low + width <= self.width(inner) => {
                Some(self.extract(inner, low, width))
            }
            Node::SignExtend(inner) if low == 0 => Some(self.sign_extend(inner, width)),
            Node::Concat(ref pieces) => {
                let (mut parts, mut start) = (Pieces::new(), 0);
                for &piece in Rc::clone(pieces).iter() {
                    let end = start + self.width(piece);
                    let (from, to) = (start.max(low), end.min(low + width));
                    if from < to {
                        parts.push(self.extract(piece, from - start, to - from));
                    }
                    start = end;
                }
                Some(self.join(&parts))
            }
            _ => None,
        }
    }

    pub fn concat(&mut self, high: Term, low: Term) -> Term {
        if let (Some(high), Some(low)) = (self.as_bits(high), self.as_bits(low)) {
            let result = self.bits(high.concat(low));
            return self.by(Rule::FoldConstants, result);
        }
        self.cached(Operation::Concat, high, low, |terms| {
            let mapped = terms.map_related_pairs(high, low, Self::concat);
            mapped.unwrap_or_else(|| terms.join(&[low, high]))
        })
    }

    pub fn zero_extend(&mut self, term: Term, width: u32) -> Term {
        assert!(width >= self.width(term), "an extension does not shrink");
        if width == self.width(term) {
            return term;
        }
        let zeros = self.constant(width - self.width(term), 0);
        self.concat(zeros, term)
    }

    pub fn sign_extend(&mut self, term: Term, width: u32) -> Term {
        assert!(width >= self.width(term), "an extension does not shrink");
        let simpler = match *self.node(term) {
            _ if width == self.width(term) => return term,
            Node::Constant(ref bits) => {
                let result = self.bits(bits.sign_extend(width));
                return self.by(Rule::FoldConstants, result);
            }
            Node::SignExtend(inner) => self.sign_extend(inner, width),
            _ if self.is_non_negative(term) => self.zero_extend(term, width),
            Node::Extract(whole, 0)
                if self.width(whole) == width && self.fits_signed(whole, term) =>
            {
                whole
            }
            _ => {
                let mapped = self.map_cases(term, |terms, leaf| terms.sign_extend(leaf, width));
                return mapped.unwrap_or_else(|| self.intern(width, Node::SignExtend(term)));
            }
        };
        self.by(Rule::SimplifyExtension, simpler)
    }

    fn fits_signed(&self, whole: Term, part: Term) -> bool {
        let (min, max) = crate::facts::signed_limits(self.width(part));
        self.width(whole) <= 128 && min <= self.facts(whole).min && self.facts(whole).max <= max
    }

    pub(super) fn swap_bytes(&mut self, term: Term) -> Term {
        if let Some(result) = self.map_cases(term, Self::swap_bytes) {
            return result;
        }
        let bytes = (0..self.width(term) / 8).rev().map(|byte| self.extract(term, 8 * byte, 8));
        let bytes: Pieces = bytes.collect();
        let result = self.join(&bytes);
        self.by(Rule::SwapToSlices, result)
    }

    /// The concatenation of `parts`, least significant first.
    pub(crate) fn join(&mut self, parts: &[Term]) -> Term {
        if let [only] = *parts {
            return only;
        }
        if let Some(result) = self.join_cases(parts) {
            return result;
        }
        let mut pieces = Pieces::new();
        for &part in parts {
            match self.node(part) {
                Node::Concat(inner) => {
                    Rc::clone(inner).iter().for_each(|&piece| self.append(&mut pieces, piece));
                }
                _ => self.append(&mut pieces, part),
            }
        }
        if let [only] = pieces[..] {
            return only;
        }
        let width = pieces.iter().map(|&piece| self.width(piece)).sum();
        self.intern(width, Node::Concat(Rc::from(&pieces[..])))
    }

    fn join_cases(&mut self, parts: &[Term]) -> Option<Term> {
        let mut symbolic = (0..parts.len()).filter(|&index| !self.is_constant(parts[index]));
        let first = symbolic.next()?;
        if symbolic.next().is_none() {
            return self.map_cases(parts[first], |terms, leaf| {
                let mut parts = Pieces::from_slice(parts);
                parts[first] = leaf;
                terms.join(&parts)
            });
        }
        if !parts.iter().all(|&part| self.is_constant_set(part)) || self.are_separate_flags(parts) {
            return None;
        }
        let mut above = parts[1..].iter();
        above.try_fold(parts[0], |low, &high| self.map_constant_pairs(high, low, Self::concat))
    }

    /// Whether these are lanes that the solver will have to decide. Their combinations are many, and
    /// nothing would be gained by listing them.
    fn are_separate_flags(&self, parts: &[Term]) -> bool {
        let is_opaque =
            |&&part: &&Term| !self.node(part).conds().into_iter().all(|it| self.is_exact(it));
        let combinations = parts.iter().filter(is_opaque).map(|&part| self.case_count(part));
        self.room_for_cases() == 1
            && combinations.fold(1, usize::saturating_mul) > LISTED_COMBINATIONS
    }

    /// Puts `high` on top of `pieces`, fusing it with those below as far as it goes.
    fn append(&mut self, pieces: &mut Pieces, high: Term) {
        match pieces.last().and_then(|&low| self.fuse_pieces(low, high)) {
            Some(fused) => {
                pieces.pop();
                fused.into_iter().flatten().for_each(|piece| self.append(pieces, piece));
            }
            None => pieces.push(high),
        }
    }

    /// One or two pieces, the lower first, to replace two neighbours.
    fn fuse_pieces(&mut self, low: Term, high: Term) -> Option<[Option<Term>; 2]> {
        let (low_width, high_width) = (self.width(low), self.width(high));
        let (whole, from) = match (self.node(low), self.node(high)) {
            (Node::Constant(low), Node::Constant(high)) => {
                return Some([Some(self.bits(high.concat(low))), None]);
            }
            (&Node::Extract(whole, from), Node::Constant(_)) => {
                let end = from + low_width;
                let count = high_width.min(self.width(whole) - end);
                self.has_bits(whole, end, count, high, 0).then_some(())?;
                let grown = self.extract(whole, from, low_width + count);
                let rest =
                    (count < high_width).then(|| self.extract(high, count, high_width - count));
                return Some(self.by(Rule::RestoreKnownBits, [Some(grown), rest]));
            }
            (Node::Constant(_), &Node::Extract(whole, from)) => {
                let count = low_width.min(from);
                self.has_bits(whole, from - count, count, low, low_width - count).then_some(())?;
                let grown = self.extract(whole, from - count, high_width + count);
                let rest = (count < low_width).then(|| self.extract(low, 0, low_width - count));
                return Some(self.by(Rule::RestoreKnownBits, [rest, Some(grown)]));
            }
            (_, &Node::Extract(whole, from)) => (whole, from.checked_sub(low_width)?),
            _ => return None,
        };
        let adjacent = match self.node(whole) {
            // Its low bits are not an extract of it, but of its operand.
            Node::SignExtend(_) => self.extract(whole, from, low_width) == low,
            _ => *self.node(low) == Node::Extract(whole, from),
        };
        let fused = adjacent.then(|| self.extract(whole, from, low_width + high_width))?;
        Some(self.by(Rule::FuseExtracts, [Some(fused), None]))
    }

    /// Whether `count` bits of `term` from `at` up, at least one, are known to be those of
    /// `constant` from `offset` up.
    fn has_bits(&self, term: Term, at: u32, count: u32, constant: Term, offset: u32) -> bool {
        let facts = self.facts(term);
        count > 0
            && self.width(term) <= 128
            && !facts.known() >> at & mask(count) == 0
            && self.as_bits(constant).is_some_and(|bits| {
                bits.extract(offset, count).low_u128() == facts.ones >> at & mask(count)
            })
    }
}
