//! One operator applied to many sets of operands, for trying all inputs.

use membound_ops::{Signedness, sign_extend_word, word_mask};

use crate::{Node, Term, Terms};

/// So many fit the first cache for a program of some length.
pub const ROWS: usize = 128;

/// The values of a term of at most 64 bits.
pub type Column = [u64; ROWS];

#[inline(always)]
fn update(result: &mut Column, operand: &Column, change: impl Fn(u64, u64) -> u64) {
    result.iter_mut().zip(operand).for_each(|(value, &operand)| *value = change(*value, operand));
}

impl Terms {
    /// [`apply`](Self::apply) in each row.
    pub fn apply_to_columns<'c>(
        &self,
        term: Term,
        operand: impl Fn(usize) -> &'c Column,
        result: &mut Column,
    ) {
        let width = self.width(term);
        let all = word_mask(width);
        match *self.node(term) {
            Node::Sum(constant, ref addends) => {
                result.fill(constant as u64);
                for (index, &(_, factor)) in addends.iter().enumerate() {
                    match factor as u64 {
                        1 => update(result, operand(index), |sum, it| sum.wrapping_add(it) & all),
                        factor => update(result, operand(index), |sum, it| {
                            sum.wrapping_add(it.wrapping_mul(factor)) & all
                        }),
                    }
                }
            }
            Node::Xor(constant, ref operands) => {
                result.fill(constant as u64);
                (0..operands.len()).for_each(|index| update(result, operand(index), |a, b| a ^ b));
            }
            Node::Binary(op, ..) => {
                *result = *operand(0);
                update(result, operand(1), |a, b| op.on_word(width, a, b));
            }
            Node::Extract(_, low) => update(result, operand(0), |_, whole| whole >> low & all),
            Node::Concat(ref pieces) => {
                let mut low = 0;
                result.fill(0);
                for (index, &piece) in pieces.iter().enumerate() {
                    update(result, operand(index), |lower, piece| lower | piece << low);
                    low += self.width(piece);
                }
            }
            Node::SignExtend(narrow) => {
                let from = self.width(narrow);
                update(result, operand(0), |_, it| sign_extend_word(it, from) as u64 & all);
            }
            Node::Order(signedness, a, _) => {
                let bias = u64::from(signedness == Signedness::Signed) << (self.width(a) - 1);
                *result = *operand(0);
                update(result, operand(1), |a, b| ((a ^ bias).cmp(&(b ^ bias)) as i64 + 1) as u64);
            }
            Node::Overflows(op, a, _) => {
                let width = self.width(a);
                *result = *operand(0);
                update(result, operand(1), |a, b| op.on_word(width, a, b).into());
            }
            _ => {
                for (row, value) in result.iter_mut().enumerate() {
                    *value = self.apply(term, |index| operand(index)[row].into()) as u64;
                }
            }
        }
    }
}
