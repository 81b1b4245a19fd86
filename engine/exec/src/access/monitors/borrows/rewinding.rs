//! Going back to an earlier point of an execution, to follow another from there.

use super::protectors::Protectors;
use super::{Borrows, Exposures};
use crate::concurrency::ThreadId;
use crate::context::Context;
use crate::value::{Dismantled, Tag};

/// What a state does not hold itself.
pub struct BorrowsMark {
    protectors: Protectors,
    exposed: Exposures,
    dismantled: Dismantled,
    order: u64,
    moment: Tag,
}

impl Borrows {
    pub fn mark(&self, cx: &Context) -> BorrowsMark {
        let Borrows { protectors, cells: _, exposed, descents: _, bans: _, lent: _, order } = self;
        let moment = cx.values_ref().tags().now();
        BorrowsMark {
            protectors: protectors.clone(),
            exposed: exposed.clone(),
            dismantled: cx.values_ref().dismantled(),
            order: *order,
            moment,
        }
    }

    /// No state may be left that is later than the mark.
    pub fn rewind(&mut self, cx: &mut Context, mark: &BorrowsMark) {
        self.protectors.clone_from(&mark.protectors);
        self.exposed.clone_from(&mark.exposed);
        self.descents = Default::default();
        self.cells.retain(|&tag, cells| {
            cells.written.retain(|&(.., order)| order <= mark.order);
            tag < mark.moment
        });
        cx.values().rewind(mark.moment, mark.dismantled.clone());
        self.protectors.tags().for_each(|tag| cx.values().tags_mut().set_protected(tag, true));
    }

    pub fn switch_thread(&mut self, from: ThreadId, to: ThreadId) {
        self.protectors.switch_thread(from, to);
    }
}
