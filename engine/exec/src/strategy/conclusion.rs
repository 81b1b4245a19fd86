//! From the ledger of a pass to its outcome. `proved` needs every entry accounted for.

use membound_ir::Language;
use membound_solver::Work;
use membound_term::Cond;

use super::covers::cover_statuses;
use super::pass::Pass;
use crate::context::{Context, Halt, Reply, Step, Stop};
use crate::diagnosis::Activity;
use crate::diagnosis::{Assumption, Doubt, Rule};
use crate::explain::has_real_run;
use crate::ledger::{Unexplored, Witness};
use crate::machine::{Loops, Machine, Plan};
use crate::options::Borrows;
use crate::options::Panics;
use crate::outcome::FindingKind;
use crate::outcome::{ContractRole, Cover, Finding, Outcome, Reason, Stack, Stats};
use crate::prove::find_run;

/// What a pass that is short of a proof anyway may spend on its obligations, or as much as on all
/// else. The rest is left to a pass that gets further.
const GLANCE: Work = Work::millis(1000);

pub(super) enum Conclusion {
    /// Its refinements say what to do differently.
    Again,
    Final(Outcome),
    /// A larger budget may get further.
    OverBudget(Outcome),
    /// It was halted before it could say.
    Interrupted(Outcome),
    /// Its reads are too large, and nothing is left to forget.
    Overrun(Outcome),
}

#[derive(Default)]
struct Doubts {
    reasons: Vec<Reason>,
    is_over_budget: bool,
}

impl Doubts {
    fn add(&mut self, cx: &Context, unexplored: &Unexplored) {
        let reason =
            unexplored.doubt().clone().into_reason(cx.program().source_stack(unexplored.trace()));
        if !self.reasons.iter().any(|known| known.message == reason.message) {
            self.reasons.push(reason);
        }
    }

    /// Adds each doubt that some run may have been given up for.
    async fn add_possible(
        &mut self,
        cx: &mut Context<'_>,
        mut candidates: Vec<Unexplored>,
    ) -> Step {
        while !candidates.is_empty() {
            let runs: Vec<Cond> = candidates.iter().map(Unexplored::runs).collect();
            // One doubt settles the verdict, so the others are not worth much.
            let (any, most) =
                (cx.any_of(&runs), if self.reasons.is_empty() { Work::UNLIMITED } else { GLANCE });
            cx.blame(Some(candidates[0].trace().clone()));
            let index = match find_run(cx, any, most).await? {
                Reply::Never => break,
                Reply::Unknown if !self.reasons.is_empty() => break,
                Reply::Run(mut model) => {
                    runs.iter().position(|&it| model.holds(cx.terms(), it)).unwrap_or(0)
                }
                Reply::Unknown | Reply::Failed => 0,
            };
            let found = candidates.swap_remove(index);
            let message = found.doubt().message();
            candidates.retain(|other| other.doubt().message() != message);
            self.add(cx, &found);
        }
        cx.blame(None);
        Ok(())
    }
}

/// What the first set of runs that ended gets, before all are asked about together.
const FOR_FIRST_WITNESS: Work = Work::millis(20);

