//! Running a counterexample again on its concrete inputs. That confirms it, and only this run
//! gathers what a report needs. Addresses stay symbolic, as no input chooses them.

use std::time::{Duration, Instant};

use membound_ops::sign_extend_word;
use membound_solver::Answer;
use membound_term::{Cond, Model};

use super::checks::Claim;
use super::journal::Journal;
use super::stack::Trace;
use super::{Halt, Machine, Mode, Policy, Step, panics};
use crate::fault::{Fault, Wording};
use crate::search::{Lessons, Loops, Task};
use crate::{Extent, Finding, FindingKind};

/// A finding is worth a little of the time that the command allows a worker beyond its limit.
const GRACE: Duration = Duration::from_secs(1);

pub enum Replayed {
    Failed(Box<Finding>),
    Passed,
    OutOfTime,
}

pub struct Evidence {
    pub fault: Fault,
    pub trace: Trace,
    /// How many inputs had been drawn.
    inputs: usize,
    /// The moment in the journal.
    moment: usize,
}

#[derive(Default)]
pub struct History {
    /// Where the watched object began, and where it ended in which runs.
    pub allocated: Trace,
    pub freed: Vec<(Cond, Trace)>,
    /// The check whose message a model is writing, and the runs that it writes for.
    pub explaining: Option<(usize, Cond)>,
    /// The text of a panic that is about to be thrown.
    pub panic_text: String,
    pub last_panic: (String, Trace),
    pub journal: Journal,
    /// A kind that is allowed in this replay only.
    pub overlooked: Option<FindingKind>,
}

