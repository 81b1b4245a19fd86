//! Conjunction and disjunction, within a budget.

use super::zip::Zip;
use super::{Cond, Diagrams, Order};
use crate::Terms;

/// How many pairs of nodes one operation may visit.
pub(super) const BUDGET: u32 = 1024;

/// How many pairs of nodes a conjunction may visit before it makes an operand opaque.
///
/// A diagram settles later questions for free. But where the solver has to decide in the end, it
/// does better on a circuit than on a large diagram.
#[derive(Clone, Copy)]
pub struct Budgets {
    /// With a single test of an input, where the work is linear.
    pub single: u32,
    pub exact: u32,
    pub inexact: u32,
    /// How many times the usual number of constant cases are kept flat and paired off.
    pub cases: usize,
    /// Terms stay as the program computes them: cases have two leaves, data is not narrowed, and nothing
    /// but an address is listed by its values. Each copy that those make is more gates for the solver.
    pub is_circuit: bool,
    pub order: Order,
    /// After so many new nodes the default budgets apply, until these are [renewed](Terms::renew_budgets).
    pub growth: usize,
}

impl Default for Budgets {
    fn default() -> Self {
        Self {
            single: BUDGET,
            exact: BUDGET,
            inexact: 64,
            cases: 1,
            is_circuit: false,
            order: Order::NewestFirst,
            growth: usize::MAX,
        }
    }
}

/// A conjunction that visited more pairs than this remembers its operands.
const COSTLY: u32 = 32;

/// About a tenth of a second.
const VISITS_IN_ONE_GO: u64 = 20_000_000;

/// Adding to a large table takes as long as so many looks at a node.
const MEMO_VISITS: u64 = 20;

#[inline]
fn obvious_conjunction(a: Cond, b: Cond) -> Option<Cond> {
    match (a, b) {
        (Cond::FALSE, _) | (_, Cond::FALSE) => Some(Cond::FALSE),
        (Cond::TRUE, other) | (other, Cond::TRUE) => Some(other),
        _ if a == b => Some(a),
        _ if a == !b => Some(Cond::FALSE),
        _ => None,
    }
}

#[inline]
fn key(a: Cond, b: Cond) -> (Cond, Cond) {
    (a.min(b), a.max(b))
}

impl Diagrams {
    #[inline]
    fn budgets_now(&self) -> Budgets {
        let has_outgrown =
            self.decisions.len().saturating_sub(self.renewed_at) > self.budgets.growth;
        if has_outgrown { Budgets::default() } else { self.budgets }
    }

    /// The conjunction, or none and no trace of the attempt if it is over budget.
    pub(super) fn try_and(&mut self, a: Cond, b: Cond) -> Option<Cond> {
        let (left, right) = (self.decision(a), self.decision(b));
        let tests_one_input = |decision: &super::Decision| decision.size <= 1 && decision.exact;
        let budgets = self.budgets_now();
        let full = match () {
            _ if tests_one_input(left) || tests_one_input(right) => budgets.single,
            _ if left.exact && right.exact => budgets.exact,
            _ => budgets.inexact,
        };
        let (count, mut budget) = (self.decisions.len(), full);
        self.trail.clear();
        let result = self.conjoin(a, b, &mut budget);
        match result {
            Some(result) if full - budget > COSTLY => _ = self.origins.put(result, (a, b)),
            Some(_) => {}
            None => {
                self.trail.iter().for_each(|key| self.conjunctions.remove(key));
                self.drafts.clear();
                self.truncate(count);
            }
        }
        result
    }

    #[inline(always)]
    fn conjoin(&mut self, a: Cond, b: Cond, budget: &mut u32) -> Option<Cond> {
        let known = obvious_conjunction(a, b).or_else(|| self.conjunctions.get(&key(a, b)));
        known.or_else(|| self.conjoin_edges(a, b, budget))
    }

    fn conjoin_edges(&mut self, a: Cond, b: Cond, budget: &mut u32) -> Option<Cond> {
        *budget = budget.checked_sub(1)?;
        let (mut zip, start) = (Zip::new(self, a, b), self.drafts.len());
        while let Some((high, a, b)) = zip.next_of_both(self) {
            let target = self.conjoin(a, b, budget)?;
            match self.drafts[start..].last_mut() {
                Some(last) if last.1 == target => last.0 = high,
                _ => self.drafts.push((high, target)),
            }
        }
        self.visits.update(|visits| visits + 2 * MEMO_VISITS + zip.visits());
        let mut drafts = std::mem::take(&mut self.drafts);
        let result = self.make(zip.rank, &mut drafts[start..]);
        drafts.truncate(start);
        self.drafts = drafts;
        self.trail.push(key(a, b));
        Some(self.conjunctions.put(key(a, b), result))
    }

    /// Whether some path satisfies both; none if that is over budget.
    #[inline(always)]
    fn overlap(&mut self, a: Cond, b: Cond, budget: &mut u32) -> Option<bool> {
        if let Some(both) = obvious_conjunction(a, b) {
            return Some(both != Cond::FALSE);
        }
        if self.decision(a).subjects & self.decision(b).subjects == 0 {
            return Some(true);
        }
        let known = self.intersections.get(&key(a, b));
        known.or_else(|| self.edges_overlap(a, b, budget))
    }

    fn edges_overlap(&mut self, a: Cond, b: Cond, budget: &mut u32) -> Option<bool> {
        *budget = budget.checked_sub(1)?;
        let (mut zip, mut found) = (Zip::new(self, a, b), false);
        while !found && let Some((_, a, b)) = zip.next_of_both(self) {
            found = self.overlap(a, b, budget)?;
        }
        self.visits.update(|visits| visits + MEMO_VISITS + zip.visits());
        Some(self.intersections.put(key(a, b), found))
    }

