//! From a failed obligation of a replay to a finding.

use membound_ir::std_name::{self, PANIC_MACHINERY, is_among};
use membound_ops::sign_extend_word;
use membound_term::Model;

use super::schedule::turns;
use crate::concurrency::Course;
use crate::context::Context;
use crate::diagnosis::{Aliasing, Fault, Happening, Race, Wording};
use crate::machine::{Machine, Note};
use crate::outcome::{Circumstance, Conflict, Extent, Finding, FindingKind};
use crate::shims::precondition_kind;
use crate::thread::Trace;

/// The model fixes the addresses of the failing run. If a panic in a thread has led to the failure, it
/// comes first.
pub(super) fn findings(
    machine: &mut Machine,
    obligation: usize,
    model: &mut Model,
) -> Vec<Finding> {
    let obligation = machine.cx().ledger().obligations().get(obligation);
    let fault = obligation.fault().expect("a replay follows every branch").clone();
    let (trace, moment, course) =
        (obligation.trace().clone(), obligation.moment(), obligation.course().clone());
    let mut findings = vec![finding(machine, fault, trace, (moment, &course), model)];
    let may_follow = matches!(findings[0].kind, FindingKind::Panic | FindingKind::Deadlock);
    if let Some(cause) = machine.shims().panics().between_threads(moment).filter(|_| may_follow) {
        let (text, trace, moment) = cause.into_parts();
        let cause = finding(
            machine,
            Fault::Reported(FindingKind::Panic, text),
            trace,
            (moment, &course),
            model,
        );
        findings.splice(..0, (cause.stack != findings[0].stack).then_some(cause));
    }
    findings
}

fn finding(
    machine: &mut Machine,
    fault: Fault,
    mut trace: Trace,
    (moment, course): (u64, &Course),
    model: &mut Model,
) -> Finding {
    let mut notes = machine.notes(moment, course);
    let (interp, shims) = machine.parts();
    let (kind, watched) = (fault.kind(), interp.cx().refinements().watched());
    let (ledger, values) = interp.cx().ledger_and_values();
    let (mut allocated, mut freed) = (Trace::new(), Trace::new());
    if fault.object() == watched {
        allocated.clone_from(ledger.lifetimes().watched_birth());
        if matches!(kind, FindingKind::UseAfterFree | FindingKind::DoubleFree) {
            freed.extend(
                ledger.lifetimes().watched_death(values.terms(), model).into_iter().flatten(),
            );
        }
    }
    let conflict = match fault {
        Fault::Aliasing(Aliasing { clash, borrow, earlier, .. }) => {
            let places = ledger.places();
            Some((clash, places.of_tag(borrow), earlier.map(|it| places.of_mark(it))))
        }
        _ => None,
    };
    let mut racing = Trace::new();
    if let Fault::Race(Race { sides: [this, other], earlier, .. }) = fault {
        if let Some((then, place)) = ledger.places().of_touch(earlier) {
            racing.clone_from(place);
            notes.push(Note::new(other.1, Happening::Access(other.0), racing.clone(), *then));
        }
        notes.push(Note::new(this.1, Happening::Access(this.0), trace.clone(), moment));
        notes.sort_by_key(Note::moment);
    }
    if kind == FindingKind::Leak {
        trace = std::mem::take(&mut allocated);
    }
    let cx = interp.cx_ref();
    let name = |symbol| cx.name(symbol).to_owned();
    let [stack, allocated, freed, racing] =
        [trace, allocated, freed, racing].map(|it| cx.program().source_stack(&it));
    let mut finding = Finding {
        kind,
        message: Wording::new(cx.values_ref(), model, &name).message(&fault),
        stack,
        allocated,
        freed,
        racing,
        schedule: turns(cx, &mut Wording::new(cx.values_ref(), model, &name), &notes),
        depends_on: Vec::new(),
        inputs: shims.inputs().reported(cx, moment),
        route: interp.journal().map(|it| it.route(cx, moment, model)).unwrap_or_default(),
        extent: faulty_bytes(cx, &fault, model),
        conflict: conflict.map(|(clash, borrowed, earlier)| Conflict {
            clash,
            borrowed: cx.program().source_stack(&borrowed),
            earlier: cx.program().source_stack(&earlier.unwrap_or_default()),
        }),
    };
    finding.depends_on.extend((!finding.schedule.is_empty()).then_some(Circumstance::Schedule));
    classify_panic(&mut finding);
    if finding.stack.is_empty() {
        finding.stack = cx.setup().harness_stack();
    }
    finding
}

fn faulty_bytes(cx: &Context, fault: &Fault, model: &mut Model) -> Option<Extent> {
    let mut number = |term| model.value(cx.values_ref().terms_ref(), term) as u64;
    let (place, distance, len) = match *fault {
        Fault::OutOfBounds(_, len, place)
        | Fault::PastArray(_, len, place, _)
        | Fault::Dead(_, len, place)
        | Fault::ReadOnly(len, place)
        | Fault::Aliasing(Aliasing { len, place, .. })
        | Fault::UnlistedWrite(len, place, _)
        | Fault::OverlappingCopy { len, to: place, .. } => (place, 0, number(len)),
        Fault::OffsetLeaves(by, place) => (place, number(by), 0),
        Fault::Misaligned(.., place) | Fault::FreeOfNonBlock(place) => (place, 0, 0),
        _ => return None,
    };
    let start = cx.as_word(place.offset).filter(|_| place.object.is_object())?;
    let offset = sign_extend_word(start.wrapping_add(distance), cx.pointer_width());
    Some(Extent { size: place.size.map(number), offset, len })
}

/// Tells assertions and std's precondition checks from other panics, and drops the frames that say
/// only how a panic is raised. std gives nothing but the text to tell them by.
fn classify_panic(finding: &mut Finding) {
    let machinery =
        finding.stack.iter().take_while(|frame| is_among(PANIC_MACHINERY, &frame.function)).count();
    let dropped: Vec<_> = finding.stack.drain(..machinery).collect();
    if !matches!(finding.kind, FindingKind::Panic | FindingKind::Precondition) {
        return;
    }
    let is_fatal = dropped.iter().any(|frame| std_name::PANIC_NOUNWIND.matches(&frame.function));
    let checker = finding.stack.first().map_or("", |frame| &frame.function);
    let is_check = is_fatal || std_name::PRECONDITION_CHECK.matches(checker);
    if is_check
        && let Some(broken) = finding.message.strip_prefix("unsafe precondition(s) violated: ")
    {
        finding.kind = precondition_kind(checker).unwrap_or(FindingKind::Precondition);
        // The paragraph after it is the same advice for every precondition.
        finding.message = broken.split("\n\n").next().unwrap_or_default().to_owned();
    } else if finding.message.starts_with("assertion failed")
        || dropped.iter().any(|frame| std_name::ASSERT_FAILED.matches(&frame.function))
    {
        finding.kind = FindingKind::Assertion;
    } else if finding.message.is_empty() {
        finding.message = "a panic without a message".to_owned();
    }
}
