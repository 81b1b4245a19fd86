//! From the ledger of a round to its outcome. `proved` needs every entry accounted for.

use std::time::{Duration, Instant};

use membound_solver::Answer;
use membound_term::Cond;

use super::induction::Runs;
use super::{Halt, Machine, Step};
use crate::search::Round;
use crate::{Finding, FindingKind, Outcome, Panics, Reason, ReasonKind};

#[derive(Default)]
struct Doubts {
    reasons: Vec<Reason>,
    over_budget: bool,
}

impl Machine<'_> {
    pub fn search(&mut self) -> Round {
        let executed = self.run_harness().is_ok();
        let mut doubts = Doubts::default();
        let concluded = executed && self.conclude(&mut doubts).is_ok();
        let failed = !self.ledger.findings.is_empty();
        if self.halt == Some(Halt::Restart) && !failed {
            return Round::Again;
        }
        doubts.reasons.extend(self.inducer.failure.take());
        if !concluded && (doubts.reasons.is_empty() || self.halt == Some(Halt::OutOfTime)) {
            let activity = if executed { "deciding the checks" } else { "running this code" };
            doubts.reasons.push(self.timeout(activity));
        }
        let is_complete = doubts.reasons.is_empty() && !failed;
        for kind in &self.options.allowed {
            self.ledger.assume(&format!("`{}` is allowed", kind.name()));
        }
        let outcome = Outcome {
            covers: self.cover_statuses(is_complete),
            findings: std::mem::take(&mut self.ledger.findings),
            notes: Vec::new(),
            reasons: if failed { Vec::new() } else { doubts.reasons },
            assumptions: std::mem::take(&mut self.ledger.assumptions),
            inductions: if is_complete {
                std::mem::take(&mut self.inducer.inductions)
            } else {
                Vec::new()
            },
            contracts: std::mem::take(&mut self.contracts.met),
            stubbed: std::mem::take(&mut self.stubs.reached),
            has_thrown: self.has_thrown(),
            stats: self.stats(),
            reached: self.reached(),
        };
        match self.halt {
            Some(Halt::OutOfTime) if !failed && (!executed || doubts.over_budget) => {
                Round::Unfinished(outcome)
            }
            None if doubts.over_budget && !failed => Round::OverBudget(outcome),
            _ => Round::Final(outcome),
        }
    }

    fn timeout(&self, activity: &str) -> Reason {
        let seconds = self.options.timeout.as_secs_f64();
        self.reason(
            ReasonKind::Timeout,
            format!("the limit of {seconds} s ran out while {activity}"),
        )
    }

    fn conclude(&mut self, doubts: &mut Doubts) -> Step {
        let over_budget = std::mem::take(&mut self.ledger.over_budget);
        if self.ledger.findings.is_empty() {
            self.add_possible(over_budget, &mut doubts.reasons)?;
        }
        doubts.over_budget = !doubts.reasons.is_empty();
        // Short of a proof anyway, so leave the time to a round that gets further.
        let glance = Instant::now() + self.clock.started.elapsed().max(Duration::from_secs(1));
        let glance = glance.min(self.end_of_patience());
        self.settle(if doubts.over_budget { glance } else { self.clock.deadline })?;
        if !self.ledger.findings.is_empty() {
            return Ok(());
        }
        if !doubts.over_budget && !self.open_checks().is_empty() {
            return Err(self.halt(Halt::OutOfTime));
        }
        let unexplored = std::mem::take(&mut self.ledger.unexplored);
        self.add_possible(unexplored, &mut doubts.reasons)?;
        if doubts.reasons.is_empty() {
            self.check_endings(&mut doubts.reasons)?;
        }
        Ok(())
    }

    /// Adds each reason that some run may have been given up for.
    fn add_possible(
        &mut self,
        mut candidates: Vec<(Cond, Reason)>,
        reasons: &mut Vec<Reason>,
    ) -> Step {
        while !candidates.is_empty() {
            let runs: Vec<Cond> = candidates.iter().map(|(runs, _)| *runs).collect();
            let any = self.values.any_of(&runs);
            let index = match self.find_run(any, self.clock.deadline)? {
                Answer::Unsatisfiable => break,
                Answer::Satisfiable(mut model) => {
                    runs.iter().position(|&runs| model.holds(&self.values.terms, runs)).unwrap_or(0)
                }
                Answer::Failed(_) => 0,
                Answer::OutOfTime if reasons.is_empty() => return Err(self.halt(Halt::OutOfTime)),
                Answer::OutOfTime => break,
            };
            let reason = candidates.swap_remove(index).1;
            candidates.retain(|(_, other)| other.message != reason.message);
            reasons.push(reason);
        }
        Ok(())
    }

    /// A harness that no run gets through has proved nothing.
    fn check_endings(&mut self, reasons: &mut Vec<Reason>) -> Step {
        if let Some(reason) = self.unchecked_contract() {
            let checked =
                |machine: &mut Machine| machine.values.any_of(&machine.contracts.checked_runs);
            if !self.happens(&checked, reasons)? {
                reasons.push(reason);
                return Ok(());
            }
        }
        let panicked = |machine: &mut Machine| machine.values.any_of(&machine.ledger.panicked);
        let finished = |machine: &mut Machine| machine.values.any_of(&machine.ledger.finished);
        let ended = |machine: &mut Machine| {
            let (finished, panicked) = (finished(machine), panicked(machine));
            machine.terms().or(finished, panicked)
        };
        let expects_panic = self.options.panics == Panics::Expected;
        if self.happens(if expects_panic { &panicked } else { &ended }, reasons)? {
            return Ok(());
        }
        let stack = self.harness_stack();
        if expects_panic && self.happens(&finished, reasons)? {
            self.ledger.findings.push(Finding {
                kind: FindingKind::MissingPanic,
                message: "the harness should panic, but no run does".to_owned(),
                stack,
                allocated: Vec::new(),
                freed: Vec::new(),
                inputs: Vec::new(),
                route: crate::Route::default(),
                extent: None,
            });
        } else {
            let message =
                "no run reaches the end of the harness: its assumptions exclude every input"
                    .to_owned();
            reasons.push(Reason { kind: ReasonKind::Vacuous, message, stack });
        }
        Ok(())
    }

    /// If the solver cannot say, that becomes a reason of its own.
    fn happens(&mut self, runs: Runs, reasons: &mut Vec<Reason>) -> Step<bool> {
        let here = runs(self);
        match self.find_real_run(here, self.clock.deadline, runs)? {
            Answer::Satisfiable(_) => Ok(true),
            Answer::Unsatisfiable => Ok(false),
            Answer::OutOfTime => Err(self.halt(Halt::OutOfTime)),
            Answer::Failed(why) => {
                reasons.push(self.reason(ReasonKind::Unsupported, why));
                Err(self.halt(Halt::Satisfied))
            }
        }
    }
}