    fn may_overlap(&mut self, a: Cond, b: Cond) -> bool {
        let found = self.overlap(a, b, &mut (4 * BUDGET));
        found.unwrap_or_else(|| self.intersections.put(key(a, b), true))
    }

    /// Whether one is excluded by what the other says of its opaque stand-in.
    fn disjoint_by_wrapper(&mut self, a: Cond, b: Cond) -> bool {
        !self.wrappers.is_empty()
            && [(a, b), (b, a)].into_iter().any(|(wrapped, other)| {
                let wrapper = self.wrappers.get(&wrapped).copied();
                wrapper.is_some_and(|wrapper| !self.may_overlap(wrapper, other))
            })
    }

    /// `guard`, if `a` and `b` are known to be `guard & c` and `guard & !c`.
    fn common_parent(&self, a: Cond, b: Cond) -> Option<Cond> {
        let (first, second) = self.origins.get(&a)?;
        let is_other_side = |&(guard, cond): &(Cond, Cond)| {
            let key = key(guard, !cond);
            self.oversized.get(&key) == Some(&b) || self.conjunctions.get(&key) == Some(b)
        };
        [(first, second), (second, first)].into_iter().find(is_other_side).map(|(guard, _)| guard)
    }
}

impl Terms {
    pub fn set_budgets(&mut self, budgets: Budgets) {
        self.diagrams.budgets = budgets;
    }

    pub fn renew_budgets(&mut self) {
        self.diagrams.renewed_at = self.diagrams.decisions.len();
        self.diagrams.strained_from = self.diagrams.visits.get() + VISITS_IN_ONE_GO;
    }

    /// Whether so much has been done since the budgets were renewed that narrowing and ranges,
    /// which are never necessary, should be left out.
    #[inline]
    pub(crate) fn is_strained(&self) -> bool {
        self.diagrams.visits.get() > self.diagrams.strained_from
    }

    pub(crate) fn most_leaves(&self, usual: usize) -> usize {
        if self.is_circuit() { 2 } else { usual * self.room_for_cases() }
    }

    pub(crate) fn is_circuit(&self) -> bool {
        self.diagrams.budgets.is_circuit
    }

    pub(crate) fn room_for_cases(&self) -> usize {
        self.diagrams.budgets_now().cases
    }

    #[inline]
    pub fn and(&mut self, a: Cond, b: Cond) -> Cond {
        obvious_conjunction(a, b).unwrap_or_else(|| self.conjunction(a, b))
    }

    pub fn or(&mut self, a: Cond, b: Cond) -> Cond {
        if let Some(neither) = obvious_conjunction(!a, !b) {
            return !neither;
        }
        let parent =
            self.diagrams.common_parent(a, b).or_else(|| self.diagrams.common_parent(b, a));
        parent.unwrap_or_else(|| !self.conjunction(!a, !b))
    }

    pub fn xor(&mut self, a: Cond, b: Cond) -> Cond {
        let (only_a, only_b) = (self.and(a, !b), self.and(!a, b));
        self.or(only_a, only_b)
    }

    /// The disjunction, taken by halves so that the steps between stay small.
    pub fn any(&mut self, conds: &[Cond]) -> Cond {
        match conds {
            [] => Cond::FALSE,
            [only] => *only,
            _ => {
                let (left, right) = conds.split_at(conds.len() / 2);
                let (left, right) = (self.any(left), self.any(right));
                self.or(left, right)
            }
        }
    }

    /// False only if the two never hold together. Builds nothing.
    #[inline]
    pub fn intersects(&mut self, a: Cond, b: Cond) -> bool {
        self.diagrams.may_overlap(a, b) && !self.diagrams.disjoint_by_wrapper(a, b)
    }

    /// `TRUE` or `FALSE` if `guard` plainly settles `cond`, else `cond`.
    pub fn decide(&mut self, cond: Cond, guard: Cond) -> Cond {
        if !self.intersects(cond, guard) {
            Cond::FALSE
        } else if !self.intersects(!cond, guard) {
            Cond::TRUE
        } else {
            cond
        }
    }

    fn conjunction(&mut self, a: Cond, b: Cond) -> Cond {
        if let Some(&result) = self.diagrams.oversized.get(&key(a, b)) {
            return result;
        }
        if self.diagrams.disjoint_by_wrapper(a, b) {
            return Cond::FALSE;
        }
        if let Some(result) = self.diagrams.try_and(a, b) {
            return result;
        }
        let result = self.opaque_conjunction(a, b);
        self.diagrams.origins.put(result, (a, b));
        self.diagrams.oversized.insert(key(a, b), result);
        result
    }

    /// Wraps the smaller operand: the larger is usually the guard, whose knowledge is worth more.
    fn opaque_conjunction(&mut self, a: Cond, b: Cond) -> Cond {
        let size = |cond| (self.diagrams.decision(cond).size, cond);
        let (small, large) = if size(a) < size(b) { (a, b) } else { (b, a) };
        match self.decide(small, large) {
            Cond::TRUE => return large,
            Cond::FALSE => return Cond::FALSE,
            _ => {}
        }
        let small = self.wrap(small);
        self.diagrams.try_and(small, large).unwrap_or_else(|| {
            // The wrapper is an old one, deep below the larger operand's root.
            let large = self.wrap(large);
            self.diagrams.try_and(small, large).expect("two atoms fit the budget")
        })
    }

    /// An [opaque](Self::opaque) atom, by which `cond` is later recognised.
    fn wrap(&mut self, cond: Cond) -> Cond {
        let wrapper = self.opaque(cond);
        self.diagrams.wrappers.extend([(cond, wrapper), (!cond, !wrapper)]);
        wrapper
    }
}
