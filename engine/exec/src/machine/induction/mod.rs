//! Loops that are summarised, not unrolled.
//!
//! After its first round, what a loop changes is replaced by fresh values (a [`Form`]), of which
//! some guesses are assumed. The body runs once from there: states that leave the loop go on, and
//! the one that comes back to the head ends.
//!
//! Trial runs find the form and the guesses, and nothing of them is trusted. The proof is in
//! [`Machine::conclude_loop`] alone: the state after the first round and the state that comes back
//! must both fit the form and keep the guesses.

mod fit;
mod form;
mod guesses;
mod ranking;
mod trial;
mod witness;
mod wording;

use std::time::{Duration, Instant};

use membound_ir::{LoopId, Origin};
use membound_solver::Answer;
use membound_term::{Cond, Model};

use form::Form;
use guesses::{Guess, Premise};
use trial::{Cut, Observed, Trial};
pub use witness::Runs;

use super::code::Code;
use super::control::Activation;
use super::snapshot::Snapshot;
use super::{Halt, Machine, Step, Stop};
use crate::{FindingKind, Induction, Reason, ReasonKind, Termination};

/// How long one question about a guess may take. Without an answer the guess is dropped.
const GUESS_SLICE: Duration = Duration::from_secs(2);

const NO_MEASURE: &str = "no measure was found that falls in every round";
const NO_PROGRESS: &str = "it has no side effect, so C requires it to end, and no measure was \
                           found that falls in every round";
const MAY_NOT_END: &str = "a loop that was summarised may not end; `--termination` checks that";

/// What a round knows of the loops that it summarises.
#[derive(Default)]
pub struct Inducer {
    /// The loops whose bodies are being run, innermost last.
    cuts: Vec<Cut>,
    /// What the innermost trial has seen; absent outside trials.
    observed: Option<Observed>,
    /// An outer loop only wants to know what changes, so inner ones need no invariant.
    is_sketching: bool,
    /// The guards of the states that were generalised. Runs outside them are real.
    generalised: Vec<Cond>,
    pub inductions: Vec<Induction>,
    /// Why the round was halted.
    pub failure: Option<Reason>,
}

impl Inducer {
    #[inline]
    pub fn is_trial(&self) -> bool {
        self.observed.is_some()
    }

    pub fn has_generalised(&self) -> bool {
        !self.generalised.is_empty()
    }
}

/// The loop at hand, and the state in which it was met.
struct Subject<'a> {
    code: &'a Code,
    of: LoopId,
    /// Where its `Repeat` is.
    pc: u32,
    origin: Snapshot,
}

enum Refutation {
    None,
    By(Model),
    Undecided,
}

