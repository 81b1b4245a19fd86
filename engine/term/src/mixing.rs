//! Telling a hash from other arithmetic: sums and exclusive ors of whole words follow each other many
//! times, or the top of a product by a large odd-looking number is taken. Nothing is learnt by working one out, however few values its key has.

use membound_ops::BinaryOp;

use crate::{Node, Term, Terms};

const FEWEST_ROUNDS: u8 = 8;
const FEWEST_CHANGES: u32 = 12;
const NARROWEST: u32 = 32;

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
            Node::Extract(whole, low) => low >= self.width(whole) / 2 && self.scatters(whole),
            _ => rounds >= FEWEST_ROUNDS && mixes(width, node),
        }
    }

    /// Whether it is a product that wraps many times.
    fn scatters(&self, term: Term) -> bool {
        let Node::Sum(_, ref addends) = *self.node(term) else { return false };
        let [(key, factor)] = addends[..] else { return false };
        let (width, high) = (self.width(term), self.facts(key).high);
        let turns = high.saturating_mul(factor).unbounded_shr(width);
        width >= NARROWEST && is_scattering(factor) && turns > u8::MAX.into()
    }

    /// How many exclusive ors of something else lie on the longest chain of mixing that ends here.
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
        node.operands().iter().map(after).max().unwrap_or(0)
    }
}
