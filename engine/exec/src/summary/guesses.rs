//! Guesses at an invariant, and dropping those that do not hold.

use std::collections::BTreeSet;

use membound_ir::Location;
use membound_ops::{Comparison, word_mask};
use membound_term::Part;
use membound_term::{Cond, Node, Substitution, Term, Terms};
use rustc_hash::FxHashSet;

use super::shape::*;
use super::trial::Trial;
use super::{Refutation, Subject, refute};
use crate::context::{Context, Step};

/// Later guesses are less likely to be needed, and each costs queries.
const MOST_GUESSES: usize = 240;
const MOST_STATES: usize = 32;
const MOST_STRIDE_BITS: u32 = 4;

/// A condition on the variables of a summary.
#[derive(Clone, Copy)]
pub(super) struct Guess {
    pub(super) holds: Cond,
    pub(super) statement: Statement,
}

#[derive(Clone, Copy)]
pub(super) enum Statement {
    Order(Comparison, Term, Term),
    /// The two agree in this many low bits.
    Stride(Term, Term, u32),
    /// It is one of the constants that either of the other two can be.
    Among(Term, [Term; 2]),
    Hint(Location),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Premise {
    None,
    /// The guesses that are left, of the state before the iteration.
    Guesses,
}

struct Guesser<'a> {
    terms: &'a mut Terms,
    variables: FxHashSet<Term>,
    /// Inputs newer than this term were made during an iteration.
    newest: Term,
    counter: Term,
    seen: FxHashSet<Cond>,
    guesses: Vec<Guess>,
    /// Terms that no iteration changes, and that something which does change was compared with.
    bounds: Vec<(Comparison, Term)>,
}

/// What a term depends on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Dependence {
    Fixed,
    Counter,
    Variables,
    /// On data that an iteration reads or makes.
    Data,
}

impl Guesser<'_> {
    fn add(&mut self, holds: Cond, statement: Statement) {
        if !holds.is_constant() && self.guesses.len() < MOST_GUESSES && self.seen.insert(holds) {
            self.guesses.push(Guess { holds, statement });
        }
    }

    fn order(&mut self, op: Comparison, a: Term, b: Term) {
        let holds = self.terms.compare(op, a, b);
        self.add(holds, Statement::Order(op, a, b));
    }

    /// Each order between the two, signed if `like` is.
    fn orders(&mut self, like: Comparison, a: Term, b: Term) {
        let (less, at_most) = orders_like(like);
        for (op, a, b) in [(less, a, b), (at_most, a, b), (less, b, a), (at_most, b, a)] {
            self.order(op, a, b);
        }
    }

    fn dependence(&self, term: Term) -> Dependence {
        let varies = |term: Term| {
            self.terms.variables(term).iter().any(|variable| self.variables.contains(variable))
        };
        let of = |part: Part| match part {
            Part::Term(term) if term == self.counter => Dependence::Counter,
            Part::Term(term) if self.variables.contains(&term) => Dependence::Variables,
            Part::Term(term) => match *self.terms.node(term) {
                Node::Variable { .. } if term > self.newest => Dependence::Data,
                Node::Select(_, index) if varies(index) => Dependence::Data,
                _ => Dependence::Fixed,
            },
            Part::Cond(_) => Dependence::Fixed,
        };
        self.terms.parts([Part::Term(term)]).into_iter().map(of).max().unwrap_or(Dependence::Fixed)
    }

    fn compared(&mut self, op: Comparison, a: Term, b: Term) {
        let (of_a, of_b) = (self.dependence(a), self.dependence(b));
        if self.terms.width(a) > 64 || of_a.max(of_b) == Dependence::Fixed {
            return;
        }
        for (bound, dependence, other) in [(a, of_a, of_b), (b, of_b, of_a)] {
            let bound = (orders_like(op).0, bound);
            let is_telling = other != Dependence::Data || !self.terms.is_constant(bound.1);
            if dependence == Dependence::Fixed && is_telling && !self.bounds.contains(&bound) {
                self.bounds.push(bound);
            }
        }
        if of_a.max(of_b) == Dependence::Data {
            return;
        }
        self.orders(op, a, b);
        if of_a.max(of_b) == Dependence::Counter {
            // What let the last iteration go on bounds a counter that may step over its limit.
            let one = self.terms.constant(COUNTER_WIDTH, 1);
            let mut before = Substitution::new([(self.counter, self.terms.sub(self.counter, one))]);
            let [a, b] = [a, b].map(|term| before.term(self.terms, term));
            self.orders(op, a, b);
        }
    }

    /// The states of a machine, which no bounds describe if they have gaps.
    fn among(&mut self, term: Term, sources: [Term; 2]) {
        let values = constants_of(self.terms, sources).unwrap_or_default();
        if values.windows(2).any(|pair| pair[1] - pair[0] > 1) {
            let intervals: Vec<(u64, u64)> = values.iter().map(|&it| (it, it)).collect();
            let holds = self.terms.among(term, &intervals);
            self.add(holds, Statement::Among(term, sources));
        }
    }

    /// Constant bounds, from which ranges settle many checks without the solver.
    fn at_most(&mut self, term: Term, high: u128) {
        let width = self.terms.width(term);
        if high < u128::from(word_mask(width)) {
            let high = self.terms.constant(width, high);
            self.order(Comparison::ULe, term, high);
        }
    }
}

