//! The heap blocks of one state, as a persistent table indexed by serial number.

use std::rc::Rc;

use super::Entry;

const CHUNK: usize = 16;
const SHELF: usize = 32;

type Chunk = [Option<Entry>; CHUNK];
/// Serial numbers count the blocks of all states, and each state copies the top level of its table.
/// This level keeps that one short.
type Shelf = [Option<Rc<Chunk>>; SHELF];

#[derive(Clone, Default)]
pub struct Heap {
    shelves: Option<Rc<Vec<Option<Rc<Shelf>>>>>,
    /// A hash of which blocks were made and not removed, leaving merges aside.
    pub(super) fingerprint: u64,
}

impl Heap {
    fn shelves(&self) -> &[Option<Rc<Shelf>>] {
        self.shelves.as_ref().map_or(&[], |shelves| &shelves[..])
    }

    #[inline]
    fn shelf(&self, index: usize) -> Option<&Shelf> {
        self.shelves().get(index)?.as_deref()
    }

    #[inline]
    fn chunk(&self, index: usize) -> Option<&Chunk> {
        self.shelf(index / SHELF)?[index % SHELF].as_deref()
    }

    #[inline]
    pub fn get(&self, serial: u32) -> Option<&Entry> {
        self.chunk(serial as usize / CHUNK)?[serial as usize % CHUNK].as_ref()
    }

    #[inline]
    fn shelf_mut(&mut self, serial: u32) -> &mut Option<Rc<Shelf>> {
        let shelves = Rc::make_mut(self.shelves.get_or_insert_default());
        let index = serial as usize / CHUNK / SHELF;
        if shelves.len() <= index {
            shelves.resize(index + 1, None);
        }
        &mut shelves[index]
    }

    #[inline]
    fn chunk_mut(&mut self, serial: u32) -> &mut Option<Rc<Chunk>> {
        let shelf = Rc::make_mut(self.shelf_mut(serial).get_or_insert_default());
        &mut shelf[serial as usize / CHUNK % SHELF]
    }

    #[inline]
    pub fn place_mut(&mut self, serial: u32) -> &mut Option<Entry> {
        &mut Rc::make_mut(self.chunk_mut(serial).get_or_insert_default())[serial as usize % CHUNK]
    }

    fn toggle(&mut self, serial: u32) {
        self.fingerprint ^=
            (u64::from(serial) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(serial % 61);
    }

    pub fn insert(&mut self, entry: Entry) {
        self.toggle(entry.id.serial);
        let place = self.place_mut(entry.id.serial);
        *place = Some(entry);
    }

    pub fn remove(&mut self, serial: u32) {
        self.toggle(serial);
        *self.place_mut(serial) = None;
        if self.chunk_mut(serial).take_if(|chunk| chunk.iter().all(Option::is_none)).is_some() {
            self.shelf_mut(serial).take_if(|shelf| shelf.iter().all(Option::is_none));
        }
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        let chunks = self.shelves().iter().flatten().flat_map(|shelf| shelf.iter().flatten());
        chunks.flat_map(|chunk| chunk.iter().flatten())
    }

    /// The serial numbers at which the two tables may differ.
    pub fn differences(&self, other: &Heap) -> Vec<u32> {
        let (ours, theirs) = (self.shelves(), other.shelves());
        if std::ptr::eq(ours, theirs) {
            return Vec::new();
        }
        (0..ours.len().max(theirs.len()))
            .filter(|&index| !is_shared(self.shelf(index), other.shelf(index)))
            .flat_map(|index| index * SHELF..(index + 1) * SHELF)
            .filter(|&index| !is_shared(self.chunk(index), other.chunk(index)))
            .flat_map(|index| (index * CHUNK) as u32..((index + 1) * CHUNK) as u32)
            .filter(|&serial| match (self.get(serial), other.get(serial)) {
                (Some(a), Some(b)) => !a.is_same(b),
                (a, b) => a.is_some() || b.is_some(),
            })
            .collect()
    }
}

fn is_shared<T>(ours: Option<&T>, theirs: Option<&T>) -> bool {
    ours.map(std::ptr::from_ref) == theirs.map(std::ptr::from_ref)
}

#[cfg(test)]
mod tests {
    use membound_ir::Align;
    use membound_term::Cond;

    use super::super::{Contents, Object, Storage};
    use super::*;
    use crate::value::{ObjectId, Region, Value};

    fn entry(serial: u32) -> Entry {
        let object = Object::new(Value::int(1), Storage::Stack, Contents::default());
        Entry::new(ObjectId::new(Region::Heap, serial, Align(0), 1), Cond::TRUE, object)
    }

    #[test]
    fn a_copy_differs_just_where_it_was_changed() {
        let edges = [0, 15, 16, 511, 512, 513, 1024, 40_000];
        let mut original = Heap::default();
        edges.iter().step_by(2).for_each(|&serial| original.insert(entry(serial)));
        let (mut copy, mut changed) = (original.clone(), Vec::new());
        for serial in edges {
            match original.get(serial) {
                Some(_) => copy.remove(serial),
                None => copy.insert(entry(serial)),
            }
            changed.push(serial);
            assert_eq!(copy.differences(&original), changed);
            assert_eq!(original.differences(&copy), changed);
        }
        let serials = |heap: &Heap| Vec::from_iter(heap.entries().map(|entry| entry.id.serial));
        assert_eq!(serials(&original), [0, 16, 512, 1024]);
        assert_eq!(serials(&copy), [15, 511, 513, 40_000]);
    }
}
