//! Bytes whose contents no model gives. A run that accesses them is given up.

use membound_ops::Comparison;
use membound_term::{Cond, Term};
use rustc_hash::FxHashMap;

use super::Monitor;
use crate::context::{Context, Step};
use crate::diagnosis::{Access, Gap};
use crate::value::{ObjectId, Pointee};

#[derive(Default)]
pub struct Unmodelled {
    ranges: FxHashMap<ObjectId, Vec<Range>>,
}

#[derive(PartialEq, Eq)]
struct Range {
    /// Other runs may have another for the same object.
    runs: Cond,
    start: Term,
    end: Term,
    /// In the model's words.
    what: String,
}

impl Unmodelled {
    pub fn has(&self, object: ObjectId) -> bool {
        self.ranges.contains_key(&object)
    }

    pub fn add(&mut self, runs: Cond, object: ObjectId, start: Term, end: Term, what: String) {
        let (ranges, range) =
            (self.ranges.entry(object).or_default(), Range { runs, start, end, what });
        if !ranges.contains(&range) {
            ranges.push(range);
        }
    }
}

impl Monitor for Unmodelled {
    #[inline(always)]
    fn watches(&self, _: Access, id: ObjectId) -> bool {
        !self.ranges.is_empty() && self.ranges.contains_key(&id)
    }

    fn access(&mut self, cx: &mut Context, _: Access, target: Pointee, len: Term) -> Step {
        for &Range { runs, start, end, ref what } in
            self.ranges.get(&target.object).into_iter().flatten()
        {
            let (guard, terms) = (cx.within(target.when), cx.terms());
            let past = terms.add(target.offset, len);
            let conds = [(start, past), (target.offset, end), (start, end)]
                .map(|(low, high)| terms.compare_under(Comparison::ULt, low, high, guard));
            let touches =
                conds.into_iter().chain([runs]).fold(target.when, |all, cond| terms.and(all, cond));
            if cx.may(touches) {
                cx.give_up_when(touches, Gap::Described(what.clone()))?;
            }
        }
        Ok(())
    }
}
