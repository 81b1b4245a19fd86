//! Counterexamples with buffers that a native run can allocate, and nothing needless.

use membound_ops::Comparison;
use membound_solver::Work;
use membound_term::{Cond, Model, Term};

use super::find_run;
use crate::context::{Context, Reply, Step};

/// The lengths that are tried, in bytes. A run within the first is left as it is.
const LENGTHS: [u64; 3] = [1 << 9, 1 << 17, 1 << 25];

/// The same for the number of arguments and the length of each.
const COUNTS: [u64; 12] = [0, 1, 2, 3, 4, 8, 16, 32, 64, 256, 1 << 10, 1 << 12];

/// What each try may take.
const SLICE: Work = Work::millis(500);

/// A run, and the set that a simpler one has to come from.
struct Candidate {
    runs: Cond,
    model: Model,
}

impl Candidate {
    /// Keeps to the runs in which `cond` holds, if one can be found.
    async fn demand(&mut self, cx: &mut Context<'_>, cond: Cond) -> Step<bool> {
        let runs = cx.terms().and(self.runs, cond);
        if !self.model.holds(cx.terms(), runs) {
            let Reply::Run(model) = find_run(cx, runs, SLICE).await? else { return Ok(false) };
            self.model = model;
        }
        self.runs = runs;
        Ok(true)
    }

    /// Demands the first limit that all of the numbers can keep to where they are drawn.
    async fn limit(
        &mut self,
        cx: &mut Context<'_>,
        numbers: &[(Cond, Term)],
        limits: &[u64],
    ) -> Step {
        for &limit in limits {
            let mut fits = Cond::TRUE;
            for &(is_drawn, number) in numbers {
                let (limit, terms) = (cx.word(limit), cx.terms());
                if !terms.is_constant(number) {
                    let is_large = terms.compare(Comparison::ULt, limit, number);
                    let is_large = terms.and(is_drawn, is_large);
                    fits = terms.and(fits, !is_large);
                }
            }
            if self.demand(cx, fits).await? {
                break;
            }
        }
        Ok(())
    }
}

/// One of `runs` with few and short arguments, no spare capacity and short buffers, or else `model`.
pub(super) async fn shorten(cx: &mut Context<'_>, runs: Cond, model: Model) -> Step<Model> {
    let (mut candidate, inputs) = (Candidate { runs, model }, cx.ledger().inputs());
    let (counts, spare, lengths) =
        (inputs.counts(), inputs.spare_capacities(), inputs.buffer_lengths());
    for count in counts {
        candidate.limit(cx, &[count], &COUNTS).await?;
    }
    candidate.limit(cx, &spare, &[0]).await?;
    candidate.limit(cx, &lengths, &LENGTHS).await?;
    Ok(candidate.model)
}
