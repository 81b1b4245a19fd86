//! What changes the rights of pointers, and no byte.

use membound_ir::Borrow;
use membound_term::{Cond, Substitution, Term};

use super::{Copies, Epoch, Exposures, Gate, Grain, Grant, Lineages, Loans, Trail};
use crate::context::Step;
use crate::diagnosis::{Deed, Use};
use crate::semantics::resolve;
use crate::value::{ObjectId, Pointee, Tag, Value};

impl Gate<'_> {
    #[inline(never)]
    pub fn retag(&mut self, borrow: &Borrow, pointer: Value, len: Value) -> Step<Value> {
        let (borrows, races) = self.monitors.borrows_and_races();
        borrows.retag(&mut self.cx, races, borrow, pointer, len)
    }

    pub fn expose(&mut self, pointer: Value) {
        self.monitors.borrows().expose(&mut self.cx, pointer);
    }

    pub fn recover(&mut self, pointer: Value) -> Value {
        self.monitors.borrows().recover(&mut self.cx, pointer)
    }

    /// When the rules of aliasing forbid this of the `len` bytes at the pointer.
    pub fn forbids(&mut self, deed: Deed, pointer: Value, len: Term) -> Step<Cond> {
        let targets = resolve(&mut self.cx, pointer, Use::Address)?.into_iter();
        let each: Vec<Cond> = targets
            .map(|it| self.monitors.borrows().forbids(&mut self.cx, deed, it, len))
            .collect();
        Ok(self.cx.any_of(&each))
    }

    /// Has the effect of a read on the rights of pointers, and no other.
    pub fn count_as_read(&mut self, target: Pointee, len: Term) -> Step {
        self.monitors.borrows().perform_at(&mut self.cx, Deed::Read, target, len)
    }

    /// Leaves the innermost frame, in which no state is left.
    #[inline(always)]
    pub fn pop_frame(&mut self) {
        self.monitors.borrows().release(&mut self.cx);
        self.cx.thread_mut().pop();
    }

    pub fn epoch(&mut self) -> Epoch {
        self.monitors.borrows().epoch(&self.cx)
    }

    pub fn begin_trial(&mut self) -> Exposures {
        self.monitors.borrows().begin_trial()
    }

    pub fn end_trial(&mut self, before: Exposures, start: Option<Epoch>) {
        self.monitors.borrows().end_trial(&self.cx, before, start);
    }

    /// Among how many tags an address in one of the trail's objects may have to choose.
    pub fn choices_on(&mut self, trail: &Trail) -> usize {
        self.monitors.borrows().choices_on(&self.cx, trail)
    }

    pub fn has_marked_since(&mut self, start: Epoch) -> bool {
        self.monitors.borrows().has_marked_since(start)
    }

    /// The current state is taken to have made those accesses, for `values` and where `when` holds.
    pub fn carry(&mut self, trail: Trail, values: &mut Substitution, when: Cond) -> Copies {
        self.monitors.borrows().carry(&mut self.cx, trail, values, when)
    }

    /// The object, the tag and the runs of each parameter of a call in progress.
    pub fn parameters(&mut self) -> Vec<(ObjectId, Tag, Cond)> {
        self.monitors.borrows().parameters()
    }

    /// The tag with what has been exposed in the place of an address's.
    pub fn standing_for(&mut self, object: ObjectId, tag: Tag) -> Tag {
        self.monitors.borrows().standing_for(&mut self.cx, object, tag)
    }

    /// The object's loans, less those of the first `floor` frames.
    pub fn review(
        &mut self,
        object: ObjectId,
        tags: &Lineages,
        grain: Grain,
        floor: usize,
    ) -> Loans {
        self.monitors.borrows().review(&mut self.cx, object, tags, (grain, floor))
    }

    /// For a state that is being made up. The first `floor` frames get no parameters.
    pub fn grant(&mut self, all: &[(ObjectId, &Loans)], floor: usize) -> Vec<Grant> {
        self.monitors.borrows().grant(&mut self.cx, all, floor)
    }

    /// Gives the state its own entry for a static, as if that had been written.
    pub fn adopt_static(&mut self, object: ObjectId) {
        self.cx.entry_mut(object);
    }

    /// No state may be left.
    pub fn forget_borrows(&mut self) {
        *self.monitors.borrows() = Default::default();
        self.cx.forget_exposures();
    }
}
