//! Reading constant bytes at an offset that is not known.

use std::sync::Arc;

use membound_term::{Table, Term};
use smallvec::SmallVec;

use super::contents::Background;
use super::read::{FEW_OFFSETS, Reader};
use crate::value::Value;

/// A table with more runs of equal entries than this is read as one term.
const MOST_RUNS: usize = 1024;

impl Reader<'_> {
    pub(super) fn table(&mut self, bytes: &Arc<[u8]>, offset: Term, size: u32) -> Value {
        let (len, contents) = (bytes.len() as u64, Background::Bytes(bytes.clone()).into());
        if let Some(few) = self.values.terms().enumerate(offset, self.guard, FEW_OFFSETS) {
            return self.read_each(&contents, few, size, None);
        }
        let (low, high, stride) = self.spread(offset);
        let starts = low.min(len).next_multiple_of(stride)..len.min(high.saturating_add(1));
        let entry = |at: u64| &bytes[at as usize..len.min(at + u64::from(size)) as usize];
        // Tables that classify characters are long runs of one value, and a run takes one test.
        let mut runs: Vec<(u64, u64)> = Vec::new();
        for at in starts.step_by(stride as usize) {
            match runs.last_mut() {
                Some((first, last)) if entry(*first) == entry(at) => *last = at,
                _ => runs.push((at, at)),
            }
            if runs.len() > MOST_RUNS {
                return self.look_up(bytes, offset, size);
            }
        }
        let runs = (runs.into_iter())
            .filter_map(|(first, last)| Some((self.may_be_between(offset, first, last)?, first)))
            .collect();
        let zero = (high >= len).then(|| self.repeated(Value::int(0), size));
        self.read_each(&contents, runs, size, zero)
    }

    /// Each byte is one term, which knows only the part of the table that it may come from.
    fn look_up(&mut self, bytes: &Arc<[u8]>, offset: Term, size: u32) -> Value {
        let ((low, high, _), len) = (self.spread(offset), bytes.len() as u64);
        let (first, terms) = (self.values.word(low), self.values.terms());
        let distance = terms.sub(offset, first);
        let index = terms.extract(distance, 0, (high - low).max(1).ilog2() + 1);
        let mut pieces: SmallVec<[(Value, u32); 8]> = (0..u64::from(size))
            .map(|skipped| {
                let [start, end] = [low, high.saturating_add(1)]
                    .map(|at| len.min(at.saturating_add(skipped)) as usize);
                let byte =
                    self.values.terms().lookup(&Table::new(bytes.clone(), start..end), index);
                (self.values.plain(byte), 8)
            })
            .collect();
        self.values.join_in_memory(&mut pieces, self.guard)
    }
}
