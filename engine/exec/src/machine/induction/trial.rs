//! Running one round of a loop, for good or only to see what it does.

use membound_ir::{Location, LoopId};
use membound_ops::Comparison;
use membound_term::{Cond, Term};

use super::Subject;
use super::form::Form;
use crate::machine::code::Code;
use crate::machine::control::Activation;
use crate::machine::snapshot::Snapshot;
use crate::machine::{Machine, Step};
use crate::value::{ObjectId, Parts, Pointee, Region};

/// A loop whose back edge is not taken.
pub struct Cut {
    /// How many frames there are at the loop.
    depth: usize,
    of: LoopId,
    /// Heap blocks with a lower serial number are older than the round.
    first_block: u32,
    /// All states that have come to the back edge.
    arrival: Option<Snapshot>,
}

/// What guesses are made from.
#[derive(Default)]
pub struct Observed {
    pub comparisons: Vec<(Comparison, Term, Term)>,
    /// Objects, with the offsets at which they were accessed.
    pub accesses: Vec<(ObjectId, Term)>,
    /// The conditions of `invariant!`, each with the runs that stated it.
    pub hints: Vec<(Cond, Cond, Location)>,
}

pub struct Trial {
    pub general: Snapshot,
    /// Absent if no run comes back to the head.
    pub arrival: Option<Snapshot>,
    pub observed: Observed,
    pub has_inner_loop: bool,
}

impl Machine<'_> {
    /// Runs a round that leaves no trace in what the verdict is made from.
    pub(super) fn trial(
        &mut self,
        subject: &Subject,
        activation: &Activation,
        form: &Form,
        assumed: Cond,
    ) -> Step<Trial> {
        let general = self.generalise(subject, form, assumed);
        let ledger = std::mem::take(&mut self.ledger);
        // A result of libm that was kept would be a variable that no round replaces.
        let kept = (self.in_bounds.clone(), self.approximations.clone());
        let (drawn, generalised) = (self.inputs.drawn(), self.inducer.generalised.len());
        let (waiting, outer) = (self.waiting_states, self.inducer.observed.take());
        self.inducer.observed = Some(Observed::default());

        let round = self.run_round(subject, activation, general.clone());

        let observed = std::mem::replace(&mut self.inducer.observed, outer).unwrap_or_default();
        (self.in_bounds, self.approximations) = kept;
        // Some assumptions are noted only when a function is first called.
        let assumptions = std::mem::replace(&mut self.ledger, ledger).assumptions;
        assumptions.iter().for_each(|text| self.ledger.assume(text));
        self.waiting_states = waiting;
        self.inputs.forget_after(drawn);
        let has_inner_loop = self.inducer.generalised.drain(generalised..).count() > 0;
        Ok(Trial { general, arrival: round?.1, observed, has_inner_loop })
    }

    /// Returns the states that left the loop, and the one that came back to its head.
    pub(super) fn run_round(
        &mut self,
        subject: &Subject,
        activation: &Activation,
        start: Snapshot,
    ) -> Step<(Activation, Option<Snapshot>)> {
        let Subject { code, of, pc, .. } = *subject;
        for (reg, value) in code.live_at_head(of).iter().zip(start.registers) {
            self.registers[activation.base + reg.index()] = value;
        }
        self.state = start.state;
        let (depth, first_block) = (self.frames.len(), self.serials.next(Region::Heap));
        self.inducer.cuts.push(Cut { depth, of, first_block, arrival: None });
        let head = code.function.blocks[code.function.loops[of.index()].head.index()].start;
        let body = self.run_range(code, activation, head..pc + 1);
        let arrival = self.inducer.cuts.pop().and_then(|cut| cut.arrival);
        let body = body?;
        self.pc = pc;
        Ok((body, arrival))
    }

    /// Takes the current state if it is at the back edge of the round being run.
    pub(in crate::machine) fn arrives(&mut self, code: &Code, base: usize, of: LoopId) -> bool {
        let depth = self.frames.len();
        let Some(mut cut) = self.inducer.cuts.pop_if(|cut| (cut.depth, cut.of) == (depth, of))
        else {
            return false;
        };
        let new = self.snapshot_at_head(code, base, of);
        match &mut cut.arrival {
            None => cut.arrival = Some(new),
            Some(Snapshot { state, registers }) => {
                let live = code.live_at_head(of).iter();
                let widths = live.map(|reg| code.function.registers[reg.index()]);
                self.merge((state, registers), (new.state, &new.registers), widths);
            }
        }
        self.inducer.cuts.push(cut);
        true
    }

    /// A form cannot say that a block is replaced, so such runs are left out. Often there are
    /// none, as when a vector has its capacity reserved.
    pub(in crate::machine) fn keep_older_block(&mut self, block: Pointee) -> Step {
        let is_older = |cut: &Cut| {
            block.object.region == Region::Heap && block.object.serial < cut.first_block
        };
        if !self.inducer.cuts.last().is_some_and(is_older) {
            return Ok(());
        }
        let what = "induction does not cover a loop that frees or moves a block made before it";
        self.unsupported_when(block.when, what.to_owned())
    }

    #[inline]
    pub(in crate::machine) fn observe_comparison(&mut self, op: Comparison, a: Parts, b: Parts) {
        if let Some(observed) = &mut self.inducer.observed
            && a.provenance == b.provenance
        {
            observed.comparisons.push((op, a.bits, b.bits));
        }
    }

    #[inline]
    pub(in crate::machine) fn observe_access(&mut self, target: Pointee) {
        if let Some(observed) = &mut self.inducer.observed {
            observed.accesses.push((target.object, target.offset));
        }
    }

    pub(in crate::machine) fn observe_hint(&mut self, holds: Cond) {
        let location = self.frame().code.location_near(self.pc);
        if let Some(observed) = &mut self.inducer.observed {
            observed.hints.push((holds, self.state.guard, location));
        }
    }
}
