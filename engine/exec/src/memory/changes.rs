//! Where the memory of one state may differ from that of another.

use std::rc::Rc;

use membound_term::Term;

use super::contents::{Background, Contents, Layer};
use super::{Entry, Memory};
use crate::value::ObjectId;

/// How many layers are looked at for the writes that made them.
const LAYERS_SEARCHED: usize = 64;

impl Memory {
    /// Sorted. Every other object is the same in both, or in neither.
    pub fn differing_objects(&self, other: &Memory) -> Vec<ObjectId> {
        self.differing(other, |a, b| a.live == b.live && Rc::ptr_eq(&a.object, &b.object))
    }

    pub fn differing_histories(&self, other: &Memory) -> Vec<ObjectId> {
        self.differing(other, |a, b| a.history.is_same(&b.history))
    }

    pub fn differing_touches(&self, other: &Memory) -> Vec<ObjectId> {
        self.differing(other, |a, b| a.touches.is_same(&b.touches))
    }

    fn differing(&self, other: &Memory, is_same: fn(&Entry, &Entry) -> bool) -> Vec<ObjectId> {
        let is_shared = |entry: &Entry, other: &Memory| {
            other.get(entry.id).is_some_and(|twin| is_same(entry, twin))
        };
        let mut ids = Vec::new();
        for (one, other) in [(self, other), (other, self)] {
            let blocks = one.heap.differences(&other.heap).into_iter();
            let blocks = blocks.filter_map(|serial| one.heap.get(serial));
            let entries = one.slots_of_all_threads().chain(&one.statics).chain(blocks);
            ids.extend(entries.filter(|entry| !is_shared(entry, other)).map(|entry| entry.id));
        }
        ids.sort_unstable();
        ids.dedup();
        ids
    }
}

impl Contents {
    /// The offsets and sizes of cells, of either side, outside which both hold the same bytes.
    /// Absent if they may differ elsewhere too.
    pub fn differing_cells(&self, other: &Contents) -> Option<Vec<(u64, u32)>> {
        let (ours, theirs) = self.cells.unshared(&other.cells);
        let mut shapes = Vec::new();
        for (cells, other) in [(ours, other), (theirs, self)] {
            let differing = cells
                .into_iter()
                .filter(|cell| other.cell(cell.offset, cell.size) != Some(cell.value));
            shapes.extend(differing.map(|cell| (cell.offset, cell.size)));
        }
        shapes.sort_unstable();
        shapes.dedup();
        self.background.is_same(&other.background).then_some(shapes)
    }

    /// The starts and lengths of some of the latest writes at unknown offsets, newest first.
    pub fn layered_writes(&self) -> Vec<(Term, Term)> {
        let (mut writes, mut pending) = (Vec::new(), vec![&self.background]);
        for _ in 0..LAYERS_SEARCHED {
            let Some(Background::Layer(layer)) = pending.pop() else { continue };
            match &**layer {
                Layer::Choice { then, otherwise, .. } => pending.extend([otherwise, then]),
                Layer::Overlay { start, len, below, .. } => {
                    writes.push((*start, *len));
                    pending.push(&below.background);
                }
            }
        }
        writes
    }
}
