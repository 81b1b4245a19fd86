//! The constructors. Each rewrites its result, so that callers write the plain formula.

mod arithmetic;
mod bitwise;
mod cases;
mod compare;
mod interval;
mod linear;
mod overflow;
mod rule;
mod sets;
mod slices;

use membound_ops::{BinaryOp, FloatOp, UnaryOp};
use smallvec::SmallVec;

pub(crate) use cases::CaseList;
pub(crate) use compare::outcomes;
pub use rule::Rule;

use crate::manager::Shape;
use crate::{Array, Node, Table, Term, Terms};

/// The key of a cached result, with its operands.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Operation {
    Binary(BinaryOp),
    Extract(u32, u32),
    Concat,
}

impl Terms {
    pub fn add(&mut self, a: Term, b: Term) -> Term {
        self.binary(BinaryOp::Add, a, b)
    }

    pub fn sub(&mut self, a: Term, b: Term) -> Term {
        self.binary(BinaryOp::Sub, a, b)
    }

    /// Flips every bit.
    pub fn not(&mut self, a: Term) -> Term {
        let ones = self.ones(self.width(a));
        self.binary(BinaryOp::Xor, a, ones)
    }

    pub fn binary(&mut self, op: BinaryOp, a: Term, b: Term) -> Term {
        assert_eq!(self.width(a), self.width(b), "the operands of {op:?} differ in width");
        if let (Some(a), Some(b)) = (self.as_bits(a), self.as_bits(b)) {
            let result = self.bits(op.on_bits(a, b));
            return self.by(Rule::FoldConstants, result);
        }
        // Of operands that commute, a constant goes last, and otherwise the newer.
        use BinaryOp::{Add, And, Mul, Or, Xor};
        let commutes = matches!(op, Add | Mul | And | Or | Xor);
        let swap = commutes && (self.is_constant(a), a) > (self.is_constant(b), b);
        let (a, b) = if swap { (b, a) } else { (a, b) };
        if let Some(result) = self.identity(op, a, b) {
            return self.by(Rule::Identity, result);
        }
        self.cached(Operation::Binary(op), a, b, |terms| {
            let rewritten = terms.rewrite_binary(op, a, b);
            rewritten.unwrap_or_else(|| terms.intern(terms.width(a), Node::Binary(op, a, b)))
        })
    }

    /// `x + 0`, `x & x`, `x | !0` and their like.
    fn identity(&mut self, op: BinaryOp, a: Term, b: Term) -> Option<Term> {
        use BinaryOp::*;
        let width = self.width(a);
        let is_ones = |terms: &Self| terms.as_bits(b) == Some(&membound_ops::Bits::ones(width));
        match op {
            Add | Sub | Or | Xor | Shl | LShr | AShr | URem | SRem if self.is_zero(b) => Some(a),
            Mul | And if self.is_zero(b) => Some(b),
            Shl | LShr | AShr | URem | SRem if self.is_zero(a) => Some(a),
            Mul | UDiv if self.as_u128(b) == Some(1) => Some(a),
            SDiv if width > 1 && self.as_u128(b) == Some(1) => Some(a),
            And | Or if a == b => Some(a),
            Sub | Xor if a == b => Some(self.constant(width, 0)),
            And if is_ones(self) => Some(a),
            Or if is_ones(self) => Some(b),
            _ => None,
        }
    }

    fn rewrite_binary(&mut self, op: BinaryOp, a: Term, b: Term) -> Option<Term> {
        use BinaryOp::*;
        if self.width(a) == 1 && matches!(op, Add | Sub | Mul | And | Or | Xor) {
            return Some(self.on_single_bits(op, a, b));
        }
        let apply = |terms: &mut Self, a, b| terms.binary(op, a, b);
        if let Some(result) = self.map_constant_pairs(a, b, apply) {
            return Some(result);
        }
        if let Some(result) =
            self.all_or_nothing(op, a, b).or_else(|| self.all_or_nothing(op, b, a))
        {
            return Some(result);
        }
        match op {
            Shl | LShr | AShr => self.shift(op, a, b),
            _ if self.width(a) > 128 => None,
            Add | Sub => self.map_related_pairs(a, b, apply).or_else(|| Some(self.sum(op, a, b))),
            Mul => Some(self.scale(a, self.as_u128(b)?)),
            UDiv | URem => self.unsigned_division(op, a, b),
            SDiv | SRem => self.signed_division(op, a, b),
            And if self.is_constant(b) => self.mask(a, self.as_u128(b)?),
            And => self.mask_by_cases(a, b).or_else(|| self.mask_by_cases(b, a)),
            Or => self.bitwise_or(a, b),
            Xor => Some(self.bitwise_xor(a, b)),
        }
    }

