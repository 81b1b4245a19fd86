//! Counterexamples with buffers that a native run can allocate.

use std::time::{Duration, Instant};

use membound_ops::Comparison;
use membound_solver::Answer;
use membound_term::{Cond, Model};

use super::{Machine, Step};

/// The lengths that are tried, in bytes. A run within the first is left as it is.
const LIMITS: [u64; 3] = [1 << 9, 1 << 17, 1 << 25];

/// How long each try may take.
const SLICE: Duration = Duration::from_millis(200);

impl Machine<'_> {
    /// One of `runs` whose arbitrary buffers are shorter than in `model`, or else that model.
    pub(super) fn shorten_buffers(&mut self, runs: Cond, mut model: Model) -> Step<Model> {
        let (buffers, terms) = (self.inputs.buffer_lengths(), &self.values.terms);
        let mut longest = 0;
        for &(is_drawn, len) in &buffers {
            if model.holds(terms, is_drawn) && !terms.is_constant(len) {
                longest = longest.max(model.value(terms, len) as u64);
            }
        }
        for limit in LIMITS.into_iter().take_while(|&limit| limit < longest) {
            let (limit, terms, mut short) = (self.values.word(limit), self.terms(), runs);
            for &(is_drawn, len) in &buffers {
                if !terms.is_constant(len) {
                    let is_long = terms.compare(Comparison::ULt, limit, len);
                    let is_long = terms.and(is_drawn, is_long);
                    short = terms.and(short, !is_long);
                }
            }
            match self.find_run(short, Instant::now() + SLICE)? {
                Answer::Satisfiable(shorter) => return Ok(shorter),
                Answer::Unsatisfiable => {}
                Answer::OutOfTime | Answer::Failed(_) => break,
            }
        }
        Ok(model)
    }
}