/// Ascending. None unless each is a choice between a few.
pub(super) fn constants_of(terms: &mut Terms, sources: [Term; 2]) -> Option<Vec<u64>> {
    let mut values = BTreeSet::new();
    for source in sources {
        terms.is_constant_set(source).then_some(())?;
        values.extend(terms.enumerate(source, Cond::TRUE, MOST_STATES)?.iter().map(|it| it.1));
    }
    Some(values.into_iter().collect())
}

fn orders_like(op: Comparison) -> (Comparison, Comparison) {
    match op {
        Comparison::SLt | Comparison::SLe => (Comparison::SLt, Comparison::SLe),
        _ => (Comparison::ULt, Comparison::ULe),
    }
}

pub(super) fn guesses(
    cx: &mut Context,
    subject: &Subject,
    summary: &Summary,
    trial: &Trial,
) -> Vec<Guess> {
    let Some(arrival) = &trial.arrival else { return Vec::new() };
    let mut next = after_iteration(cx, summary, arrival);
    let comparisons = telling_comparisons(cx, subject, trial);
    let variables = summary.scalars.iter().map(|scalar| scalar.variable).chain([summary.counter]);
    let mut guesser = Guesser {
        terms: cx.terms(),
        variables: variables.collect(),
        newest: summary.counter,
        counter: summary.counter,
        seen: FxHashSet::default(),
        guesses: Vec::new(),
        bounds: Vec::new(),
    };
    for &(holds, reached, location) in trial.observed.hints() {
        // In a `while`, the hint comes after the test, and may be meant for those runs only.
        let where_reached = guesser.terms.or(holds, !reached);
        guesser.add(holds, Statement::Hint(location));
        guesser.add(where_reached, Statement::Hint(location));
    }
    comparisons.into_iter().for_each(|(op, a, b)| guesser.compared(op, a, b));

    let guard = subject.origin.state().guard();
    let mut counters: Vec<Term> = Vec::new();
    for scalar in summary.scalars.iter().filter(|scalar| (2..=64).contains(&scalar.width)) {
        let Some(bits) = summary.bits(guesser.terms, scalar) else { continue };
        let (first, width) = (scalar.first.bits, scalar.width);
        let bounds = guesser.bounds.clone().into_iter();
        let bounds: Vec<_> = bounds.filter(|it| guesser.terms.width(it.1) == width).collect();
        for &(op, bound) in &bounds {
            guesser.orders(op, bits, bound);
            guesser.order(orders_like(op).1, bits, first);
            guesser.order(orders_like(op).1, first, bits);
        }
        for &other in &counters {
            if guesser.terms.width(other) == width {
                guesser.orders(Comparison::ULt, bits, other);
            }
        }
        counters.push(bits);
        if scalar.motion == Motion::Free {
            let following = next.term(guesser.terms, bits);
            let highs = [(first, guard), (following, arrival.state().guard())];
            let highs = highs.map(|(term, guard)| guesser.terms.range(term, guard).1);
            guesser.at_most(bits, highs[0].max(highs[1]));
            guesser.among(bits, [first, following]);
            for (_, bound) in bounds {
                let high = guesser.terms.range(bound, guard).1;
                guesser.at_most(bits, high);
            }
            for low in 1..=MOST_STRIDE_BITS.min(width - 1) {
                let [a, b] = [bits, first].map(|term| guesser.terms.extract(term, 0, low));
                let holds = guesser.terms.compare(Comparison::Eq, a, b);
                guesser.add(holds, Statement::Stride(bits, first, low));
            }
        }
    }
    if summary.scalars.iter().any(|scalar| matches!(scalar.motion, Motion::Steps(_))) {
        for (_, bound) in guesser.bounds.clone() {
            let high = guesser.terms.range(bound, guard).1;
            guesser.at_most(summary.counter, high);
        }
    }
    guesser.guesses
}

