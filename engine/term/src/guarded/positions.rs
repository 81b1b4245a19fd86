//! Where the greatest or the least of many numbers is, as an index or an offset.
//!
//! It is kept as the chain of choices that it was made by. Reading at each link then gives the
//! [extreme](super::extremes) itself, where a list of its values would give a list of the numbers.

use crate::{Cond, Node, Term, Terms};

/// How many operations may lie between a position and the offset that is made from it.
const MOST_STEPS: usize = 3;

/// One case of an offset.
pub struct Link {
    pub when: Cond,
    pub offset: Term,
    /// It is chosen by a comparison of the chain, and not by something like a length.
    pub is_by_order: bool,
}

impl Terms {
    /// Whether the cases choose between constants by comparing plain numbers.
    pub(crate) fn is_position(&self, cases: &[(Cond, Term)]) -> bool {
        let [(takes_first, first), (_, second)] = *cases else { return false };
        let is_position = |leaf| self.is_constant(leaf) || self.info(leaf).is_position;
        is_position(first) && is_position(second) && self.order_tested_by(takes_first).is_some()
    }

    /// Whether the term is such a position after more than one comparison.
    pub(crate) fn is_chained_position(&self, term: Term) -> bool {
        self.info(term).is_position && !self.is_constant_set(term)
    }

    /// Whether the cases add a link to such a chain, or start one.
    pub(crate) fn chains_position(&self, cases: &[(Cond, Term)]) -> bool {
        let compared = || self.order_tested_by(cases[0].0).map(|it| it.0);
        self.is_position(cases)
            && compared().is_some_and(|pair| pair.iter().any(|&it| self.is_extreme(it)))
    }

    /// The cases with a chained position that the offset is, or is made from with constants alone.
    pub fn position_in(&self, offset: Term) -> Option<Term> {
        let steps = std::iter::successors(Some(offset), |&it| self.only_open_operand(it));
        steps.take(MOST_STEPS + 1).find(|&it| self.info(it).has_chained_position)
    }

    pub fn links_of_position(&mut self, offset: Term) -> Option<Vec<Link>> {
        let choice = self.position_in(offset)?;
        let (cases, is_by_order) = (self.own_cases(choice), self.info(choice).is_position);
        let link =
            |(when, leaf)| Link { when, offset: self.with_position(offset, leaf), is_by_order };
        Some(cases.into_iter().map(link).collect())
    }

    fn only_open_operand(&self, term: Term) -> Option<Term> {
        let node = self.node(term);
        matches!(node, Node::Sum(..) | Node::Concat(_) | Node::Extract(..)).then_some(())?;
        let mut open = node.operands().into_iter().filter(|&it| !self.is_constant(it));
        open.next().filter(|_| open.next().is_none())
    }

    fn with_position(&mut self, offset: Term, position: Term) -> Term {
        let Some(open) = self.only_open_operand(offset) else { return position };
        let (new, mut operands) =
            (self.with_position(open, position), self.node(offset).operands());
        operands.iter_mut().filter(|it| **it == open).for_each(|it| *it = new);
        self.rebuild(offset, &operands)
    }
}
