//! Bytes whose contents no model gives. A run that accesses them is given up.

use membound_ops::Comparison;
use membound_term::Term;
use rustc_hash::FxHashMap;

use super::Monitor;
use crate::context::{Context, Step};
use crate::diagnosis::{Access, Gap};
use crate::value::{ObjectId, Pointee};

#[derive(Default)]
pub struct Unmodelled {
    /// Each with its first offset, the one after its last, and what it is in the model's words.
    ranges: FxHashMap<ObjectId, (Term, Term, String)>,
}

impl Unmodelled {
    pub fn add(&mut self, object: ObjectId, start: Term, end: Term, what: String) {
        self.ranges.insert(object, (start, end, what));
    }
}

impl Monitor for Unmodelled {
    #[inline(always)]
    fn watches(&self, _: Access, id: ObjectId) -> bool {
        !self.ranges.is_empty() && self.ranges.contains_key(&id)
    }

    fn access(&mut self, cx: &mut Context, _: Access, target: Pointee, len: Term) -> Step {
        let Some(&(start, end, ref what)) = self.ranges.get(&target.object) else { return Ok(()) };
        let (guard, terms) = (cx.within(target.when), cx.terms());
        let past = terms.add(target.offset, len);
        let conds = [(start, past), (target.offset, end), (start, end)]
            .map(|(low, high)| terms.compare_under(Comparison::ULt, low, high, guard));
        let touches = conds.into_iter().fold(target.when, |all, cond| terms.and(all, cond));
        if cx.may(touches) {
            cx.give_up_when(touches, Gap::Described(what.clone()))
        } else {
            Ok(())
        }
    }
}
