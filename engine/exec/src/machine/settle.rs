//! Deciding the recorded checks, and turning a failing run into a confirmed finding.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use membound_solver::Answer;
use membound_term::{Cond, Model};

use super::checks::Claim;
use super::replay::Replayed;
use super::{Halt, Machine, Step};
use crate::{Finding, Reason, ReasonKind};

/// How long a batch of checks gets before it is split.
const FIRST_SLICE: Duration = Duration::from_millis(1500);

/// How long the question whether a loop goes on may take; running on is always safe.
const FEASIBILITY_SLICE: Duration = Duration::from_secs(2);

const MOST_FINDINGS: usize = 8;

impl Machine<'_> {
    /// False only if `cond` holds in no run.
    pub(super) fn is_possible(&mut self, cond: Cond) -> bool {
        if self.values.terms.is_exact(cond) {
            return cond != Cond::FALSE;
        }
        let until = self.clock.deadline.min(Instant::now() + FEASIBILITY_SLICE);
        !matches!(self.solver.solve(&mut self.values.terms, cond, until), Answer::Unsatisfiable)
    }

    pub(super) fn open_checks(&self) -> Vec<usize> {
        (0..self.ledger.checks.len()).filter(|&index| self.ledger.checks[index].is_open).collect()
    }

    /// Settles the check that was just recorded, which is known to be easy.
    pub(super) fn settle_latest(&mut self) -> Step {
        self.settle_batch(vec![self.ledger.checks.len() - 1], self.clock.deadline)
    }

    /// Closes as many checks as it can in the time given.
    pub(super) fn settle(&mut self, until: Instant) -> Step {
        self.settle_batch(self.open_checks(), until)
    }

    fn settle_batch(&mut self, batch: Vec<usize>, until: Instant) -> Step {
        let mut batches = VecDeque::from([(batch, FIRST_SLICE)]);
        while let Some((mut batch, slice)) = batches.pop_front() {
            batch.retain(|&index| self.ledger.checks[index].is_open);
            let (now, until) = (Instant::now(), until.min(self.clock.deadline));
            if batch.is_empty() || now >= until {
                continue;
            }
            let is_last = batch.len() == 1 && batches.is_empty();
            let fails = self.any_fails(&batch);
            match self.find_run(fails, if is_last { until } else { until.min(now + slice) })? {
                Answer::Unsatisfiable => {
                    batch.iter().for_each(|&index| self.ledger.checks[index].is_open = false)
                }
                Answer::Satisfiable(model) => {
                    self.follow_up(model)?;
                    batches.push_front((batch, slice));
                }
                Answer::Failed(why) if batch.len() == 1 => {
                    self.ledger.checks[batch[0]].is_open = false;
                    self.cannot_conclude(ReasonKind::Unsupported, why);
                }
                _ if batch.len() == 1 => batches.push_back((batch, slice * 4)),
                _ => batches.extend(
                    batch.chunks(batch.len().div_ceil(4)).map(|part| (part.to_vec(), slice * 2)),
                ),
            }
        }
        Ok(())
    }

    /// The runs that fail one of the checks, less those whose failure is known.
    pub(super) fn any_fails(&mut self, batch: &[usize]) -> Cond {
        let fails: Vec<Cond> = batch.iter().map(|&index| self.ledger.checks[index].fails).collect();
        let (fails, known) =
            (self.values.any_of(&fails), self.values.any_of(&self.ledger.closed_runs));
        self.ledger.closed_runs = vec![known];
        self.terms().and(fails, !known)
    }

    /// The first open check that fails in the model. What came after it in that run means nothing.
    pub(super) fn first_failing(&self, model: &mut Model) -> usize {
        let mut checks = self.ledger.checks.iter();
        checks
            .position(|check| check.is_open && model.holds(&self.values.terms, check.fails))
            .expect("the model fails an open check")
    }

    fn follow_up(&mut self, mut model: Model) -> Step {
        let first = &self.ledger.checks[self.first_failing(&mut model)];
        let (site, is_branch) = (first.site, matches!(first.claim, Claim::BranchNotTaken));
        match self.replay(&mut model) {
            Replayed::Failed(finding) => self.add_finding(*finding)?,
            _ if !self.ledger.findings.is_empty() => {}
            Replayed::OutOfTime => return Err(self.halt(Halt::OutOfTime)),
            Replayed::Passed if is_branch => {
                self.lessons.possible_branches.insert(site);
                return Err(self.halt(Halt::Restart));
            }
            Replayed::Passed => match self.approximations.first() {
                Some(function) => {
                    let message = format!(
                        "the verdict depends on `{function}` of a symbolic value, which is only approximated"
                    );
                    self.cannot_conclude(ReasonKind::Unsupported, message);
                }
                None => {
                    let message = "a counterexample did not fail when it was run again".to_owned();
                    self.cannot_conclude(ReasonKind::InternalError, message);
                }
            },
        }
        self.ledger.closed_sites.insert(site);
        for check in
            self.ledger.checks.iter_mut().filter(|check| check.is_open && check.site == site)
        {
            check.is_open = false;
            self.ledger.closed_runs.push(check.fails);
        }
        Ok(())
    }

    fn cannot_conclude(&mut self, kind: ReasonKind, message: String) {
        self.ledger.leave_unexplored(Cond::TRUE, Reason { kind, message, stack: Vec::new() });
    }

    /// The verdict is now known, so the search for other findings gets about as much again.
    fn add_finding(&mut self, finding: Finding) -> Step {
        if self.ledger.findings.is_empty() {
            let extra = self.clock.started.elapsed().max(Duration::from_millis(500));
            self.clock.deadline = self.clock.deadline.min(Instant::now() + extra);
            self.clock.last_instruction = self.stats.instructions * 2 + 100_000;
        }
        if !self
            .ledger
            .findings
            .iter()
            .any(|known| known.kind == finding.kind && known.stack == finding.stack)
        {
            self.ledger.findings.push(finding);
        }
        if self.ledger.closed_sites.len() + 1 >= MOST_FINDINGS {
            Err(self.halt(Halt::Satisfied))
        } else {
            Ok(())
        }
    }
}
