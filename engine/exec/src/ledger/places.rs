//! Where the tags, marks and touches of the object that a replay watches were made.

use rustc_hash::FxHashMap;

use crate::thread::Trace;
use crate::value::Tag;

#[derive(Default)]
pub struct Places {
    tags: FxHashMap<Tag, Trace>,
    marks: FxHashMap<u64, Trace>,
    /// Each with its moment.
    touches: FxHashMap<u64, (u64, Trace)>,
}

impl Places {
    pub fn note_tag(&mut self, tag: Tag, trace: Trace) {
        self.tags.insert(tag, trace);
    }

    pub fn note_mark(&mut self, order: u64, trace: Trace) {
        self.marks.insert(order, trace);
    }

    pub fn note_touch(&mut self, order: u64, moment: u64, trace: Trace) {
        self.touches.insert(order, (moment, trace));
    }

    pub fn of_touch(&self, order: u64) -> Option<&(u64, Trace)> {
        self.touches.get(&order)
    }

    pub fn of_tag(&self, tag: Tag) -> Trace {
        self.tags.get(&tag).cloned().unwrap_or_default()
    }

    pub fn of_mark(&self, order: u64) -> Trace {
        self.marks.get(&order).cloned().unwrap_or_default()
    }
}
