//! The searches. Each makes passes over the harness: one that guessed wrong, or ran out of iterations,
//! leaves a refinement for the next.

use membound_solver::Work;

use super::conclusion::Conclusion;
use super::pass::Pass;
use crate::context::{Halt, Refinements, Setup, Stop};
use crate::diagnosis::{Doubt, Obstacle};
use crate::interp::Policy;
use crate::machine::{Loops, Plan};
use crate::options::{Driver, Merging};
use crate::outcome::{Cover, CoverStatus, Outcome, Reason, ReasonKind};
use crate::shims::{Sampler, Source};

const FIRST_BUDGET: u64 = 64;
const LAST_BUDGET: u64 = 1 << 20;

/// When induction fails, either a fault is real, and a few iterations often show it, or it lost facts
/// about a short loop that can be unrolled.
const INDUCTION_ATTEMPTS: [Loops; 3] =
    [Loops::Summarised { after: 4 }, Loops::Shallow(5), Loops::Summarised { after: 40 }];

/// What a concrete run may take. Every second gets twice that, every fourth four times, and so on.
const SHORTEST_SAMPLE: Work = Work::millis(2);

/// The most terms that reads may make between two checkpoints, which is about 400 MB.
const LARGEST_READ: usize = 2_000_000;

/// The other searches get at least this part of the lead's work.
const LEAST_SHARE: u64 = 16;

/// Setting up a pass, which matters only for the shortest.
const NEW_PASS: Work = Work::nanos(20_000);

pub(super) async fn explore(setup: Setup<'_>, policy: Policy, loops: Loops) -> Outcome {
    let plan = first_plan(&setup, policy, loops);
    explore_from(setup, plan).await
}

pub(super) async fn explore_preempted(setup: Setup<'_>, most: u64) -> Outcome {
    let plan = first_plan(&setup, Policy::Always, Loops::Unrolled);
    explore_from(setup, Plan { preemptions: Some(most), ..plan }).await
}

fn first_plan(setup: &Setup, policy: Policy, loops: Loops) -> Plan {
    let budget = setup.options().unwind_hint.clamp(FIRST_BUDGET, LAST_BUDGET);
    Plan { policy, loops, budget, preemptions: setup.options().preemptions }
}

async fn explore_from(setup: Setup<'_>, mut plan: Plan) -> Outcome {
    let (Plan { policy, loops, .. }, mut refinements) = (plan, Refinements::default());
    if !loops.are_generalised() {
        refinements.allow_forgetting();
    }
    let mut last_whole: Option<Outcome> = None;
    loop {
        let is_decoding = policy == Policy::ByPosition && !refinements.forgotten().is_empty();
        plan.policy = if is_decoding { Policy::ByCursors } else { policy };
        setup.ration().report(|standing| standing.follows_positions |= is_decoding);
        tracing::debug!(?plan, "pass");
        let mut pass = Pass::new(&setup, plan, Source::Symbolic, refinements);
        pass.cx().values().reading().set_limit(LARGEST_READ);
        match pass.conclude().await {
            Conclusion::Again => {}
            Conclusion::Final(outcome) | Conclusion::OverBudget(outcome)
                if !is_settled(&outcome, loops) && pass.cx().recall() => {}
            Conclusion::OverBudget(outcome)
                if plan.budget < LAST_BUDGET && loops == Loops::Unrolled =>
            {
                plan.budget *= 4;
                last_whole = Some(outcome);
            }
            Conclusion::Final(outcome) | Conclusion::OverBudget(outcome) => return outcome,
            Conclusion::Overrun(outcome) => {
                drop(pass);
                if (policy, loops) == (Policy::Always, Loops::Unrolled) {
                    stand_aside(&setup).await;
                }
                return outcome;
            }
            // How far the last whole pass got says more than where this one was.
            Conclusion::Interrupted(outcome) => {
                let Some(mut whole) = last_whole else { return outcome };
                let timeouts =
                    outcome.reasons.into_iter().filter(|it| it.kind == ReasonKind::Timeout);
                whole.reasons.splice(..0, timeouts);
                return whole;
            }
        }
        refinements = std::mem::take(pass.cx().refinements());
    }
}

/// Other policies may read less. They get their turns by the lead's work, and end when it does.
async fn stand_aside(setup: &Setup<'_>) {
    if setup.options().merging == Merging::Adaptive {
        setup.ration().pass_turns(Work::taking(setup.options().timeout) * LEAST_SHARE).await;
    }
}

