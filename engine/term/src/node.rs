//! What a term is made of.

use std::fmt;
use std::rc::Rc;

use membound_ops::{BinaryOp, Bits, FloatOp, Overflow, Signedness, UnaryOp};
use smallvec::{SmallVec, smallvec};

use crate::{Cond, Table};

/// A bit-vector. Equal handles of one [`Terms`](crate::Terms) have equal values.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(pub(crate) u32);

/// Arbitrary bytes at 64-bit indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Array(pub(crate) u32);

impl fmt::Debug for Term {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "t{}", self.0)
    }
}

/// The values of [`Node::Order`].
pub(crate) const LESS: u128 = 0;
pub(crate) const EQUAL: u128 = 1;
pub(crate) const GREATER: u128 = 2;

/// A term's operator and operands. Its width is kept beside it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Constant(Bits),
    /// Its bounds are its range; `hint` is its value in a model that does not mention it.
    Variable {
        hint: u64,
    },
    Select(Array, Term),
    /// The byte of a constant table at an index of at most 64 bits.
    Lookup(Table, Term),
    /// A constant plus terms times coefficients, sorted by term. At most 128 bits wide.
    Sum(u128, Rc<[(Term, u128)]>),
    /// The exclusive or of a constant and sorted terms. At most 128 bits wide.
    Xor(u128, Rc<[Term]>),
    Binary(BinaryOp, Term, Term),
    Unary(UnaryOp, Term),
    /// The bits from this position up.
    Extract(Term, u32),
    /// Least significant first. Zero extension, constant shifts and masks take this form too.
    Concat(Rc<[Term]>),
    SignExtend(Term),
    Float(FloatOp, Rc<[Term]>),
    /// Exactly one of the conditions holds. Sorted by term.
    Cases(Rc<[(Cond, Term)]>),
    /// 0, 1 or 2 as the first is less than, equal to or greater than the second.
    /// This and the next two occur only as subjects of conditions.
    Order(Signedness, Term, Term),
    Overflows(Overflow, Term, Term),
    /// A condition made opaque, to keep a diagram small.
    Holds(Cond),
}

impl Node {
    /// The terms directly below, the leaves of cases included.
    pub fn operands(&self) -> SmallVec<[Term; 4]> {
        match self {
            Self::Constant(_) | Self::Variable { .. } | Self::Holds(_) => SmallVec::new(),
            Self::Select(_, a)
            | Self::Lookup(_, a)
            | Self::Unary(_, a)
            | Self::Extract(a, _)
            | Self::SignExtend(a) => {
                smallvec![*a]
            }
            Self::Binary(_, a, b) | Self::Order(_, a, b) | Self::Overflows(_, a, b) => {
                smallvec![*a, *b]
            }
            Self::Sum(_, addends) => addends.iter().map(|&(term, _)| term).collect(),
            Self::Xor(_, terms) | Self::Concat(terms) | Self::Float(_, terms) => {
                SmallVec::from_slice(terms)
            }
            Self::Cases(cases) => cases.iter().map(|&(_, leaf)| leaf).collect(),
        }
    }

    /// The conditions directly below.
    pub fn conds(&self) -> SmallVec<[Cond; 4]> {
        match self {
            Self::Cases(cases) => cases.iter().map(|&(cond, _)| cond).collect(),
            Self::Holds(cond) => smallvec![*cond],
            _ => SmallVec::new(),
        }
    }
}
