//! A list that only grows, and gives back the memory of stretches that nothing refers to.

const CHUNK: usize = 64;

pub(super) struct Arena<T> {
    /// One that is empty has been given back. Only the last is not full otherwise.
    chunks: Vec<Vec<T>>,
    len: usize,
}

impl<T> Default for Arena<T> {
    fn default() -> Arena<T> {
        Arena { chunks: Vec::new(), len: 0 }
    }
}

impl<T> Arena<T> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> &T {
        &self.chunks[index / CHUNK][index % CHUNK]
    }

    #[inline(always)]
    pub fn get_mut(&mut self, index: usize) -> &mut T {
        &mut self.chunks[index / CHUNK][index % CHUNK]
    }

    pub fn has(&self, index: usize) -> bool {
        !self.chunks[index / CHUNK].is_empty()
    }

    #[inline(always)]
    pub fn push(&mut self, item: T) {
        if self.len.is_multiple_of(CHUNK) {
            self.chunks.push(Vec::with_capacity(CHUNK));
        }
        self.chunks[self.len / CHUNK].push(item);
        self.len += 1;
    }

    /// May drop the items from `first` on, except those at the indices that are `kept`.
    pub fn keep_only(&mut self, first: usize, kept: impl Iterator<Item = usize>) {
        let (first, end) = (first.div_ceil(CHUNK), self.len / CHUNK);
        let mut is_kept = vec![false; end.saturating_sub(first)];
        for chunk in kept.map(|index| index / CHUNK).filter(|chunk| (first..end).contains(chunk)) {
            is_kept[chunk - first] = true;
        }
        for (chunk, _) in (first..end).zip(is_kept).filter(|(_, is_kept)| !is_kept) {
            self.chunks[chunk] = Vec::new();
        }
    }
}
