//! Ranges under a guard, and the comparisons that they settle.

use membound_ops::{Comparison, Overflow, Signedness, mask};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::facts::Facts;
use crate::node::{EQUAL, GREATER, LESS};
use crate::{Cond, Node, Part, Term, Terms};

/// How many levels of operands are looked at.
const DEPTH: u32 = 4;
/// How many of a term's latest comparisons with other terms are looked at.
const RELATIONS: usize = 6;

impl Terms {
    /// Inclusive bounds on a term of at most 128 bits wherever `guard` holds.
    pub fn range(&mut self, term: Term, guard: Cond) -> (u128, u128) {
        let facts = self.facts_under(term, guard);
        (facts.low, facts.high)
    }

    pub fn signed_range(&mut self, term: Term, guard: Cond) -> (i128, i128) {
        let facts = self.facts_under(term, guard);
        (facts.min, facts.max)
    }

    /// Agrees with [`compare`](Self::compare) wherever `guard` holds.
    pub fn compare_under(&mut self, comparison: Comparison, a: Term, b: Term, guard: Cond) -> Cond {
        if comparison == Comparison::Ne {
            return !self.compare_under(Comparison::Eq, a, b, guard);
        }
        if self.width(a) <= 128 {
            let (left, right) = (self.facts_under(a, guard), self.facts_under(b, guard));
            if let Some(outcome) = left.compare(comparison, &right) {
                return outcome.into();
            }
        }
        if let Some(simpler) = self.order_by_extremes(comparison, a, b, guard) {
            return simpler;
        }
        let plain = self.compare(comparison, a, b);
        let plain = self.decide(plain, guard);
        if self.is_exact(plain) {
            return plain;
        }
        if let Some(outcome) = self.order_without_slack(comparison, a, b, guard) {
            return outcome.into();
        }
        if comparison == Comparison::Eq
            && let Some(alike) = self.choose_alike(a, b, guard)
        {
            let equal =
                if self.intersects(guard, !alike) { self.or(alike, plain) } else { Cond::TRUE };
            return self.decide(equal, guard);
        }
        self.cancel(comparison, a, b, guard).map_or(plain, |cond| self.decide(cond, guard))
    }

    /// Agrees with [`overflows`](Self::overflows) wherever `guard` holds.
    pub fn overflows_under(&mut self, overflow: Overflow, a: Term, b: Term, guard: Cond) -> Cond {
        let width = self.width(a);
        if overflow == Overflow::USub {
            return self.compare_under(Comparison::ULt, a, b, guard);
        }
        if width <= 128 {
            let mut outcome = self.facts(a).overflows(overflow, width, self.facts(b));
            if outcome.is_none() {
                let (left, right) = (self.facts_under(a, guard), self.facts_under(b, guard));
                outcome = left.overflows(overflow, width, &right);
            }
            if let Some(outcome) = outcome {
                return outcome.into();
            }
        }
        let plain = self.overflows(overflow, a, b);
        self.decide(plain, guard)
    }

    /// Bounds for each term among `parts`, which are in the order of [`parts`](Self::parts), that
    /// follow from those that `conds` together put on the inputs. Wide terms are left out.
    pub fn ranges_given(
        &mut self,
        parts: &[Part],
        conds: &[Cond],
    ) -> FxHashMap<Term, (u128, u128)> {
        let mut known: FxHashMap<Term, Facts> = FxHashMap::default();
        for &part in parts {
            let Part::Term(term) = part else { continue };
            let (width, own) = (self.width(term), *self.facts(term));
            let facts = if width > 128 {
                continue;
            } else if self.is_input(term) {
                conds.iter().fold(own, |facts, &cond| self.restrict(facts, term, 0, cond))
            } else if self.involves_wide(term) {
                own
            } else {
                own.meet(width, self.transfer(width, self.node(term), |operand| known[&operand]))
            };
            known.insert(term, facts);
        }
        known.into_iter().map(|(term, facts)| (term, (facts.low, facts.high))).collect()
    }

    #[inline]
    pub(crate) fn facts_under(&mut self, term: Term, guard: Cond) -> Facts {
        self.facts_within(term, guard, DEPTH)
    }

    /// False only if the guard shares no input with the term.
    #[inline]
    pub(crate) fn may_restrict(&self, guard: Cond, term: Term) -> bool {
        self.signature(term) & self.diagrams.dependencies(guard).signature != 0
    }

    pub(crate) fn facts_within(&mut self, term: Term, guard: Cond, depth: u32) -> Facts {
        let (width, mut facts) = (self.width(term), *self.facts(term));
        if !self.may_restrict(guard, term) || self.involves_wide(term) {
            return facts;
        }
        if let Some(known) = self.caches.facts.get(&(term, guard, depth)) {
            return known;
        }
        facts = self.restrict(facts, term, 0, guard);
        if self.is_strained() {
            return facts;
        }
        if depth > 0 || self.is_constant_set(term) {
            let from_operands = self.facts_from_operands(term, guard, depth);
            facts = facts.meet(width, from_operands);
        }
        if depth > 0 {
            facts = self.relate(facts, term, guard, depth);
        }
        self.caches.facts.put((term, guard, depth), facts)
    }

