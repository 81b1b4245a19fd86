//! What a loop's summary needs to know of the accesses in its body.

use membound_term::Term;

use super::Monitor;
use crate::access::Serials;
use crate::context::{Context, Step};
use crate::diagnosis::{Access, Gap};
use crate::value::{ObjectId, Pointee};

#[derive(Default)]
pub struct Summaries {
    /// As they were when each iteration in progress began, innermost last.
    iterations: Vec<Serials>,
    /// The same for the one that began last, which may have ended.
    latest: Option<Serials>,
}

impl Summaries {
    pub fn begin_iteration(&mut self, serials: Serials) {
        self.iterations.push(serials);
        self.latest = Some(serials);
    }

    /// Whether undefined bytes of the object may stand for values that a summary has lost.
    pub fn may_have_lost_part_of(&self, id: ObjectId) -> bool {
        self.latest.is_some_and(|start| !start.precede(id))
    }

    pub fn end_iteration(&mut self) {
        self.iterations.pop();
    }
}

/// Concrete offsets give no guess at an invariant, so it watches no object.
impl Monitor for Summaries {
    fn access(&mut self, cx: &mut Context, _: Access, target: Pointee, _: Term) -> Step {
        if let Some(observed) = cx.ledger().observed() {
            observed.note_access(target.object, target.offset);
        }
        Ok(())
    }

    /// A summary cannot say that a block is replaced, so such runs are left out. Often there are
    /// none, as when a vector has its capacity reserved.
    fn free(&mut self, cx: &mut Context, block: Pointee) -> Step {
        match self.iterations.last() {
            Some(start) if !start.precede(block.object) => {
                cx.give_up_when(block.when, Gap::FreesOlderBlock)
            }
            _ => Ok(()),
        }
    }
}
