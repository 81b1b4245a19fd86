//! Whether a state fits a form, and widening the form until it does.
//!
//! Whole states are compared, so a write is noticed whatever made it.

use membound_ops::{Comparison, sign_extend_word};
use membound_term::{Cond, Substitution, Term};

use super::form::{Form, Home, Motion, ROUND_WIDTH, Scalar, Spread};
use super::trial::Trial;
use super::{Refutation, Subject};
use crate::machine::snapshot::Snapshot;
use crate::machine::{Machine, Step};
use crate::memory::{Contents, Entry, Reader};
use crate::value::{ObjectId, Parts, Value};

/// An object with more changed cells than this is taken as a buffer.
const MOST_CELLS: usize = 32;

/// A way in which a state may not fit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Misfit {
    /// It changed, and the form does not list it.
    Changes(Home, u32),
    Written(ObjectId),
    /// It does not keep to its step.
    Strays(Home),
    /// It points to another object.
    Moves(Home),
    Flawed(Home),
    /// Bytes outside the buffer's spread changed, or some inside are not plain data.
    Spills(ObjectId),
}

impl Machine<'_> {
    /// Each way in which `after` is not what the form gives for `values`, with the runs concerned.
    /// `before` is known to fit for some values.
    pub(super) fn misfits(
        &mut self,
        subject: &Subject,
        form: &Form,
        before: &Snapshot,
        after: &Snapshot,
        values: &mut Substitution,
    ) -> Vec<(Misfit, Cond)> {
        let (guard, mut misfits) = (after.state.guard, Vec::new());
        for scalar in &form.scalars {
            let Some(bits) = form.bits(self.terms(), scalar) else { continue };
            let (home, width) = (scalar.home, scalar.width);
            let actual = self.value_at(after, home);
            let actual = self.values.expand(actual, width);
            let flawed = self.values.is_flawed(&[actual]);
            let bits = values.term(self.terms(), bits);
            let [general, moved] = [scalar.first, actual]
                .map(|parts| self.values.pack(Parts { bits, ..parts.without_flaws() }));
            misfits.push((Misfit::Moves(home), self.is_not_covered(guard, general, moved, width)));
            let strays = self.terms().compare_under(Comparison::Ne, bits, actual.bits, guard);
            misfits.push((Misfit::Strays(home), self.terms().and(guard, strays)));
            misfits.push((Misfit::Flawed(home), self.terms().and(guard, flawed)));
        }
        for &(id, spread) in &form.buffers {
            misfits.push((Misfit::Spills(id), self.spills(subject, id, spread, after, values)));
        }

        let registers = subject.code.live_at_head(subject.of).iter().enumerate();
        let mut others: Vec<(Home, u32)> = registers
            .map(|(at, reg)| (Home::Register(at), subject.code.function.registers[reg.index()]))
            .collect();
        for id in before.state.memory.differing_objects(&after.state.memory) {
            // An object that is in one state only is a change besides data.
            let entries = [before, after].map(|snapshot| self.entry_in(&snapshot.state, id));
            let ([Some(old), Some(new)], None) = (entries, form.spread(id)) else { continue };
            match old.object.contents.differing_cells(&new.object.contents) {
                Some(cells) if cells.len() <= MOST_CELLS => {
                    others.extend(cells.into_iter().map(|cell| (Home::Cell(id, cell), cell.1 * 8)));
                }
                _ => misfits.push((Misfit::Written(id), guard)),
            }
        }
        for (home, width) in others {
            if !form.scalars.iter().any(|scalar| contains(scalar.home, home)) {
                let [old, new] = [before, after].map(|snapshot| self.value_at(snapshot, home));
                let changes = self.is_not_covered(guard, old, new, width);
                misfits.push((Misfit::Changes(home, width), changes));
            }
        }
        misfits.retain(|&(_, runs)| runs != Cond::FALSE);
        misfits
    }

    /// Asks of one byte, at an offset that may be any.
    fn spills(
        &mut self,
        subject: &Subject,
        id: ObjectId,
        spread: Spread,
        after: &Snapshot,
        values: &mut Substitution,
    ) -> Cond {
        let entries = [&subject.origin, after].map(|snapshot| self.entry_in(&snapshot.state, id));
        let ([Some(first), Some(now)], false) = (entries, spread == Spread::Lost) else {
            return Cond::FALSE;
        };
        // Arbitrary bytes cannot stand in for a pointer, which is more than its address.
        if self.may_hold_pointer(&now.object.contents) {
            return after.state.guard;
        }
        let width = self.pointer_width();
        let (at, size) = (self.terms().variable(width), self.values.expand(now.object.size, width));
        let inside = self.terms().compare(Comparison::ULt, at, size.bits);
        let runs = self.terms().and(after.state.guard, inside);
        let mut byte = |entry: &Entry| {
            Reader::new(&mut self.values, after.state.guard).read(&entry.object.contents, at, 1)
        };
        let (old, new) = (byte(&first), byte(&now));
        let parts = self.values.expand(new, 8);
        let flawed = self.values.is_flawed(&[parts]);
        let Spread::Range { start, end } = spread else { return self.terms().and(runs, flawed) };
        let terms = &mut self.values.terms;
        let [start, end] = [start, end].map(|edge| values.term(terms, edge));
        let (distance, len) = (terms.sub(at, start), terms.sub(end, start));
        let within = terms.compare(Comparison::ULt, distance, len);
        let (inner, outer) = (terms.and(runs, within), terms.and(runs, !within));
        let flawed = terms.and(inner, flawed);
        let changed = self.is_not_covered(outer, old, new, 8);
        self.terms().or(flawed, changed)
    }

    /// Whether something that the form has lost may be a pointer. That matters where undefined bits
    /// may be used: they become an arbitrary number, which cannot stand in for one.
    pub(super) fn loses_pointer(&mut self, form: &Form, snapshot: &Snapshot) -> bool {
        let mut scalars = form.scalars.iter().filter(|scalar| scalar.motion == Motion::Lost);
        let mut buffers = form.buffers.iter().filter(|buffer| buffer.1 == Spread::Lost);
        scalars.any(|scalar| {
            let value = self.value_at(snapshot, scalar.home);
            self.may_be_pointer(value)
        }) || buffers.any(|&(id, _)| {
            let entry = self.entry_in(&snapshot.state, id);
            entry.is_some_and(|entry| self.may_hold_pointer(&entry.object.contents))
        })
    }

    fn may_be_pointer(&mut self, value: Value) -> bool {
        match value {
            Value::Known { object, .. } => object != ObjectId::NONE,
            Value::Undefined => false,
            _ => {
                let parts = self.values.expand(value, 0);
                parts.provenance.is_some() || !self.values.objects_in(parts.bits).is_empty()
            }
        }
    }

    fn may_hold_pointer(&mut self, contents: &Contents) -> bool {
        let mut is_pointer = |value: Value| self.may_be_pointer(value);
        contents.values().any(&mut is_pointer) || contents.any_layered_value(&mut is_pointer)
    }

    fn trial_misfits(
        &mut self,
        subject: &Subject,
        form: &Form,
        trial: &Trial,
    ) -> Vec<(Misfit, Cond)> {
        let Some(arrival) = &trial.arrival else { return Vec::new() };
        let mut next = self.after_round(form, arrival);
        self.misfits(subject, form, &trial.general, arrival, &mut next)
    }

    /// Leaves aside whether values are defined, which may depend on the invariant.
    pub(super) fn widen_by_shape(
        &mut self,
        subject: &Subject,
        form: &mut Form,
        trial: &Trial,
    ) -> Step<bool> {
        let mut misfits = self.trial_misfits(subject, form, trial);
        misfits.retain(|(misfit, _)| !matches!(misfit, Misfit::Flawed(_) | Misfit::Spills(_)));
        self.widen(subject, form, trial, misfits, Cond::TRUE)
    }

    pub(super) fn widen_under(
        &mut self,
        subject: &Subject,
        form: &mut Form,
        trial: &Trial,
        invariant: Cond,
    ) -> Step<bool> {
        let (origin, mut start) = (&subject.origin, form.at_origin(self.terms()));
        let misfits = self.misfits(subject, form, origin, origin, &mut start);
        if self.widen(subject, form, trial, misfits, Cond::TRUE)? {
            return Ok(true);
        }
        let misfits = self.trial_misfits(subject, form, trial);
        self.widen(subject, form, trial, misfits, invariant)
    }

    /// Whether any misfit can happen. Each makes the form strictly wider, so this ends.
    fn widen(
        &mut self,
        subject: &Subject,
        form: &mut Form,
        trial: &Trial,
        misfits: Vec<(Misfit, Cond)>,
        assumed: Cond,
    ) -> Step<bool> {
        let mut is_wider = false;
        for (misfit, runs) in misfits {
            let runs = self.terms().and(runs, assumed);
            if !self.may_happen(runs)? {
                continue;
            }
            is_wider = true;
            match misfit {
                Misfit::Changes(Home::Cell(id, _), _) if form.spread(id).is_some() => {}
                Misfit::Changes(home @ Home::Cell(id, _), _) if is_crowded(form, home, id) => {
                    add_buffer(form, id);
                }
                Misfit::Changes(home, width) => {
                    let scalar = self.new_scalar(subject, form, trial, home, width)?;
                    form.scalars.push(scalar);
                }
                Misfit::Written(id) => add_buffer(form, id),
                Misfit::Strays(home) | Misfit::Moves(home) | Misfit::Flawed(home) => {
                    let scalars = form.scalars.iter_mut().filter(|scalar| scalar.home == home);
                    for scalar in scalars.filter(|scalar| scalar.motion != Motion::Lost) {
                        let strays = matches!(misfit, Misfit::Strays(_));
                        scalar.motion = if strays { Motion::Free } else { Motion::Lost };
                    }
                }
                Misfit::Spills(id) => {
                    for (_, spread) in form.buffers.iter_mut().filter(|buffer| buffer.0 == id) {
                        let was_range = matches!(spread, Spread::Range { .. });
                        *spread = if was_range { Spread::Anywhere } else { Spread::Lost };
                    }
                }
            }
        }
        Ok(is_wider)
    }

    fn new_scalar(
        &mut self,
        subject: &Subject,
        form: &Form,
        trial: &Trial,
        home: Home,
        width: u32,
    ) -> Step<Scalar> {
        let value = self.value_at(&subject.origin, home);
        let first = self.values.expand(value, width);
        if let Home::Register(index) = home
            && subject.code.holds_slot(subject.code.live_at_head(subject.of)[index])
        {
            // Losing the register would keep a slot alive that the next round ends.
            let slots = self.values.pointees(first, subject.origin.state.guard);
            if slots.iter().any(|slot| subject.origin.state.memory.get(slot.object).is_some()) {
                return Err(self.abandon(subject, "a local of one round lives on into the next"));
            }
        }
        let next = trial.arrival.as_ref().map_or(value, |arrival| self.value_at(arrival, home));
        let next = self.values.expand(next, width);
        let moved = self.terms().sub(next.bits, first.bits);
        let step = form.at_origin(self.terms()).term(self.terms(), moved);
        let motion = match self.terms().as_u128(step) {
            _ if !value.is_defined() => Motion::Lost,
            Some(1..) if width <= ROUND_WIDTH => Motion::Steps(step),
            _ => Motion::Free,
        };
        Ok(Scalar { home, width, first, motion, variable: self.terms().variable(width) })
    }

    /// Guesses that each buffer is written between its first write and the coming one.
    pub(super) fn choose_ranges(&mut self, form: &mut Form, trial: &Trial) -> Step {
        let Some(arrival) = &trial.arrival else { return Ok(()) };
        let (mut start, mut next) = (form.at_origin(self.terms()), self.after_round(form, arrival));
        for (id, spread) in &mut form.buffers {
            let entry = self.entry_in(&arrival.state, *id);
            let writes = entry.map_or(Vec::new(), |entry| entry.object.contents.layered_writes());
            let Some(&(at, len)) = writes.last() else { continue };
            let [first, following] = [&mut start, &mut next].map(|it| it.term(self.terms(), at));
            *spread = if self.moves_back(arrival.state.guard, at, following)? {
                let len = self.terms().range(len, Cond::TRUE).1;
                let len = self.values.word(len as u64);
                let [start, end] = [at, first].map(|edge| self.terms().add(edge, len));
                Spread::Range { start, end }
            } else {
                Spread::Range { start: first, end: at }
            };
        }
        Ok(())
    }

    fn moves_back(&mut self, runs: Cond, from: Term, to: Term) -> Step<bool> {
        let moved = self.terms().sub(to, from);
        let moves = self.terms().non_zero(moved);
        let runs = self.terms().and(runs, moves);
        let Refutation::By(mut model) = self.refute(runs)? else { return Ok(false) };
        let moved = model.value(&self.values.terms, moved) as u64;
        Ok(sign_extend_word(moved, self.pointer_width()) < 0)
    }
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
fn is_crowded(form: &Form, home: Home, id: ObjectId) -> bool {
    let span = |home: Home| match home {
        Home::Cell(owner, (at, size)) if owner == id => Some(at..at + u64::from(size)),
        _ => None,
    };
    let spans: Vec<_> = form.scalars.iter().filter_map(|scalar| span(scalar.home)).collect();
    let overlaps = |new: std::ops::Range<u64>| {
        spans.iter().any(|old| old.start < new.end && new.start < old.end)
    };
    spans.len() >= MOST_CELLS || span(home).is_some_and(overlaps)
}

fn add_buffer(form: &mut Form, id: ObjectId) {
    form.scalars.retain(|scalar| !matches!(scalar.home, Home::Cell(owner, _) if owner == id));
    if form.spread(id).is_none() {
        form.buffers.push((id, Spread::Anywhere));
    }
}
