//! What the skipped iterations have done to the rights of pointers.
//!
//! The body is run for an iteration of its own, which is any before the one at hand. The marks that it
//! leaves are then taken to be there. A conflict takes at most an earlier write and an earlier read,
//! so two such runs cover every combination of iterations. With an `UnsafeCell` it can take two writes,
//! and an address needs a conflict for each of the tags that it may stand for.

use membound_ops::Comparison;
use membound_term::{Cond, Substitution};

use super::shape::{COUNTER_WIDTH, Summary};
use super::{Subject, Summariser};
use crate::access::Trail;
use crate::context::Step;
use crate::machine::Machine;

/// The marks that a run of the body is for.
#[derive(Clone, Copy)]
enum Sought {
    Writes,
    LaterWrites,
    Reads,
}

impl Summariser {
    /// The subject, with those marks in its origin.
    pub(super) async fn with_earlier_marks(
        &mut self,
        machine: &mut Machine<'_>,
        subject: &Subject,
        summary: &Summary,
        invariant: Cond,
    ) -> Step<Subject> {
        let mut marked = subject.clone();
        let is_needless = machine.cx().ledger().is_trial() && !self.is_marking;
        if is_needless || !machine.interp().gate().has_marked_since(subject.start) {
            return Ok(marked);
        }
        let was_marking = std::mem::replace(&mut self.is_marking, true);
        let (mut next, mut rounds, mut choices) = (Some(Sought::Writes), 1, 0);
        while let Some(sought) = next {
            let start = machine.interp().gate().epoch();
            let trial = self.trial(machine, &marked, summary, invariant).await?;
            let Some(arrival) = trial.arrival else { break };
            let mut trail =
                Trail::between(machine.cx(), start, trial.general.state(), arrival.state());
            next = match sought {
                Sought::Writes if trail.claims_cells(machine.cx().values_ref().tags()) => {
                    Some(Sought::LaterWrites)
                }
                Sought::Writes | Sought::LaterWrites if trail.has_writes() => Some(Sought::Reads),
                _ => None,
            };
            choices = machine.interp().gate().choices_on(&trail).max(choices);
            trail.keep_writes(next.is_some());
            carry(machine, &mut marked, summary, trail);
            if next.is_none() && rounds < choices {
                (next, rounds) = (Some(Sought::Writes), rounds + 1);
            }
        }
        self.is_marking = was_marking;
        Ok(marked)
    }
}

fn carry(machine: &mut Machine, subject: &mut Subject, summary: &Summary, trail: Trail) {
    let gate = machine.interp().gate();
    let terms = gate.cx().terms();
    let earlier = terms.variable(COUNTER_WIDTH);
    let is_earlier = terms.compare(Comparison::ULt, earlier, summary.counter);
    let scalars = summary.scalars.iter().map(|it| (it.variable, terms.variable(it.width)));
    let mut values = Substitution::new(scalars.chain([(summary.counter, earlier)]));
    gate.cx().resume(std::mem::take(subject.origin.state_mut()));
    gate.carry(trail, &mut values, is_earlier);
    *subject.origin.state_mut() = gate.cx().take_state();
}