pub(super) async fn induct(setup: Setup<'_>) -> Outcome {
    let mut best: Option<Outcome> = None;
    for loops in INDUCTION_ATTEMPTS {
        let outcome = explore(setup.clone(), Policy::Always, loops).await;
        let is_last = is_final_induction(&outcome) || has_reason(&outcome, ReasonKind::Timeout);
        let outcome = match best {
            Some(earlier) if !is_last && matches!(loops, Loops::Shallow(_)) => {
                with_covers_of(earlier, &outcome)
            }
            Some(earlier) => with_covers_of(outcome, &earlier),
            None => outcome,
        };
        if is_last {
            return outcome;
        }
        setup.ration().report(|standing| standing.has_missed = true);
        best = Some(outcome);
    }
    best.expect("there are attempts")
}

pub(super) async fn fold(setup: Setup<'_>) -> Outcome {
    let mut outcome = explore(setup.clone(), Policy::Never, Loops::Folded { shares: false }).await;
    if outcome
        .reasons
        .iter()
        .any(|it| it.message == Doubt::NotInductive(Obstacle::NoShape).message())
    {
        outcome = explore(setup.clone(), Policy::Never, Loops::Folded { shares: true }).await;
    }
    outcome
}

/// Runs the harness on one concrete input after another, until one fails.
pub(super) async fn sample(setup: Setup<'_>) -> Option<Outcome> {
    let plan = Plan { budget: FIRST_BUDGET, ..first_plan(&setup, Policy::Always, Loops::Unrolled) };
    let (mut number, mut refinements) = (1u64, Refinements::default());
    loop {
        let sampler = match setup.options().driver {
            Driver::Audit => Sampler::new(number).with_even_bytes(),
            _ => Sampler::new(number),
        };
        let mut pass = Pass::new(&setup, plan, Source::Sampled(sampler), refinements);
        pass.cx().spend(NEW_PASS);
        pass.cx().allow(SHORTEST_SAMPLE * (1 << number.trailing_zeros()));
        let ended = pass.run().await;
        // Constants take a recursive call into its body, where other inputs use its contract.
        if !pass.machine.shims().contracts_met().is_empty() {
            return None;
        }
        match ended {
            Err(Stop::Halted(Halt::OutOfTime)) if pass.findings.is_empty() => return None,
            Err(Stop::Halted(Halt::Restart)) if pass.findings.is_empty() => {}
            _ => {
                pass.glance_for_findings().await;
                number += 1;
            }
        }
        if !pass.findings.is_empty() {
            return Some(pass.failure().await);
        }
        refinements = std::mem::take(pass.cx().refinements());
    }
}

/// Whether following the real contents of all objects could show no more.
fn is_settled(outcome: &Outcome, loops: Loops) -> bool {
    let is_expected = |reason: &Reason| {
        matches!(loops, Loops::Shallow(_)) && reason.kind == ReasonKind::BoundReached
    };
    let is_open = |cover: &Cover| cover.status == CoverStatus::Undetermined;
    !outcome.findings.is_empty()
        || outcome.reasons.iter().all(is_expected) && !outcome.covers.iter().any(is_open)
}

pub(super) fn has_reason(outcome: &Outcome, kind: ReasonKind) -> bool {
    outcome.reasons.iter().any(|reason| reason.kind == kind)
}

/// Whether another search could do no better.
pub(super) fn is_final(outcome: &Outcome) -> bool {
    outcome
        .reasons
        .iter()
        .all(|reason| matches!(reason.kind, ReasonKind::Unsupported | ReasonKind::Vacuous))
}

/// What is unsupported may have been reached by a run that is not real.
pub(super) fn is_final_induction(outcome: &Outcome) -> bool {
    outcome.reasons.iter().all(|reason| reason.kind == ReasonKind::Vacuous)
}

/// The first outcome, with the covers that the other satisfied.
pub(super) fn with_covers_of(mut outcome: Outcome, other: &Outcome) -> Outcome {
    for shown in other.covers.iter().filter(|cover| cover.status == CoverStatus::Satisfied) {
        let twins = outcome.covers.iter_mut();
        let twins = twins.filter(|cover| cover.text == shown.text && cover.stack == shown.stack);
        twins.for_each(|cover| cover.status = CoverStatus::Satisfied);
    }
    outcome
}
