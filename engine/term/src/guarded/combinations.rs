//! The values of a float that is computed from integers with few values.

use crate::{Cond, Node, Term, Terms};

/// Deeper expressions are seldom made of few values, and their parts may be shared.
const DEEPEST: u32 = 8;

impl Terms {
    /// Every combination of values that the terms may have together under `guard`, each with the
    /// condition for it. None if there may be more than `limit`.
    pub fn combinations(
        &mut self,
        terms: &[Term],
        guard: Cond,
        limit: usize,
    ) -> Option<Vec<(Cond, Vec<u128>)>> {
        self.rows(terms, guard, limit, DEEPEST)
    }

    fn rows(
        &mut self,
        terms: &[Term],
        guard: Cond,
        limit: usize,
        depth: u32,
    ) -> Option<Vec<(Cond, Vec<u128>)>> {
        let mut rows = vec![(Cond::TRUE, Vec::new())];
        for &term in terms {
            let mut longer = Vec::new();
            for (when, earlier) in rows {
                let runs = self.and(guard, when);
                for (cond, value) in self.column(term, runs, limit - longer.len(), depth)? {
                    longer.push((self.and(when, cond), [&earlier[..], &[value]].concat()));
                }
            }
            rows = longer;
        }
        Some(rows)
    }

    fn column(
        &mut self,
        term: Term,
        guard: Cond,
        limit: usize,
        depth: u32,
    ) -> Option<Vec<(Cond, u128)>> {
        match self.node(term).clone() {
            Node::Float(op, operands) => {
                let width = self.width(operands[0]);
                let rows = self.rows(&operands, guard, limit, depth.checked_sub(1)?)?;
                Some(
                    rows.into_iter()
                        .map(|(when, values)| (when, op.on_u128(width, &values)))
                        .collect(),
                )
            }
            _ if self.width(term) <= 64 => self.values(term, guard, limit),
            _ => None,
        }
    }
}
