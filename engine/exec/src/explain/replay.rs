//! Replays, and what they can confirm.

use std::iter::zip;

use membound_ir::protocol::tag;
use membound_solver::Work;
use membound_term::{Cond, Model};

use super::finding::findings;
use super::simpler::simpler_than;
use crate::concurrency::Course;
use crate::context::{Context, Halt, Purpose, Reply, Step, Stop};
use crate::diagnosis::Fault;
use crate::interp::Policy;
use crate::ledger::Witness;
use crate::machine::{Loops, Machine, Pause, Plan};
use crate::options::Driver;
use crate::outcome::{Circumstance, Draw, Extent, Finding, FindingKind};
use crate::prove::{failing_runs, find_run};
use crate::shims::Source;

/// No single run is longer than all of them merged, save for formatting its message.
const EXTRA_WORK: Work = Work::millis(500);

/// Picks some of a machine's runs, once it has run them.
pub type Runs<'a> = &'a dyn Fn(&mut Machine) -> Cond;

/// What the replays that only add to an explanation may do.
const WORK_FOR_DETAILS: Work = Work::millis(40);

/// What the replays that look for simpler inputs may do, and how many there may be.
const WORK_FOR_SIMPLER: Work = Work::millis(20);
const TRIES_FOR_SIMPLER: usize = 200;

/// For the solver to tell whether another layout of memory would avoid a fault.
const WORK_FOR_ADDRESSES: Work = Work::millis(200);

/// One run to make again.
#[derive(Clone)]
struct Rerun<'c> {
    draws: Vec<Draw>,
    course: &'c Course,
    most: Work,
    narrates: bool,
}

impl<'c> Rerun<'c> {
    fn of(cx: &mut Context, model: &mut Model, course: &'c Course) -> Rerun<'c> {
        let (most, (ledger, values)) = (cx.work() * 2 + EXTRA_WORK, cx.ledger_and_values());
        Rerun {
            draws: ledger.inputs().drawn_in(values.terms(), model, course),
            course,
            most,
            narrates: false,
        }
    }
}

/// Makes the run, and asks `question` about the result.
async fn replay<T>(
    cx: &mut Context<'_>,
    run: &Rerun<'_>,
    allowed: &[FindingKind],
    question: impl AsyncFn(&mut Machine<'_>) -> Step<T>,
) -> Step<T> {
    let mut refinements = cx.refinements().for_replay(run.narrates);
    let plan = Plan {
        policy: Policy::Always,
        loops: Loops::Unrolled,
        budget: u64::MAX,
        preemptions: None,
    };
    loop {
        let own = Context::new(cx.setup().clone(), Purpose::Replay(allowed.to_vec()), refinements);
        let mut machine = Machine::new(own, plan, Source::Recorded(run.draws.clone()));
        machine.follow(run.course);
        machine.cx().allow(run.most);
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
    let mut run = Rerun::of(cx, model, course);
    let mut findings = first_findings(cx, &run, &[]).await?;
    if !findings.is_empty() && cx.options().driver != Driver::Audit {
        // The time may run out over them, which must not lose the failure.
        if cx.ledger().inputs().are_sampled() {
            let _ = simplify(cx, &mut run, &mut findings).await;
        }
        let _ = add_details(cx, &run, &mut findings).await;
    }
    // Two boxes of one block are in conflict before it is freed twice, which says more.
    if findings.last().is_some_and(|it| it.kind == FindingKind::Aliasing) {
        findings.extend(first_findings(cx, &run, &[FindingKind::Aliasing]).await?);
    }
    Ok(findings)
}

pub fn is_same(a: &Finding, b: &Finding) -> bool {
    a.kind == b.kind && a.stack == b.stack
}

/// Most of a sample's values have nothing to do with its fault. Makes each simpler while that stays.
async fn simplify(cx: &mut Context<'_>, run: &mut Rerun<'_>, findings: &mut Vec<Finding>) -> Step {
    let spent = |cx: &Context| cx.ration().standing().spent;
    let (end, mut tries) = (spent(cx) + WORK_FOR_SIMPLER, 0);
    for index in 0..run.draws.len() {
        let mut candidates = simpler_than(&run.draws[index]).into_iter();
        while let Some(draw) = candidates.next() {
            tries += 1;
            if tries > TRIES_FOR_SIMPLER || spent(cx) >= end {
                return Ok(());
            }
            let mut other = Rerun { most: end - spent(cx), ..run.clone() };
            other.draws[index] = draw;
            let found = first_findings(cx, &other, &[]).await?;
            if found.len() == findings.len() && zip(&found, &*findings).all(|(a, b)| is_same(a, b))
            {
                (run.draws, *findings) = (other.draws, found);
                candidates = simpler_than(&run.draws[index]).into_iter();
            }
        }
    }
    Ok(())
}

/// Adds the values of variables to the steps, and says whether the processor matters.
async fn add_details(cx: &mut Context<'_>, run: &Rerun<'_>, findings: &mut [Finding]) -> Step {
    let is_processor = |draw: &Draw| matches!(draw, Draw::Scalar { tag: tag::PROCESSOR, .. });
    if let Some(index) = run.draws.iter().position(is_processor) {
        for bits in [0, u64::MAX.into()] {
            let mut on_other = run.clone();
            on_other.draws[index] = Draw::Scalar { tag: tag::PROCESSOR, width: 64, bits };
            let others = first_findings(cx, &on_other, &[]).await?;
            if !others.iter().any(|it| is_same(it, &findings[0])) {
                findings.iter_mut().for_each(|it| it.depends_on.push(Circumstance::Processor));
                break;
            }
        }
    }
    let narrated = Rerun { most: WORK_FOR_DETAILS, narrates: true, ..run.clone() };
    for (finding, again) in findings.iter_mut().zip(first_findings(cx, &narrated, &[]).await?) {
        if is_same(finding, &again) {
            finding.route = again.route;
        }
    }
    Ok(())
}

async fn first_findings(
    cx: &mut Context<'_>,
    run: &Rerun<'_>,
    allowed: &[FindingKind],
) -> Step<Vec<Finding>> {
    let findings = replay(cx, run, allowed, first_failure).await?;
    let is_step = |it: &&Finding| it.kind == FindingKind::PointerArithmetic && it.extent.is_some();
    let Some(step) = findings.last().filter(is_step) else { return Ok(findings) };
    let later = replay(cx, run, &[allowed, &[step.kind]].concat(), first_failure).await?;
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
    let needs_address = !cx.refinements().narrates() && depends_on_address(cx, fails).await?;
    let mut findings = findings(machine, index, &mut model);
    findings
        .iter_mut()
        .for_each(|it| it.depends_on.extend(needs_address.then_some(Circumstance::Address)));
    Ok(findings)
}

/// The inputs are fixed, so the runs that are left differ in where things lie in memory.
async fn depends_on_address(cx: &mut Context<'_>, fails: Cond) -> Step<bool> {
    let passes = cx.witnessed(&[Witness::Finished, Witness::Panicked]);
    let passes = cx.terms().and(passes, !fails);
    Ok(!cx.values().objects_tested_by(fails).is_empty()
        && matches!(cx.ask(passes, WORK_FOR_ADDRESSES).await?, Reply::Run(_)))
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
    let course = Course::default();
    let run = Rerun::of(cx, &mut model, &course);
    Ok(replay(cx, &run, &[], is_reached).await?.then_some(true))
}
