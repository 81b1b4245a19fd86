//! Whether a state fits a summary, and widening the summary until it does.
//!
//! Whole states are compared, so a write is noticed whatever made it.

use membound_ops::{Comparison, sign_extend_word};
use membound_term::{Cond, Node, Substitution, Term};

use super::shape::*;
use super::tagging::{tag_fits, widen_tagging};
use super::trial::Trial;
use super::{Refutation, Subject, abandon, may_happen, refute};
use crate::context::{Context, Step};
use crate::diagnosis::Obstacle;
use crate::machine::Snapshot;
use crate::machine::is_not_covered;
use crate::memory::{Entry, Reader};
use crate::value::{ObjectId, Parts};

/// An object with more changed cells than this is taken as a buffer.
const MOST_CELLS: usize = 32;

/// A way in which a state may not fit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Misfit {
    /// It changed, and the summary does not list it.
    Changes(Home, u32),
    Written(ObjectId),
    /// It does not keep to its step.
    Strays(Home),
    /// It points to another object.
    Moves(Home),
    Flawed(Home),
    /// It has another tag.
    Retagged(Home),
    /// Bytes outside the buffer's spread changed, or some inside are not plain data.
    Spills(ObjectId),
}

/// Each way in which `after` is not what the summary gives for `values`, with the runs concerned.
/// `before` is known to fit for some values.
pub(super) fn misfits(
    cx: &mut Context,
    subject: &Subject,
    summary: &Summary,
    before: &Snapshot,
    after: &Snapshot,
    values: &mut Substitution,
) -> Vec<(Misfit, Cond)> {
    let (guard, mut misfits) = (after.state().guard(), Vec::new());
    for scalar in &summary.scalars {
        let Some(bits) = summary.bits(cx.terms(), scalar) else { continue };
        let (home, width) = (scalar.home, scalar.width);
        let actual = value_at(cx, after, home);
        let actual = cx.expand(actual, width);
        let flawed = cx.values().is_flawed(&[actual]);
        let bits = values.term(cx.terms(), bits);
        let [general, moved] =
            [scalar.first, actual].map(|parts| cx.pack(Parts { bits, ..parts.without_flaws() }));
        misfits.push((Misfit::Moves(home), is_not_covered(cx, guard, general, moved, width)));
        let strays = cx.terms().compare_under(Comparison::Ne, bits, actual.bits, guard);
        misfits.push((Misfit::Strays(home), cx.terms().and(guard, strays)));
        misfits.push((Misfit::Flawed(home), cx.terms().and(guard, flawed)));
    }
    for &(id, spread) in &summary.buffers {
        misfits.push((Misfit::Spills(id), spills(cx, subject, id, spread, after, values)));
    }

    let registers = subject.code.live_at_head(subject.of).iter().enumerate();
    let mut others: Vec<(Home, u32)> = registers
        .map(|(at, reg)| (Home::Register(at), subject.code.function().registers[reg.index()]))
        .collect();
    for id in before.state().memory().differing_objects(after.state().memory()) {
        // An object that is in one state only is a change besides data.
        let entries = [before, after].map(|snapshot| cx.entry_in(snapshot.state(), id));
        let [Some(old), Some(new)] = entries else { continue };
        if old.object().spare_from() != new.object().spare_from() {
            others.push((Home::BytesInUse(id), cx.pointer_width()));
        }
        if summary.spread(id).is_some() {
            continue;
        }
        match old.object().contents().differing_cells(new.object().contents()) {
            Some(cells) if cells.len() <= MOST_CELLS => {
                others.extend(cells.into_iter().map(|cell| (Home::Cell(id, cell), cell.1 * 8)));
            }
            _ => misfits.push((Misfit::Written(id), guard)),
        }
    }
    let listed = summary.scalars.iter().map(|scalar| scalar.home);
    for home in listed.chain(others.iter().map(|other| other.0)) {
        if !tag_fits(cx, subject, summary, [before, after], home) {
            misfits.push((Misfit::Retagged(home), guard));
        }
    }
    for (home, width) in others {
        if !summary.scalars.iter().any(|scalar| contains(scalar.home, home)) {
            let [old, new] = [before, after].map(|snapshot| value_at(cx, snapshot, home));
            let changes = is_not_covered(cx, guard, old, new, width);
            misfits.push((Misfit::Changes(home, width), changes));
        }
    }
    misfits.retain(|&(_, runs)| runs != Cond::FALSE);
    misfits
}

