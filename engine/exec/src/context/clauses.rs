//! Where execution stands within the clauses of contracts, which changes what a fault means.
//!
//! A postcondition that holds neither panics nor uses uninitialized bytes. So while a call by
//! contract tests one, these are outcomes that the contract rules out.

use membound_term::Cond;

use super::{Context, Step};
use crate::directives::ENSURES_FUNCTION;
use crate::thread::Frame;

/// A call whose contract stands for its body.
#[derive(Clone, Copy)]
pub struct StandIn {
    /// How many frames lie below the call.
    depth: usize,
    /// Whether some state got as far as assuming a postcondition.
    has_assumed: bool,
}

impl StandIn {
    pub fn has_assumed(self) -> bool {
        self.has_assumed
    }
}

impl Context<'_> {
    /// A clause may neither panic nor leave a trace.
    #[inline(always)]
    pub fn is_in_clause(&self) -> bool {
        self.open_clauses > 0
    }

    /// How many calls under a contract are evaluating their clauses, as opposed to their body.
    pub fn set_open_clauses(&mut self, count: usize) {
        self.open_clauses = count;
    }

    /// For the call that is about to be made.
    pub fn new_stand_in(&self) -> StandIn {
        StandIn { depth: self.thread.depth(), has_assumed: false }
    }

    /// It is that of the innermost call under a contract, and absent if that runs the body.
    pub fn replace_stand_in(&mut self, stand_in: Option<StandIn>) -> Option<StandIn> {
        std::mem::replace(&mut self.stand_in, stand_in)
    }

    /// Whether the innermost frame is that of a call by contract, made by the program itself.
    pub fn is_in_stand_in_frame(&self) -> bool {
        self.open_clauses == 1
            && self.stand_in.is_some_and(|it| it.depth + 1 == self.thread.depth())
    }

    /// Whether the clauses of a call by contract are asking what the body could do.
    pub fn is_testing_precondition(&self) -> bool {
        self.is_in_clause() && self.stand_in.is_some() && !self.is_assuming_postcondition()
    }

    pub fn is_assuming_postcondition(&self) -> bool {
        let is_test =
            |frame: &Frame| self.name(frame.code().symbol()).starts_with(ENSURES_FUNCTION);
        self.stand_in.is_some_and(|it| self.thread.frames()[it.depth..].iter().any(is_test))
    }

    pub fn assume_postcondition(&mut self, holds: Cond) -> Step {
        self.stand_in.iter_mut().for_each(|stand_in| stand_in.has_assumed = true);
        self.assume(holds)
    }
}
