//! The objects of one state. States share objects until one of them writes.

mod cells;
mod changes;
mod contents;
mod extents;
mod heap;
mod history;
mod marks;
mod merge;
mod object;
mod read;
mod tables;
#[cfg(test)]
mod tests;
mod touches;
mod unknown;
mod write;

use std::rc::Rc;

use membound_term::Cond;

pub use cells::{Cell, PAGE_BYTES};
pub use contents::{Background, Contents, FILLER};
pub use history::{Act, History, Mark};
pub use marks::{Fate, Span};
pub use merge::{Merger, Timing};
pub use object::{Entry, Object, Storage};
pub use read::Reader;
pub use touches::{Manner, Touch, Touches};
pub use write::{SHORT_COPY, Source, Writer};

use crate::concurrency::ThreadId;
use crate::value::{ObjectId, Region, Value};

/// A stack slot or heap block without an entry is dead. A global without one has not been written.
#[derive(Clone, Default)]
pub struct Memory {
    /// The slots of the thread that runs. Sorted by serial number, like the other lists.
    stack: Vec<Entry>,
    /// Those of each other thread that has any.
    other_stacks: Vec<(ThreadId, Rc<Vec<Entry>>)>,
    statics: Vec<Entry>,
    heap: heap::Heap,
}

/// Searches from the end, where the slots in use mostly are.
#[inline]
fn position(entries: &[Entry], serial: u32) -> Result<usize, usize> {
    let recent = entries.len().saturating_sub(6);
    for index in (recent..entries.len()).rev() {
        let found = entries[index].id.serial;
        if found <= serial {
            return if found == serial { Ok(index) } else { Err(index + 1) };
        }
    }
    entries[..recent].binary_search_by_key(&serial, |entry| entry.id.serial)
}

impl Memory {
    #[inline]
    pub fn get(&self, id: ObjectId) -> Option<&Entry> {
        match id.region {
            Region::Stack => match position(&self.stack, id.serial) {
                Ok(index) => Some(&self.stack[index]),
                Err(_) => self.foreign_slot(id).map(|(stack, at)| &self.other_stacks[stack].1[at]),
            },
            Region::Heap => self.heap.get(id.serial),
            Region::Global => Some(&self.statics[position(&self.statics, id.serial).ok()?]),
            _ => None,
        }
    }

    #[inline]
    pub fn get_mut(&mut self, id: ObjectId) -> Option<&mut Entry> {
        let (index, entries) = match id.region {
            Region::Stack => match position(&self.stack, id.serial) {
                Ok(index) => (index, &mut self.stack),
                Err(_) => {
                    let (stack, index) = self.foreign_slot(id)?;
                    (index, Rc::make_mut(&mut self.other_stacks[stack].1))
                }
            },
            Region::Global => (position(&self.statics, id.serial).ok()?, &mut self.statics),
            Region::Heap => return self.heap.place_mut(id.serial).as_mut(),
            _ => return None,
        };
        Some(&mut entries[index])
    }

    /// Which of the other stacks has it, and where.
    #[inline(never)]
    fn foreign_slot(&self, id: ObjectId) -> Option<(usize, usize)> {
        let mut stacks = self.other_stacks.iter().enumerate();
        stacks.find_map(|(stack, (_, slots))| Some((stack, position(slots, id.serial).ok()?)))
    }

    pub fn switch_stack(&mut self, from: ThreadId, to: ThreadId) {
        let left = std::mem::take(&mut self.stack);
        self.other_stacks.extend((!left.is_empty()).then(|| (from, Rc::new(left))));
        if let Some(index) = self.other_stacks.iter().position(|(thread, _)| *thread == to) {
            self.stack = Rc::unwrap_or_clone(self.other_stacks.swap_remove(index).1);
        }
    }

    /// Adds an object that has no entry yet.
    #[inline]
    pub fn insert(&mut self, entry: Entry) {
        let serial = entry.id.serial;
        let entries = match entry.id.region {
            Region::Stack => &mut self.stack,
            Region::Global => &mut self.statics,
            _ => return self.heap.insert(entry),
        };
        let (Ok(index) | Err(index)) = position(entries, serial);
        entries.insert(index, entry);
    }

    #[inline]
    pub fn remove(&mut self, id: ObjectId) {
        if id.region == Region::Heap {
            self.heap.remove(id.serial);
        } else if let Ok(index) = position(&self.stack, id.serial) {
            self.stack.remove(index);
        }
    }