/// Asks of one byte, at an offset that may be any.
fn spills(
    cx: &mut Context,
    subject: &Subject,
    id: ObjectId,
    spread: Spread,
    after: &Snapshot,
    values: &mut Substitution,
) -> Cond {
    let entries = [&subject.origin, after].map(|snapshot| cx.entry_in(snapshot.state(), id));
    let ([Some(first), Some(now)], false) = (entries, spread == Spread::Lost) else {
        return Cond::FALSE;
    };
    // Arbitrary bytes cannot stand in for a pointer, which is more than its address.
    if now.object().contents().may_hold_pointer(cx.values()) {
        return after.state().guard();
    }
    let width = cx.pointer_width();
    let (at, size) = (cx.terms().variable(width), cx.expand(now.object().size(), width));
    let inside = cx.terms().compare(Comparison::ULt, at, size.bits);
    let runs = cx.terms().and(after.state().guard(), inside);
    let mut byte = |entry: &Entry| {
        Reader::new(cx.values(), after.state().guard()).read(entry.object().contents(), at, 1)
    };
    let (old, new) = (byte(&first), byte(&now));
    let parts = cx.expand(new, 8);
    let flawed = cx.values().is_flawed(&[parts]);
    let Spread::Range { start, end } = spread else { return cx.terms().and(runs, flawed) };
    let terms = cx.terms();
    let [start, end] = [start, end].map(|edge| values.term(terms, edge));
    let (distance, len) = (terms.sub(at, start), terms.sub(end, start));
    let within = terms.compare(Comparison::ULt, distance, len);
    let (inner, outer) = (terms.and(runs, within), terms.and(runs, !within));
    let flawed = terms.and(inner, flawed);
    let changed = is_not_covered(cx, outer, old, new, 8);
    cx.terms().or(flawed, changed)
}

/// Whether something that the summary has lost may be a pointer. That matters where undefined bits
/// may be used: they become an arbitrary number, which cannot stand in for one.
pub(super) fn loses_pointer(cx: &mut Context, summary: &Summary, snapshot: &Snapshot) -> bool {
    let mut scalars = summary.scalars.iter().filter(|scalar| scalar.motion == Motion::Lost);
    let mut buffers = summary.buffers.iter().filter(|buffer| buffer.1 == Spread::Lost);
    scalars.any(|scalar| {
        let value = value_at(cx, snapshot, scalar.home);
        cx.values().may_be_pointer(value)
    }) || buffers.any(|&(id, _)| {
        let entry = cx.entry_in(snapshot.state(), id);
        entry.is_some_and(|entry| entry.object().contents().may_hold_pointer(cx.values()))
    })
}

fn trial_misfits(
    cx: &mut Context,
    subject: &Subject,
    summary: &Summary,
    trial: &Trial,
) -> Vec<(Misfit, Cond)> {
    let Some(arrival) = &trial.arrival else { return Vec::new() };
    let mut next = after_iteration(cx, summary, arrival);
    misfits(cx, subject, summary, &trial.general, arrival, &mut next)
}

/// Leaves aside whether values are defined, which may depend on the invariant.
pub(super) async fn widen_by_shape(
    cx: &mut Context<'_>,
    subject: &Subject,
    summary: &mut Summary,
    trial: &Trial,
) -> Step<bool> {
    let mut misfits = trial_misfits(cx, subject, summary, trial);
    misfits.retain(|(misfit, _)| !matches!(misfit, Misfit::Flawed(_) | Misfit::Spills(_)));
    widen(cx, subject, summary, trial, misfits, Cond::TRUE).await
}