impl Machine<'_> {
    /// Accounts for all further rounds of the current state, which is at the loop's back edge.
    #[inline(never)]
    pub(super) fn induct(&mut self, code: &Code, activation: &mut Activation, of: LoopId) -> Step {
        if !self.is_possible(self.guard()) {
            return Ok(());
        }
        let origin = self.snapshot_at_head(code, activation.base, of);
        let subject = Subject { code, of, pc: self.pc, origin };
        self.inducer.generalised.push(subject.origin.state.guard);
        let (mut form, sketch) = self.sketch(&subject, activation)?;
        let mut guesses = Vec::new();
        if !self.inducer.is_sketching {
            guesses = self.find_invariant(&subject, activation, &mut form, sketch)?;
        }
        self.conclude_loop(&subject, activation, &form, &guesses)
    }

    /// Finds what the loop changes, assuming nothing of it.
    fn sketch(&mut self, subject: &Subject, activation: &Activation) -> Step<(Form, Trial)> {
        let mut form = Form::new(self.terms());
        let was_sketching = std::mem::replace(&mut self.inducer.is_sketching, true);
        let trial = loop {
            let trial = self.trial(subject, activation, &form, Cond::TRUE)?;
            if !self.widen_by_shape(subject, &mut form, &trial)? {
                break trial;
            }
        };
        self.inducer.is_sketching = was_sketching;
        Ok((form, trial))
    }

    /// Drops guesses and widens the form until a round keeps what is left (Houdini).
    fn find_invariant(
        &mut self,
        subject: &Subject,
        activation: &Activation,
        form: &mut Form,
        sketch: Trial,
    ) -> Step<Vec<Guess>> {
        let mut guesses = self.guesses(subject, form, &sketch);
        let (runs, mut start) = (subject.origin.state.guard, form.at_origin(self.terms()));
        self.weaken(&mut guesses, runs, &mut start, Premise::None)?;
        self.choose_ranges(form, &sketch)?;
        loop {
            // Inner loops need the guesses to find their own. Without any, one run shows what a
            // round does, whichever guesses are left.
            let assumed = if sketch.has_inner_loop { self.all_of(&guesses) } else { Cond::TRUE };
            let trial = self.trial(subject, activation, form, assumed)?;
            let Some(arrival) = &trial.arrival else { return Ok(guesses) };
            let (count, mut next) = (guesses.len(), self.after_round(form, arrival));
            self.weaken(&mut guesses, arrival.state.guard, &mut next, Premise::Guesses)?;
            if sketch.has_inner_loop && guesses.len() < count {
                continue;
            }
            let invariant = self.all_of(&guesses);
            if !self.widen_under(subject, form, &trial, invariant)? {
                return Ok(guesses);
            }
        }
    }

    /// Runs the body for good, and proves that this covers every round.
    fn conclude_loop(
        &mut self,
        subject: &Subject,
        activation: &mut Activation,
        form: &Form,
        guesses: &[Guess],
    ) -> Step {
        let invariant = self.all_of(guesses);
        let general = self.generalise(subject, form, invariant);
        let side_effects = self.side_effects;
        let (body, arrival) = self.run_round(subject, activation, general.clone())?;
        let is_silent = self.side_effects == side_effects;
        self.hand_over(subject.code, body, activation);
        if self.inducer.is_trial() {
            return Ok(());
        }
        let (origin, mut start) = (&subject.origin, form.at_origin(self.terms()));
        let mut cases = vec![(origin, origin, &mut start)];
        let mut next = arrival.as_ref().map(|arrival| self.after_round(form, arrival));
        cases.extend(arrival.iter().zip(&mut next).map(|(after, next)| (&general, after, next)));
        for (before, after, values) in cases {
            let changes = self.changes_besides_data(&before.state, &after.state);
            let text = "a round can leave other blocks live than it began with";
            self.require_never(subject, changes, text)?;
            if self.allows(FindingKind::Uninitialized) && self.loses_pointer(form, after) {
                let why = "it moves a pointer between allocations, and `uninitialized` is allowed";
                return Err(self.abandon(subject, why));
            }
            for (_, runs) in self.misfits(subject, form, before, after, values) {
                self.require_never(subject, runs, "what the loop changes could not be told")?;
            }
            let images: Vec<Cond> =
                guesses.iter().map(|guess| values.cond(self.terms(), guess.holds)).collect();
            for doubtful in self.broken_among(after.state.guard, &images)? {
                let broken = self.terms().and(after.state.guard, !doubtful);
                self.require_never(subject, broken, "its invariant could not be confirmed")?;
            }
        }
        let mut measures = Vec::new();
        if let (Some(arrival), Some(next)) = (&arrival, &mut next) {
            let must_progress = subject.code.function.loops[subject.of.index()].must_progress;
            let is_asked = self.options.termination == Termination::Required;
            if is_asked || must_progress && is_silent {
                let found = self.ranking(subject, form, guesses, arrival.state.guard, next)?;
                let why = if is_asked { NO_MEASURE } else { NO_PROGRESS };
                measures = found.ok_or_else(|| self.abandon(subject, why))?;
            } else if subject.code.origin != Origin::Model {
                self.ledger.assume(MAY_NOT_END);
            }
        }
        let induction = self.describe(subject, form, guesses, &measures)?;
        self.inducer.inductions.retain(|earlier| earlier.stack != induction.stack);
        self.inducer.inductions.push(induction);
        Ok(())
    }

    fn require_never(&mut self, subject: &Subject, runs: Cond, why: &str) -> Step {
        match self.solve(runs, self.clock.deadline) {
            Answer::Unsatisfiable => Ok(()),
            Answer::OutOfTime => Err(self.halt(Halt::OutOfTime)),
            Answer::Satisfiable(_) | Answer::Failed(_) => Err(self.abandon(subject, why)),
        }
    }

    fn refute(&mut self, runs: Cond) -> Step<Refutation> {
        if self.is_out_of_time() {
            return Err(self.halt(Halt::OutOfTime));
        }
        Ok(match self.solve(runs, Instant::now() + GUESS_SLICE) {
            Answer::Unsatisfiable => Refutation::None,
            Answer::Satisfiable(model) => Refutation::By(model),
            Answer::OutOfTime | Answer::Failed(_) => Refutation::Undecided,
        })
    }

    fn may_happen(&mut self, runs: Cond) -> Step<bool> {
        Ok(runs != Cond::FALSE && !matches!(self.refute(runs)?, Refutation::None))
    }

    fn abandon(&mut self, subject: &Subject, why: &str) -> Stop {
        let stack = self.loop_stack(subject.code, subject.of);
        self.give_up_induction(format!("induction does not cover this loop: {why}"), stack)
    }

    pub(super) fn give_up_induction(&mut self, message: String, stack: crate::Stack) -> Stop {
        self.inducer.failure = Some(Reason { kind: ReasonKind::BoundReached, message, stack });
        self.halt(Halt::NotInductive)
    }
}