    /// Ends the newest stack slot, if its serial number is at least `first`.
    #[inline]
    pub fn pop_slot_from(&mut self, first: u32) -> Option<Entry> {
        self.stack.pop_if(|entry| entry.id.serial >= first)
    }

    pub fn heap_blocks(&self) -> impl Iterator<Item = &Entry> {
        self.heap.entries()
    }

    /// Those of the thread that runs.
    pub fn slots(&self) -> &[Entry] {
        &self.stack
    }

    pub fn slots_of_all_threads(&self) -> impl Iterator<Item = &Entry> {
        self.stack.iter().chain(self.other_stacks.iter().flat_map(|(_, slots)| slots.iter()))
    }

    pub fn written_statics(&self) -> &[Entry] {
        &self.statics
    }

    /// A guess, which is only good for deciding whether to merge.
    pub fn has_same_blocks(&self, other: &Memory) -> bool {
        self.heap.fingerprint == other.heap.fingerprint
    }

    /// Whether the objects that both have hold values that pass the test wherever they overlap.
    pub fn is_alike(&self, other: &Memory, test: &impl Fn(Value, Value) -> bool) -> bool {
        let alike = |ours: &Entry| {
            other.get(ours.id).is_none_or(|theirs| {
                Rc::ptr_eq(&ours.object, &theirs.object)
                    || ours.object.contents.is_alike(&theirs.object.contents, test)
            })
        };
        self.stack.iter().rev().chain(&self.statics).all(alike)
            && self
                .heap
                .differences(&other.heap)
                .into_iter()
                .filter_map(|serial| self.heap.get(serial))
                .all(alike)
    }

    /// `initial` gives a global as it was at the start.
    pub fn merge(
        &mut self,
        mut other: Memory,
        merger: &mut Merger,
        initial: impl Fn(ObjectId) -> Entry,
    ) {
        let unwritten = |ours: &Memory, theirs: &Memory| -> Vec<Entry> {
            let ids = theirs.statics.iter().map(|entry| entry.id);
            ids.filter(|&id| ours.get(id).is_none()).map(&initial).collect()
        };
        unwritten(self, &other).into_iter().for_each(|entry| self.insert(entry));
        unwritten(&other, self).into_iter().for_each(|entry| other.insert(entry));
        merge_lists(&mut self.statics, other.statics, merger);
        merge_lists(&mut self.stack, other.stack, merger);
        // States that meet have not switched threads since they parted.
        for ((_, ours), (_, theirs)) in self.other_stacks.iter_mut().zip(other.other_stacks) {
            if !Rc::ptr_eq(ours, &theirs) {
                merge_lists(Rc::make_mut(ours), Rc::unwrap_or_clone(theirs), merger);
            }
        }
        for serial in self.heap.differences(&other.heap) {
            let place = self.heap.place_mut(serial);
            *place = merge_entries(place.take(), other.heap.get(serial).cloned(), merger);
        }
    }
}

fn merge_lists(ours: &mut Vec<Entry>, theirs: Vec<Entry>, merger: &mut Merger) {
    let shared =
        (ours.iter().zip(&theirs)).take_while(|(a, b)| a.id == b.id && a.is_same(b)).count();
    let mut left = ours.split_off(shared).into_iter().peekable();
    let mut right = theirs.into_iter().skip(shared).peekable();
    while let Some(serial) =
        left.peek().into_iter().chain(right.peek()).map(|entry| entry.id.serial).min()
    {
        let is_next = |entry: &Entry| entry.id.serial == serial;
        ours.extend(merge_entries(left.next_if(is_next), right.next_if(is_next), merger));
    }
}

fn merge_entries(ours: Option<Entry>, theirs: Option<Entry>, merger: &mut Merger) -> Option<Entry> {
    let live = |entry: &Option<Entry>| entry.as_ref().map_or(Cond::FALSE, |entry| entry.live);
    let live = merger.cond(live(&ours), live(&theirs));
    let mut entry = match (ours, theirs) {
        (Some(mut ours), Some(theirs)) => {
            if !Rc::ptr_eq(&ours.object, &theirs.object) {
                ours.object_mut().merge(&theirs.object, merger);
            }
            ours.history.merge(&theirs.history, merger.tags());
            ours.touches.merge(&theirs.touches);
            ours
        }
        (ours, theirs) => ours.or(theirs)?,
    };
    entry.set_live(live);
    // Without an entry, a thread-local that has ended would be as at the start.
    (live != Cond::FALSE || entry.id.region == Region::Global).then_some(entry)
}
