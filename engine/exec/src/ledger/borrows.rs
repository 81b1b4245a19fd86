//! Where the tags and the marks of the object that a replay watches were made.

use rustc_hash::FxHashMap;

use crate::thread::Trace;
use crate::value::Tag;

#[derive(Default)]
pub struct BorrowPlaces {
    tags: FxHashMap<Tag, Trace>,
    marks: FxHashMap<u64, Trace>,
}

impl BorrowPlaces {
    pub fn note_tag(&mut self, tag: Tag, trace: Trace) {
        self.tags.insert(tag, trace);
    }

    pub fn note_mark(&mut self, order: u64, trace: Trace) {
        self.marks.insert(order, trace);
    }

    pub fn of_tag(&self, tag: Tag) -> Trace {
        self.tags.get(&tag).cloned().unwrap_or_default()
    }

    pub fn of_mark(&self, order: u64) -> Trace {
        self.marks.get(&order).cloned().unwrap_or_default()
    }
}