impl Machine<'_> {
    pub(super) fn replay(&mut self, model: &mut Model) -> Replayed {
        match self.rerun(model, |replay| replay.first_failure()) {
            Ok(finding) if finding.kind == FindingKind::PointerArithmetic => {
                Replayed::Failed(Box::new(self.access_beside(model, &finding).unwrap_or(finding)))
            }
            Ok(finding) => Replayed::Failed(Box::new(finding)),
            Err(Some(Halt::OutOfTime)) => Replayed::OutOfTime,
            _ => Replayed::Passed,
        }
    }

    /// `*p++` at the end of a block steps before it accesses, but the access is the fault to show.
    fn access_beside(&mut self, model: &mut Model, step: &Finding) -> Option<Finding> {
        let line = |it: &Finding| it.stack.first().map(|frame| (frame.file.clone(), frame.line));
        let target = step.extent?.offset;
        let access = self.rerun(model, |replay| {
            replay.history.get_or_insert_default().overlooked = Some(step.kind);
            replay.first_failure()
        });
        access.ok().filter(|access| {
            let is_at_end = |at: Extent| at.size == Some(at.offset as u64) && at.offset < target;
            access.kind == FindingKind::OutOfBounds
                && line(access) == line(step)
                && access.extent.is_some_and(is_at_end)
        })
    }

    /// Hands `run` a machine that has the model's inputs. Without an answer, says why
    /// that machine was halted, if it was.
    pub(super) fn rerun<T>(
        &mut self,
        model: &mut Model,
        run: impl Fn(&mut Machine) -> Step<Option<T>>,
    ) -> Result<T, Option<Halt>> {
        let draws = self.inputs.drawn_in(&self.values.terms, model);
        let mut lessons = Lessons {
            track_lifetimes: self.lessons.track_lifetimes,
            keeping_locals: self.lessons.keeping_locals.clone(),
            ..Lessons::default()
        };
        let deadline = self.clock.deadline.max(Instant::now()) + GRACE;
        // No single run is longer than all of them merged, save for formatting its message.
        let most_work = self.work() * 2 + 20_000_000;
        loop {
            let mode = Mode::Replay(draws.clone());
            let mut replay = Machine::new(
                &mut *self.program,
                Task { deadline, policy: Policy::Always, loops: Loops::Unrolled, ..self.task },
                mode,
                lessons,
            );
            replay.clock.most_work = most_work;
            let result = run(&mut replay);
            self.stats += replay.stats();
            match (result, replay.halt) {
                (Ok(Some(answer)), _) => return Ok(answer),
                (Err(_), Some(Halt::Restart)) => lessons = replay.into_lessons(),
                (_, halt) => return Err(halt),
            }
        }
    }

    fn first_failure(&mut self) -> Step<Option<Finding>> {
        // Whatever stops the run, the checks up to there stand.
        let _ = self.run_harness();
        let fails = self.any_fails(&self.open_checks());
        let mut model = match self.find_run(fails, self.clock.deadline)? {
            Answer::Satisfiable(model) => model,
            Answer::OutOfTime => return Err(self.halt(Halt::OutOfTime)),
            Answer::Unsatisfiable | Answer::Failed(_) => return Ok(None),
        };
        let first = self.first_failing(&mut model);
        let Claim::Explained(evidence) = self.ledger.checks.swap_remove(first).claim else {
            unreachable!("a replay explains every check")
        };
        let object = evidence.fault.object().filter(|object| object.is_allocated());
        if object.is_some() && self.lessons.watched.is_none() {
            // Keeping the origin of every object would cost far more than running once more.
            self.lessons.watched = object;
            return Err(self.halt(Halt::Restart));
        }
        Ok(Some(self.finding(*evidence, &mut model)))
    }

    pub(super) fn evidence(&self, fault: Fault) -> Evidence {
        let moment = self.history.as_ref().map_or(0, |history| history.journal.count());
        Evidence { fault, trace: self.trace(), inputs: self.inputs.count(), moment }
    }

    fn faulty_bytes(&self, fault: &Fault, model: &mut Model) -> Option<Extent> {
        let mut number = |term| model.value(&self.values.terms, term) as u64;
        let (place, distance, len) = match *fault {
            Fault::OutOfBounds(_, len, place)
            | Fault::PastArray(_, len, place, _)
            | Fault::Dead(_, len, place)
            | Fault::ReadOnly(len, place)
            | Fault::UnlistedWrite(len, place, _)
            | Fault::OverlappingCopy { len, to: place, .. } => (place, 0, number(len)),
            Fault::OffsetLeaves(by, place) => (place, number(by), 0),
            Fault::Misaligned(.., place) | Fault::FreeOfNonBlock(place) => (place, 0, 0),
            _ => return None,
        };
        let start = self.values.as_word(place.offset).filter(|_| place.object.is_object())?;
        let offset = sign_extend_word(start.wrapping_add(distance), self.pointer_width());
        Some(Extent { size: place.size.map(number), offset, len })
    }

    fn finding(&mut self, evidence: Evidence, model: &mut Model) -> Finding {
        let history = self.history.take().unwrap_or_default();
        let message = Wording { values: &self.values, model }.message(&evidence.fault);
        let mut finding = Finding {
            kind: evidence.fault.kind(),
            message,
            stack: self.source_stack(&evidence.trace),
            allocated: Vec::new(),
            freed: Vec::new(),
            inputs: self.reported_inputs(evidence.inputs),
            route: self.route(&history.journal, evidence.moment, model),
            extent: self.faulty_bytes(&evidence.fault, model),
        };
        if evidence.fault.object() == self.lessons.watched {
            finding.allocated = self.source_stack(&history.allocated);
            let is_dead =
                matches!(finding.kind, FindingKind::UseAfterFree | FindingKind::DoubleFree);
            if let Some((_, trace)) = history
                .freed
                .iter()
                .find(|(runs, _)| is_dead && model.holds(&self.values.terms, *runs))
            {
                finding.freed = self.source_stack(trace);
            }
        }
        if finding.kind == FindingKind::Leak {
            finding.stack = std::mem::take(&mut finding.allocated);
        }
        panics::refine(&mut finding);
        if finding.stack.is_empty() {
            finding.stack = self.harness_stack();
        }
        finding
    }
}
