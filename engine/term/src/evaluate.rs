//! One operator applied to concrete operands, and tables of terms over one small input.

use std::rc::Rc;

use membound_ops::{BinaryOp, Bits, Comparison, Signedness, mask, sign_extend};
use smallvec::SmallVec;

use crate::manager::Support;
use crate::{Cond, Node, Term, Terms};

/// The most values that an input may have, and the longest chain of terms, for a table.
const TABLE_ROWS: u128 = 256;
const TABLE_DEPTH: u16 = 48;

fn less_than(signedness: Signedness) -> Comparison {
    match signedness {
        Signedness::Unsigned => Comparison::ULt,
        Signedness::Signed => Comparison::SLt,
    }
}

impl Terms {
    /// Whether `term` or one of its operands is over 128 bits wide.
    pub fn involves_wide(&self, term: Term) -> bool {
        self.info(term).wide
    }

    /// The value of `term`, given those of its [operands](Node::operands) by position. It must not
    /// involve wide values, nor be a variable, an array read, cases or a wrapped condition.
    #[inline]
    pub fn apply(&self, term: Term, operand: impl Fn(usize) -> u128) -> u128 {
        let width = self.width(term);
        let value = match *self.node(term) {
            Node::Constant(ref bits) => bits.low_u128(),
            Node::Sum(constant, ref addends) => {
                addends.iter().enumerate().fold(constant, |sum, (index, &(_, coefficient))| {
                    sum.wrapping_add(operand(index).wrapping_mul(coefficient))
                })
            }
            Node::Xor(constant, ref terms) => {
                (0..terms.len()).fold(constant, |a, i| a ^ operand(i))
            }
            Node::Binary(op, ..) => op.on_u128(width, operand(0), operand(1)),
            Node::Unary(op, _) => op.on_u128(width, operand(0)),
            Node::Lookup(ref table, _) => table.at(operand(0)).into(),
            Node::Extract(_, low) => operand(0) >> low,
            Node::Concat(ref pieces) => {
                let pieces = pieces.iter().enumerate().rev();
                pieces.fold(0, |high, (index, &piece)| high << self.width(piece) | operand(index))
            }
            Node::SignExtend(a) => sign_extend(operand(0), self.width(a)) as u128,
            Node::Float(op, ref terms) => {
                let operands: SmallVec<[u128; 3]> = (0..terms.len()).map(operand).collect();
                op.on_u128(self.width(terms[0]), &operands)
            }
            Node::Order(signedness, a, _) => {
                let less = |x, y| less_than(signedness).on_u128(self.width(a), x, y);
                let (a, b) = (operand(0), operand(1));
                1 + u128::from(less(b, a)) - u128::from(less(a, b))
            }
            Node::Overflows(op, a, _) => op.on_u128(self.width(a), operand(0), operand(1)).into(),
            Node::Variable { .. } | Node::Select(..) | Node::Cases(_) | Node::Holds(_) => {
                unreachable!("{term:?} is no function of its operands")
            }
        };
        value & mask(width)
    }

    /// As [`apply`](Self::apply), for a term that does involve wide values.
    pub(crate) fn apply_wide(&self, term: Term, operands: &[Bits]) -> Bits {
        let width = self.width(term);
        match *self.node(term) {
            Node::Constant(ref bits) => bits.clone(),
            Node::Binary(op, ..) => BinaryOp::on_bits(op, &operands[0], &operands[1]),
            Node::Unary(op, _) => op.on_bits(&operands[0]),
            Node::Extract(_, low) => operands[0].extract(low, width),
            Node::Concat(_) => {
                operands[1..].iter().fold(operands[0].clone(), |low, high| high.concat(&low))
            }
            Node::SignExtend(_) => operands[0].sign_extend(width),
            Node::Order(signedness, ..) => {
                let less = |a, b| less_than(signedness).on_bits(&operands[a], &operands[b]);
                Bits::new(width, 1 + u128::from(less(1, 0)) - u128::from(less(0, 1)))
            }
            Node::Overflows(op, ..) => Bits::new(1, op.on_bits(&operands[0], &operands[1]).into()),
            ref node => unreachable!("{node:?} is never wide"),
        }
    }

    /// The one input of `term`, if it has so few values that trying all is cheap.
    pub(crate) fn small_input(&self, term: Term) -> Option<Term> {
        let dependencies = self.info(term).dependencies;
        let Support::One(input) = dependencies.support else { return None };
        let facts = self.facts(input);
        (facts.high - facts.low < TABLE_ROWS && dependencies.depth <= TABLE_DEPTH).then_some(input)
    }

    /// The values of `term` at each value of `input`, its [small input](Self::small_input).
    pub(crate) fn table(&mut self, term: Term, input: Term) -> Option<Rc<[u128]>> {
        let (first, last) = (self.facts(input).low, self.facts(input).high);
        let rows = (last - first) as usize + 1;
        if let Some(value) = self.as_u128(term) {
            return Some(std::iter::repeat_n(value, rows).collect());
        }
        if let Some(table) = self.caches.tables.get(&term) {
            return table;
        }
        let node = self.node(term).clone();
        let table = match node {
            _ if term == input => Some((first..=last).collect()),
            Node::Cases(cases) => self.table_of_cases(&cases, input),
            Node::Holds(_) => None,
            _ => {
                let columns = node.operands().into_iter().map(|operand| self.table(operand, input));
                let columns: SmallVec<[_; 4]> = columns.collect::<Option<_>>()?;
                Some((0..rows).map(|row| self.apply(term, |index| columns[index][row])).collect())
            }
        };
        self.caches.tables.put(term, table)
    }

    fn table_of_cases(&mut self, cases: &[(Cond, Term)], input: Term) -> Option<Rc<[u128]>> {
        let first = self.facts(input).low as u64;
        let mut table = vec![0; (self.facts(input).high as u64 - first) as usize + 1];
        for &(cond, leaf) in cases {
            // With one input below it, an exact condition is a single test of that input.
            if !self.is_exact(cond) {
                return None;
            }
            let constant = self.as_u128(leaf);
            let column = if constant.is_none() { self.table(leaf, input)? } else { Rc::default() };
            for edge in self.edges(cond).filter(|edge| edge.target == Cond::TRUE) {
                for row in (edge.low - first) as usize..=(edge.high - first) as usize {
                    table[row] = constant.unwrap_or_else(|| column[row]);
                }
            }
        }
        Some(table.into())
    }
}
