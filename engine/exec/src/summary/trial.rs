//! Running one iteration of a loop, for good or only to see what it does.

use membound_ir::LoopId;
use membound_term::Cond;

use super::shape::{Summary, generalise};
use super::{Subject, Summariser};
use crate::context::{Context, Step, survive};
use crate::interp::Worklist;
use crate::ledger::Observed;
use crate::machine::{Machine, Pause, Snapshot};

/// A loop whose back edge is not taken.
pub(super) struct Cut {
    /// How many frames there are at the loop.
    depth: usize,
    of: LoopId,
    /// All states that have come to the back edge.
    arrival: Option<Snapshot>,
}

pub(super) struct Trial {
    pub(super) general: Snapshot,
    /// Absent if no run comes back to the head.
    pub(super) arrival: Option<Snapshot>,
    pub(super) observed: Observed,
}

impl Summariser {
    /// Runs an iteration that leaves no trace in what the verdict is made from.
    pub(super) async fn trial(
        &mut self,
        machine: &mut Machine<'_>,
        subject: &Subject,
        summary: &Summary,
        assumed: Cond,
    ) -> Step<Trial> {
        let general = generalise(machine.cx(), subject, summary, assumed);
        let mark = machine.cx().ledger().mark();
        let start = summary.reborrowed().next().is_none().then_some(subject.start);
        let exposures = machine.interp().gate().begin_trial();
        let iteration = self.iterate(machine, subject, general.clone()).await;
        machine.interp().gate().end_trial(exposures, start);
        let observed = machine.cx().ledger().rewind(mark);
        let (leavers, arrival) = iteration?;
        machine.interp().discard(leavers);
        Ok(Trial { general, arrival, observed })
    }

    /// Returns the states that left the loop, and the one that came back to its head.
    pub(super) async fn iterate(
        &mut self,
        machine: &mut Machine<'_>,
        subject: &Subject,
        start: Snapshot,
    ) -> Step<(Worklist, Option<Snapshot>)> {
        let (of, function, gate) = (subject.of, subject.code.function(), machine.interp().gate());
        start.restore(gate.cx(), of);
        self.cuts.push(Cut { depth: gate.cx().thread().depth(), of, arrival: None });
        let serials = gate.serials();
        gate.monitors().summaries().begin_iteration(serials);
        let head = function.blocks[function.loops[of.index()].head.index()].start;
        machine.interp().enter_range(head..subject.pc + 1);
        loop {
            match machine.run().await? {
                Pause::BackEdge(inner) => {
                    _ = survive(Box::pin(self.at_back_edge(machine, inner)).await)?
                }
                Pause::Checkpoint => {}
                Pause::EndOfRange => break,
                Pause::Finished | Pause::Recursion | Pause::Returned => {
                    unreachable!("the loop's frame is still there, and nothing is folded")
                }
            }
        }
        machine.interp().gate().monitors().summaries().end_iteration();
        Ok((machine.interp().leave_range(), self.cuts.pop().and_then(|cut| cut.arrival)))
    }

    /// Takes the current state if it is at the back edge of the iteration being run.
    pub(super) fn arrives(&mut self, cx: &mut Context, of: LoopId) -> bool {
        let depth = cx.thread().depth();
        let Some(cut) = self.cuts.last_mut().filter(|cut| (cut.depth, cut.of) == (depth, of))
        else {
            return false;
        };
        let new = Snapshot::at_head(cx, of);
        match &mut cut.arrival {
            None => cut.arrival = Some(new),
            Some(arrival) => arrival.merge(cx, of, new),
        }
        true
    }
}
