//! Telling a hash from other arithmetic: sums and exclusive ors of whole words follow each other many
//! times, upper bits of a product by a large odd-looking number are taken, or a product's halves are
//! combined. Nothing is learnt by working one out, however few values its key has.

use membound_ops::{BinaryOp, sign_extend};

use crate::{Node, Term, Terms};

const FEWEST_ROUNDS: u8 = 8;
const FEWEST_CHANGES: u32 = 12;
const NARROWEST: u32 = 32;
const LARGE_FACTOR: u128 = 1 << 24;
const ROUNDS_OF_FACTOR: u8 = 3;

fn mixes(width: u32, node: &Node) -> bool {
    width >= NARROWEST
        && matches!(node, Node::Sum(..) | Node::Binary(BinaryOp::Mul, ..) | Node::Xor(..))
}

/// Whether its ones and zeros are many, and well mixed.
fn is_scattering(factor: u128) -> bool {
    let changes = (factor ^ factor >> 1).count_ones();
    changes >= FEWEST_CHANGES && factor.count_ones() >= FEWEST_CHANGES
}

impl Terms {
    pub fn is_hash(&self, term: Term) -> bool {
        let info = self.info(term);
        self.would_be_hash(info.width, &info.node, info.rounds)
    }

    pub(crate) fn would_be_hash(&self, width: u32, node: &Node, rounds: u8) -> bool {
        match *node {
            Node::Extract(whole, low) => low >= NARROWEST / 2 && self.scatters(whole),
            Node::Xor(_, ref operands) if self.folds_product(width, operands) => true,
            _ => rounds >= FEWEST_ROUNDS && mixes(width, node),
        }
    }

    /// Whether the operands of an exclusive or have both halves of one product.
    fn folds_product(&self, width: u32, operands: &[Term]) -> bool {
        let product_at = |operand: Term, at: u32| match *self.node(operand) {
            Node::Extract(whole, low) if low == at && mixes(width, self.node(whole)) => Some(whole),
            _ => None,
        };
        let mut tops = operands.iter().filter_map(|&it| product_at(it, width));
        tops.any(|whole| operands.iter().any(|&it| product_at(it, 0) == Some(whole)))
    }

    fn scatters(&self, term: Term) -> bool {
        self.wrapping_factors(self.width(term), self.node(term)).any(is_scattering)
    }

    /// Those of a sum that make it wrap many times, whether they are taken as signed or not.
    fn wrapping_factors(&self, width: u32, node: &Node) -> impl Iterator<Item = u128> {
        let addends = match node {
            Node::Sum(_, addends) if (NARROWEST..=128).contains(&width) => &addends[..],
            _ => &[],
        };
        addends.iter().filter_map(move |&(key, factor)| {
            let size = sign_extend(factor, width).unsigned_abs();
            let turns = self.facts(key).high.saturating_mul(size).unbounded_shr(width);
            (size >= LARGE_FACTOR && turns > u8::MAX.into()).then_some(factor)
        })
    }

    /// How many exclusive ors of something else lie on the longest chain of mixing that ends here. A large
    /// factor counts as several.
    pub fn rounds(&self, term: Term) -> u8 {
        self.info(term).rounds
    }

    pub(crate) fn rounds_of(&self, width: u32, node: &Node) -> u8 {
        if !mixes(width, node) && !matches!(node, Node::Extract(..) | Node::Concat(_)) {
            return 0;
        }
        let is_xor = |node: &Node| matches!(node, Node::Xor(..));
        let after = |&operand: &Term| {
            let info = self.info(operand);
            info.rounds.saturating_add((is_xor(node) && !is_xor(&info.node)).into())
        };
        let multiplies = self.wrapping_factors(width, node).any(|factor| factor % 2 == 1);
        let rounds = node.operands().iter().map(after).max().unwrap_or(0);
        rounds.saturating_add(if multiplies { ROUNDS_OF_FACTOR } else { 0 })
    }
}