/// Those of the program, then each offset against its object's size and against the places
/// where that was written, as a terminator is.
fn telling_comparisons(
    cx: &mut Context,
    subject: &Subject,
    trial: &Trial,
) -> Vec<(Comparison, Term, Term)> {
    let mut comparisons = trial.observed.comparisons().to_vec();
    for &(id, offset) in trial.observed.accesses() {
        let Some(entry) = cx.entry_in(subject.origin.state(), id) else { continue };
        let size = cx.expand(entry.object().size(), cx.pointer_width()).bits;
        let writes = entry.object().contents().layered_writes().into_iter().map(|write| write.0);
        let writes = writes.filter(|&start| !cx.terms().is_constant(start)).take(2);
        let limits = [size].into_iter().chain(writes);
        comparisons.extend(limits.map(|limit| (Comparison::ULt, offset, limit)));
    }
    let mut seen = FxHashSet::default();
    comparisons.retain(|&comparison| seen.insert(comparison));
    comparisons
}

pub(super) fn all_of(cx: &mut Context, guesses: &[Guess]) -> Cond {
    guesses.iter().fold(Cond::TRUE, |all, guess| cx.terms().and(all, guess.holds))
}

/// Keeps the guesses that hold of `values` in all of `runs` in which the premise holds.
pub(super) async fn weaken(
    cx: &mut Context<'_>,
    guesses: &mut Vec<Guess>,
    runs: Cond,
    values: &mut Substitution,
    premise: Premise,
) -> Step {
    loop {
        let assumed = if premise == Premise::Guesses { all_of(cx, guesses) } else { Cond::TRUE };
        let runs = cx.terms().and(runs, assumed);
        let images: Vec<Cond> =
            guesses.iter().map(|guess| values.cond(cx.terms(), guess.holds)).collect();
        let broken = broken_among(cx, runs, &images).await?;
        if broken.is_empty() {
            return Ok(());
        }
        let mut images = images.iter();
        guesses.retain(|_| images.next().is_some_and(|image| !broken.contains(image)));
    }
}

/// Some of the conditions that were not shown to hold in all of `runs`, if there are any.
/// They are asked together, as a query costs much even when it is easy.
pub(super) async fn broken_among(
    cx: &mut Context<'_>,
    runs: Cond,
    conds: &[Cond],
) -> Step<Vec<Cond>> {
    let negations: Vec<Cond> = conds.iter().map(|&cond| !cond).collect();
    let any = cx.any_of(&negations);
    let broken = cx.terms().and(runs, any);
    let shown: Vec<Cond> = match refute(cx, broken).await? {
        Refutation::None => return Ok(Vec::new()),
        Refutation::By(mut model) => {
            conds.iter().copied().filter(|&it| !model.holds(cx.terms(), it)).collect()
        }
        Refutation::Undecided => Vec::new(),
    };
    Ok(match () {
        _ if !shown.is_empty() => shown,
        _ if conds.len() == 1 => conds.to_vec(),
        _ => {
            let (first, second) = conds.split_at(conds.len() / 2);
            let first = Box::pin(broken_among(cx, runs, first)).await?;
            [first, Box::pin(broken_among(cx, runs, second)).await?].concat()
        }
    })
}
