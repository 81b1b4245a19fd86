//! Cases, the only if-then-else, and operations that map over them.

use std::rc::Rc;

use membound_ops::Comparison;
use smallvec::{SmallVec, smallvec};

use crate::facts::Facts;
use crate::manager::{Shape, Support};
use crate::{Cond, Node, Rule, Term, Terms};

/// The most constant and other leaves that flattening or pairing may produce.
const CONSTANT_LEAVES: usize = 64;
const SYMBOLIC_LEAVES: usize = 16;
/// The most constant leaves to map one operation over: a table indexed by a byte.
const MAPPED_CONSTANTS: usize = 256;
/// The most diagram nodes that flattening may add. Nested cases need none.
const FLATTENING_NODES: usize = 512;
/// The most pairs of leaves to try for whether they can meet.
const PAIRS: usize = 1024;

pub(crate) type CaseList = SmallVec<[(Cond, Term); 4]>;
/// A case of each of two terms.
type Pair = ((Cond, Term), (Cond, Term));

fn distinct(mut leaves: SmallVec<[Term; 16]>) -> SmallVec<[Term; 16]> {
    leaves.sort_unstable();
    leaves.dedup();
    leaves
}

impl Terms {
    pub fn ite(&mut self, cond: Cond, a: Term, b: Term) -> Term {
        assert_eq!(self.width(a), self.width(b), "the arms of a choice differ in width");
        match cond {
            Cond::TRUE => a,
            Cond::FALSE => b,
            _ if a == b => a,
            _ => self.partition(smallvec![(cond, a), (!cond, b)]),
        }
    }

    /// The term whose condition holds. No two may hold together; where none does, any of the
    /// terms may result. There must be at least one.
    pub fn cases(&mut self, cases: &[(Cond, Term)]) -> Term {
        let mut list: CaseList =
            cases.iter().copied().filter(|case| case.0 != Cond::FALSE).collect();
        let Some((_, last)) = list.pop() else { return cases[0].1 };
        let others: SmallVec<[Cond; 8]> = list.iter().map(|&(cond, _)| cond).collect();
        list.push((!self.any(&others), last));
        self.partition(list)
    }

    /// One where `cond` holds, else zero.
    pub fn bit(&mut self, cond: Cond) -> Term {
        let (one, zero) = (self.constant(1, 1), self.constant(1, 0));
        self.ite(cond, one, zero)
    }

    /// As [`cases`](Self::cases), where exactly one condition always holds.
    pub(crate) fn partition(&mut self, mut list: CaseList) -> Term {
        let (_, any_leaf) = list[0];
        let width = self.width(any_leaf);
        list.retain(|case| case.0 != Cond::FALSE);
        if list.len() > 1 {
            if width == 1 && list.iter().any(|&(_, leaf)| !self.is_constant(leaf)) {
                let set = self.any_case(&list, Self::non_zero);
                let bit = self.bit(set);
                return self.by(Rule::BitsAsConditions, bit);
            }
            list = self.flatten(&list).unwrap_or(list);
            self.absorb_constants(&mut list);
            list = self.fuse(list);
        }
        match list.iter().find(|case| case.0 == Cond::TRUE || list.len() == 1) {
            Some(&(_, leaf)) => leaf,
            None => self.intern(width, Node::Cases(Rc::from(&list[..]))),
        }
    }

    fn flatten(&mut self, list: &[(Cond, Term)]) -> Option<CaseList> {
        let opens = |terms: &Self, leaf| {
            terms.case_count(leaf) > 1
                && !terms.is_extreme(leaf)
                && !terms.is_chained_position(leaf)
        };
        list.iter().find(|&&(_, leaf)| opens(self, leaf))?;
        (!self.chains_position(list)).then_some(())?;
        let mut reached: SmallVec<[(Cond, Cond, Term); 16]> = SmallVec::new();
        for &(outer, term) in list {
            let cases = if opens(self, term) {
                self.own_cases(term)
            } else {
                smallvec![(Cond::TRUE, term)]
            };
            for (inner, leaf) in cases {
                if self.intersects(outer, inner) {
                    reached.push((outer, inner, leaf));
                }
            }
        }
        let leaves = distinct(reached.iter().map(|&(_, _, leaf)| leaf).collect());
        let constants = leaves.iter().filter(|&&leaf| self.is_constant(leaf)).count();
        let room = self.room_for_cases();
        let most_symbolic = if self.is_circuit() { 0 } else { self.most_leaves(SYMBOLIC_LEAVES) };
        if constants > self.most_leaves(CONSTANT_LEAVES) || leaves.len() - constants > most_symbolic
        {
            return None;
        }
        let (mut flat, size) = (CaseList::new(), self.len());
        for (outer, inner, leaf) in reached {
            flat.push((self.and(outer, inner), leaf));
            if self.len() - size > FLATTENING_NODES * room.pow(4) {
                return None;
            }
        }
        flat.retain(|case| case.0 != Cond::FALSE);
        Some(self.by(Rule::FlattenCases, flat))
    }

