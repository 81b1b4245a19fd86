//! Merges that are put off until the value is read. Most of what two states hold differently in
//! memory is overwritten or never read, and each merge costs work on both guards.

use membound_term::Cond;

use super::{Tag, Value, Values};

/// A value, and the guard of the state that held it.
pub type Side = (Cond, Value);

pub(super) struct Deferred {
    /// Their guards are disjoint.
    sides: [Side; 2],
    width: u32,
    /// That of a side that has provenance, if one has.
    tag: Option<Tag>,
    result: Option<Value>,
}

impl Deferred {
    pub(super) fn width(&self) -> u32 {
        self.width
    }

    /// Until it is merged, the tag is only that of one side.
    pub(super) fn tag(&self) -> Option<Tag> {
        self.tag
    }
}

impl Values {
    /// Stands for the value of whichever side's guard holds. Only a cell may hold it.
    pub fn defer(&mut self, sides: [Side; 2], width: u32) -> Value {
        let tag = sides.iter().find_map(|&(_, value)| self.tag_of(value));
        self.deferred.push(Deferred { sides, width, tag, result: None });
        Value::Deferred(self.deferred.len() as u32 - 1)
    }

    /// A value that is not deferred, and equal to `value` wherever `guard` holds.
    #[inline]
    pub fn resolve(&mut self, mut value: Value, guard: Cond) -> Value {
        while let Value::Deferred(index) = value {
            let Deferred { sides: [ours, theirs], result, .. } = self.deferred[index as usize];
            value = match result {
                Some(merged) => merged,
                None if !self.terms.intersects(guard, theirs.0) => ours.1,
                None if !self.terms.intersects(guard, ours.0) => theirs.1,
                None => self.merge_now(index),
            };
        }
        value
    }

    pub(super) fn merge_now(&mut self, index: u32) -> Value {
        let Deferred { sides, width, result, .. } = self.deferred[index as usize];
        result.unwrap_or_else(|| {
            let merged = self.merge(sides, width, &mut None);
            // A tag that is made now may be held by nothing else.
            self.tags.share();
            *self.deferred[index as usize].result.insert(merged)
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
