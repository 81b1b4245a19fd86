//! Deciding whether the conditions of `cover!` can hold.

use membound_solver::Work;
use membound_term::Cond;

use crate::context::{Context, Halt, Step, Stop};
use crate::explain::has_real_run;
use crate::ledger::Witness;
use crate::machine::Machine;
use crate::outcome::{Cover, CoverStatus};

/// Covers do not change the verdict, so they may not hold it up for long.
const SLICE: Work = Work::millis(5000);

/// `is_complete` says that every run was explored to its end. Also tells what halted a question.
pub(super) async fn cover_statuses(
    machine: &mut Machine<'_>,
    is_complete: bool,
) -> (Vec<Cover>, Option<Halt>) {
    let (places, mut halt) = (machine.shims().covers().all().to_vec(), None);
    let (mut covers, cx) = (Vec::new(), machine.cx());
    cx.allow(Work::UNLIMITED);
    for (index, (text, stack)) in places.into_iter().enumerate() {
        let mut cover = Cover { text, stack, status: CoverStatus::Undetermined };
        match status(cx, index, &cover, is_complete).await {
            Ok(status) => cover.status = status,
            Err(Stop::Halted(why)) => halt = Some(why),
            Err(Stop::Ended(_)) => unreachable!("no state is run here"),
        }
        covers.push(cover);
    }
    (covers, halt)
}

async fn status(
    cx: &mut Context<'_>,
    index: usize,
    cover: &Cover,
    is_complete: bool,
) -> Step<CoverStatus> {
    Ok(match happens(cx, Witness::SatisfyCover, index, cover).await? {
        Some(true) => CoverStatus::Satisfied,
        Some(false) if is_complete => match happens(cx, Witness::AtCover, index, cover).await? {
            Some(false) => CoverStatus::Unreachable,
            _ => CoverStatus::Unsatisfiable,
        },
        _ => CoverStatus::Undetermined,
    })
}

async fn happens(
    cx: &mut Context<'_>,
    what: fn(usize) -> Witness,
    index: usize,
    cover: &Cover,
) -> Step<Option<bool>> {
    // After a failure a run goes on with values that mean nothing.
    let (ledger, values) = cx.ledger_and_values();
    let (open, known) = (ledger.obligations().open(), ledger.obligations().known_failures(values));
    let (failing, runs) =
        (ledger.obligations().failing(&open, values), cx.witnessed(&[what(index)]));
    let failed = cx.terms().or(failing, known);
    let runs = cx.terms().and(runs, !failed);
    let in_replay = |replay: &mut Machine| {
        let twin = replay.shims().covers().index_of(&cover.text, &cover.stack);
        twin.map_or(Cond::FALSE, |twin| replay.cx().witnessed(&[what(twin)]))
    };
    has_real_run(cx, runs, SLICE, &in_replay).await
}
