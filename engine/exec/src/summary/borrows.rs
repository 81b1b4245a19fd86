//! What the skipped iterations have done to the rights of pointers.
//!
//! The body is run for an iteration of its own, which is any before the one at hand. The marks that it
//! leaves are then taken to be there. A conflict takes at most an earlier write and an earlier read,
//! so two such runs cover every combination of iterations. With an `UnsafeCell` it can take two writes,
//! and an address needs a conflict for each of the tags that it may stand for.
//!
//! Where pointers are reborrowed, the tag that loses its right may be born in yet another iteration.
//! The runs then stand for iterations in their order, and each hands its tags to the next.

use membound_ops::Comparison;
use membound_term::{Cond, Substitution};

use super::shape::{COUNTER_WIDTH, Home, Summary, set_tag_at};
use super::tagging::tag_at;
use super::{Subject, Summariser};
use crate::access::Trail;
use crate::context::Step;
use crate::machine::Machine;
use crate::value::Tag;

/// What a run of the body is for.
#[derive(Clone, Copy)]
enum Sought {
    Births,
    Writes,
    LaterWrites,
    Reads,
}

impl Summariser {
    /// The subject, with those marks and tags in its origin.
    pub(super) async fn with_earlier_marks(
        &mut self,
        machine: &mut Machine<'_>,
        subject: &Subject,
        summary: &Summary,
        invariant: Cond,
    ) -> Step<Subject> {
        let (mut marked, reborrows) = (subject.clone(), summary.reborrowed().next().is_some());
        let is_needless = machine.cx().ledger().is_trial() && !self.is_marking;
        if is_needless || !reborrows && !machine.interp().gate().has_marked_since(subject.start) {
            return Ok(marked);
        }
        let was_marking = std::mem::replace(&mut self.is_marking, true);
        let first = if reborrows { Sought::Births } else { Sought::Writes };
        let (mut next, mut rounds, mut choices) = (Some(first), 1, 0);
        while let Some(sought) = next {
            let start = machine.interp().gate().epoch();
            let trial = self.trial(machine, &marked, summary, invariant).await?;
            let (Some(arrival), cx) = (trial.arrival, machine.cx()) else { break };
            let heirs: Vec<(Home, Tag)> = summary
                .reborrowed()
                .filter_map(|it| Some((it, tag_at(cx, &arrival, it)?)))
                .collect();
            let tags: Vec<Tag> = heirs.iter().map(|it| it.1).collect();
            let mut trail =
                Trail::between(cx, start, [trial.general.state(), arrival.state()], &tags);
            next = match sought {
                Sought::Births if trail.has_writes() || trail.keeps_more() => Some(Sought::Writes),
                Sought::Writes if trail.claims_cells(cx.values_ref().tags()) => {
                    Some(Sought::LaterWrites)
                }
                Sought::Writes | Sought::LaterWrites if trail.has_writes() => Some(Sought::Reads),
                _ => None,
            };
            choices = machine.interp().gate().choices_on(&trail).max(choices);
            if !reborrows {
                trail.keep_writes(next.is_some());
            }
            carry(machine, &mut marked, summary, trail, (&heirs, arrival.state().guard()));
            if next.is_none() && rounds < choices {
                (next, rounds) = (Some(Sought::Writes), rounds + 1);
            }
        }
        self.is_marking = was_marking;
        Ok(marked)
    }
}

/// `heirs` are the tags of the reborrowed pointers in the runs that come back to the head.
fn carry(
    machine: &mut Machine,
    subject: &mut Subject,
    summary: &Summary,
    trail: Trail,
    (heirs, arrives): (&[(Home, Tag)], Cond),
) {
    let gate = machine.interp().gate();
    let terms = gate.cx().terms();
    let earlier = terms.variable(COUNTER_WIDTH);
    let mut happened = terms.compare(Comparison::ULt, earlier, summary.counter);
    let scalars = summary.scalars.iter().map(|it| (it.variable, terms.variable(it.width)));
    let mut values = Substitution::new(scalars.chain([(summary.counter, earlier)]));
    if !heirs.is_empty() {
        let is_in_order = terms.compare(Comparison::ULe, subject.tagged_at, earlier);
        let (arrives, one) = (values.cond(terms, arrives), terms.constant(COUNTER_WIDTH, 1));
        let (may_happen, following) = (terms.and(is_in_order, arrives), terms.add(earlier, one));
        happened = terms.and(happened, may_happen);
        subject.tagged_at = terms.ite(happened, following, subject.tagged_at);
    }
    gate.cx().resume(std::mem::take(subject.origin.state_mut()));
    let (copies, cx) = (gate.carry(trail, &mut values, happened), gate.cx());
    *subject.origin.state_mut() = cx.take_state();
    for &(home, heir) in heirs {
        let Some(old) = tag_at(cx, &subject.origin, home) else { continue };
        let arms = [(happened, copies.of(cx.values_ref().tags(), heir)), (!happened, old)];
        let tag = cx.values().tags_mut().choice(arms.into_iter());
        set_tag_at(cx, &mut subject.origin, home, tag);
    }
}
