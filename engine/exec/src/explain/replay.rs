//! Replays, and what they can confirm.

use membound_solver::Work;
use membound_term::{Cond, Model};

use super::finding::findings;
use crate::concurrency::Course;
use crate::context::{Context, Halt, Purpose, Reply, Step, Stop};
use crate::diagnosis::Fault;
use crate::interp::Policy;
use crate::ledger::Witness;
use crate::machine::{Loops, Machine, Pause, Plan};
use crate::outcome::{Extent, Finding, FindingKind};
use crate::prove::{failing_runs, find_run};
use crate::shims::Source;

/// No single run is longer than all of them merged, save for formatting its message.
const EXTRA_WORK: Work = Work::millis(500);

/// Picks some of a machine's runs, once it has run them.
pub type Runs<'a> = &'a dyn Fn(&mut Machine) -> Cond;

/// Runs the model's inputs on that course, and asks `question` about the result.
async fn replay<T>(
    cx: &mut Context<'_>,
    (model, course): (&mut Model, &Course),
    allowed: &[FindingKind],
    question: impl AsyncFn(&mut Machine<'_>) -> Step<T>,
) -> Step<T> {
    let (ledger, values) = cx.ledger_and_values();
    let draws = ledger.inputs().drawn_in(values.terms(), model, course);
    let mut refinements = cx.refinements().for_replay();
    let plan = Plan {
        policy: Policy::Always,
        loops: Loops::Unrolled,
        budget: u64::MAX,
        preemptions: None,
    };
    loop {
        let own = Context::new(cx.setup().clone(), Purpose::Replay(allowed.to_vec()), refinements);
        let mut machine = Machine::new(own, plan, Source::Recorded(draws.clone()));
        machine.follow(course);
        machine.cx().allow(cx.work() * 2 + EXTRA_WORK);
        let answer = async {
            run_as_far_as_allowed(&mut machine).await?;
            machine.cx().allow(Work::UNLIMITED);
            question(&mut machine).await
        };
        match answer.await {
            Err(Stop::Halted(Halt::Restart)) => {
                refinements = std::mem::take(machine.cx().refinements())
            }
            answer => return answer,
        }
    }
}

/// What a run has reached stands, even if it does not end.
async fn run_as_far_as_allowed(machine: &mut Machine<'_>) -> Step {
    loop {
        match machine.run().await {
            Ok(Pause::Finished) | Err(Stop::Halted(Halt::Enough)) => return Ok(()),
            other => other.map(drop)?,
        }
    }
}

/// The findings of the model's run; none if that does not fail after all.
pub async fn confirm_failure(
    cx: &mut Context<'_>,
    model: &mut Model,
    course: &Course,
) -> Step<Vec<Finding>> {
    let mut findings = first_findings(cx, (model, course), &[]).await?;
    // Two boxes of one block are in conflict before it is freed twice, which says more.
    if findings.last().is_some_and(|it| it.kind == FindingKind::Aliasing) {
        findings.extend(first_findings(cx, (model, course), &[FindingKind::Aliasing]).await?);
    }
    Ok(findings)
}

async fn first_findings(
    cx: &mut Context<'_>,
    (model, course): (&mut Model, &Course),
    allowed: &[FindingKind],
) -> Step<Vec<Finding>> {
    let findings = replay(cx, (model, course), allowed, first_failure).await?;
    let is_step = |it: &&Finding| it.kind == FindingKind::PointerArithmetic && it.extent.is_some();
    let Some(step) = findings.last().filter(is_step) else { return Ok(findings) };
    let later =
        replay(cx, (model, course), &[allowed, &[step.kind]].concat(), first_failure).await?;
    Ok(if later.last().is_some_and(|access| is_beside(access, step)) { later } else { findings })
}

/// `*p++` at the end of a block steps before it accesses, but the access is the fault to show.
fn is_beside(access: &Finding, step: &Finding) -> bool {
    let line = |it: &Finding| it.stack.first().map(|frame| (frame.file.clone(), frame.line));
    let is_at_end =
        |(at, to): (Extent, Extent)| at.size == Some(at.offset as u64) && at.offset < to.offset;
    access.kind == FindingKind::OutOfBounds
        && line(access) == line(step)
        && access.extent.zip(step.extent).is_some_and(is_at_end)
}

async fn first_failure(machine: &mut Machine<'_>) -> Step<Vec<Finding>> {
    let cx = machine.cx();
    let open = cx.ledger().obligations().open();
    let fails = failing_runs(cx, &open);
    let Reply::Run(mut model) = find_run(cx, fails, Work::UNLIMITED).await? else {
        return Ok(Vec::new());
    };
    let (ledger, values) = cx.ledger_and_values();
    let index = ledger.obligations().first_failing(values.terms(), &mut model);
    let has_past = |fault: &&Fault| {
        matches!(fault, Fault::Aliasing(_) | Fault::Race(_))
            || fault.object().is_some_and(|it| it.is_allocated())
    };
    let object = ledger.obligations().get(index).fault().filter(has_past).and_then(Fault::object);
    if let Some(object) = object.filter(|_| cx.refinements().watched().is_none()) {
        // Keeping the origin of every object would cost far more than running once more.
        cx.refinements().watch(object);
        return Err(Halt::Restart.into());
    }
    Ok(findings(machine, index, &mut model))
}

/// Whether one of `runs` is real; none if that could not be told. A run through a loop's summary
/// need not be, so its inputs are replayed. `in_replay` gives the corresponding runs there.
pub async fn has_real_run(
    cx: &mut Context<'_>,
    runs: Cond,
    most: Work,
    in_replay: Runs<'_>,
) -> Step<Option<bool>> {
    let generalised = cx.witnessed(&[Witness::Generalised]);
    let real = cx.terms().and(runs, !generalised);
    let mut reply = find_run(cx, real, most).await?;
    if matches!(reply, Reply::Run(_)) {
        return Ok(Some(true));
    }
    if generalised != Cond::FALSE {
        reply = find_run(cx, runs, most).await?;
    }
    let mut model = match reply {
        Reply::Run(model) => model,
        Reply::Never => return Ok(Some(false)),
        Reply::Unknown | Reply::Failed => return Ok(None),
    };
    let is_reached = async |machine: &mut Machine<'_>| {
        let runs = in_replay(machine);
        Ok(matches!(find_run(machine.cx(), runs, most).await?, Reply::Run(_)))
    };
    Ok(replay(cx, (&mut model, &Course::default()), &[], is_reached).await?.then_some(true))
}
