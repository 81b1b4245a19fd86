//! Witnesses of non-termination: a run that comes back to the head of a loop in the same state.
//!
//! The state is kept after 1, 2, 4... iterations and compared in each iteration until the next, which finds
//! a cycle of any length (Brent's method).

use membound_ir::LoopId;
use membound_term::Cond;

use super::Snapshot;
use super::{changes_besides_data, is_not_covered, read_under};
use crate::context::{Context, Step};
use crate::diagnosis::{Fault, Rule};
use crate::options::Termination;
use crate::outcome::FindingKind;
use crate::value::Value;

#[derive(Default)]
pub(super) struct Cycles(Vec<Kept>);

struct Kept {
    /// How many frames there are at the loop.
    depth: usize,
    of: LoopId,
    snapshot: Snapshot,
    /// How many side effects there had been by then.
    side_effects: u64,
    polls: u64,
}

/// A C loop, or one that may spin, that has gone this far is looked at for a few iterations after each power of two. That costs
/// next to nothing, and induction deals with the longer cycles.
fn is_worth_a_look(iterations: u64) -> bool {
    iterations >= 64 && iterations - (1 << iterations.ilog2()) <= 4
}

impl Cycles {
    /// The current state is at the back edge of a loop, after so many iterations.
    pub fn look(&mut self, cx: &mut Context, of: LoopId, iterations: u64) -> Step {
        let (depth, must_end) =
            (cx.thread().depth(), cx.options().termination == Termination::Required);
        let is_this = |kept: &Kept| (kept.depth, kept.of) == (depth, of);
        if iterations == 1 {
            // It may be of an earlier call.
            self.0.retain(|kept| kept.depth <= depth && !is_this(kept));
        }
        let must_progress = cx.code().function().loops[of.index()].must_progress;
        let is_suspect = (must_progress || cx.polls() > 0) && is_worth_a_look(iterations);
        // Between threads, the scheduler tells whether a loop waits for one of them.
        if !(must_end || is_suspect) || cx.ledger().is_trial() || cx.has_threads() {
            return Ok(());
        }
        let (now, side_effects, polls) = (Snapshot::at_head(cx, of), cx.side_effects(), cx.polls());
        let kept = self.0.iter().find(|it| is_this(it));
        let spins = kept.is_some_and(|it| it.polls != polls && it.side_effects == side_effects);
        let kept =
            kept.filter(|it| must_end || spins || must_progress && it.side_effects == side_effects);
        let repeats = kept.map_or(Cond::FALSE, |kept| is_unchanged(cx, of, &kept.snapshot, &now));
        if iterations.is_power_of_two() {
            self.0.retain(|kept| !is_this(kept));
            self.0.push(Kept { depth, of, snapshot: now, side_effects, polls });
        }
        if !cx.may(repeats) {
            return Ok(());
        }
        let index = cx.ledger().obligations().count();
        let rule = if spins && !must_end { Rule::Deadlock } else { Rule::RepeatedState };
        let checked = cx.check_at(cx.thread().loop_trace(of), repeats, Fault::Breaks(rule));
        // Unrolling such a loop gets nowhere.
        if cx.ledger().obligations().count() > index && cx.is_plainly_possible(repeats) {
            cx.hurry(index);
        }
        checked
    }
}

/// Some of the runs that were in both states, and for which they are the same.
fn is_unchanged(cx: &mut Context, of: LoopId, then: &Snapshot, now: &Snapshot) -> Cond {
    let code = cx.code().clone();
    let mut same = cx.terms().and(then.state().guard(), now.state().guard());
    for (index, &reg) in code.live_at_head(of).iter().enumerate() {
        let (old, new) = (then.registers()[index], now.registers()[index]);
        // Slots that are live are compared as objects, and dead ones are all alike.
        if old != new && !code.holds_slot(reg) {
            same = where_equal(cx, same, old, new, code.function().registers[reg.index()]);
        }
        // Each use of undefined bits may see others, so they are never known to come back.
        if !new.is_defined()
            && !code.holds_slot(reg)
            && cx.allows_anywhere(FindingKind::Uninitialized)
        {
            let parts = cx.expand(new, code.function().registers[reg.index()]);
            let is_flawed = cx.values().is_flawed(&[parts]);
            same = cx.terms().and(same, !is_flawed);
        }
        if same == Cond::FALSE {
            return same;
        }
    }
    for id in then.state().memory().differing_objects(now.state().memory()) {
        let [Some(old), Some(new)] = [then, now].map(|it| cx.entry_in(it.state(), id)) else {
            continue;
        };
        let Some(cells) = old.object().contents().differing_cells(new.object().contents()) else {
            return Cond::FALSE;
        };
        for cell in cells {
            let [old, new] = [&old, &new].map(|it| read_under(cx, same, it.object(), cell));
            same = where_equal(cx, same, old, new, cell.1 * 8);
        }
        let [old, new] = [old, new].map(|it| it.object().bytes_in_use(cx.values_ref()));
        same = where_equal(cx, same, old, new, cx.pointer_width());
    }
    let changes = changes_besides_data(cx, then.state(), now.state());
    cx.terms().and(same, !changes)
}

fn where_equal(cx: &mut Context, runs: Cond, a: Value, b: Value, width: u32) -> Cond {
    let (one, other) =
        (is_not_covered(cx, runs, a, b, width), is_not_covered(cx, runs, b, a, width));
    let differs = cx.terms().or(one, other);
    cx.terms().and(runs, !differs)
}
