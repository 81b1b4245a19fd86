//! Objects that exist at the same time do not overlap. The solver is told so only for the pairs
//! that one of its models puts in the same place.

use std::time::Instant;

use membound_ops::Comparison;
use membound_solver::Answer;
use membound_term::{Cond, Model, Term};
use rustc_hash::FxHashMap;

use super::{Halt, Machine, Step};
use crate::value::{ObjectId, Value};

#[derive(Default)]
pub struct Lifetimes(FxHashMap<ObjectId, Lifetime>);

struct Lifetime {
    /// The runs in which the object is made.
    born: Cond,
    size: Value,
    /// The runs in which it ended, each before the object with that serial number began.
    deaths: Vec<(Cond, u32)>,
}

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn note_birth(&mut self, id: ObjectId, when: Cond, size: Value) {
        let born = self.within(when);
        if let Some(lifetimes) = &mut self.lifetimes {
            lifetimes.0.insert(id, Lifetime { born, size, deaths: Vec::new() });
        }
        if self.lessons.watched == Some(id) {
            let trace = self.trace();
            self.history.get_or_insert_default().allocated = trace;
        }
    }

    #[inline(never)]
    pub(super) fn note_death(&mut self, id: ObjectId, when: Cond) {
        let runs = self.within(when);
        if let Some(lifetime) =
            self.lifetimes.as_mut().and_then(|lifetimes| lifetimes.0.get_mut(&id))
        {
            lifetime.deaths.push((runs, self.serials.next(id.region)));
        }
        if self.lessons.watched == Some(id) {
            let trace = self.trace();
            self.history.get_or_insert_default().freed.push((runs, trace));
        }
    }

    /// Looks for a run in which `cond` holds, with a layout of memory that is possible.
    pub(super) fn find_run(&mut self, mut cond: Cond, until: Instant) -> Step<Answer> {
        loop {
            let mut answer = self.solve(cond, until);
            let Answer::Satisfiable(model) = &mut answer else { return Ok(answer) };
            let broken = self.broken_axioms(cond, model)?;
            if broken == Cond::TRUE {
                return Ok(answer);
            }
            cond = self.terms().and(cond, broken);
        }
    }

    /// The conjunction of the axioms that the model breaks.
    fn broken_axioms(&mut self, cond: Cond, model: &mut Model) -> Step<Cond> {
        let mut placed: Vec<(u128, ObjectId)> = (self.values.objects_tested_by(cond).into_iter())
            .map(|object| {
                let base = self.values.base(object);
                (model.value(&self.values.terms, base), object)
            })
            .collect();
        placed.sort_unstable();
        let mut broken = Cond::TRUE;
        for (index, &(start, first)) in placed.iter().enumerate() {
            let end = start + u128::from(first.room());
            for &(_, second) in placed[index + 1..].iter().take_while(|(start, _)| *start < end) {
                if self.lifetimes.is_none() {
                    self.lessons.track_lifetimes = true;
                    return Err(self.halt(Halt::Restart));
                }
                let axiom = self.separation(first.min(second), first.max(second));
                if !model.holds(&self.values.terms, axiom) {
                    broken = self.terms().and(broken, axiom);
                }
            }
        }
        Ok(broken)
    }

    /// `older` was made before `newer`, if they are of one region.
    fn separation(&mut self, older: ObjectId, newer: ObjectId) -> Cond {
        let mut excused = Vec::new();
        if let Some(lifetime) = self.lifetime(older).filter(|_| older.region == newer.region) {
            let earlier = lifetime.deaths.iter().filter(|(_, next)| *next <= newer.serial);
            excused.extend(earlier.map(|(runs, _)| *runs));
        }
        for (one, other) in [(older, newer), (newer, older)] {
            let (born, size) = self.birth(one);
            let (start, other_start) = (self.values.base(one), self.values.base(other));
            let end = self.terms().add(start, size);
            excused.push(!born);
            excused.push(!self.terms().non_zero(size));
            excused.push(self.terms().compare(Comparison::ULe, end, other_start));
        }
        self.values.any_of(&excused)
    }

    fn lifetime(&self, id: ObjectId) -> Option<&Lifetime> {
        self.lifetimes.as_ref()?.0.get(&id)
    }

    fn birth(&mut self, id: ObjectId) -> (Cond, Term) {
        let (born, size) = match self.lifetime(id) {
            Some(lifetime) => (lifetime.born, lifetime.size),
            None => (Cond::TRUE, self.entry(id).map_or(Value::int(1), |entry| entry.object.size)),
        };
        (born, self.values.expand(size, self.values.target.pointer_width).bits)
    }
}
