//! Recording checks. Most are impossible to fail and vanish at once; the rest wait, to be put to
//! the solver together.

use membound_ir::{BlockId, Fate};
use membound_term::Cond;
use rustc_hash::FxHashSet;

use super::replay::Evidence;
use super::stack::Trace;
use super::state::Ending;
use super::{Machine, Site, Step, Stop};
use crate::fault::Fault;
use crate::{Finding, FindingKind, Panics, Reason};

/// All that a round has found out, and all that it still owes.
#[derive(Default)]
pub struct Ledger {
    /// In the order they were met, so that the first to hold in a run is that run's failure.
    pub checks: Vec<Check>,
    recorded: FxHashSet<Cond>,
    /// Sites whose failure has been dealt with, and the runs that fail there.
    pub closed_sites: FxHashSet<Site>,
    pub closed_runs: Vec<Cond>,
    pub findings: Vec<Finding>,
    pub unexplored: Vec<(Cond, Reason)>,
    pub over_budget: Vec<(Cond, Reason)>,
    pub finished: Vec<Cond>,
    pub panicked: Vec<Cond>,
    pub assumptions: Vec<String>,
}

pub struct Check {
    /// The runs that fail it.
    pub fails: Cond,
    pub site: Site,
    pub is_open: bool,
    pub claim: Claim,
}

pub enum Claim {
    NoFault,
    /// A replay knows more about the fault.
    Explained(Box<Evidence>),
    /// It follows a generalised state, so a run that fails it need not be real.
    Carried(FindingKind, Trace),
    /// A branch that leads only to a panic or abort was not followed.
    BranchNotTaken,
}

impl Ledger {
    pub fn assume(&mut self, text: &str) {
        if !self.assumptions.iter().any(|known| known == text) {
            self.assumptions.push(text.to_owned());
        }
    }

    pub fn leave_unexplored(&mut self, runs: Cond, reason: Reason) {
        if runs != Cond::FALSE {
            self.unexplored.push((runs, reason));
        }
    }
}

impl Machine<'_> {
    /// Notes that the current runs in which `fails` holds have a fault.
    #[inline]
    pub(super) fn check(&mut self, fails: Cond, fault: impl FnOnce() -> Fault) -> Step {
        if fails == Cond::FALSE || !self.may(fails) {
            return Ok(());
        }
        self.record_fault(fails, fault())?;
        self.carry_on_unless(fails)
    }

    pub(super) fn fail(&mut self, fault: Fault) -> Stop {
        self.record_fault(Cond::TRUE, fault).err().unwrap_or_else(|| self.end(Ending::Failed))
    }

    pub(super) fn record_fault(&mut self, fails: Cond, fault: Fault) -> Step {
        let site = self.site(fault.kind() as u64);
        let claim = if self.is_replay() {
            Claim::Explained(Box::new(self.evidence(fault)))
        } else if self.inducer.has_generalised() {
            Claim::Carried(fault.kind(), self.trace())
        } else {
            Claim::NoFault
        };
        self.record(fails, site, claim)
    }

    fn record(&mut self, fails: Cond, site: Site, claim: Claim) -> Step {
        if self.inducer.is_trial() {
            return Ok(());
        }
        let fails = self.within(fails);
        if self.ledger.closed_sites.contains(&site) {
            self.ledger.closed_runs.push(fails);
        } else if fails != Cond::FALSE && (self.ledger.recorded.insert(fails) || self.is_replay()) {
            self.ledger.checks.push(Check { fails, site, is_open: true, claim });
            if !self.is_replay() && self.values.terms.is_exact(fails) {
                return self.settle_latest();
            }
        }
        Ok(())
    }

    /// Failed runs may stay in the guard: they cannot undo the verdict, and a guard without the
    /// atoms of every check stays small. They are dropped only where that is free.
    fn carry_on_unless(&mut self, failed: Cond) -> Step {
        if !self.may(!failed) {
            return Err(self.end(Ending::Failed));
        }
        if self.values.terms.is_exact(failed) { self.restrict(!failed) } else { Ok(()) }
    }

    /// Tries to treat a branch into a panic or abort as a check. If that check can fail and the
    /// replay finds no fault, the next round follows the branch.
    pub(super) fn rule_out(&mut self, cond: Cond, target: BlockId, fate: Fate) -> Step<bool> {
        let site = self.site(u64::MAX - u64::from(target.0));
        if self.is_replay() || self.lessons.possible_branches.contains(&site) {
            return Ok(false);
        }
        let may_be_survived = self.catchers > 0 || self.options.panics != Panics::Fail;
        if fate == Fate::Panics && may_be_survived {
            let runs = self.within(cond);
            if self.values.terms.is_exact(runs)
                || self.solver.guess(&mut self.values.terms, runs).is_some()
            {
                return Ok(false);
            }
        }
        self.record(cond, site, Claim::BranchNotTaken)?;
        self.carry_on_unless(cond)?;
        Ok(true)
    }
}
