//! Discharging obligations, one at a time and in order.
//!
//! The solver keeps what it learns, and each is asked under its own guard. That measured several
//! times faster than one disjunction of them all.

use std::collections::VecDeque;

use membound_solver::Work;
use membound_term::{Cond, Model};

use super::find_run;
use super::shorten::shorten;
use crate::context::{Context, Reply, Step};

/// What an obligation gets before the others have their turn.
const FIRST_SLICE: Work = Work::millis(200);

pub struct Discharge {
    queue: VecDeque<(usize, Work)>,
    /// It stops when the pass has done this much.
    end: Work,
}

impl Discharge {
    pub fn new(cx: &Context, obligations: Vec<usize>, most: Work) -> Discharge {
        let queue = obligations.into_iter().map(|index| (index, FIRST_SLICE)).collect();
        Discharge { queue, end: cx.work() + most }
    }

    /// A simple run that fails an open obligation. The caller must close a site before it asks again.
    pub async fn next_failure(&mut self, cx: &mut Context<'_>) -> Step<Option<Model>> {
        while let Some((index, slice)) = self.queue.pop_front().filter(|_| cx.work() < self.end) {
            let obligation = cx.ledger().obligations().get(index);
            if !obligation.is_open() {
                continue;
            }
            let place = obligation.trace().clone();
            cx.checkpoint().await?;
            cx.blame(Some(place));
            let (fails, left) = (failing_runs(cx, &[index]), self.end - cx.work());
            let reply =
                find_run(cx, fails, if self.queue.is_empty() { left } else { left.min(slice) })
                    .await?;
            cx.blame(None);
            match reply {
                // A failure of the solver stands in the ledger as a doubt.
                Reply::Never | Reply::Failed => cx.ledger().obligations().discharge(index),
                Reply::Run(model) => {
                    self.queue.push_front((index, slice));
                    return shorten(cx, fails, model).await.map(Some);
                }
                Reply::Unknown if self.queue.is_empty() => break,
                Reply::Unknown => self.queue.push_back((index, slice * 4)),
            }
        }
        Ok(None)
    }
}

/// The runs that fail one of the obligations, less those whose failure is known.
pub fn failing_runs(cx: &mut Context, obligations: &[usize]) -> Cond {
    let (ledger, values) = cx.ledger_and_values();
    let fails = ledger.obligations().failing(obligations, values);
    let known = ledger.obligations().known_failures(values);
    values.terms().and(fails, !known)
}