    pub fn unary(&mut self, op: UnaryOp, a: Term) -> Term {
        let width = self.width(a);
        if let Some(bits) = self.as_bits(a) {
            let result = self.bits(op.on_bits(bits));
            return self.by(Rule::FoldConstants, result);
        }
        if let Some(result) = self.map_constants(a, |terms, leaf| terms.unary(op, leaf)) {
            return result;
        }
        match (op, self.node(a)) {
            (UnaryOp::SwapBytes, _) if width.is_multiple_of(8) => self.swap_bytes(a),
            (UnaryOp::ReverseBits, &Node::Unary(UnaryOp::ReverseBits, inner)) => {
                self.by(Rule::DoubleReverse, inner)
            }
            _ => self.intern(width, Node::Unary(op, a)),
        }
    }

    /// Comparisons give one bit.
    pub fn float(&mut self, op: FloatOp, operands: &[Term]) -> Term {
        let width = self.width(operands[0]);
        let result_width = op.result_width(width);
        assert!(width <= 128 && result_width <= 128, "{op:?} involves more than 128 bits");
        let values: Option<SmallVec<[u128; 3]>> =
            operands.iter().map(|&operand| self.as_u128(operand)).collect();
        if let Some(values) = values {
            let result = self.constant(result_width, op.on_u128(width, &values));
            return self.by(Rule::FoldConstants, result);
        }
        let mapped = match *operands {
            [a] => self.map_constants(a, |terms, a| terms.float(op, &[a])),
            [a, b] => self.map_constant_pairs(a, b, |terms, a, b| terms.float(op, &[a, b])),
            _ => None,
        };
        mapped.unwrap_or_else(|| self.intern(result_width, Node::Float(op, operands.into())))
    }

    /// The byte of `array` at a 64-bit index.
    pub fn select(&mut self, array: Array, index: Term) -> Term {
        let mapped = self.map_constants(index, |terms, index| terms.select(array, index));
        mapped.unwrap_or_else(|| self.select_as_one(array, index))
    }

    /// The same as a single read, even where the index is a choice between constants.
    pub fn select_as_one(&mut self, array: Array, index: Term) -> Term {
        assert_eq!(self.width(index), 64, "an array index has 64 bits");
        self.intern(8, Node::Select(array, index))
    }

    pub fn lookup(&mut self, table: &Table, index: Term) -> Term {
        assert!(self.width(index) <= 64, "a table's index has at most 64 bits");
        if let Some(index) = self.as_u128(index) {
            return self.constant(8, table.at(index).into());
        }
        let mapped = self.map_constants(index, |terms, index| terms.lookup(table, index));
        mapped.unwrap_or_else(|| self.intern(8, Node::Lookup(table.clone(), index)))
    }

    /// The same operator as `term` has, on other operands. Not for cases or subjects.
    pub(crate) fn rebuild(&mut self, term: Term, operands: &[Term]) -> Term {
        let width = self.width(term);
        match self.node(term).clone() {
            Node::Select(array, _) => self.select(array, operands[0]),
            Node::Lookup(table, _) => self.lookup(&table, operands[0]),
            Node::Sum(constant, addends) => {
                let coefficients = addends.iter().map(|&(_, coefficient)| coefficient);
                self.weighted_sum(width, constant, operands.iter().copied().zip(coefficients))
            }
            Node::Xor(constant, _) => {
                let constant = self.constant(width, constant);
                operands.iter().fold(constant, |sum, &next| self.binary(BinaryOp::Xor, sum, next))
            }
            Node::Binary(op, ..) => self.binary(op, operands[0], operands[1]),
            Node::Unary(op, _) => self.unary(op, operands[0]),
            Node::Extract(_, low) => self.extract(operands[0], low, width),
            Node::Concat(_) => self.join(operands),
            Node::SignExtend(_) => self.sign_extend(operands[0], width),
            Node::Float(op, _) => self.float(op, operands),
            _ => term,
        }
    }

    fn cached(
        &mut self,
        operation: Operation,
        a: Term,
        b: Term,
        compute: impl FnOnce(&mut Self) -> Term,
    ) -> Term {
        self.caches.operations.get(&(operation, a, b)).unwrap_or_else(|| {
            let result = compute(self);
            self.caches.operations.put((operation, a, b), result)
        })
    }

    pub(crate) fn has_only_constants(&self, term: Term) -> bool {
        self.is_constant_set(term) || self.shape(term) == Shape::NestedConstantCases
    }

    /// Whether this is a constant, or cases of constants.
    pub fn is_constant_set(&self, term: Term) -> bool {
        matches!(self.shape(term), Shape::Constant | Shape::ConstantCases)
    }
}
