//! The heap blocks of one state, as a persistent table indexed by serial number.

use std::rc::Rc;

use super::Entry;

const CHUNK: usize = 16;

type Chunk = [Option<Entry>; CHUNK];

#[derive(Clone, Default)]
pub struct Heap {
    chunks: Option<Rc<Vec<Option<Rc<Chunk>>>>>,
    /// A hash of which blocks were made and not removed, leaving merges aside.
    pub fingerprint: u64,
}

impl Heap {
    fn chunks(&self) -> &[Option<Rc<Chunk>>] {
        self.chunks.as_ref().map_or(&[], |chunks| &chunks[..])
    }

    #[inline]
    pub fn get(&self, serial: u32) -> Option<&Entry> {
        self.chunks().get(serial as usize / CHUNK)?.as_ref()?[serial as usize % CHUNK].as_ref()
    }

    #[inline]
    fn chunk_mut(&mut self, serial: u32) -> &mut Option<Rc<Chunk>> {
        let (chunks, index) =
            (Rc::make_mut(self.chunks.get_or_insert_default()), serial as usize / CHUNK);
        if chunks.len() <= index {
            chunks.resize(index + 1, None);
        }
        &mut chunks[index]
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
        self.chunk_mut(serial).take_if(|chunk| chunk.iter().all(Option::is_none));
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.chunks().iter().flatten().flat_map(|chunk| chunk.iter().flatten())
    }

    /// The serial numbers at which the two tables may differ.
    pub fn differences(&self, other: &Heap) -> Vec<u32> {
        let (ours, theirs) = (self.chunks(), other.chunks());
        if std::ptr::eq(ours, theirs) {
            return Vec::new();
        }
        let identity = |chunks: &[Option<Rc<Chunk>>], index: usize| {
            chunks.get(index)?.as_ref().map(Rc::as_ptr)
        };
        (0..ours.len().max(theirs.len()))
            .filter(|&index| identity(ours, index) != identity(theirs, index))
            .flat_map(|index| (index * CHUNK) as u32..((index + 1) * CHUNK) as u32)
            .filter(|&serial| match (self.get(serial), other.get(serial)) {
                (Some(a), Some(b)) => a.live != b.live || !Rc::ptr_eq(&a.object, &b.object),
                (a, b) => a.is_some() || b.is_some(),
            })
            .collect()
    }
}
