//! Merges that are put off until the value is read. Most of what two states hold differently in
//! memory is overwritten or never read, and each merge costs work on both guards.

use membound_term::Cond;

use super::{Parts, Tag, Value, Values};

/// A value, and the guard of the state that held it.
pub type Side = (Cond, Value);

/// Merging recurses along a chain of deferred values, so a longer one is merged at once.
const LONGEST_CHAIN: u32 = 10_000;

#[derive(Clone, Copy)]
struct Merge {
    /// Their guards are disjoint.
    sides: [Side; 2],
    width: u32,
    /// That of a side that has provenance, if one has.
    tag: Option<Tag>,
    chain: u32,
    result: Option<Value>,
}

#[derive(Default)]
pub(super) struct Deferred {
    merges: Vec<Merge>,
    /// Those with a result, in order, each with the first tag that is newer than it.
    done: Vec<(u32, Tag)>,
}

impl Deferred {
    /// It tells whether there may be provenance, and is only that of one side.
    pub(super) fn tag(&self, index: u32) -> Option<Tag> {
        self.merges[index as usize].tag
    }

    /// Has the merges done again whose results may hold such a tag.
    pub(super) fn forget_tags_from(&mut self, first: Tag) {
        while let Some((index, _)) = self.done.pop_if(|&mut (_, next)| next > first) {
            self.merges[index as usize].result = None;
        }
    }

    fn chain(&self, value: Value) -> u32 {
        let Value::Deferred(index) = value else { return 0 };
        let merge = &self.merges[index as usize];
        if merge.result.is_some() { 0 } else { merge.chain }
    }
}

impl Values {
    /// Stands for the value of whichever side's guard holds. Only a cell may hold it.
    pub fn defer(&mut self, sides: [Side; 2], width: u32) -> Value {
        let chain = 1 + self.deferred.chain(sides[0].1).max(self.deferred.chain(sides[1].1));
        if chain > LONGEST_CHAIN {
            return self.merge(sides, width, &mut None);
        }
        let tag = sides.iter().find_map(|&(_, value)| self.tag_of(value));
        self.deferred.merges.push(Merge { sides, width, tag, chain, result: None });
        Value::Deferred(self.deferred.merges.len() as u32 - 1)
    }

    /// A value that is not deferred, and equal to `value` wherever `guard` holds.
    #[inline]
    pub fn resolve(&mut self, mut value: Value, guard: Cond) -> Value {
        while let Value::Deferred(index) = value {
            let Merge { sides: [ours, theirs], result, .. } = self.deferred.merges[index as usize];
            value = match result {
                Some(merged) => merged,
                None if !self.terms.intersects(guard, theirs.0) => ours.1,
                None if !self.terms.intersects(guard, ours.0) => theirs.1,
                None => self.merge_now(index),
            };
        }
        value
    }

    pub(super) fn expand_deferred(&mut self, index: u32) -> Parts {
        let merged = self.merge_now(index);
        self.expand(merged, self.deferred.merges[index as usize].width)
    }

    fn merge_now(&mut self, index: u32) -> Value {
        let Merge { sides, width, result, .. } = self.deferred.merges[index as usize];
        result.unwrap_or_else(|| {
            let merged = self.merge(sides, width, &mut None);
            // A tag that is made now may be held by nothing else.
            self.tags.share();
            self.deferred.done.push((index, self.tags.now()));
            *self.deferred.merges[index as usize].result.insert(merged)
        })
    }

    /// `separator` holds on the first side and not on the second. It is made when first needed.
    pub fn merge(&mut self, sides: [Side; 2], width: u32, separator: &mut Option<Cond>) -> Value {
        let [ours, theirs] = sides.map(|(guard, value)| self.narrow(value, guard));
        if ours == theirs {
            return ours;
        }
        let separator =
            separator.get_or_insert_with(|| self.terms.separator(sides[0].0, sides[1].0));
        self.choose(*separator, ours, theirs, width)
    }
}