pub(super) async fn widen_under(
    cx: &mut Context<'_>,
    subject: &Subject,
    summary: &mut Summary,
    trial: &Trial,
    invariant: Cond,
) -> Step<bool> {
    let (origin, mut start) = (&subject.origin, summary.at_origin(cx.terms()));
    let misfits = misfits(cx, subject, summary, origin, origin, &mut start);
    if widen(cx, subject, summary, trial, misfits, Cond::TRUE).await? {
        return Ok(true);
    }
    let misfits = trial_misfits(cx, subject, summary, trial);
    widen(cx, subject, summary, trial, misfits, invariant).await
}

/// Whether any misfit can happen. Each makes the summary strictly wider, so this ends.
async fn widen(
    cx: &mut Context<'_>,
    subject: &Subject,
    summary: &mut Summary,
    trial: &Trial,
    misfits: Vec<(Misfit, Cond)>,
    assumed: Cond,
) -> Step<bool> {
    let mut is_wider = false;
    for (misfit, runs) in misfits {
        let runs = cx.terms().and(runs, assumed);
        if !may_happen(cx, runs).await? {
            continue;
        }
        is_wider = true;
        match misfit {
            Misfit::Changes(Home::Cell(id, _), _) if summary.spread(id).is_some() => {}
            Misfit::Changes(home @ Home::Cell(id, _), _) if is_crowded(summary, home, id) => {
                add_buffer(summary, id);
            }
            Misfit::Changes(home, width) => {
                let scalar = new_scalar(cx, subject, summary, trial, home, width).await?;
                summary.scalars.push(scalar);
            }
            Misfit::Retagged(home) => {
                let after = trial.arrival.as_ref().unwrap_or(&trial.general);
                widen_tagging(cx, subject, summary, [&trial.general, after], home);
            }
            Misfit::Written(id) => add_buffer(summary, id),
            Misfit::Strays(home) | Misfit::Moves(home) | Misfit::Flawed(home) => {
                let scalars = summary.scalars.iter_mut().filter(|scalar| scalar.home == home);
                for scalar in scalars.filter(|scalar| scalar.motion != Motion::Lost) {
                    let strays = matches!(misfit, Misfit::Strays(_));
                    scalar.motion = if strays { Motion::Free } else { Motion::Lost };
                }
            }
            Misfit::Spills(id) => {
                for (_, spread) in summary.buffers.iter_mut().filter(|buffer| buffer.0 == id) {
                    let was_range = matches!(spread, Spread::Range { .. });
                    *spread = if was_range { Spread::Anywhere } else { Spread::Lost };
                }
            }
        }
    }
    Ok(is_wider)
}

async fn new_scalar(
    cx: &mut Context<'_>,
    subject: &Subject,
    summary: &Summary,
    trial: &Trial,
    home: Home,
    width: u32,
) -> Step<Scalar> {
    let value = value_at(cx, &subject.origin, home);
    let first = cx.expand(value, width);
    if let Home::Register(index) = home
        && subject.code.holds_slot(subject.code.live_at_head(subject.of)[index])
    {
        // Losing the register would keep a slot alive that the next iteration ends.
        let slots = cx.values().pointees(first, subject.origin.state().guard());
        if slots.iter().any(|slot| subject.origin.state().memory().get(slot.object).is_some()) {
            return Err(abandon(cx, subject, Obstacle::LocalOutlivesIteration));
        }
    }
    let next = trial.arrival.as_ref().map_or(value, |arrival| value_at(cx, arrival, home));
    let next = cx.expand(next, width);
    let moved = cx.terms().sub(next.bits, first.bits);
    let step = summary.at_origin(cx.terms()).term(cx.terms(), moved);
    let runs = trial.arrival.as_ref().map_or(Cond::FALSE, |arrival| arrival.state().guard());
    let step = if value.is_defined() && width <= COUNTER_WIDTH {
        only_value(cx, runs, step).await?
    } else {
        step
    };
    let motion = match cx.terms().as_u128(step) {
        _ if !value.is_defined() => Motion::Lost,
        Some(1..) if width <= COUNTER_WIDTH => Motion::Steps(step),
        _ => Motion::Free,
    };
    Ok(Scalar { home, width, first, motion, variable: cx.terms().variable(width) })
}

