//! Allocations that fail, when the options let them.

use membound_term::Cond;

use super::call::survive;
use super::intrinsics::Tag;
use super::state::State;
use super::{Machine, Step};
use crate::Allocation;
use crate::fault::Use;
use crate::value::Value;

impl<'a> Machine<'a> {
    /// Leaves in `self.results` what `allocate` gives, or null in the runs where it fails.
    pub(super) fn try_to_allocate(
        &mut self,
        allocate: impl FnOnce(&mut Machine<'a>) -> Step<Value>,
    ) -> Step {
        if self.options.allocation == Allocation::Succeeds {
            self.ledger.assume("allocation never fails");
        }
        // The memory that holds an input is the harness library's business.
        if self.options.allocation == Allocation::Succeeds || self.inputs.is_drawing() {
            let block = allocate(self)?;
            self.results.push(block);
            return Ok(());
        }
        let fails = self.draw_for(self.frame().code.symbol, Tag::AllocationFails, 1)?;
        let fails = self.defined_integer(fails, 1, Use::Branch)?;
        let fails = self.terms().non_zero(fails);
        let (failing, width) = (self.within(fails), self.pointer_width());
        let failed = State { guard: failing, ..self.state.clone() };
        let mut exits = Vec::new();
        let allocated = self.restrict(!fails).and_then(|()| allocate(self));
        if survive(allocated.map(|block| self.results.push(block)))? {
            self.add_return(&mut exits, [width].into_iter());
        }
        if failing != Cond::FALSE {
            self.state = failed;
            self.results.push(Value::int(0));
            self.add_return(&mut exits, [width].into_iter());
        }
        self.leave_with(exits)
    }
}
