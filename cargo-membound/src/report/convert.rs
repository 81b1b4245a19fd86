//! From the engine's results to the report's.

use membound_exec as engine;
use membound_ir::{SourceFrame, Target};

use super::model::*;
use super::values;

impl Outcome {
    pub fn from_engine(outcome: engine::Outcome, target: Target) -> Outcome {
        Outcome {
            verdict: match outcome.verdict() {
                engine::Verdict::Proved => Verdict::Proved,
                engine::Verdict::Failed => Verdict::Failed,
                engine::Verdict::Inconclusive => Verdict::Inconclusive,
            },
            findings: outcome.findings.into_iter().map(|each| finding(each, target)).collect(),
            notes: outcome.notes.into_iter().map(|each| finding(each, target)).collect(),
            reasons: outcome.reasons.into_iter().map(reason).collect(),
            progress: outcome.shortfall.map(progress),
            assumptions: outcome.assumptions,
            covers: outcome.covers.into_iter().map(cover).collect(),
            inductions: outcome.inductions.into_iter().map(induction).collect(),
            contracts: outcome.contracts.into_iter().map(Into::into).collect(),
            stubbed: outcome.stubbed,
            survives_panics: outcome.has_thrown,
            depends_on_host: outcome.depends_on_host,
            stats: Some(stats(outcome.stats)),
            lines: Default::default(),
        }
    }
}

fn finding(finding: engine::Finding, target: Target) -> Finding {
    let mut counterexample = "v1".to_owned();
    // What the models and C code draw has no native counterpart.
    let is_native = |source: &str| ["membound::", "kani::"].iter().any(|it| source.contains(it));
    for input in finding.inputs.iter().filter(|input| is_native(&input.source)) {
        values::record(&input.parts, &mut counterexample);
    }
    let variable = |it: engine::Assigned| Variable {
        name: it.variable,
        value: values::by_tag(&it.value, target),
    };
    let step = |engine::Passage { frame, depth, assigned }| Step {
        frame: frame.into(),
        depth,
        values: assigned.into_iter().map(variable).collect(),
    };
    let extent = |engine::Extent { size, offset, len }| Extent { size, offset, len };
    let is_chosen = |input: &engine::Input| {
        !matches!(&input.parts[..], [only] if values::is_answer(only))
            && !input.source.ends_with("::any_result::<()>")
    };
    let input = |input: engine::Input| {
        let value = values::describe(&input.source, &input.parts, target);
        Input {
            name: value.function,
            type_name: value.type_name,
            value: value.text,
            stack: stack(input.stack),
        }
    };
    Finding {
        kind: finding.kind,
        message: finding.message,
        stack: stack(finding.stack),
        allocated: stack(finding.allocated),
        freed: stack(finding.freed),
        racing: stack(finding.racing),
        schedule: finding.schedule.into_iter().map(turn).collect(),
        aliasing: finding.conflict.map(|conflict| Aliasing {
            clash: conflict.clash,
            borrowed: stack(conflict.borrowed),
            earlier: stack(conflict.earlier),
            help: super::advice::after_clash(conflict.clash).to_owned(),
        }),
        inputs: finding.inputs.into_iter().filter(is_chosen).map(input).collect(),
        counterexample,
        depends_on: finding.depends_on,
        reproducer: None,
        same_as: None,
        steps_are_cut: !finding.route.is_whole && !finding.route.passages.is_empty(),
        steps: finding.route.passages.into_iter().map(step).collect(),
        extent: finding.extent.map(extent),
    }
}

fn turn(engine::Turn { thread, frame, operation, source }: engine::Turn) -> Turn {
    Turn { thread, frame: frame.into(), operation, reads: source }
}

fn reason(reason: engine::Reason) -> Reason {
    let kind = match reason.kind {
        engine::ReasonKind::BoundReached => ReasonKind::BoundReached,
        engine::ReasonKind::Unsupported => ReasonKind::Unsupported,
        engine::ReasonKind::Timeout => ReasonKind::Timeout,
        engine::ReasonKind::Vacuous => ReasonKind::Vacuous,
        engine::ReasonKind::InternalError => ReasonKind::InternalError,
    };
    Reason::new(kind, reason.message, stack(reason.stack))
}

fn progress(shortfall: engine::Shortfall) -> Progress {
    let engine::Shortfall { checked_bound, checked_preemptions, executions, hot_spots, bottleneck } =
        shortfall;
    let hot_spot = |(frame, percent): (SourceFrame, u32)| HotSpot { frame: frame.into(), percent };
    Progress {
        checked_bound,
        checked_preemptions,
        executions,
        hot_spots: hot_spots.into_iter().map(hot_spot).collect(),
        bottleneck,
    }
}

fn cover(cover: engine::Cover) -> Cover {
    let status = match cover.status {
        engine::CoverStatus::Unreachable => CoverStatus::Unreachable,
        engine::CoverStatus::Unsatisfiable => CoverStatus::Unsatisfiable,
        engine::CoverStatus::Undetermined => CoverStatus::Undetermined,
        engine::CoverStatus::Satisfied => CoverStatus::Satisfied,
    };
    Cover { text: cover.text, status, stack: stack(cover.stack) }
}

fn induction(induction: engine::Induction) -> Induction {
    let engine::Induction { stack: place, invariant, shapes, ranking } = induction;
    Induction { stack: stack(place), invariant, shapes, ranking }
}

fn stats(stats: engine::Stats) -> Stats {
    Stats {
        instructions: stats.instructions,
        symbolic_instructions: stats.symbolic_instructions,
        terms: stats.terms,
        merges: stats.merges,
        executions: stats.executions,
        solver_calls: stats.solver_calls,
        solver_seconds: seconds(stats.solver_time),
    }
}

fn stack(frames: engine::Stack) -> Vec<Frame> {
    frames.into_iter().map(Frame::from).collect()
}

impl From<SourceFrame> for Frame {
    fn from(SourceFrame { function, file, line, column, .. }: SourceFrame) -> Frame {
        Frame { function, file, line, column }
    }
}
