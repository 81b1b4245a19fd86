//! What a trial iteration of a loop compared and accessed, from which invariants are guessed.

use membound_ir::Location;
use membound_ops::Comparison;
use membound_term::{Cond, Term};

use crate::value::ObjectId;

#[derive(Default)]
pub struct Observed {
    comparisons: Vec<(Comparison, Term, Term)>,
    /// Objects, with the offsets at which they were accessed.
    accesses: Vec<(ObjectId, Term)>,
    /// The conditions of `invariant!`, each with the runs that stated it.
    hints: Vec<(Cond, Cond, Location)>,
    pub(super) has_inner_summary: bool,
}

impl Observed {
    pub fn note_comparison(&mut self, op: Comparison, a: Term, b: Term) {
        self.comparisons.push((op, a, b));
    }

    pub fn note_access(&mut self, object: ObjectId, offset: Term) {
        self.accesses.push((object, offset));
    }

    pub fn note_hint(&mut self, holds: Cond, runs: Cond, location: Location) {
        self.hints.push((holds, runs, location));
    }

    pub fn comparisons(&self) -> &[(Comparison, Term, Term)] {
        &self.comparisons
    }

    pub fn accesses(&self) -> &[(ObjectId, Term)] {
        &self.accesses
    }

    pub fn hints(&self) -> &[(Cond, Cond, Location)] {
        &self.hints
    }

    pub fn has_inner_summary(&self) -> bool {
        self.has_inner_summary
    }
}
