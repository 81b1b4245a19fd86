//! Terms built with no rewriting, sharing or facts: the other side of a proof that a rule is right.

use membound_ops::{Comparison, Overflow};

use crate::facts::Facts;
use crate::rewrite::outcomes;
use crate::{Cond, Node, Term, Terms};

impl Terms {
    /// `node` exactly as given.
    pub fn verbatim(&mut self, width: u32, node: Node) -> Term {
        self.push(width, node, Facts::unknown(width))
    }

    pub fn verbatim_compare(&mut self, comparison: Comparison, a: Term, b: Term) -> Cond {
        if comparison == Comparison::Ne {
            return !self.verbatim_compare(Comparison::Eq, a, b);
        }
        let (signedness, low, high) = outcomes(comparison);
        let order = self.push(2, Node::Order(signedness, a, b), Facts::between(2, 0, 2));
        self.atom(order, low, high)
    }

    pub fn verbatim_overflows(&mut self, overflow: Overflow, a: Term, b: Term) -> Cond {
        let predicate = self.verbatim(1, Node::Overflows(overflow, a, b));
        self.atom(predicate, 1, 1)
    }
}
