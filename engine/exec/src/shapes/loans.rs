//! The loans of a graph's pointers.

use super::graph::*;
use crate::access::LoanId;

impl Graph {
    /// The node among whose loans the pointer's is.
    pub(super) fn lender(&self, item: Item) -> Option<usize> {
        match item {
            Item::Pointer(Target::Global(id), ..) => {
                self.nodes.iter().position(|node| node.place == Place::Static(id))
            }
            _ => item.node(),
        }
    }

    /// Whether the owner's pointer may be had though the graph has none, by a name or from a pool.
    fn is_public(&self, node: usize) -> bool {
        matches!(self.nodes[node].place, Place::Static(_))
            || self.nodes[node].block().is_some_and(|block| self.is_pooled(block))
    }

    /// Those of the items that point to the node, in their order.
    pub(super) fn loans_among(&self, items: &[Item], node: usize) -> Vec<LoanId> {
        let own = items.iter().filter(|&&item| self.lender(item) == Some(node));
        own.map(|item| item.loan()).chain(self.is_public(node).then_some(LoanId::OWNER)).collect()
    }

    /// Keeps only the loans that matter. No pool leads to a node that `is_new` yet.
    pub(super) fn reduce_loans(&mut self, is_new: impl Fn(usize) -> bool) {
        if self.nodes.iter().all(|node| node.loans.is_plain()) {
            return;
        }
        let items: Vec<Item> = self.items_mut().map(|item| *item).collect();
        let lenders: Vec<Option<usize>> = items.iter().map(|&item| self.lender(item)).collect();
        for node in 0..self.nodes.len() {
            let mut used = self.loans_among(&items, node);
            if self.is_public(node) && is_new(node) {
                used.pop();
            }
            let reduced = self.nodes[node].loans.reduce(&used);
            let own = self.items_mut().zip(&lenders).filter(|it| *it.1 == Some(node));
            own.zip(reduced).for_each(|((item, _), loan)| item.change_loan(|_| loan));
        }
    }
}
