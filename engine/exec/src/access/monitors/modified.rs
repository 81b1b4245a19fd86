//! Whether an object was written since the program reset that, for `mem::is_modified`.

use membound_term::{Cond, Term};

use super::Monitor;
use crate::access::Gate;
use crate::context::{Context, Step};
use crate::diagnosis::Access;
use crate::memory::Storage;
use crate::value::{ObjectId, Pointee};

#[derive(Default)]
pub struct Modified;

impl Monitor for Modified {
    fn access(&mut self, cx: &mut Context, access: Access, target: Pointee, _: Term) -> Step {
        let before = cx.loaded_entry(target.object).map(|entry| entry.object().modified());
        if let Some(before) = before.filter(|&it| it != Cond::TRUE && access == Access::Write) {
            let after = cx.terms().or(before, target.when);
            let after = if cx.may(!after) { after } else { Cond::TRUE };
            cx.object_mut(target.object).set_modified(after);
        }
        Ok(())
    }
}

impl Gate<'_> {
    /// The object counts as not written in the runs where `when` holds.
    pub fn reset_modified(&mut self, id: ObjectId, when: Cond) {
        let object = self.cx.entry(id).map(|entry| entry.object());
        let writable = object.filter(|object| object.storage() != Storage::Constant);
        if let Some(before) = writable.map(|object| object.modified()) {
            let after = self.cx.terms().and(before, !when);
            self.cx.object_mut(id).set_modified(after);
        }
    }
}
