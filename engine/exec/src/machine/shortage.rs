//! Allocations that fail: those that no process can have, and any if the options say so.

use membound_ops::Comparison;
use membound_term::{Cond, Term};

use super::call::survive;
use super::intrinsics::Tag;
use super::state::State;
use super::{Machine, Step};
use crate::fault::Use;
use crate::value::Value;
use crate::{Allocation, Panics};

/// Linux gives a process on x86-64 addresses of this many bits.
const ADDRESS_BITS: u32 = 47;

impl<'a> Machine<'a> {
    fn is_impossible(&mut self, size: Term) -> Cond {
        if self.pointer_width() <= ADDRESS_BITS {
            return Cond::FALSE;
        }
        let (limit, guard) = (self.values.word(1 << ADDRESS_BITS), self.guard());
        self.terms().compare_under(Comparison::ULe, limit, size, guard)
    }

    /// When a request for `size` bytes is refused.
    fn failure_of(&mut self, size: Term) -> Step<Cond> {
        let mut fails = self.is_impossible(size);
        // One query costs less than a pointer that may be null in all that follows.
        let runs = self.within(fails);
        if !self.is_possible(runs) {
            fails = Cond::FALSE;
        }
        // An input exists before the checked code runs, so it is one that there is room for.
        if self.inputs.is_drawing() {
            self.restrict(!fails)?;
            return Ok(Cond::FALSE);
        }
        if self.options.allocation == Allocation::MayFail {
            let drawn = self.draw_for(self.frame().code.symbol, Tag::AllocationFails, 1)?;
            let drawn = self.defined_integer(drawn, 1, Use::Branch)?;
            let is_drawn = self.terms().non_zero(drawn);
            fails = self.terms().or(fails, is_drawn);
        }
        Ok(fails)
    }

    /// Rust aborts when a request is refused. For a size that no process can have, that is as safe
    /// as the panic for a capacity that overflows, so a harness that accepts panics accepts it.
    pub(super) fn accept_refusal(&mut self, size: Term) -> Step {
        if self.options.panics == Panics::Fail {
            return Ok(());
        }
        let is_impossible = self.is_impossible(size);
        let runs = self.within(is_impossible);
        self.ledger.finished.push(runs);
        self.restrict(!is_impossible)
    }

    /// Leaves in `self.results` what `allocate` gives, or null in the runs where it fails.
    pub(super) fn try_to_allocate(
        &mut self,
        size: Term,
        allocate: impl FnOnce(&mut Machine<'a>) -> Step<Value>,
    ) -> Step {
        if self.options.allocation == Allocation::Succeeds {
            self.ledger.assume("allocations below 2^47 bytes succeed");
        }
        let fails = self.failure_of(size)?;
        if fails == Cond::FALSE {
            let block = allocate(self)?;
            self.results.push(block);
            return Ok(());
        }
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
