//! Disjoint sets of indices.

pub struct Sets(Vec<usize>);

impl Sets {
    pub fn singletons(count: usize) -> Sets {
        Sets((0..count).collect())
    }

    /// The least index of its set.
    pub fn find(&mut self, mut index: usize) -> usize {
        while self.0[index] != index {
            self.0[index] = self.0[self.0[index]];
            index = self.0[index];
        }
        index
    }

    /// Tells whether they were in different sets.
    pub fn unite(&mut self, a: usize, b: usize) -> bool {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b)] = a.min(b);
        a != b
    }
}
