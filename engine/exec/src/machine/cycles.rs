//! Witnesses of non-termination: a run that comes back to the head of a loop in the same state.
//!
//! The state is kept after 1, 2, 4... rounds and compared in each round until the next, which finds
//! a cycle of any length (Brent's method).

use membound_ir::LoopId;
use membound_term::Cond;

use super::checks::Claim;
use super::code::Code;
use super::control::Activation;
use super::snapshot::Snapshot;
use super::{Machine, Step};
use crate::fault::Fault;
use crate::value::Value;
use crate::{FindingKind, Termination};

/// The state kept for each loop of one call, and how many side effects there had been by then.
pub type Marks = Vec<(LoopId, Snapshot, u64)>;

/// A C loop that has gone this far is looked at for a few rounds after each power of two. That costs
/// next to nothing, and induction deals with the longer cycles.
pub fn is_worth_a_look(rounds: u64) -> bool {
    rounds >= 64 && rounds - (1 << rounds.ilog2()) <= 4
}

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn look_for_cycle(
        &mut self,
        code: &Code,
        activation: &mut Activation,
        of: LoopId,
    ) -> Step {
        let now = self.snapshot_at_head(code, activation.base, of);
        let mark = activation.marks.iter().find(|mark| mark.0 == of);
        let must_end = self.options.termination == Termination::Required;
        let mark = mark.filter(|mark| must_end || mark.2 == self.side_effects);
        let repeats = mark.map_or(Cond::FALSE, |mark| self.is_unchanged(code, of, &mark.1, &now));
        if activation.loops[of.index()].rounds.is_power_of_two() {
            activation.marks.retain(|mark| mark.0 != of);
            activation.marks.push((of, now, self.side_effects));
        }
        let text = "this loop comes back to a state that it was in before, so it never ends";
        let count = self.ledger.checks.len();
        let stop = self.check(repeats, || Fault::stated(FindingKind::NonTermination, text));
        let trace = self.loop_trace(code, of);
        if let Some(Claim::Explained(evidence)) =
            self.ledger.checks.get_mut(count).map(|check| &mut check.claim)
        {
            evidence.trace = trace;
        }
        stop?;
        // Unrolling such a loop gets nowhere, so the check does not wait for its turn.
        let is_new = self.ledger.checks.len() > count && !self.is_replay();
        if is_new && self.solver.guess(&mut self.values.terms, repeats).is_some() {
            self.settle_latest()?;
        }
        Ok(())
    }

    /// Some of the runs that were in both states, and for which they are the same.
    fn is_unchanged(&mut self, code: &Code, of: LoopId, then: &Snapshot, now: &Snapshot) -> Cond {
        let mut same = self.terms().and(then.state.guard, now.state.guard);
        for (index, &reg) in code.live_at_head(of).iter().enumerate() {
            let (old, new) = (then.registers[index], now.registers[index]);
            // Slots that are live are compared as objects, and dead ones are all alike.
            if old != new && !code.holds_slot(reg) {
                same = self.where_equal(same, old, new, code.function.registers[reg.index()]);
            }
            // Each use of undefined bits may see others, so they are never known to come back.
            if !new.is_defined() && !code.holds_slot(reg) && self.allows(FindingKind::Uninitialized)
            {
                let parts = self.values.expand(new, code.function.registers[reg.index()]);
                let is_flawed = self.values.is_flawed(&[parts]);
                same = self.terms().and(same, !is_flawed);
            }
            if same == Cond::FALSE {
                return same;
            }
        }
        for id in then.state.memory.differing_objects(&now.state.memory) {
            let [Some(old), Some(new)] = [then, now].map(|it| self.entry_in(&it.state, id)) else {
                continue;
            };
            let Some(cells) = old.object.contents.differing_cells(&new.object.contents) else {
                return Cond::FALSE;
            };
            for cell in cells {
                let [old, new] = [&old, &new].map(|it| self.read_under(same, &it.object, cell));
                same = self.where_equal(same, old, new, cell.1 * 8);
            }
        }
        let changes = self.changes_besides_data(&then.state, &now.state);
        self.terms().and(same, !changes)
    }

    fn where_equal(&mut self, runs: Cond, a: Value, b: Value, width: u32) -> Cond {
        let (one, other) =
            (self.is_not_covered(runs, a, b, width), self.is_not_covered(runs, b, a, width));
        let differs = self.terms().or(one, other);
        self.terms().and(runs, !differs)
    }
}