    /// Adds to `facts`, which are of `subject + offset`, the intervals that the guard allows.
    fn restrict(&mut self, facts: Facts, subject: Term, offset: u128, guard: Cond) -> Facts {
        let width = self.width(subject);
        let Some(intervals) = self.allowed(subject, guard) else { return facts };
        let offset = membound_ops::sign_extend(offset, width);
        let shifted = intervals.iter().map(|&(low, high)| {
            let bounds = offset.checked_add(low.into()).zip(offset.checked_add(high.into()));
            Facts::congruent(width, bounds).settled(width)
        });
        shifted.reduce(Facts::join).map_or(facts, |allowed| facts.meet(width, allowed))
    }

    fn facts_from_operands(&mut self, term: Term, guard: Cond, depth: u32) -> Facts {
        let (width, node) = (self.width(term), self.node(term).clone());
        if let Node::Cases(cases) = &node {
            let leaves = cases.iter().filter_map(|&(cond, leaf)| {
                self.intersects(cond, guard).then_some(())?;
                let refine = depth == DEPTH && !self.is_constant(leaf);
                let guard = if refine { self.and(guard, cond) } else { guard };
                Some(self.facts_within(leaf, guard, depth.saturating_sub(1)))
            });
            return leaves.reduce(Facts::join).unwrap_or(Facts::unknown(width));
        }
        let operands = node.operands().into_iter();
        let operands: SmallVec<[(Term, Facts); 2]> = operands
            .map(|operand| (operand, self.facts_within(operand, guard, depth - 1)))
            .collect();
        let of = |term| operands.iter().find(|known| known.0 == term).expect("it is an operand").1;
        let facts = self.transfer(width, &node, of);
        let Node::Sum(constant, addends) = node else { return facts };
        match addends[..] {
            [(a, 1), (b, factor)] | [(b, factor), (a, 1)]
                if factor == mask(width) && constant == 0 =>
            {
                let Some(gap) = self.least_gap(b, a, guard) else { return facts };
                let low = of(a).low.saturating_sub(of(b).high).max(gap);
                facts.meet(width, Facts::between(width, low, of(a).high.saturating_sub(of(b).low)))
            }
            // Comparisons test a sum without its constant.
            _ if constant != 0 => match self.find(width, &Node::Sum(0, addends.clone())) {
                Some(rest) => self.restrict(facts, rest, constant, guard),
                None => facts,
            },
            _ => facts,
        }
    }

    /// 1 if the guard holds `a < b`, 0 if it holds `a <= b`; both unsigned.
    fn least_gap(&mut self, a: Term, b: Term, guard: Cond) -> Option<u128> {
        let order = self.find(2, &Node::Order(Signedness::Unsigned, a.min(b), a.max(b)))?;
        let (_, last) = self.outcomes_under(order, a, guard)?;
        EQUAL.checked_sub(last)
    }

    /// The least and greatest outcome of comparing `operand` with the other operand of `order`.
    fn outcomes_under(&mut self, order: Term, operand: Term, guard: Cond) -> Option<(u128, u128)> {
        let allowed = self.allowed(order, guard)?;
        let (first, last) = (u128::from(allowed.first()?.0), u128::from(allowed.last()?.1));
        let is_first = matches!(*self.node(order), Node::Order(_, a, _) if a == operand);
        Some(if is_first { (first, last) } else { (GREATER - last, GREATER - first) })
    }

    /// Adds the bounds of the terms that the guard orders `term` against.
    fn relate(&mut self, mut facts: Facts, term: Term, guard: Cond, depth: u32) -> Facts {
        let Some(orders) = self.orders.get(&term) else { return facts };
        let latest: SmallVec<[Term; RELATIONS]> =
            orders.iter().rev().take(RELATIONS).copied().collect();
        let width = self.width(term);
        for order in latest {
            let Node::Order(signedness, a, b) = *self.node(order) else { continue };
            let Some((first, last)) = self.outcomes_under(order, term, guard) else { continue };
            let other = self.facts_within(if a == term { b } else { a }, guard, (depth - 1).min(1));
            let mut bound = Facts::unknown(width);
            let (below, above) = (last == LESS, first == GREATER);
            if signedness == Signedness::Unsigned {
                if last <= EQUAL {
                    bound.high = other.high.saturating_sub(below.into());
                }
                if first >= EQUAL {
                    bound.low = other.low.saturating_add(above.into());
                }
            } else {
                if last <= EQUAL {
                    bound.max = other.max.saturating_sub(below.into());
                }
                if first >= EQUAL {
                    bound.min = other.min.saturating_add(above.into());
                }
            }
            facts = facts.meet(width, bound);
        }
        facts
    }
}
