//! Loops that are summarised, not unrolled.
//!
//! After its first iteration, what a loop changes is replaced by fresh values (a [`Summary`]), of
//! which some guesses are assumed. The body runs once from there: states that leave the loop go on,
//! and the one that comes back to the head ends.
//!
//! Trial runs find the summary and the guesses, and nothing of them is trusted. The proof is in
//! [`kernel`] alone.

mod borrows;
mod fit;
mod guesses;
mod kernel;
mod ranking;
mod shape;
mod tagging;
mod trial;
mod wording;

use std::rc::Rc;

use fit::{choose_ranges, widen_by_shape, widen_under};
use guesses::{Guess, Premise, all_of, guesses, weaken};
use membound_ir::LoopId;
use membound_solver::Work;
use membound_term::{Cond, Model, Term};
use shape::{COUNTER_WIDTH, Summary, after_iteration};
use trial::{Cut, Trial};

use crate::access::Epoch;
use crate::context::{Context, Ending, Halt, Reply, Step, Stop};
use crate::diagnosis::{Doubt, Obstacle};
use crate::ledger::Witness;
use crate::machine::{Loops, Machine, Snapshot};
use crate::outcome::Induction;
use crate::thread::Code;

/// What one question about a guess may take. Without an answer the guess is dropped.
const GUESS_SLICE: Work = Work::millis(2000);

/// What a pass knows of the loops that it summarises.
#[derive(Default)]
pub struct Summariser {
    /// The loops whose bodies are being run, innermost last.
    cuts: Vec<Cut>,
    /// An outer loop only wants to know what changes, so inner ones need no invariant.
    is_sketching: bool,
    /// A trial is to leave all of its marks, those of inner loops included.
    is_marking: bool,
    inductions: Vec<Induction>,
}

/// The loop at hand, and the state in which it was met.
#[derive(Clone)]
struct Subject {
    code: Rc<Code>,
    of: LoopId,
    /// Where its `Repeat` is.
    pc: u32,
    origin: Snapshot,
    start: Epoch,
    /// The value of the summary's counter at which pointers have the tags that they have in `origin`.
    tagged_at: Term,
}

enum Refutation {
    None,
    /// It may be wrong about what buffers hold.
    By(Model),
    Undecided,
}

impl Summariser {
    pub fn inductions(&self) -> &[Induction] {
        &self.inductions
    }

    /// Answers a [`crate::machine::Pause::BackEdge`].
    pub async fn at_back_edge(&mut self, machine: &mut Machine<'_>, of: LoopId) -> Step {
        machine.interp().end_find()?;
        let (loops, cx) = (machine.plan().loops, machine.cx());
        if self.arrives(cx, of) {
            return Err(cx.end(Ending::Summarised));
        }
        let (site, deciding) =
            (cx.thread().site(0), cx.thread_mut().frame_mut().repeat(of).deciding());
        if cx.refinements().summarises(site) {
            if !cx.is_possible(cx.guard()).await? {
                return Err(cx.end(Ending::Impossible));
            }
            return self.summarise(machine, of).await;
        }
        if loops == (Loops::Summarised { after: deciding })
            && !cx.thread().is_drawing()
            && cx.is_possible(cx.guard()).await?
        {
            cx.refinements().summarise(site);
            return Err(Halt::Restart.into());
        }
        machine.repeat(of).await
    }

    /// Ends the current state, and accounts for all of its further iterations.
    async fn summarise(&mut self, machine: &mut Machine<'_>, of: LoopId) -> Step {
        let (start, cx) = (machine.interp().gate().epoch(), machine.cx());
        let (origin, runs) = (Snapshot::at_head(cx, of), cx.guard());
        let (code, pc) = (cx.code().clone(), cx.thread().pc());
        let tagged_at = cx.terms().constant(COUNTER_WIDTH, 0);
        let subject = Subject { code, of, pc, origin, start, tagged_at };
        cx.ledger().witness(Witness::Generalised, runs);
        let ended = cx.end(Ending::Summarised);
        let (mut summary, sketch) = self.sketch(machine, &subject).await?;
        let mut guesses = Vec::new();
        if !self.is_sketching {
            guesses = self.find_invariant(machine, &subject, &mut summary, sketch).await?;
        }
        self.conclude(machine, &subject, &summary, &guesses).await?;
        Err(ended)
    }

    /// Finds what the loop changes, assuming nothing of it.
    async fn sketch(
        &mut self,
        machine: &mut Machine<'_>,
        subject: &Subject,
    ) -> Step<(Summary, Trial)> {
        let mut summary = Summary::new(machine.cx().terms());
        let was_sketching = std::mem::replace(&mut self.is_sketching, true);
        let trial = loop {
            let trial = self.trial(machine, subject, &summary, Cond::TRUE).await?;
            if !widen_by_shape(machine.cx(), subject, &mut summary, &trial).await? {
                break trial;
            }
        };
        self.is_sketching = was_sketching;
        Ok((summary, trial))
    }

    /// Drops guesses and widens the summary until an iteration keeps what is left (Houdini).
    async fn find_invariant(
        &mut self,
        machine: &mut Machine<'_>,
        subject: &Subject,
        summary: &mut Summary,
        sketch: Trial,
    ) -> Step<Vec<Guess>> {
        let (cx, has_inner_loop) = (machine.cx(), sketch.observed.has_inner_summary());
        let mut guesses = guesses(cx, subject, summary, &sketch);
        let (runs, mut start) = (subject.origin.state().guard(), summary.at_origin(cx.terms()));
        weaken(cx, &mut guesses, runs, &mut start, Premise::None).await?;
        choose_ranges(cx, summary, &sketch).await?;
        loop {
            // Inner loops need the guesses to find their own. Without any, one run shows what an
            // iteration does, whichever guesses are left.
            let assumed = if has_inner_loop { all_of(machine.cx(), &guesses) } else { Cond::TRUE };
            let trial = self.trial(machine, subject, summary, assumed).await?;
            let (Some(arrival), cx) = (&trial.arrival, machine.cx()) else { return Ok(guesses) };
            let (count, mut next) = (guesses.len(), after_iteration(cx, summary, arrival));
            weaken(cx, &mut guesses, arrival.state().guard(), &mut next, Premise::Guesses).await?;
            if has_inner_loop && guesses.len() < count {
                continue;
            }
            let invariant = all_of(cx, &guesses);
            if !widen_under(cx, subject, summary, &trial, invariant).await? {
                return Ok(guesses);
            }
        }
    }
}

async fn refute(cx: &mut Context<'_>, runs: Cond) -> Step<Refutation> {
    cx.checkpoint().await?;
    Ok(match cx.ask_roughly(runs, GUESS_SLICE).await? {
        Reply::Never => Refutation::None,
        Reply::Run(model) => Refutation::By(model),
        Reply::Unknown | Reply::Failed => Refutation::Undecided,
    })
}

async fn may_happen(cx: &mut Context<'_>, runs: Cond) -> Step<bool> {
    Ok(runs != Cond::FALSE && !matches!(refute(cx, runs).await?, Refutation::None))
}

/// The loop is one of the innermost frame's.
fn abandon(cx: &mut Context, subject: &Subject, obstacle: Obstacle) -> Stop {
    let trace = cx.thread().loop_trace(subject.of);
    cx.ledger().set_obstacle(Doubt::NotInductive(obstacle), trace);
    Halt::NotInductive.into()
}
