//! The greater or the lesser of two numbers. A chain of them is kept as it was made, since opening it
//! into cases would lose that each link bounds those before it.

use membound_ops::{Comparison, Signedness};
use rustc_hash::FxHashSet;

use crate::node::{GREATER, LESS};
use crate::rewrite::outcomes;
use crate::{Cond, Node, Term, Terms};

/// Numbers with fewer values are compared well enough case by case.
const FEWEST_VALUES: u128 = 1 << 15;

/// The most pairs of terms that one question may look at.
const MOST_PAIRS: usize = 1 << 14;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Extreme {
    signedness: Signedness,
    is_greater: bool,
}

/// Whether one term is at most another, by what each is the greater or the lesser of.
struct Question {
    signedness: Signedness,
    /// Those that have been asked, and do not follow or are still open.
    tried: FxHashSet<(Term, Term)>,
    shown: FxHashSet<(Term, Term)>,
}

impl Question {
    fn less(&self) -> Comparison {
        match self.signedness {
            Signedness::Signed => Comparison::SLt,
            Signedness::Unsigned => Comparison::ULt,
        }
    }
}

impl Terms {
    /// For cases that choose between two plain numbers by comparing just those.
    pub(crate) fn extreme_of(&self, cases: &[(Cond, Term)]) -> Option<Extreme> {
        let [(takes_first, first), (_, second)] = *cases else { return None };
        let ([a, b], signedness, if_greater) = self.order_tested_by(takes_first)?;
        let is_extreme = [a, b] == [first, second] || [b, a] == [first, second];
        is_extreme.then_some(Extreme { signedness, is_greater: if_greater == (a == first) })
    }

    /// The two plain numbers, if the condition only says which is greater, and whether it holds if the first is.
    pub(super) fn order_tested_by(&self, cond: Cond) -> Option<([Term; 2], Signedness, bool)> {
        let Node::Order(_, a, b) = *self.node(self.subject(cond)?) else { return None };
        (self.is_sample(a) && self.is_sample(b)).then_some(())?;
        [Signedness::Unsigned, Signedness::Signed].into_iter().find_map(|signedness| {
            let outcome = |outcome| self.outcome_of(cond, (signedness, a, b), outcome);
            let if_greater = outcome(GREATER)?;
            (outcome(LESS)? != if_greater).then_some(([a, b], signedness, if_greater))
        })
    }

    /// Of two numbers that differ. A three-way comparison of signed ones tests their equality as unsigned.
    fn outcome_of(
        &self,
        cond: Cond,
        order: (Signedness, Term, Term),
        outcome: u128,
    ) -> Option<bool> {
        let Some(subject) = self.subject(cond) else { return Some(cond == Cond::TRUE) };
        let Node::Order(signedness, a, b) = *self.node(subject) else { return None };
        let after = |own: u128| self.outcome_of(self.follow(cond, own as u64), order, outcome);
        if (signedness, a, b) == order {
            return after(outcome);
        }
        ((a, b) == (order.1, order.2)).then_some(())?;
        after(LESS).filter(|&it| Some(it) == after(GREATER))
    }

    /// Whether the term is a wide input, or the extreme of such.
    pub(crate) fn is_sample(&self, term: Term) -> bool {
        let info = self.info(term);
        let is_plain = match &info.node {
            Node::Concat(pieces) => pieces.iter().all(|&piece| self.is_input(piece)),
            _ => self.is_input(term),
        };
        self.is_extreme(term) || is_plain && info.facts.high - info.facts.low >= FEWEST_VALUES
    }

    #[inline]
    pub(crate) fn is_extreme(&self, term: Term) -> bool {
        self.info(term).extreme.is_some()
    }

    /// A simpler comparison that agrees under the guard, if one side is known to bound the other.
    pub(super) fn order_by_extremes(
        &mut self,
        comparison: Comparison,
        a: Term,
        b: Term,
        guard: Cond,
    ) -> Option<Cond> {
        let (signedness, first, last) = outcomes(comparison);
        if first != LESS || !self.info(a).has_extreme && !self.info(b).has_extreme {
            return None;
        }
        // `a < b` is the negation of `b <= a`.
        let (low, high, is_strict) = if last == LESS { (b, a, true) } else { (a, b, false) };
        let (tried, shown) = Default::default();
        let question = &mut Question { signedness, tried, shown };
        let holds = if self.is_at_most_under(question, low, high, guard, &mut { MOST_PAIRS }) {
            Cond::TRUE
        } else if self.is_at_most_under(question, high, low, guard, &mut { MOST_PAIRS }) {
            self.compare_under(Comparison::Eq, a, b, guard)
        } else {
            return None;
        };
        Some(if is_strict { !holds } else { holds })
    }

    /// Takes other cases apart, down to the extremes.
    fn is_at_most_under(
        &mut self,
        question: &mut Question,
        low: Term,
        high: Term,
        guard: Cond,
        budget: &mut usize,
    ) -> bool {
        let is_choice = |&term: &Term| self.info(term).has_extreme && !self.is_extreme(term);
        let Some(choice) = [low, high].into_iter().find(is_choice) else {
            return self.is_at_most(question, low, high) || {
                // The first link of a chain of positions is flattened, and its comparison is in the guard.
                let is_greater = self.compare(question.less(), high, low);
                !self.intersects(guard, is_greater)
            };
        };
        self.own_cases(choice).into_iter().all(|(cond, leaf)| {
            !self.intersects(guard, cond)
                || *budget > 0 && {
                    *budget -= 1;
                    let (low, high) = if choice == low { (leaf, high) } else { (low, leaf) };
                    let guard = self.and(guard, cond);
                    self.is_at_most_under(question, low, high, guard, budget)
                }
        })
    }

    fn is_at_most(&self, question: &mut Question, low: Term, high: Term) -> bool {
        if low == high || question.shown.contains(&(low, high)) {
            return true;
        }
        if question.tried.len() > MOST_PAIRS || !question.tried.insert((low, high)) {
            return false;
        }
        let signedness = question.signedness;
        let parts = |term: Term| {
            let extreme = self.info(term).extreme.filter(|it| it.signedness == signedness)?;
            Some((extreme.is_greater, self.node(term).operands()))
        };
        let by_high = parts(high).is_some_and(|(is_greater, parts)| {
            let bounds = |&part: &Term| self.is_at_most(question, low, part);
            if is_greater { parts.iter().any(bounds) } else { parts.iter().all(bounds) }
        });
        let holds = by_high
            || parts(low).is_some_and(|(is_greater, parts)| {
                let is_bounded = |&part: &Term| self.is_at_most(question, part, high);
                if is_greater { parts.iter().all(is_bounded) } else { parts.iter().any(is_bounded) }
            });
        question.shown.extend(holds.then_some((low, high)));
        holds
    }
}
