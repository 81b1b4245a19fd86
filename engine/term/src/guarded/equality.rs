//! Equality of two choices. Data that was only moved about is equal where both choose one leaf.

use std::collections::BTreeMap;

use crate::{Cond, Node, Term, Terms};

/// The most cases to open, for both sides together.
const MOST_CASES: usize = 4096;

impl Terms {
    /// A condition that, with `guard`, implies that the two are equal.
    pub(super) fn choose_alike(&mut self, a: Term, b: Term, guard: Cond) -> Option<Cond> {
        let (a, b) = (self.unextended(a), self.unextended(b));
        let is_choice = |term| matches!(self.node(term), Node::Cases(_));
        if !is_choice(a) && !is_choice(b) || self.is_strained() {
            return None;
        }
        let mut budget = MOST_CASES;
        let (left, right) =
            (self.leaves(a, guard, &mut budget)?, self.leaves(b, guard, &mut budget)?);
        let shared = left.iter().filter_map(|(leaf, &one)| Some(self.and(one, *right.get(leaf)?)));
        let shared: Vec<Cond> = shared.collect();
        Some(self.any(&shared))
    }

    fn unextended(&self, term: Term) -> Term {
        match self.node(term) {
            Node::Concat(pieces) if pieces.len() == 2 && self.is_zero(pieces[1]) => pieces[0],
            _ => term,
        }
    }

    /// When each leaf is chosen. Newer terms go first, so that shared cases are opened once.
    fn leaves(
        &mut self,
        term: Term,
        guard: Cond,
        budget: &mut usize,
    ) -> Option<BTreeMap<Term, Cond>> {
        let (mut pending, mut leaves) = (BTreeMap::from([(term, Cond::TRUE)]), BTreeMap::new());
        while let Some((term, path)) = pending.pop_last() {
            if !matches!(self.node(term), Node::Cases(_)) {
                leaves.insert(term, path);
                continue;
            }
            for (cond, leaf) in self.own_cases(term) {
                *budget = budget.checked_sub(1)?;
                let path = self.and(path, cond);
                if self.intersects(path, guard) {
                    let paths = pending.entry(self.unextended(leaf)).or_insert(Cond::FALSE);
                    *paths = self.or(*paths, path);
                }
            }
        }
        Some(leaves)
    }
}
