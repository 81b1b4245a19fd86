//! Discharging obligations, one at a time and in order.
//!
//! The solver keeps what it learns, and each is asked under its own guard. That measured several
//! times faster than one disjunction of them all, unless the inputs are so few that all can be tried.

use std::collections::VecDeque;

use membound_solver::Work;
use membound_term::{Cond, Model};

use super::find_run;
use super::shorten::shorten;
use crate::context::{Context, Reply, Step};

/// What an obligation gets before the others have their turn.
const FIRST_SLICE: Work = Work::millis(200);

/// Until they have taken this much one by one, the inputs are not counted.
const BEFORE_COUNTING: Work = Work::millis(10);

/// A query on which all inputs are to be tried gets a first slice and this many times what that takes,
/// as the other back ends go first.
const MARGIN: u64 = 4;

pub struct Discharge {
    queue: VecDeque<(usize, Work)>,
    /// What the pass had done at its start, and will have done when it stops.
    start: Work,
    end: Work,
    together: Together,
}

/// Whether the obligations can be decided together, by trying all inputs.
#[derive(Clone, Copy)]
enum Together {
    Uncounted,
    Costs(Work),
    No,
}

impl Discharge {
    pub fn new(cx: &Context, obligations: Vec<usize>, most: Work) -> Discharge {
        let queue = obligations.into_iter().map(|index| (index, FIRST_SLICE)).collect();
        let (start, together) = (cx.work(), Together::Uncounted);
        Discharge { queue, start, end: start + most, together }
    }

    /// A simple run that fails an open obligation. The caller must close a site before it asks again.
    pub async fn next_failure(&mut self, cx: &mut Context<'_>) -> Step<Option<Model>> {
        while let Some(&(index, slice)) = self.queue.front().filter(|_| cx.work() < self.end) {
            let obligation = cx.ledger().obligations().get(index);
            if !obligation.is_open() {
                self.queue.pop_front();
                continue;
            }
            let place = obligation.trace().clone();
            cx.checkpoint().await?;
            let is_last = self.queue.len() == 1;
            let together = self.cost_together(cx);
            let (asked, most) = match together {
                Some(cost) => (self.open(cx), FIRST_SLICE + cost * MARGIN),
                None => (vec![index], if is_last { Work::UNLIMITED } else { slice }),
            };
            cx.blame(Some(place));
            let fails = match together {
                Some(_) => failing_together(cx, &asked),
                None => failing_runs(cx, &asked),
            };
            let reply = find_run(cx, fails, most.min(self.end - cx.work())).await?;
            cx.blame(None);
            match reply {
                // A failure of the solver stands in the ledger as a doubt.
                Reply::Never | Reply::Failed => {
                    asked.into_iter().for_each(|index| cx.ledger().obligations().discharge(index))
                }
                Reply::Run(model) => return shorten(cx, fails, model).await.map(Some),
                Reply::Unknown if is_last => break,
                Reply::Unknown if together.is_some() => self.together = Together::No,
                Reply::Unknown => {
                    self.queue.pop_front();
                    self.queue.push_back((index, slice * 4));
                }
            }
        }
        Ok(None)
    }

    fn open(&self, cx: &mut Context) -> Vec<usize> {
        let all = self.queue.iter().map(|&(index, _)| index);
        all.filter(|&index| cx.ledger().obligations().get(index).is_open()).collect()
    }

    /// What trying all inputs takes, once asking one by one has taken half of that.
    fn cost_together(&mut self, cx: &mut Context) -> Option<Work> {
        let spent = cx.work() - self.start;
        if self.queue.len() == 1 || spent < BEFORE_COUNTING {
            return None;
        }
        if let Together::Uncounted = self.together {
            let open = self.open(cx);
            let mut cost_of = |obligations: &[usize]| {
                let fails = failing_together(cx, obligations);
                cx.cost_of_all_inputs(fails)
            };
            // Joining many is dear, and the last alone mostly shows that the inputs are too many.
            let cost = cost_of(&open[open.len() - 1..]).and_then(|_| cost_of(&open));
            self.together = cost.map_or(Together::No, Together::Costs);
        }
        match self.together {
            Together::Costs(cost) if cost <= spent * 2 => Some(cost),
            _ => None,
        }
    }
}

/// [`failing_runs`], with the bounds that all obligations have on their inputs left in sight.
fn failing_together(cx: &mut Context, obligations: &[usize]) -> Cond {
    let each = obligations.iter().map(|&index| cx.ledger().obligations().get(index).fails());
    let (each, fails): (Vec<Cond>, Cond) = (each.collect(), failing_runs(cx, obligations));
    let terms = cx.terms();
    let mut together = terms.opaque(fails);
    for input in terms.variables_of(each[0]) {
        let bound = |&cond: &Cond| terms.allowed(input, cond).map(|it| terms.among(input, &it));
        if let Some(bounds) = each.iter().map(bound).collect::<Option<Vec<Cond>>>() {
            let bound = terms.any(&bounds);
            together = terms.and(together, bound);
        }
    }
    together
}

/// The runs that fail one of the obligations, less those whose failure is known.
pub fn failing_runs(cx: &mut Context, obligations: &[usize]) -> Cond {
    let (ledger, values) = cx.ledger_and_values();
    let fails = ledger.obligations().failing(obligations, values);
    let known = ledger.obligations().known_failures(values);
    values.terms().and(fails, !known)
}