    /// Undoes narrowing when a value that a guard had fixed is merged with its symbolic self.
    fn absorb_constants(&mut self, list: &mut CaseList) {
        let mut symbolic =
            list.iter().map(|&(_, leaf)| leaf).filter(|&leaf| !self.is_constant(leaf));
        let Some(general) = symbolic.next() else { return };
        let dependencies = self.info(general).dependencies;
        let Support::One(input) = dependencies.support else { return };
        if symbolic.any(|leaf| leaf != general) || dependencies.depth > 2 {
            return;
        }
        let absorbs = list.iter().all(|&(cond, leaf)| {
            leaf == general
                || self.allowed(input, cond).is_some() && {
                    let differs = self.compare(Comparison::Ne, general, leaf);
                    !self.intersects(cond, differs)
                }
        });
        if absorbs {
            *list = self.by(Rule::AbsorbConstantCase, smallvec![(Cond::TRUE, general)]);
        }
    }

    /// Sorts by leaf, with one case for each.
    pub(crate) fn fuse(&mut self, mut list: CaseList) -> CaseList {
        list.sort_by_key(|&(_, leaf)| leaf);
        let fuse_group = |group: &[(Cond, Term)]| {
            let conds: SmallVec<[Cond; 8]> = group.iter().map(|&(cond, _)| cond).collect();
            (self.any(&conds), group[0].1)
        };
        list.chunk_by(|a, b| a.1 == b.1).map(fuse_group).collect()
    }

    /// Each leaf counts only where its condition holds, so that `min(x, 8)` is at most 8.
    pub(crate) fn facts_of_cases(&mut self, width: u32, cases: &[(Cond, Term)]) -> Facts {
        let leaves = cases.iter().map(|&(cond, leaf)| self.facts_within(leaf, cond, 1));
        leaves.reduce(Facts::join).expect("cases are never empty").settled(width)
    }

    /// The cases of `term`; a single one if it is not cases.
    pub(crate) fn own_cases(&self, term: Term) -> CaseList {
        match self.node(term) {
            Node::Cases(cases) => CaseList::from_slice(cases),
            _ => smallvec![(Cond::TRUE, term)],
        }
    }

    pub(crate) fn case_count(&self, term: Term) -> usize {
        match self.node(term) {
            Node::Cases(cases) => cases.len(),
            _ => 1,
        }
    }

    /// Whether a cheap operation should be applied to each leaf.
    pub(crate) fn is_mappable(&self, term: Term) -> bool {
        match self.node(term) {
            Node::Cases(cases) if self.shape(term) == Shape::SymbolicCases => {
                let symbolic = cases.iter().filter(|&&(_, leaf)| !self.is_constant(leaf)).count();
                symbolic <= self.most_leaves(SYMBOLIC_LEAVES) && cases.len() <= MAPPED_CONSTANTS
            }
            Node::Cases(cases) => self.is_constant_set(term) && cases.len() <= MAPPED_CONSTANTS,
            _ => false,
        }
    }

    /// Applies a cheap operation to each leaf, if `term` is suitable cases.
    pub(crate) fn map_cases(
        &mut self,
        term: Term,
        mut operation: impl FnMut(&mut Self, Term) -> Term,
    ) -> Option<Term> {
        if !self.is_mappable(term) {
            return None;
        }
        let mut cases = self.own_cases(term);
        cases.iter_mut().for_each(|case| case.1 = operation(self, case.1));
        let result = self.partition(cases);
        Some(self.by(Rule::MapOverCases, result))
    }

    /// Applies any operation to each leaf, if `term` is cases of constants.
    pub(crate) fn map_constants(
        &mut self,
        term: Term,
        operation: impl FnMut(&mut Self, Term) -> Term,
    ) -> Option<Term> {
        if self.shape(term) == Shape::ConstantCases {
            self.map_cases(term, operation)
        } else {
            None
        }
    }

