//! A run through a generalised state need not be real. What rests on there being one, such as a
//! satisfied cover or a proof that is not vacuous, is confirmed by running its inputs.

use std::time::Instant;

use membound_solver::Answer;
use membound_term::Cond;

use crate::machine::{Machine, Step};

/// Picks some of a machine's runs, once it has run them.
pub type Runs<'a> = &'a dyn Fn(&mut Machine) -> Cond;

impl Machine<'_> {
    /// Like [`Machine::find_run`]. `in_replay` gives the corresponding runs of a replay.
    pub(in crate::machine) fn find_real_run(
        &mut self,
        runs: Cond,
        until: Instant,
        in_replay: Runs,
    ) -> Step<Answer> {
        let generalised = self.values.any_of(&self.inducer.generalised);
        let real = self.terms().and(runs, !generalised);
        let answer = self.find_run(real, until)?;
        if generalised == Cond::FALSE || matches!(answer, Answer::Satisfiable(_)) {
            return Ok(answer);
        }
        let mut answer = self.find_run(runs, until)?;
        let Answer::Satisfiable(model) = &mut answer else { return Ok(answer) };
        let is_real = self.rerun(model, |replay| {
            // Whatever stops the run, what it has reached stands.
            let _ = replay.run_harness();
            let runs = in_replay(replay);
            Ok(matches!(replay.find_run(runs, until)?, Answer::Satisfiable(_)).then_some(()))
        });
        let why = "induction found no fault, but no run was found that gets to the harness's end";
        Ok(if is_real.is_ok() { answer } else { Answer::Failed(why.to_owned()) })
    }
}
