//! That a term lies in one of many intervals, as a character does in a class.

use std::collections::BTreeMap;

use membound_ops::word_mask;

use crate::{Cond, Term, Terms};

/// So few intervals are tested one by one, which peels more kinds of term.
const FEW_INTERVALS: usize = 4;

impl Terms {
    /// That `term`, of at most 64 bits, lies in one of the intervals. They ascend, and include both ends.
    pub fn among(&mut self, term: Term, intervals: &[(u64, u64)]) -> Cond {
        let (least, greatest) = (self.facts(term).low as u64, self.facts(term).high as u64);
        let intervals = &intervals[intervals.partition_point(|it| it.1 < least)..];
        let intervals = &intervals[..intervals.partition_point(|it| it.0 <= greatest)];
        if intervals.len() <= FEW_INTERVALS || self.small_input(term).is_some() {
            let each = intervals.iter().map(|it| self.within(term, it.0.into(), it.1.into()));
            let each: Vec<Cond> = each.collect();
            return self.any(&each);
        }
        if self.is_mappable(term) {
            let cases = self.own_cases(term);
            return self.any_case(&cases, |terms, leaf| terms.among(leaf, intervals));
        }
        if let Some(pieces) = self.simple_pieces(term) {
            return self.pieces_among(&pieces, intervals);
        }
        let mut steps = Vec::new();
        for &(low, high) in intervals {
            let next = steps.last().map_or(least, |&(last, _)| last + 1);
            steps.extend((low > next).then(|| (low - 1, Cond::FALSE)));
            steps.push((high.min(greatest), Cond::TRUE));
        }
        steps.extend(
            steps.last().is_some_and(|it| it.0 < greatest).then_some((greatest, Cond::FALSE)),
        );
        self.by_intervals(term, &steps)
    }

    fn pieces_among(&mut self, pieces: &[Term], intervals: &[(u64, u64)]) -> Cond {
        let (&top, below) = pieces.split_last().expect("a concatenation has pieces");
        if below.is_empty() {
            return self.among(top, intervals);
        }
        let shift: u32 = below.iter().map(|&piece| self.width(piece)).sum();
        let all = word_mask(shift);
        // The values of the top piece with which any rest will do, and those with which only some.
        let (mut whole, mut partial) = (Vec::new(), BTreeMap::<u64, Vec<(u64, u64)>>::new());
        for &(low, high) in intervals {
            let (first, last) = (low >> shift, high >> shift);
            if first == last {
                partial.entry(first).or_default().push((low & all, high & all));
                continue;
            }
            partial.entry(first).or_default().push((low & all, all));
            whole.extend((first + 1 < last).then_some((first + 1, last - 1)));
            partial.entry(last).or_default().push((0, high & all));
        }
        let mut ways = vec![self.among(top, &whole)];
        for (value, rests) in partial {
            let has_value = self.within(top, value.into(), value.into());
            if has_value != Cond::FALSE {
                let has_rest = self.pieces_among(below, &rests);
                ways.push(self.and(has_value, has_rest));
            }
        }
        self.any(&ways)
    }

    /// The values of `input` at which `cond` holds, unless it tests anything else.
    pub fn as_intervals(&self, cond: Cond, input: Term) -> Option<Vec<(u64, u64)>> {
        if cond.is_constant() {
            let range = (self.facts(input).low as u64, self.facts(input).high as u64);
            return Some(Vec::from_iter((cond == Cond::TRUE).then_some(range)));
        }
        let is_plain =
            self.subject(cond) == Some(input) && self.edges(cond).all(|it| it.target.is_constant());
        let held = self.edges(cond).filter(|it| it.target == Cond::TRUE);
        is_plain.then(|| held.map(|it| (it.low, it.high)).collect())
    }
}
