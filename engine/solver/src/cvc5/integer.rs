//! Integer operators, each at the least width that gives the right result.

use membound_ops::{BinaryOp, UnaryOp, mask};
use membound_term::{Node, Term};

use super::api::Kind;
use super::encode::Encoder;
use super::session::Built;

impl<'s> Encoder<'s> {
    pub fn integer(&self, term: Term) -> Built<'s> {
        let (session, width, size) = (self.session, self.terms.width(term), self.size(term));
        let whole = match *self.terms.node(term) {
            Node::Sum(constant, ref addends) => return self.sum(size, constant, addends),
            Node::Binary(op, a, b) => return self.binary(op, size, a, b),
            Node::Unary(op, a) => return self.unary(op, size, a),
            Node::Xor(constant, ref operands) => {
                return operands.iter().try_fold(
                    session.number(size, constant)?,
                    |sum, &operand| {
                        session.apply(Kind::BitvectorXor, &[sum, self.at(operand, size)?])
                    },
                );
            }
            Node::Extract(whole, low) => {
                return session.extract(self.at(whole, low + size)?, low, size);
            }
            Node::Concat(ref pieces) => {
                let pieces: Result<Vec<_>, _> =
                    pieces.iter().rev().map(|&a| self.full(a)).collect();
                session.apply(Kind::BitvectorConcat, &pieces?)?
            }
            Node::SignExtend(a) => {
                let more = width - self.terms.width(a);
                session.apply_indexed(Kind::BitvectorSignExtend, &[more], &[self.full(a)?])?
            }
            ref node => unreachable!("{node:?} is not an integer operator"),
        };
        session.resize(whole, width, size)
    }

    fn sum(&self, size: u32, constant: u128, addends: &[(Term, u128)]) -> Built<'s> {
        let session = self.session;
        addends.iter().try_fold(session.number(size, constant)?, |sum, &(term, coefficient)| {
            // A multiplier has an adder for each bit of the constant that is set.
            let (plus, minus) = (coefficient & mask(size), coefficient.wrapping_neg() & mask(size));
            let (kind, factor) = match minus.count_ones() < plus.count_ones() {
                true => (Kind::BitvectorSub, minus),
                false => (Kind::BitvectorAdd, plus),
            };
            let mut addend = self.at(term, size)?;
            if factor != 1 {
                addend =
                    session.apply(Kind::BitvectorMult, &[addend, session.number(size, factor)?])?;
            }
            session.apply(kind, &[sum, addend])
        })
    }

    fn binary(&self, op: BinaryOp, size: u32, a: Term, b: Term) -> Built<'s> {
        let (width, operands) = (self.terms.width(a), self.size(a).max(self.size(b)));
        let (kind, working) = match op {
            // Their low bits depend only on the operands' low bits.
            BinaryOp::Add => (Kind::BitvectorAdd, size),
            BinaryOp::Sub => (Kind::BitvectorSub, size),
            BinaryOp::Mul => (Kind::BitvectorMult, size),
            BinaryOp::And => (Kind::BitvectorAnd, size),
            BinaryOp::Or => (Kind::BitvectorOr, size),
            BinaryOp::Xor => (Kind::BitvectorXor, size),
            BinaryOp::Shl => (Kind::BitvectorShl, size.max(self.size(b))),
            // Division by zero gives all ones, however many there are.
            BinaryOp::UDiv if self.may_be_zero(b) => (Kind::BitvectorUdiv, width),
            BinaryOp::UDiv => (Kind::BitvectorUdiv, operands),
            BinaryOp::URem => (Kind::BitvectorUrem, operands),
            BinaryOp::LShr => (Kind::BitvectorLshr, operands),
            BinaryOp::SDiv => (Kind::BitvectorSdiv, width),
            BinaryOp::SRem => (Kind::BitvectorSrem, width),
            BinaryOp::AShr => (Kind::BitvectorAshr, width),
        };
        let result = self.session.apply(kind, &[self.at(a, working)?, self.at(b, working)?])?;
        self.session.resize(result, working, size)
    }

    fn unary(&self, op: UnaryOp, size: u32, a: Term) -> Built<'s> {
        let (session, width, value) = (self.session, self.terms.width(a), self.full(a)?);
        let count = |count: u32| session.number(size, count.into());
        // The count that goes with the last of these bits to be set.
        let last_set = |bits: &mut dyn Iterator<Item = (u32, u32)>| {
            let mut result = count(width)?;
            for (bit, zeros) in bits {
                let is_set =
                    session.equal(session.extract(value, bit, 1)?, session.number(1, 1)?)?;
                result = session.ite(is_set, count(zeros)?, result)?;
            }
            Ok(result)
        };
        let reversed = |step: u32| {
            let mut pieces =
                (0..width / step).map(|index| session.extract(value, index * step, step));
            let top = pieces.next().expect("a term has bits")?;
            let whole = pieces
                .try_fold(top, |high, low| session.apply(Kind::BitvectorConcat, &[high, low?]));
            session.resize(whole?, width, size)
        };
        match op {
            UnaryOp::CountOnes => (0..self.size(a)).try_fold(count(0)?, |sum, bit| {
                let bit = session.resize(session.extract(value, bit, 1)?, 1, size)?;
                session.apply(Kind::BitvectorAdd, &[sum, bit])
            }),
            UnaryOp::LeadingZeros => {
                last_set(&mut (0..self.size(a)).map(|bit| (bit, width - 1 - bit)))
            }
            UnaryOp::TrailingZeros => last_set(&mut (0..self.size(a)).rev().map(|bit| (bit, bit))),
            UnaryOp::SwapBytes => reversed(8),
            UnaryOp::ReverseBits => reversed(1),
        }
    }
}
