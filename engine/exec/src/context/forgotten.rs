//! Which objects a pass [forgets](crate::access) the bytes of.

use super::Context;
use crate::value::ObjectId;

impl Context<'_> {
    #[inline(always)]
    pub fn forgets(&self, id: ObjectId) -> bool {
        self.refinements.forgotten().contains(&id) && !self.has_threads()
    }

    pub fn has_forgotten(&self) -> bool {
        !self.refinements.forgotten().is_empty()
    }

    pub fn may_forget(&self, id: ObjectId) -> bool {
        self.refinements.may_forget(id) && !self.has_threads()
    }

    /// From the next pass on.
    pub fn forget(&mut self, id: ObjectId) {
        tracing::debug!(?id, "forgetting");
        self.setup.dear_object.set(Some(id));
        self.refinements.forget(id);
    }

    /// Has the next pass follow the real bytes again. Tells whether any were forgotten.
    pub fn recall(&mut self) -> bool {
        let has_forgotten = self.has_forgotten();
        if has_forgotten {
            tracing::debug!("recalling");
            self.setup.dear_object.set(None);
            self.refinements.recall();
        }
        has_forgotten
    }

    /// Whether another search has forgotten such an object. Serial numbers differ between searches.
    pub fn is_known_to_be_dear(&self, id: ObjectId) -> bool {
        self.setup
            .dear_object
            .get()
            .is_some_and(|it| (it.region, it.room()) == (id.region, id.room()))
    }
}
