//! Deciding the recorded checks, and turning a failing run into a confirmed finding.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use membound_solver::Answer;
use membound_term::{Cond, Model};

use super::checks::Claim;
use super::replay::Replayed;
use super::{Halt, Machine, Step};
use crate::{Finding, Reason, ReasonKind};

/// How long a check gets before the others have their turn.
const FIRST_SLICE: Duration = Duration::from_millis(200);

/// How long the question whether a loop goes on may take; running on is always safe.
const FEASIBILITY_SLICE: Duration = Duration::from_secs(2);

const MOST_FINDINGS: usize = 8;

impl Machine<'_> {
    /// False only if `cond` holds in no run.
    pub(super) fn is_possible(&mut self, cond: Cond) -> bool {
        if self.values.terms.is_exact(cond) {
            return cond != Cond::FALSE;
        }
        !matches!(self.solve(cond, Instant::now() + FEASIBILITY_SLICE), Answer::Unsatisfiable)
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

    /// One at a time and in order. The solver keeps what it learns, and each check is then asked
    /// under its own guard, which measured several times faster than one disjunction of them all.
    fn settle_batch(&mut self, batch: Vec<usize>, until: Instant) -> Step {
        let mut queue: VecDeque<_> = batch.into_iter().map(|index| (index, FIRST_SLICE)).collect();
        while let Some((index, slice)) = queue.pop_front() {
            if self.is_out_of_time()
                || Instant::now() >= until
                || self.work() > self.clock.most_work
            {
                break;
            }
            if !self.ledger.checks[index].is_open {
                continue;
            }
            let fails = self.any_fails(&[index]);
            match self.find_run(
                fails,
                if queue.is_empty() { until } else { until.min(Instant::now() + slice) },
            )? {
                Answer::Unsatisfiable => self.ledger.checks[index].is_open = false,
                Answer::Satisfiable(model) => {
                    let model = self.shorten(fails, model)?;
                    self.follow_up(model)?;
                    queue.push_front((index, slice));
                }
                Answer::Failed(why) => {
                    self.ledger.checks[index].is_open = false;
                    self.cannot_conclude(ReasonKind::Unsupported, why);
                }
                Answer::OutOfTime => queue.push_back((index, slice * 4)),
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
        let carried = match &first.claim {
            Claim::Carried(kind, trace) => Some((*kind, self.source_stack(trace))),
            _ => None,
        };
        match self.replay(&mut model) {
            Replayed::Failed(finding) => self.add_finding(*finding)?,
            _ if !self.ledger.findings.is_empty() => {}
            Replayed::OutOfTime => return Err(self.halt(Halt::OutOfTime)),
            Replayed::Passed if is_branch => {
                self.lessons.possible_branches.insert(site);
                return Err(self.halt(Halt::Restart));
            }
            Replayed::Passed => match (carried, self.approximations.first()) {
                (Some((kind, stack)), _) => {
                    let message = format!(
                        "the loop invariant that was found does not rule out `{}` here",
                        kind.name()
                    );
                    return Err(self.give_up_induction(message, stack));
                }
                (None, Some(what)) => {
                    let message =
                        format!("the verdict depends on {what}, which is only approximated");
                    self.cannot_conclude(ReasonKind::Unsupported, message);
                }
                (None, None) => {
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

    fn add_finding(&mut self, finding: Finding) -> Step {
        if self.ledger.findings.is_empty() {
            self.wind_down();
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
