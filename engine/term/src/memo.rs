//! A cache of bounded size.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Forgets everything when it is full, so it only suits results that can be computed again.
pub(crate) struct Memo<K, V, const CAPACITY: usize = 400_000>(FxHashMap<K, V>);

impl<K, V, const CAPACITY: usize> Default for Memo<K, V, CAPACITY> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<K: Eq + Hash, V: Clone, const CAPACITY: usize> Memo<K, V, CAPACITY> {
    #[inline]
    pub fn get(&self, key: &K) -> Option<V> {
        self.0.get(key).cloned()
    }

    /// Hands `value` back, for use as a function's last expression.
    #[inline]
    pub fn put(&mut self, key: K, value: V) -> V {
        if self.0.len() >= CAPACITY {
            self.0.clear();
        }
        self.0.insert(key, value.clone());
        value
    }

    pub fn remove(&mut self, key: &K) {
        self.0.remove(key);
    }
}
