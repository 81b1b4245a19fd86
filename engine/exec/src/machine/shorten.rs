//! Counterexamples with buffers that a native run can allocate, and no needless capacity.

use std::time::{Duration, Instant};

use membound_ops::Comparison;
use membound_solver::Answer;
use membound_term::{Cond, Model};

use super::{Machine, Step};

/// The lengths that are tried, in bytes. A run within the first is left as it is.
const LIMITS: [u64; 3] = [1 << 9, 1 << 17, 1 << 25];

/// How long each try may take.
const SLICE: Duration = Duration::from_millis(200);

/// The same for the number of arguments and the length of each.
const COUNTS: [u64; 12] = [0, 1, 2, 3, 4, 8, 16, 32, 64, 256, 1 << 10, 1 << 12];

impl Machine<'_> {
    /// One of `runs` with few and short arguments and with short buffers, or else `model`.
    pub(super) fn shorten(&mut self, mut runs: Cond, mut model: Model) -> Step<Model> {
        for (is_drawn, count) in self.inputs.counts() {
            let terms = &self.values.terms;
            if !model.holds(terms, is_drawn) {
                continue;
            }
            let present = model.value(terms, count) as u64;
            for limit in COUNTS.into_iter().filter(|&limit| limit < present).chain([present]) {
                let (bound, terms) = (self.values.word(limit), self.terms());
                let is_small = terms.compare(Comparison::ULe, count, bound);
                let small = terms.and(runs, is_small);
                if limit < present {
                    let Answer::Satisfiable(smaller) =
                        self.find_run(small, Instant::now() + SLICE)?
                    else {
                        continue;
                    };
                    model = smaller;
                }
                runs = small;
                break;
            }
        }
        self.drop_spare_capacity(runs, model)
    }

    fn drop_spare_capacity(&mut self, runs: Cond, mut model: Model) -> Step<Model> {
        let mut full = runs;
        for spare in self.inputs.spare_capacities() {
            let has_room = self.terms().non_zero(spare);
            full = self.terms().and(full, !has_room);
        }
        if model.holds(&self.values.terms, full) {
            return self.shorten_buffers(full, model);
        }
        match self.find_run(full, Instant::now() + SLICE)? {
            Answer::Satisfiable(simpler) => self.shorten_buffers(full, simpler),
            _ => self.shorten_buffers(runs, model),
        }
    }

    /// One of `runs` whose arbitrary buffers are shorter than in `model`, or else that model.
    fn shorten_buffers(&mut self, runs: Cond, mut model: Model) -> Step<Model> {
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
