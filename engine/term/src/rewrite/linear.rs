//! The linear normal form: a constant plus multiples of other terms.

use std::rc::Rc;

use membound_ops::{BinaryOp, Signedness, mask, sign_extend};
use smallvec::{SmallVec, smallvec};

use crate::facts::window;
use crate::manager::Shape;
use crate::transfer::linear_bounds;
use crate::{Cond, Node, Rule, Term, Terms};

/// Longer sums nest, so that a chain of additions costs linear time.
const ADDENDS: usize = 16;

/// A sum modulo 2^width.
#[derive(Clone)]
pub(crate) struct Linear {
    pub width: u32,
    pub constant: u128,
    /// Sorted by term; no coefficient is zero.
    pub addends: SmallVec<[(Term, u128); 4]>,
}

/// A sum over the integers, in which each term stands for the one in its `Facts::integers`.
#[derive(Clone)]
pub(crate) struct Integral {
    pub constant: i128,
    pub addends: SmallVec<[(Term, i128); 4]>,
}

fn gcd(a: u128, b: u128) -> u128 {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl Linear {
    pub fn constant(width: u32, constant: u128) -> Self {
        Self { width, constant: constant & mask(width), addends: SmallVec::new() }
    }

    fn atom(width: u32, term: Term) -> Self {
        Self { width, constant: 0, addends: smallvec![(term, 1)] }
    }

    /// `self + other * factor`.
    pub fn plus(mut self, other: &Self, factor: u128) -> Self {
        let all = mask(self.width);
        self.constant = self.constant.wrapping_add(other.constant.wrapping_mul(factor)) & all;
        for &(term, coefficient) in &other.addends {
            let scaled = coefficient.wrapping_mul(factor) & all;
            match self.addends.binary_search_by_key(&term, |addend| addend.0) {
                Ok(at) => self.addends[at].1 = self.addends[at].1.wrapping_add(scaled) & all,
                Err(at) => self.addends.insert(at, (term, scaled)),
            }
        }
        self.addends.retain(|addend| addend.1 != 0);
        self
    }

    fn times(&self, factor: u128) -> Self {
        Self::constant(self.width, 0).plus(self, factor)
    }
}

impl Integral {
    pub fn minus(mut self, other: &Self) -> Option<Self> {
        self.constant = self.constant.checked_sub(other.constant)?;
        for &(term, coefficient) in &other.addends {
            match self.addends.binary_search_by_key(&term, |addend| addend.0) {
                Ok(at) => self.addends[at].1 = self.addends[at].1.checked_sub(coefficient)?,
                Err(at) => self.addends.insert(at, (term, coefficient.checked_neg()?)),
            }
        }
        self.addends.retain(|addend| addend.1 != 0);
        Some(self)
    }

    /// The greatest common divisor of the coefficients.
    pub fn stride(&self) -> u128 {
        self.addends.iter().fold(0, |stride, addend| gcd(stride, addend.1.unsigned_abs()))
    }

    pub fn modulo(&self, width: u32) -> Linear {
        let addends = self.addends.iter().map(|&(term, factor)| (term, factor as u128)).collect();
        Linear { width, constant: self.constant as u128, addends }.times(1)
    }
}

impl Terms {
    /// `term`, of at most 128 bits, as a sum.
    pub(crate) fn linear(&mut self, term: Term) -> Linear {
        let width = self.width(term);
        match *self.node(term) {
            Node::Constant(ref bits) => Linear::constant(width, bits.low_u128()),
            Node::Sum(constant, ref addends) => {
                Linear { width, constant, addends: SmallVec::from_slice(addends) }
            }
            // !x is -1 - x.
            Node::Xor(constant, ref operands) if constant == mask(width) && operands.len() == 1 => {
                let operand = self.linear(operands[0]);
                Linear::constant(width, constant).plus(&operand, u128::MAX)
            }
            Node::Concat(ref pieces) if self.is_constant(pieces[0]) => {
                let pieces = Rc::clone(pieces);
                self.linear_of_shifted(width, &pieces)
            }
            _ => Linear::atom(width, term),
        }
    }

    /// Of pieces above a constant: a shift to the left is a multiplication.
    fn linear_of_shifted(&mut self, width: u32, pieces: &[Term]) -> Linear {
        let (low, shift) = (self.facts(pieces[0]).low, self.width(pieces[0]));
        let upper = self.join(&pieces[1..]);
        // The bits that the shift drops may be anything, so the term they came from serves.
        let shifted = match *self.node(upper) {
            Node::Extract(whole, from) if self.width(whole) == width && from == 0 => whole,
            Node::Extract(whole, from)
                if self.width(whole) == width
                    && from == shift
                    && self.trailing_zeros(whole) >= shift =>
            {
                return Linear::constant(width, low).plus(&self.linear(whole), 1);
            }
            Node::SignExtend(inner) => self.sign_extend(inner, width),
            _ => self.zero_extend(upper, width),
        };
        Linear::constant(width, low).plus(&self.linear(shifted), 1 << shift)
    }

    /// The sum that equals `term`'s signed or unsigned value wherever `guard` holds, if ranges
    /// show that it does not wrap.
    pub(crate) fn integral(
        &mut self,
        term: Term,
        signedness: Signedness,
        guard: Cond,
    ) -> Option<Integral> {
        let Linear { width, constant, addends } = self.linear(term);
        let addends = addends.iter().map(|&(term, factor)| (term, sign_extend(factor, width)));
        let mut sum =
            Integral { constant: sign_extend(constant, width), addends: addends.collect() };
        let (low, high) = self.integral_bounds(&sum, guard)?;
        sum.constant = sum.constant.checked_add(window(width, signedness, low, high)?)?;
        Some(sum)
    }

    pub(crate) fn integral_bounds(&mut self, sum: &Integral, guard: Cond) -> Option<(i128, i128)> {
        let addends =
            sum.addends.iter().map(|&(term, factor)| (self.facts_under(term, guard), factor));
        linear_bounds(sum.constant, addends)
    }

    /// `a + b` or `a - b`.
    pub(super) fn sum(&mut self, op: BinaryOp, a: Term, b: Term) -> Term {
        let width = self.width(a);
        let sign = if op == BinaryOp::Sub { u128::MAX } else { 1 };
        let (mut left, mut right) = (self.linear(a), self.linear(b));
        let mut sum = left.clone().plus(&right, sign);
        while sum.addends.len() > ADDENDS {
            if left.addends.len() >= right.addends.len() {
                left = Linear::atom(width, a);
            } else {
                right = Linear::atom(width, b);
            }
            sum = left.clone().plus(&right, sign);
        }
        self.term_of(&sum)
    }

    pub(super) fn scale(&mut self, term: Term, factor: u128) -> Term {
        let product = self.linear(term).times(factor);
        self.term_of(&product)
    }

    pub(crate) fn weighted_sum(
        &mut self,
        width: u32,
        constant: u128,
        addends: impl Iterator<Item = (Term, u128)>,
    ) -> Term {
        let mut sum = Linear::constant(width, constant);
        for (term, coefficient) in addends {
            let mut addend = self.linear(term);
            if sum.addends.len() + addend.addends.len() > ADDENDS && !self.is_constant(term) {
                addend = Linear::atom(width, term);
            }
            sum = sum.plus(&addend, coefficient);
        }
        self.term_of(&sum)
    }

    pub(crate) fn term_of(&mut self, sum: &Linear) -> Term {
        let width = sum.width;
        let result = match (sum.constant, &sum.addends[..]) {
            (constant, []) => self.constant(width, constant),
            (0, &[(term, 1)]) => term,
            (constant, &[(term, coefficient)]) if self.is_mappable(term) => {
                let on_leaf = |terms: &mut Self, leaf| {
                    terms.weighted_sum(width, constant, [(leaf, coefficient)].into_iter())
                };
                self.map_cases(term, on_leaf).expect("it is mappable")
            }
            (0, &[(term, coefficient)]) if coefficient.is_power_of_two() => {
                self.shift_left(term, coefficient.trailing_zeros())
            }
            (constant, addends) => self
                .sum_of_constant_cases(sum)
                .unwrap_or_else(|| self.intern(width, Node::Sum(constant, addends.into()))),
        };
        self.by(Rule::LinearSum, result)
    }

    /// What remains of two addresses when their base has cancelled.
    fn sum_of_constant_cases(&mut self, sum: &Linear) -> Option<Term> {
        let &[(a, a_factor), (b, b_factor)] = &sum.addends[..] else { return None };
        if self.shape(a) != Shape::ConstantCases || self.shape(b) != Shape::ConstantCases {
            return None;
        }
        self.map_constant_pairs(a, b, |terms, a, b| {
            terms.weighted_sum(sum.width, sum.constant, [(a, a_factor), (b, b_factor)].into_iter())
        })
    }
}