    /// Applies an operation to each pair of leaves that can meet, if all are constants and the
    /// results are few.
    pub(crate) fn map_constant_pairs(
        &mut self,
        a: Term,
        b: Term,
        operation: impl FnMut(&mut Self, Term, Term) -> Term,
    ) -> Option<Term> {
        if !self.is_constant_set(a) || !self.is_constant_set(b) {
            return None;
        }
        let room = self.room_for_cases();
        let limit =
            self.most_leaves(CONSTANT_LEAVES).max(self.case_count(a)).max(self.case_count(b));
        let pairs = self.pairs(a, b, PAIRS * room * room)?;
        self.map_pairs(&pairs, limit, operation)
    }

    /// The same for symbolic leaves, if both terms choose on much the same conditions.
    pub(crate) fn map_related_pairs(
        &mut self,
        a: Term,
        b: Term,
        operation: impl FnMut(&mut Self, Term, Term) -> Term,
    ) -> Option<Term> {
        let constant = self.is_constant_set(a) && self.is_constant_set(b);
        if constant || !self.is_mappable(a) || !self.is_mappable(b) {
            return None;
        }
        let pairs = self.pairs(a, b, self.case_count(a) + self.case_count(b) - 1)?;
        self.map_pairs(&pairs, self.most_leaves(SYMBOLIC_LEAVES), operation)
    }

    fn map_pairs(
        &mut self,
        pairs: &[Pair],
        limit: usize,
        mut operation: impl FnMut(&mut Self, Term, Term) -> Term,
    ) -> Option<Term> {
        let results: SmallVec<[Term; 16]> =
            pairs.iter().map(|&((_, a), (_, b))| operation(self, a, b)).collect();
        if results.len() > limit && distinct(results.clone()).len() > limit {
            return None;
        }
        let conds = pairs.iter().map(|&((a, _), (b, _))| self.and(a, b));
        let cases = conds.zip(results).collect();
        let result = self.partition(cases);
        Some(self.by(Rule::MapOverCases, result))
    }

    /// The pairs of cases that may hold together, unless there are more than `limit`.
    pub(crate) fn pairs(&mut self, a: Term, b: Term, limit: usize) -> Option<Vec<Pair>> {
        let (left, right) = (self.own_cases(a), self.own_cases(b));
        let (mut pairs, mut tried) = (Vec::new(), 0);
        for &first in &left {
            if let Some(&second) = right.iter().find(|second| second.0 == first.0) {
                pairs.push((first, second));
            } else {
                tried += right.len();
                let meeting = right.iter().filter(|second| self.intersects(first.0, second.0));
                pairs.extend(meeting.map(|&second| (first, second)));
            }
            if pairs.len() > limit || tried > PAIRS * self.room_for_cases().pow(2) {
                return None;
            }
        }
        Some(pairs)
    }

    /// That `test` holds of the chosen leaf. Exactly one of the conditions always holds.
    pub(crate) fn any_case<T: Copy>(
        &mut self,
        cases: &[(Cond, T)],
        mut test: impl FnMut(&mut Self, T) -> Cond,
    ) -> Cond {
        let outcomes: SmallVec<[Cond; 16]> = cases.iter().map(|case| test(self, case.1)).collect();
        let count = |wanted| outcomes.iter().filter(|&&outcome| outcome == wanted).count();
        // The side with fewer cases makes the shorter disjunction.
        let negate = count(Cond::TRUE) > count(Cond::FALSE);
        let signed = |cond: Cond| if negate { !cond } else { cond };
        let met =
            cases.iter().zip(&outcomes).map(|(case, &outcome)| self.and(case.0, signed(outcome)));
        let met: SmallVec<[Cond; 16]> = met.filter(|&cond| cond != Cond::FALSE).collect();
        signed(self.any(&met))
    }

    /// That `test` holds of the two chosen leaves, if at most `limit` pairs can meet.
    pub(crate) fn any_pair(
        &mut self,
        a: Term,
        b: Term,
        limit: usize,
        mut test: impl FnMut(&mut Self, Term, Term) -> Cond,
    ) -> Option<Cond> {
        let pairs = self.pairs(a, b, limit)?;
        let rows: Vec<(Cond, &[Pair])> =
            pairs.chunk_by(|x, y| x.0 == y.0).map(|row| (row[0].0.0, row)).collect();
        let result = self.any_case(&rows, |terms, row| match *row {
            [((_, a), (_, b))] => test(terms, a, b),
            _ => {
                // Under the row's condition, its columns are all that can hold.
                let columns: CaseList = row.iter().map(|pair| pair.1).collect();
                terms.any_case(&columns, |terms, b| test(terms, row[0].0.1, b))
            }
        });
        Some(self.by(Rule::CompareCases, result))
    }
}
