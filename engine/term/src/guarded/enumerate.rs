//! The alternatives and values that a term has under a guard.

use std::collections::BTreeMap;

use membound_ops::{Signedness, mask};
use smallvec::{SmallVec, smallvec};

use crate::manager::Shape;
use crate::rewrite::CaseList;
use crate::{Cond, Node, Term, Terms};

impl Terms {
    /// The cases of `term` that may hold with `guard`, down to the constants if all its leaves are
    /// such. Anything but cases is its own single alternative.
    pub fn alternatives(&mut self, term: Term, guard: Cond) -> SmallVec<[(Cond, Term); 4]> {
        match self.shape(term) {
            Shape::NestedConstantCases => self.constant_leaves(term, guard),
            _ if !matches!(self.node(term), Node::Cases(_)) => smallvec![(Cond::TRUE, term)],
            _ => {
                let mut cases = self.own_cases(term);
                cases.retain(|case| self.intersects(case.0, guard));
                cases
            }
        }
    }

    /// Visits newer terms first, so that shared cases are opened once, with all paths to them known.
    fn constant_leaves(&mut self, term: Term, guard: Cond) -> CaseList {
        let (mut pending, mut leaves) = (BTreeMap::from([(term, Cond::TRUE)]), CaseList::new());
        while let Some((term, path)) = pending.pop_last() {
            if self.is_constant(term) {
                leaves.push((path, term));
                continue;
            }
            for (cond, leaf) in self.own_cases(term) {
                if !self.intersects(cond, guard) {
                    continue;
                }
                let path = self.and(path, cond);
                if self.intersects(path, guard) {
                    let paths = pending.entry(leaf).or_insert(Cond::FALSE);
                    *paths = self.or(*paths, path);
                }
            }
        }
        leaves.reverse();
        leaves
    }

    /// Every value that a term of at most 64 bits may take under `guard`, ascending, each with the
    /// condition for it. None if there may be more than `limit`.
    pub fn enumerate(&mut self, term: Term, guard: Cond, limit: usize) -> Option<Vec<(Cond, u64)>> {
        let values = self.values(term, guard, limit)?;
        Some(values.into_iter().map(|(cond, value)| (cond, value as u64)).collect())
    }

    pub(super) fn values(
        &mut self,
        term: Term,
        guard: Cond,
        limit: usize,
    ) -> Option<Vec<(Cond, u128)>> {
        let mut values = Vec::new();
        if self.is_constant_set(term) || self.shape(term) == Shape::NestedConstantCases {
            let leaves = self.alternatives(term, guard).into_iter();
            values.extend(leaves.map(|(cond, leaf)| (cond, self.facts(leaf).low)));
            values.sort_unstable_by_key(|&(_, value)| value);
        } else {
            for value in self.candidates(term, guard, limit)? {
                let cond = self.within(term, value, value);
                if self.intersects(cond, guard) {
                    values.push((cond, value));
                }
            }
        }
        (values.len() <= limit).then_some(values)
    }

    /// At most `limit` ascending values, among which are all that `term` takes under `guard`.
    fn candidates(&mut self, term: Term, guard: Cond, limit: usize) -> Option<Vec<u128>> {
        if let Some(values) = self.progression(term, guard, limit) {
            return Some(values);
        }
        let mut values = Vec::new();
        if self.shape(term) == Shape::SymbolicCases {
            for (cond, leaf) in self.alternatives(term, guard) {
                let guard = if self.is_constant(leaf) { guard } else { self.and(guard, cond) };
                values.extend(self.progression(leaf, guard, limit)?);
            }
        } else {
            values.extend(self.allowed_values(term, guard, limit)?.into_iter().map(u128::from));
        }
        values.sort_unstable();
        values.dedup();
        (values.len() <= limit).then_some(values)
    }

    /// The values that the guard, or else its range, allows a subject, if they are at most `limit`.
    pub(super) fn allowed_values(
        &mut self,
        term: Term,
        guard: Cond,
        limit: usize,
    ) -> Option<Vec<u64>> {
        let intervals = match self.allowed(term, guard) {
            Some(intervals) => intervals,
            None => {
                smallvec![(self.facts(term).low as u64, self.facts(term).high.try_into().ok()?)]
            }
        };
        let count: u128 = intervals.iter().map(|&(low, high)| u128::from(high - low) + 1).sum();
        (count <= limit as u128)
            .then(|| intervals.iter().flat_map(|&(low, high)| low..=high).collect())
    }

    /// The values by range and stride.
    fn progression(&mut self, term: Term, guard: Cond, limit: usize) -> Option<Vec<u128>> {
        let (width, facts) = (self.width(term), self.facts_under(term, guard));
        if facts.low == facts.high {
            return (limit > 0).then(|| vec![facts.low]);
        }
        // Counting from the signed minimum covers small values on both sides of zero.
        let signed_span = facts.max.abs_diff(facts.min);
        let (mut first, mut span) = (facts.low, facts.high - facts.low);
        let mut stride = 1 << facts.known().trailing_ones();
        if signed_span < span {
            let skipped = facts.ones.wrapping_sub(facts.min as u128) & (stride - 1);
            first = (facts.min as u128).wrapping_add(skipped);
            span = signed_span.saturating_sub(skipped);
        } else if let Some((step, residue)) = self.congruence(term, guard)
            && step > stride
        {
            let skipped = (residue + step - first % step) % step;
            (first, span, stride) =
                (first.wrapping_add(skipped), span.saturating_sub(skipped), step);
        }
        if span / stride >= limit as u128 {
            return None;
        }
        let values =
            (0..=span / stride).map(|step| first.wrapping_add(step * stride) & mask(width));
        let mut values: Vec<u128> = values.filter(|&value| facts.admits(width, value)).collect();
        values.sort_unstable();
        Some(values)
    }

    /// A modulus and the residue that a sum always has, such as 24 and 8 for `24 * i + 8`.
    fn congruence(&mut self, term: Term, guard: Cond) -> Option<(u128, u128)> {
        let Node::Sum(_, addends) = self.node(term) else { return None };
        let odd_factor = |&(_, factor): &(Term, u128)| !factor.is_power_of_two();
        addends.iter().any(odd_factor).then_some(())?;
        let sum = self.integral(term, Signedness::Unsigned, guard)?;
        let step = sum.stride();
        Some((step, sum.constant.rem_euclid(step.try_into().ok()?) as u128))
    }
}
