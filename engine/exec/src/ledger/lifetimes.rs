//! When objects begin and end, which tells the ones that cannot share an address.

use std::ops::Range;

use membound_term::{Cond, Model, Terms};
use rustc_hash::FxHashMap;

use crate::thread::Trace;
use crate::value::{ObjectId, Region, Value};

#[derive(Default)]
pub struct Lifetimes {
    objects: FxHashMap<ObjectId, Lifetime>,
    /// The objects whose ends belong to the execution at hand, in the order of those.
    ended: Vec<ObjectId>,
    /// The next serial numbers of slots and of blocks, at each state that was built from a general one.
    rebuilds: Vec<[u32; 2]>,
    /// Where the object that a replay watches began, and where it ended in which runs.
    allocated: Trace,
    freed: Vec<(Cond, Trace)>,
}

struct Lifetime {
    /// The runs in which the object is made.
    born: Cond,
    size: Value,
    /// The runs in which it ended, each with the serial numbers of the objects that began after that.
    deaths: Vec<(Cond, Range<u32>)>,
}

impl Lifetimes {
    pub fn note_birth(&mut self, id: ObjectId, born: Cond, size: Value) {
        self.objects.insert(id, Lifetime { born, size, deaths: Vec::new() });
    }

    pub fn note_death(&mut self, id: ObjectId, runs: Cond, next_serial: u32) {
        if let Some(lifetime) = self.objects.get_mut(&id) {
            lifetime.deaths.push((runs, next_serial..u32::MAX));
            self.ended.push(id);
        }
    }

    pub fn deaths(&self) -> usize {
        self.ended.len()
    }

    /// Another execution goes on from when there had been so many, and its objects come next.
    pub fn undo_deaths(&mut self, kept: usize, next_serial: impl Fn(ObjectId) -> u32) {
        for id in self.ended.drain(kept..) {
            let deaths = self.objects.get_mut(&id).into_iter().flat_map(|it| &mut it.deaths);
            let latest = deaths.rev().find(|(_, later)| later.end == u32::MAX);
            latest.into_iter().for_each(|(_, later)| later.end = next_serial(id));
        }
    }

    /// The runs in which the object is made, and its size.
    pub fn birth(&self, id: ObjectId) -> Option<(Cond, Value)> {
        self.objects.get(&id).map(|lifetime| (lifetime.born, lifetime.size))
    }

    /// Sets of runs in which `older` had ended when `newer` began.
    pub fn ends_before(&self, older: ObjectId, newer: ObjectId) -> Vec<Cond> {
        let lifetime = self.objects.get(&older).filter(|_| older.region == newer.region);
        let deaths = lifetime.into_iter().flat_map(|lifetime| &lifetime.deaths);
        deaths.filter(|(_, later)| later.contains(&newer.serial)).map(|(runs, _)| *runs).collect()
    }

    pub fn note_rebuild(&mut self, next_serials: [u32; 2]) {
        self.rebuilds.push(next_serials);
    }

    /// Whether one was made before a state was built and the other after, so that both may stand for one.
    pub fn are_across_rebuild(&self, one: ObjectId, other: ObjectId) -> bool {
        let era = |id: ObjectId| {
            let region = usize::from(id.region == Region::Heap);
            self.rebuilds.partition_point(|next| next[region] <= id.serial)
        };
        one.is_allocated() && other.is_allocated() && era(one) != era(other)
    }

    pub fn note_watched_birth(&mut self, trace: Trace) {
        self.allocated = trace;
    }

    pub fn note_watched_death(&mut self, runs: Cond, trace: Trace) {
        self.freed.push((runs, trace));
    }

    pub fn watched_birth(&self) -> &Trace {
        &self.allocated
    }

    pub fn watched_death(&self, terms: &Terms, model: &mut Model) -> Option<&Trace> {
        self.freed.iter().find(|(runs, _)| model.holds(terms, *runs)).map(|(_, trace)| trace)
    }
}