/// The constant that the term is in all of the runs, as the difference of two choices may be; or else itself.
async fn only_value(cx: &mut Context<'_>, runs: Cond, term: Term) -> Step<Term> {
    if !matches!(cx.terms().node(term), Node::Sum(..) | Node::Cases(_)) {
        return Ok(term);
    }
    let Refutation::By(mut model) = refute(cx, runs).await? else { return Ok(term) };
    let (value, terms) = (model.value(cx.terms(), term), cx.terms());
    let value = terms.constant(terms.width(term), value);
    let differs = terms.compare(Comparison::Ne, term, value);
    let runs = terms.and(runs, differs);
    Ok(if may_happen(cx, runs).await? { term } else { value })
}

/// Guesses that each buffer is written between its first write and the coming one.
pub(super) async fn choose_ranges(
    cx: &mut Context<'_>,
    summary: &mut Summary,
    trial: &Trial,
) -> Step {
    let Some(arrival) = &trial.arrival else { return Ok(()) };
    let (mut start, mut next) =
        (summary.at_origin(cx.terms()), after_iteration(cx, summary, arrival));
    for (id, spread) in &mut summary.buffers {
        let entry = cx.entry_in(arrival.state(), *id);
        let writes = entry.map_or(Vec::new(), |entry| entry.object().contents().layered_writes());
        let Some(&(at, len)) = writes.last() else { continue };
        let [first, following] = [&mut start, &mut next].map(|it| it.term(cx.terms(), at));
        *spread = if moves_back(cx, arrival.state().guard(), at, following).await? {
            let len = cx.terms().range(len, Cond::TRUE).1;
            let len = cx.word(len as u64);
            let [start, end] = [at, first].map(|edge| cx.terms().add(edge, len));
            Spread::Range { start, end }
        } else {
            Spread::Range { start: first, end: at }
        };
    }
    Ok(())
}

async fn moves_back(cx: &mut Context<'_>, runs: Cond, from: Term, to: Term) -> Step<bool> {
    let moved = cx.terms().sub(to, from);
    let moves = cx.terms().non_zero(moved);
    let runs = cx.terms().and(runs, moves);
    let Refutation::By(mut model) = refute(cx, runs).await? else { return Ok(false) };
    let moved = model.value(cx.terms(), moved) as u64;
    Ok(sign_extend_word(moved, cx.pointer_width()) < 0)
}

fn contains(outer: Home, inner: Home) -> bool {
    match (outer, inner) {
        (Home::Cell(a, (start, size)), Home::Cell(b, (offset, len))) => {
            a == b && start <= offset && offset + u64::from(len) <= start + u64::from(size)
        }
        _ => outer == inner,
    }
}

/// Whether the cell would overlap another scalar, or be one too many for its object.
fn is_crowded(summary: &Summary, home: Home, id: ObjectId) -> bool {
    let span = |home: Home| match home {
        Home::Cell(owner, (at, size)) if owner == id => Some(at..at + u64::from(size)),
        _ => None,
    };
    let spans: Vec<_> = summary.scalars.iter().filter_map(|scalar| span(scalar.home)).collect();
    let overlaps = |new: std::ops::Range<u64>| {
        spans.iter().any(|old| old.start < new.end && new.start < old.end)
    };
    spans.len() >= MOST_CELLS || span(home).is_some_and(overlaps)
}

fn add_buffer(summary: &mut Summary, id: ObjectId) {
    summary.scalars.retain(|scalar| !matches!(scalar.home, Home::Cell(owner, _) if owner == id));
    if summary.spread(id).is_none() {
        summary.buffers.push((id, Spread::Anywhere));
    }
}
