//! The order of the inputs. Bits that meet in a sum or a comparison are neighbours, with the most
//! significant at the root, so that a diagram has to remember only carries.

use membound_ops::BinaryOp;
use membound_term::{Node, Term, Terms};
use rustc_hash::{FxHashMap, FxHashSet};

use super::nodes::Level;
use crate::query::Query;

/// Above every bit of a word: for inputs that choose between cases.
pub const ROOT: i32 = 1 << 10;

/// How many inputs can share a position.
pub const MOST_INPUTS: usize = 1 << 13;

/// `index` counts the inputs so far.
pub fn level(position: i32, index: usize) -> Level {
    (position.clamp(-ROOT, ROOT) + ROOT + 1) as Level * MOST_INPUTS as Level + index as Level
}

#[derive(Default)]
pub struct Order {
    /// Where each term's lowest bit is, by the first use that was found.
    positions: FxHashMap<Term, i32>,
    /// Those that say by how much a constant is shifted.
    exponents: FxHashSet<Term>,
}

impl Order {
    pub fn of(terms: &Terms, query: &Query) -> Order {
        let mut order = Order::default();
        let parents_first: Vec<Term> = query.terms().collect();
        for &term in parents_first.iter().rev() {
            let (node, position) = (terms.node(term), order.position(term));
            let mut place =
                |operand, position| _ = order.positions.entry(operand).or_insert(position);
            match *node {
                Node::Extract(whole, low) => place(whole, position - low as i32),
                Node::Concat(ref pieces) => {
                    let mut offset = position;
                    for &piece in pieces.iter() {
                        place(piece, offset);
                        offset += terms.width(piece) as i32;
                    }
                }
                Node::Sum(_, ref addends) => {
                    for &(addend, factor) in addends.iter() {
                        place(addend, position + factor.trailing_zeros() as i32);
                    }
                }
                Node::Unary(..) | Node::Select(..) => {}
                _ => node.operands().into_iter().for_each(|operand| place(operand, position)),
            }
            match *node {
                Node::Binary(BinaryOp::Shl | BinaryOp::LShr, base, amount)
                    if terms.is_constant(base) =>
                {
                    order.exponents.insert(amount);
                }
                Node::Extract(..) | Node::Concat(_) | Node::Cases(_) if order.is_exponent(term) => {
                    order.exponents.extend(node.operands());
                }
                _ => {}
            }
        }
        order
    }

    pub fn position(&self, term: Term) -> i32 {
        self.positions.get(&term).copied().unwrap_or(0)
    }

    pub fn is_exponent(&self, term: Term) -> bool {
        self.exponents.contains(&term)
    }
}