impl Pass<'_> {
    pub async fn conclude(&mut self) -> Conclusion {
        let mut doubts = Doubts::default();
        let (mut ended, mut activity) = (self.run().await, Activity::Running);
        ended = self.cx().require_whole_reads().and(ended);
        if ended.is_ok() && self.findings.is_empty() {
            (ended, activity) = (self.account_for_all_runs(&mut doubts).await, Activity::Solving);
        }
        if !self.findings.is_empty() {
            self.glance_for_findings().await;
            return Conclusion::Final(self.failure().await);
        }
        let mut halt = match ended {
            Ok(()) => None,
            Err(Stop::Halted(Halt::Restart)) => return Conclusion::Again,
            Err(Stop::Halted(Halt::Overrun)) => return self.after_overrun(),
            Err(Stop::Halted(why)) => Some(why),
            Err(Stop::Ended(_)) => unreachable!("the end of a state does not end a pass"),
        };
        let is_complete = halt.is_none() && doubts.reasons.is_empty();
        let (covers, cut_short) = cover_statuses(&mut self.machine, is_complete).await;
        halt = halt.or(cut_short.filter(|&why| why == Halt::OutOfTime));
        let cx = self.cx();
        // The solver may have failed in any question, the last ones too.
        let failures: Vec<Unexplored> = cx
            .ledger()
            .unexplored()
            .iter()
            .filter(|it| matches!(it.doubt(), Doubt::SolverFailed(_)))
            .cloned()
            .collect();
        failures.iter().for_each(|failure| doubts.add(cx, failure));
        if let Some(why) = halt {
            let here = |cx: &Context, doubt| Unexplored::new(Cond::TRUE, doubt, cx.place_of_work());
            let doubt = match cx.ledger().take_obstacle() {
                _ if why == Halt::OutOfTime => {
                    here(cx, Doubt::Timeout(cx.options().timeout, activity))
                }
                obstacle => obstacle.unwrap_or_else(|| here(cx, Doubt::Endless)),
            };
            doubts.add(cx, &doubt);
        }
        let outcome = self.outcome(doubts.reasons, covers);
        match halt {
            Some(Halt::OutOfTime | Halt::Enough) => Conclusion::Interrupted(outcome),
            None if doubts.is_over_budget => Conclusion::OverBudget(outcome),
            _ => Conclusion::Final(outcome),
        }
    }

    fn after_overrun(&mut self) -> Conclusion {
        if self.machine.interp().gate().forget_dearest() {
            return Conclusion::Again;
        }
        let cx = self.cx();
        let stack = cx.program().source_stack(&cx.place_of_work());
        Conclusion::Overrun(self.outcome(vec![Doubt::LargeRead.into_reason(stack)], Vec::new()))
    }

    /// The outcome of a pass that has findings.
    pub async fn failure(&mut self) -> Outcome {
        let (covers, _) = cover_statuses(&mut self.machine, false).await;
        self.outcome(Vec::new(), covers)
    }

    fn outcome(&mut self, reasons: Vec<Reason>, covers: Vec<Cover>) -> Outcome {
        let (interp, shims) = self.machine.parts();
        let cx = interp.cx();
        for kind in cx.options().allowed.clone() {
            cx.ledger().assume(Assumption::Allowed(kind));
        }
        for package in cx.options().packages.clone() {
            for kind in package.allowed {
                cx.ledger().assume(Assumption::AllowedIn(kind, package.name.clone()));
            }
        }
        let entry = cx.program().function(cx.setup().entry());
        let is_rust = cx.is_test() || entry.is_ok_and(|it| it.language == Language::Rust);
        match cx.options().borrows {
            _ if !is_rust || cx.allows_everywhere(FindingKind::Aliasing) => {}
            Borrows::Tree => {}
            Borrows::Parameters => cx.ledger().assume(Assumption::OnlyParameters),
            Borrows::WithoutRetags => cx.ledger().assume(Assumption::WithoutRetags),
        }
        let is_proved = reasons.is_empty() && self.findings.is_empty();
        Outcome {
            findings: std::mem::take(&mut self.findings),
            notes: Vec::new(),
            reasons,
            shortfall: None,
            assumptions: cx.ledger().assumptions().iter().map(Assumption::message).collect(),
            covers,
            inductions: if is_proved {
                [self.summariser.inductions(), &self.shapes.inductions(cx)].concat()
            } else {
                Vec::new()
            },
            contracts: shims.contracts_met().to_vec(),
            stubbed: shims.stubbed().to_vec(),
            has_thrown: shims.panics().has_thrown(),
            depends_on_host: cx.ledger().assumptions().contains(&Assumption::Host),
            stats: Stats::default(),
            reached: shims.reached(),
        }
    }

    /// Leaves no doubt only if each run is shown to have ended well.
    async fn account_for_all_runs(&mut self, doubts: &mut Doubts) -> Step {
        let left = |cx: &mut Context, is_over_budget: bool| -> Vec<Unexplored> {
            cx.ledger()
                .unexplored()
                .iter()
                .filter(|it| it.is_over_budget() == is_over_budget)
                .cloned()
                .collect()
        };
        let (plan, cx) = (self.machine.plan(), self.cx());
        let over_budget = left(cx, true);
        doubts.add_possible(cx, over_budget).await?;
        doubts.is_over_budget = !doubts.reasons.is_empty();
        let extent = cx.extent_of_pass();
        cx.ration().report(|standing| {
            standing.seems_endless &= doubts.is_over_budget;
            standing.run_out = (!doubts.is_over_budget).then_some(extent);
        });
        cx.ration().cut_turn_short();
        let most = if doubts.is_over_budget { GLANCE.max(cx.work()) } else { Work::UNLIMITED };
        self.discharge_all(most).await?;
        if !self.findings.is_empty() {
            return Ok(());
        }
        let cx = self.cx();
        let (unexplored, known) = (left(cx, false), doubts.reasons.len());
        let is_discharged = cx.ledger().obligations().open().is_empty();
        assert!(
            is_discharged || doubts.is_over_budget,
            "without a limit, discharging ends only when it is done"
        );
        let (preempted, unexplored): (Vec<_>, Vec<_>) =
            unexplored.into_iter().partition(|it| matches!(it.doubt(), Doubt::Preemptions(_)));
        doubts.add_possible(cx, unexplored).await?;
        let is_only_over_budget = doubts.reasons.len() == known && preempted.is_empty();
        if is_discharged && is_only_over_budget {
            note_checked_bound(cx, plan);
        }
        if is_discharged && doubts.reasons.is_empty() {
            cx.ration()
                .report(|it| it.checked_preemptions = it.checked_preemptions.max(plan.preemptions));
        }
        preempted.first().into_iter().for_each(|it| doubts.add(cx, it));
        if doubts.reasons.is_empty() {
            let doubt = self.check_endings().await?;
            doubts
                .reasons
                .extend(doubt.map(|doubt| doubt.into_reason(self.cx().setup().harness_stack())));
        }
        Ok(())
    }

    /// A harness that no run gets through has proved nothing.
    async fn check_endings(&mut self) -> Step<Option<Doubt>> {
        if self.cx().options().cross_check && has_lost_runs(self.cx()).await? {
            return Ok(Some(Doubt::LostRun));
        }
        let shims = self.machine.shims();
        if let Some(name) = shims.contract_to_prove().map(str::to_owned) {
            let is_called = shims.contracts_met().iter().any(|it| it.role == ContractRole::Checked);
            match self.happens(&[Witness::InCheckedBody]).await? {
                Some(true) => {}
                Some(false) if is_called => return Ok(Some(Doubt::PreconditionUnmet(name))),
                Some(false) => return Ok(Some(Doubt::ContractNotCalled(name))),
                None => return Ok(Some(Doubt::NoRealRun)),
            }
        }
        let expects_panic = self.cx().options().panics == Panics::Expected;
        let ends_well =
            &[Witness::Panicked, Witness::Finished][..if expects_panic { 1 } else { 2 }];
        match self.happens(ends_well).await? {
            Some(true) => return Ok(None),
            Some(false) if expects_panic => {}
            Some(false) => return Ok(Some(Doubt::NoRunEnds)),
            None => return Ok(Some(Doubt::NoRealRun)),
        }
        match self.happens(&[Witness::Finished]).await? {
            Some(true) => {
                let finding = missing_panic(self.cx().setup().harness_stack());
                self.findings.push(finding);
                Ok(None)
            }
            Some(false) => Ok(Some(Doubt::NoRunEnds)),
            None => Ok(Some(Doubt::NoRealRun)),
        }
    }

    async fn happens(&mut self, any_of: &[Witness]) -> Step<Option<bool>> {
        // The union of many paths is dear to make, and any one of them will do.
        let cx = self.cx();
        let (first, in_replay) = (cx.ledger().first_witnessed(any_of), |replay: &mut Machine| {
            replay.cx().witnessed(any_of)
        });
        if let Some(runs) = first.filter(|_| cx.has_forgotten())
            && has_real_run(cx, runs, GLANCE, &in_replay).await? == Some(true)
        {
            return Ok(Some(true));
        }
        if let Some(runs) = first.filter(|_| !cx.is_generalised())
            && cx.is_plainly_possible(runs)
            && matches!(find_run(cx, runs, FOR_FIRST_WITNESS).await?, Reply::Run(_))
        {
            return Ok(Some(true));
        }
        let runs = self.cx().witnessed(any_of);
        has_real_run(self.cx(), runs, Work::UNLIMITED, &in_replay).await
    }
}

