//! Turning checks into obligations.

use membound_ir::{BlockId, Fate};
use membound_term::Cond;

use super::{Context, Ending, Step, Stop};
use crate::diagnosis::Fault;
use crate::ledger::{Claim, Obligation, Witness};
use crate::options::Panics;
use crate::outcome::FindingKind;
use crate::thread::{Site, Trace};

impl Context<'_> {
    /// Notes that the current runs in which `fails` holds have a fault.
    #[inline]
    pub fn check(&mut self, fails: Cond, fault: impl FnOnce() -> Fault) -> Step {
        if fails == Cond::FALSE || !self.may(fails) {
            return Ok(());
        }
        let fails = self.exactly(fails);
        if !self.may(fails) {
            return Ok(());
        }
        let fault = fault();
        // A package makes no retag where this is allowed, but it may be given pointers that have tags.
        if fault.kind() == FindingKind::Aliasing && self.package_allows(FindingKind::Aliasing) {
            return Ok(());
        }
        if self.overlooks(fault.kind()) {
            return self.end_when(fails, Witness::Panicked);
        }
        self.record_fault(fails, fault);
        self.carry_on_unless(fails)
    }

    /// Like [`Context::check`], for a fault that is to be shown at another place.
    pub fn check_at(&mut self, place: Trace, fails: Cond, fault: Fault) -> Step {
        let index = self.ledger.obligations().count();
        let checked = self.check(fails, || fault);
        self.ledger.obligations().relocate(index, place);
        checked
    }

    pub fn fail(&mut self, fault: Fault) -> Stop {
        if self.overlooks(fault.kind()) {
            return self.end(Ending::Panicked);
        }
        self.record_fault(Cond::TRUE, fault);
        self.end(Ending::Failed)
    }

    /// The failing runs go on.
    pub fn record_fault(&mut self, fails: Cond, fault: Fault) {
        self.record(fails, self.thread.site(fault.kind() as u64), Claim::Never(fault));
    }

    fn record(&mut self, fails: Cond, site: Site, claim: Claim) {
        if self.ledger.is_trial() {
            return;
        }
        let fails = self.within(fails);
        if fails == Cond::FALSE
            || !(self.is_replay() || self.ledger.obligations().is_news(fails, site))
        {
            return;
        }
        let index = self.ledger.obligations().count();
        let (trace, course) = (self.thread.trace(), self.course().clone());
        self.ledger.oblige(Obligation::new(fails, site, trace, claim, (self.moment(), course)));
        if self.terms().is_exact(fails) {
            self.hurry(index);
        }
    }

    /// Some run is known to fail the obligation, so it does not wait for its turn.
    pub fn hurry(&mut self, obligation: usize) {
        if !self.is_replay() {
            self.ledger.obligations().hurry(obligation);
            self.call_for_checkpoint();
        }
    }

    /// Failed runs may stay in the guard: they cannot undo the verdict, and a guard without the
    /// atoms of every check stays small. They are dropped only where that is free.
    fn carry_on_unless(&mut self, failed: Cond) -> Step {
        if !self.may(!failed) {
            return Err(self.end(Ending::Failed));
        }
        if self.terms().is_exact(failed) { self.restrict(!failed) } else { Ok(()) }
    }

    /// Tries to treat a branch into a panic or abort as an obligation. If that can fail and the
    /// replay finds no fault, the next pass follows the branch.
    pub fn rule_out(&mut self, cond: Cond, target: BlockId, fate: Fate) -> Step<bool> {
        let site = self.thread.site(u64::MAX - u64::from(target.0));
        if !self.may_rule_out(site) || self.overlooks(FindingKind::Panic) {
            return Ok(false);
        }
        let may_be_survived = self.thread.would_catch() || self.options().panics != Panics::Fail;
        if fate == Fate::Panics && may_be_survived {
            let runs = self.within(cond);
            if self.has_forgotten() || self.is_plainly_possible(runs) {
                return Ok(false);
            }
        }
        self.leave_to_obligation(cond, site)
    }

    /// The same for the runs of the call at hand that a shim cannot stand in for.
    pub fn rule_out_of_call(&mut self, cond: Cond) -> Step<bool> {
        if !self.may(cond) {
            return Ok(true);
        }
        let (site, runs) = (self.thread.site(u64::MAX), self.within(cond));
        if !self.may_rule_out(site) || self.is_plainly_possible(runs) {
            return Ok(false);
        }
        self.leave_to_obligation(cond, site)
    }

    fn may_rule_out(&self, site: Site) -> bool {
        !self.is_replay() && !self.refinements.follows_branch(site)
    }

    fn leave_to_obligation(&mut self, cond: Cond, site: Site) -> Step<bool> {
        self.record(cond, site, Claim::BranchNotTaken);
        self.carry_on_unless(cond)?;
        Ok(true)
    }
}
