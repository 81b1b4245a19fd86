//! An index that is within a length is within that length plus any spare capacity.

use membound_ops::{Comparison, mask};

use crate::{Cond, Node, Term, Terms};

/// A longer sum is no size.
const MOST_ADDENDS: usize = 3;

impl Terms {
    /// The outcome of an unsigned comparison, if the greater side is so without one of its addends.
    pub(super) fn order_without_slack(
        &mut self,
        comparison: Comparison,
        a: Term,
        b: Term,
        guard: Cond,
    ) -> Option<bool> {
        let converse = match comparison {
            Comparison::ULt => Comparison::ULe,
            Comparison::ULe => Comparison::ULt,
            _ => return None,
        };
        if self.holds_without_slack(comparison, a, b, guard) {
            return Some(true);
        }
        self.holds_without_slack(converse, b, a, guard).then_some(false)
    }

    fn holds_without_slack(
        &mut self,
        comparison: Comparison,
        index: Term,
        size: Term,
        guard: Cond,
    ) -> bool {
        let width = self.width(size);
        let addends = match self.node(size) {
            Node::Sum(_, addends) if (2..=MOST_ADDENDS).contains(&addends.len()) => addends.clone(),
            _ => return false,
        };
        addends.iter().rev().any(|&(addend, factor)| {
            let most = self.facts(addend).high.checked_mul(factor);
            let Some(room) = most.and_then(|most| mask(width).checked_sub(most)) else {
                return false;
            };
            if self.small_input(addend).is_none() || self.is_constant_set(addend) {
                return false;
            }
            let slack = self.weighted_sum(width, 0, [(addend, factor)].into_iter());
            let length = self.sub(size, slack);
            // Any other comparison would be a new subject, of which the guard knows nothing.
            let is_simple =
                |term| self.has_only_constants(term) || self.small_input(term).is_some();
            is_simple(index)
                && is_simple(length)
                && self.facts_under(length, guard).high <= room
                && {
                    let within = self.compare(comparison, index, length);
                    !self.intersects(guard, !within)
                }
        })
    }
}
