//! One pass over a harness: running it, discharging its obligations, and confirming their failures.

use membound_solver::Work;
use membound_term::Model;

use crate::context::{Context, Halt, Purpose, Refinements, Setup, Step, survive};
use crate::diagnosis::{Doubt, Fault};
use crate::explain::{confirm_failure, is_same};
use crate::machine::{Machine, Pause, Plan};
use crate::outcome::Finding;
use crate::prove::Discharge;
use crate::shapes::Shapes;
use crate::shims::Source;
use crate::summary::Summariser;

/// Bugs are often near the start, and a run that has failed may go on for ever. So obligations are
/// discharged after this much, and again each time that the work has doubled.
const FIRST_DISCHARGE: Work = Work::millis(10);

/// Once the verdict is known, running on and then discharging may each take this much more, or a
/// quarter of the work so far.
const SPARE_RUNNING: Work = Work::millis(12);
const SPARE_SOLVING: Work = Work::millis(25);

const MOST_FINDINGS: usize = 8;

pub(super) struct Pass<'p> {
    pub(super) machine: Machine<'p>,
    pub(super) summariser: Summariser,
    pub(super) shapes: Shapes,
    pub(super) findings: Vec<Finding>,
    next_discharge: Work,
}

impl<'p> Pass<'p> {
    pub fn new(
        setup: &Setup<'p>,
        plan: Plan,
        source: Source,
        refinements: Refinements,
    ) -> Pass<'p> {
        let cx = Context::new(setup.clone(), Purpose::Search, refinements);
        setup.ration().report(|it| (it.waiting_states, it.run_out) = (0, None));
        let (summariser, shapes, findings) = Default::default();
        Pass {
            machine: Machine::new(cx, plan, source),
            summariser,
            shapes,
            findings,
            next_discharge: FIRST_DISCHARGE,
        }
    }

    pub fn cx(&mut self) -> &mut Context<'p> {
        self.machine.cx()
    }

    /// Runs every state to its end, unless the pass is halted.
    pub async fn run(&mut self) -> Step {
        loop {
            match self.machine.run().await? {
                Pause::Finished => {
                    self.discharge_urgent().await?;
                    if !self.shapes.go_on(&mut self.machine).await? {
                        return Ok(());
                    }
                }
                Pause::BackEdge(of) if self.machine.plan().loops.are_folded() => {
                    _ = survive(self.shapes.at_back_edge(&mut self.machine, of).await)?
                }
                Pause::Recursion => _ = survive(self.shapes.at_recursion(&mut self.machine).await)?,
                Pause::Returned => self.shapes.at_return(&mut self.machine).await?,
                Pause::BackEdge(of) => {
                    _ = survive(self.summariser.at_back_edge(&mut self.machine, of).await)?
                }
                Pause::Checkpoint => self.discharge_on_the_way().await?,
                Pause::EndOfRange => unreachable!("the summariser waits for its own ranges"),
            }
        }
    }

    async fn discharge_urgent(&mut self) -> Step {
        let urgent = self.cx().ledger().obligations().take_urgent();
        self.discharge(urgent, Work::UNLIMITED).await
    }

    async fn discharge_on_the_way(&mut self) -> Step {
        self.discharge_urgent().await?;
        let work = self.cx().work();
        if work >= self.next_discharge {
            self.discharge_all(work / 2).await?;
            self.next_discharge = work + self.cx().work();
        }
        Ok(())
    }

    pub async fn discharge_all(&mut self, most: Work) -> Step {
        let open = self.cx().ledger().obligations().open();
        self.discharge(open, most).await
    }

    async fn discharge(&mut self, obligations: Vec<usize>, most: Work) -> Step {
        let mut discharge = Discharge::new(self.cx(), obligations, most);
        while let Some(model) = discharge.next_failure(self.cx()).await? {
            self.follow_up(model).await?;
        }
        Ok(())
    }

    /// Looks a little further among the open obligations, when no proof is to be had.
    pub async fn glance_for_findings(&mut self) {
        let cx = self.cx();
        let spare = SPARE_SOLVING.max(cx.work() / 4);
        cx.allow(spare);
        if cx.ledger().obligations().closed_sites() < MOST_FINDINGS {
            // Whatever halts it, the findings up to there stand.
            let _ = self.discharge_all(spare).await;
        }
    }

    /// Replays the run, and closes the site at which it fails first.
    async fn follow_up(&mut self, mut model: Model) -> Step {
        let cx = self.machine.cx();
        let (ledger, values) = cx.ledger_and_values();
        let index = ledger.obligations().first_failing(values.terms(), &mut model);
        let obligation = ledger.obligations().get(index);
        let (site, course) = (obligation.site(), obligation.course().clone());
        let findings = confirm_failure(cx, &mut model, &course).await?;
        if findings.is_empty() && self.findings.is_empty() {
            explain_away(cx, index)?;
        }
        findings.into_iter().for_each(|finding| self.add_finding(finding));
        let obligations = self.machine.cx().ledger().obligations();
        obligations.close_site(site);
        let is_enough = obligations.closed_sites() >= MOST_FINDINGS && !self.findings.is_empty();
        if is_enough { Err(Halt::Enough.into()) } else { Ok(()) }
    }

    fn add_finding(&mut self, finding: Finding) {
        tracing::debug!(kind = finding.kind.name(), "finding");
        if self.findings.is_empty() {
            let cx = self.cx();
            cx.ration().report(|standing| standing.has_finding = true);
            cx.allow(SPARE_RUNNING.max(cx.work() / 4));
        }
        if !self.findings.iter().any(|it| is_same(it, &finding)) {
            self.findings.push(finding);
        }
    }
}

/// An obligation can fail, but the run that should show it does not.
fn explain_away(cx: &mut Context, index: usize) -> Step {
    let obligation = cx.ledger().obligations().get(index);
    let (site, trace) = (obligation.site(), obligation.trace().clone());
    match (obligation.fault().map(Fault::kind), obligation.is_generalised()) {
        (None, _) => {
            cx.refinements().follow_branch(site);
            Err(Halt::Restart.into())
        }
        (Some(_), _) if cx.recall() => Err(Halt::Restart.into()),
        (Some(kind), true) => {
            cx.ledger().set_obstacle(Doubt::WeakInvariant(kind), trace);
            Err(Halt::NotInductive.into())
        }
        (Some(_), false) => {
            let approximation = cx.ledger().facts().first_approximation();
            cx.doubt(approximation.map_or(Doubt::Unconfirmed, Doubt::Approximated));
            Ok(())
        }
    }
}
