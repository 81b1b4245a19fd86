//! The proof that a summary covers every iteration: the state after the first one, and the state that
//! comes back to the head, must both fit the summary and keep the invariant.

use membound_ir::Origin;
use membound_solver::Work;
use membound_term::{Cond, Substitution};

use super::fit::{loses_pointer, misfits};
use super::guesses::{Guess, all_of, broken_among};
use super::ranking::ranking;
use super::shape::{Summary, after_iteration, generalise};
use super::wording::describe;
use super::{Subject, Summariser, abandon};
use crate::context::{Context, Reply, Step};
use crate::diagnosis::{Assumption, Obstacle};
use crate::machine::changes_besides_data;
use crate::machine::{Machine, Snapshot};
use crate::options::Termination;
use crate::outcome::FindingKind;

impl Summariser {
    /// Runs the body for good.
    pub(super) async fn conclude(
        &mut self,
        machine: &mut Machine<'_>,
        subject: &Subject,
        summary: &Summary,
        guesses: &[Guess],
    ) -> Step {
        let invariant = all_of(machine.cx(), guesses);
        let subject = &self.with_earlier_marks(machine, subject, summary, invariant).await?;
        let cx = machine.cx();
        let (general, side_effects) =
            (generalise(cx, subject, summary, invariant), cx.side_effects());
        let (leavers, arrival) = self.iterate(machine, subject, general.clone()).await?;
        machine.interp().adopt(leavers);
        let cx = machine.cx();
        if cx.ledger().is_trial() {
            return Ok(());
        }
        let (origin, mut start) = (&subject.origin, summary.at_origin(cx.terms()));
        require_fit(cx, subject, summary, guesses, [origin, origin], &mut start).await?;
        let mut measures = Vec::new();
        if let Some(arrival) = &arrival {
            let mut next = after_iteration(cx, summary, arrival);
            require_fit(cx, subject, summary, guesses, [&general, arrival], &mut next).await?;
            let must_progress = subject.code.function().loops[subject.of.index()].must_progress;
            let is_asked = cx.options().termination == Termination::Required;
            if is_asked || must_progress && cx.side_effects() == side_effects {
                let found =
                    ranking(cx, subject, summary, guesses, arrival.state().guard(), &mut next)
                        .await?;
                let obstacle = if is_asked { Obstacle::NoMeasure } else { Obstacle::NoProgress };
                measures = found.ok_or_else(|| abandon(cx, subject, obstacle))?;
            } else if subject.code.origin() != Origin::Model {
                cx.ledger().assume(Assumption::LoopMayNotEnd);
            }
        }
        let induction = describe(cx, subject, summary, guesses, &measures).await?;
        self.inductions.retain(|earlier| earlier.stack != induction.stack);
        self.inductions.push(induction);
        Ok(())
    }
}

/// `after` must be what the summary gives for `values`, and keep the guesses.
async fn require_fit(
    cx: &mut Context<'_>,
    subject: &Subject,
    summary: &Summary,
    guesses: &[Guess],
    [before, after]: [&Snapshot; 2],
    values: &mut Substitution,
) -> Step {
    let changes = changes_besides_data(cx, before.state(), after.state());
    require_never(cx, subject, changes, Obstacle::ChangesLiveness).await?;
    if cx.allows_anywhere(FindingKind::Uninitialized) && loses_pointer(cx, summary, after) {
        return Err(abandon(cx, subject, Obstacle::MovesPointer));
    }
    for (_, runs) in misfits(cx, subject, summary, before, after, values) {
        require_never(cx, subject, runs, Obstacle::UnknownChange).await?;
    }
    let mut images: Vec<Cond> =
        guesses.iter().map(|it| values.cond(cx.terms(), it.holds)).collect();
    loop {
        let doubtful = broken_among(cx, after.state().guard(), &images).await?;
        if doubtful.is_empty() {
            return Ok(());
        }
        images.retain(|image| !doubtful.contains(image));
        for image in doubtful {
            let broken = cx.terms().and(after.state().guard(), !image);
            require_never(cx, subject, broken, Obstacle::UnconfirmedInvariant).await?;
        }
    }
}

async fn require_never(
    cx: &mut Context<'_>,
    subject: &Subject,
    runs: Cond,
    obstacle: Obstacle,
) -> Step {
    match cx.ask(runs, Work::UNLIMITED).await? {
        Reply::Never => Ok(()),
        Reply::Run(_) | Reply::Unknown | Reply::Failed => Err(abandon(cx, subject, obstacle)),
    }
}