fn note_checked_bound(cx: &Context, plan: Plan) {
    let bound = match plan.loops {
        Loops::Shallow(bound) => Some(bound),
        Loops::Unrolled => Some(plan.budget),
        Loops::Summarised { .. } | Loops::Folded { .. } => None,
    };
    cx.ration().report(|standing| standing.checked_bound = standing.checked_bound.max(bound));
}

/// The runs that ended, failed, were given up or were assumed away must add up to all.
async fn has_lost_runs(cx: &mut Context<'_>) -> Step<bool> {
    use Witness::{AssumedAway, Finished, Generalised, Panicked};
    let mut sets = vec![cx.witnessed(&[Finished, Panicked, AssumedAway, Generalised])];
    let (ledger, values) = cx.ledger_and_values();
    sets.extend(ledger.unexplored().iter().map(Unexplored::runs));
    let obligations: Vec<usize> = (0..ledger.obligations().count()).collect();
    sets.push(ledger.obligations().failing(&obligations, values));
    let accounted = cx.any_of(&sets);
    Ok(matches!(find_run(cx, !accounted, Work::UNLIMITED).await?, Reply::Run(_)))
}

fn missing_panic(stack: Stack) -> Finding {
    let (allocated, freed, inputs, route, extent, racing, schedule) = Default::default();
    let (kind, message) = (Rule::NoPanic.kind(), Rule::NoPanic.text().to_owned());
    Finding {
        depends_on: Vec::new(),
        conflict: None,
        kind,
        message,
        stack,
        allocated,
        freed,
        inputs,
        route,
        extent,
        racing,
        schedule,
    }
}
