//! Writing contents. The caller has checked the bounds, so runs outside them may end up anywhere.

use std::rc::Rc;

use membound_ops::Comparison;
use membound_term::{Cond, Term};

use super::cells::Cell;
use super::contents::{Background, Contents, Layer};
use super::object::Object;
use super::read::Reader;
use crate::value::{Value, Values};

/// Up to this many possible offsets or lengths, a write is a conditional write for each.
const FEW_CASES: usize = 64;
const FEW_COMPUTED: usize = 8;

/// Up to this length, a copy spells out the source's background as cells.
pub const SHORT_COPY: u64 = 512;

/// Writes to one object under one guard.
pub struct Writer<'a> {
    pub(super) values: &'a mut Values,
    pub(super) guard: Cond,
    pub(super) contents: &'a mut Contents,
    /// The size of the object.
    pub(super) size: Value,
}

/// A snapshot to copy from, so that overlapping ranges need no care.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub contents: &'a Contents,
    pub offset: Term,
}

impl<'a> Writer<'a> {
    #[inline]
    pub fn new(values: &'a mut Values, guard: Cond, object: &'a mut Object) -> Writer<'a> {
        Writer { values, guard, contents: &mut object.contents, size: object.size }
    }

    /// Gives all of the object other contents.
    pub fn replace(&mut self, contents: Contents) {
        *self.contents = contents;
    }

    fn reader(&mut self) -> Reader<'_> {
        Reader::new(self.values, self.guard)
    }

    #[inline]
    pub fn put(&mut self, cell: Cell) {
        if !self.contents.cells.try_put(cell) {
            self.clear(cell.offset, cell.end());
            self.contents.cells.insert(cell);
        }
    }

    /// Uncovers the background between two offsets.
    fn clear(&mut self, start: u64, end: u64) {
        for cell in self.contents.cells.remove(start..end) {
            if cell.offset < start {
                let kept = self.reader().clip(cell, cell.offset, start);
                self.contents.cells.insert(kept);
            }
            if cell.end() > end {
                let kept = self.reader().clip(cell, end, cell.end());
                self.contents.cells.insert(kept);
            }
        }
    }

    fn put_when(&mut self, when: Cond, cell: Cell) {
        if when == Cond::TRUE {
            return self.put(cell);
        }
        // Undefined bytes have no shape of their own, so what is there keeps its shape.
        let mut reader = Reader::new(self.values, self.guard);
        let before = if cell.value == Value::Undefined {
            reader.cut(self.contents, cell.offset, cell.size.into())
        } else {
            let value = reader.read_known(self.contents, cell.offset, cell.size);
            smallvec::smallvec![Cell { value, ..cell }]
        };
        for old in before {
            let value = self.values.choose(when, cell.value, old.value, old.size * 8);
            if value != old.value {
                self.put(Cell { value, ..old });
            }
        }
    }

    pub fn store(&mut self, when: Cond, offset: Term, size: u32, value: Value) {
        let Some(offsets) = self.few_values(when, offset, size.into()) else {
            let mut contents = Contents::default();
            contents.cells.insert(Cell { offset: 0, size, value });
            let (zero, len) = (self.values.word(0), self.values.word(size.into()));
            return self.overlay(when, offset, &Source { contents: &contents, offset: zero }, len);
        };
        for (when, offset) in offsets {
            self.put_when(when, Cell { offset, size, value });
        }
    }

    fn largest_size(&mut self) -> u64 {
        match self.size {
            Value::Plain(size) => self.values.terms().range(size, self.guard).1 as u64,
            size => size.as_int().unwrap_or(0),
        }
    }

    /// A condition for each value is cheap only if the term is a choice between them already.
    fn enumerate(&mut self, term: Term, guard: Cond) -> Option<Vec<(Cond, u64)>> {
        let limit =
            if self.values.terms().is_constant_set(term) { FEW_CASES } else { FEW_COMPUTED };
        self.values.terms().enumerate(term, guard, limit)
    }

    /// The values of `term` that leave `spare` bytes of the object, each within `when`.
    fn few_values(&mut self, when: Cond, term: Term, spare: u64) -> Option<Vec<(Cond, u64)>> {
        let Some(last) = self.largest_size().checked_sub(spare) else { return Some(Vec::new()) };
        let guard = self.values.terms().and(self.guard, when);
        let mut cases = self.enumerate(term, guard)?;
        cases.retain(|&(_, value)| value <= last);
        Some(
            cases
                .into_iter()
                .map(|(cond, value)| (self.values.terms().and(when, cond), value))
                .collect(),
        )
    }

    /// Puts cells from [`Reader::cut`] at `to`.
    pub fn paste(&mut self, to: u64, cells: &[Cell]) {
        let (Some(first), Some(last)) = (cells.first(), cells.last()) else { return };
        let moved = |cell: &Cell| Cell { offset: to + (cell.offset - first.offset), ..*cell };
        // Mostly the target is new, or has had a value of the same type.
        let is_whole = cells.iter().all(|cell| cell.value != Value::Undefined);
        if is_whole && cells.iter().all(|cell| self.contents.cells.try_put(moved(cell))) {
            return;
        }
        self.clear(to, to + (last.end() - first.offset));
        let undefined_shows = self.contents.background.is_undefined();
        for cell in cells {
            if !(undefined_shows && cell.value == Value::Undefined) {
                self.contents.cells.insert(moved(cell));
            }
        }
    }

    pub fn copy(&mut self, when: Cond, to: Term, source: &Source, len: Term) {
        let known = [to, source.offset, len].map(|term| self.values.as_word(term));
        if let (Cond::TRUE, [Some(to), Some(from), Some(len)]) = (when, known) {
            return self.copy_known(to, source.contents, from, len);
        }
        if self.copy_case_by_case(when, to, source, len).is_none() {
            self.overlay(when, to, source, len);
        }
    }

    fn copy_known(&mut self, to: u64, source: &Contents, from: u64, len: u64) {
        if len == 0 || to.checked_add(len).is_none() || from.checked_add(len).is_none() {
            return;
        }
        if len <= SHORT_COPY {
            let cells = self.reader().cut(source, from, len);
            return self.paste(to, &cells);
        }
        self.clear(to, to + len);
        let is_whole = to == 0 && self.size.as_int() == Some(len);
        let lines_up = to == from || matches!(source.background, Background::Fill(_));
        if lines_up && (is_whole || source.background.is_same(&self.contents.background)) {
            self.contents.background = source.background.clone();
        } else {
            let below = std::mem::take(&mut self.contents.background);
            self.contents.background = Background::Layer(Rc::new(Layer::Overlay {
                start: self.values.word(to),
                len: self.values.word(len),
                source: source.background.clone().into(),
                from: self.values.word(from),
                below: if is_whole { Contents::default() } else { below.into() },
            }));
        }
        for cell in source.cells.overlapping(from..from + len) {
            let cell = self.reader().clip(cell, from, from + len);
            self.contents.cells.insert(Cell { offset: to + (cell.offset - from), ..cell });
        }
    }

    /// Writes nothing unless the offsets and the length have few values, and the length is short.
    fn copy_case_by_case(
        &mut self,
        when: Cond,
        to: Term,
        source: &Source,
        len: Term,
    ) -> Option<()> {
        let mut segments = Vec::new();
        let mut placements = 0;
        for (when, to) in self.few_values(when, to, 1)? {
            let guard = self.values.terms().and(self.guard, when);
            for (cond, from) in self.enumerate(source.offset, guard)? {
                placements += 1;
                let when = self.values.terms().and(when, cond);
                let mut done = 0;
                // Each stretch between two possible lengths is written once.
                for (_, end) in self.few_values(when, len, to)? {
                    if end > SHORT_COPY || placements > 4 * FEW_CASES {
                        return None;
                    }
                    if end > done && from.checked_add(end).is_some() {
                        segments.push((when, to, from, done..end));
                        done = end;
                    }
                }
            }
        }
        for (when, to, from, stretch) in segments {
            let (end, within) =
                (self.values.word(stretch.end), self.values.terms().and(self.guard, when));
            let reached = self.values.terms().compare_under(Comparison::ULe, end, len, within);
            let when = self.values.terms().and(when, reached);
            let within = self.values.terms().and(within, reached);
            let when = if within == self.guard { Cond::TRUE } else { when };
            let mut reader = Reader::new(self.values, within);
            for cell in
                reader.cut(source.contents, from + stretch.start, stretch.end - stretch.start)
            {
                let value = self.values.narrow(cell.value, within);
                self.put_when(
                    when,
                    Cell { offset: to + (cell.offset - from), size: cell.size, value },
                );
            }
        }
        Some(())
    }

    /// Writes as one layer, whatever is known of the offsets.
    pub fn overlay(&mut self, when: Cond, start: Term, source: &Source, len: Term) {
        let zero = self.values.word(0);
        let len = self.values.terms().ite(when, len, zero);
        if start == zero && source.offset == zero && self.values.plain(len) == self.size {
            *self.contents = source.contents.clone();
            return;
        }
        let (below, from) = (std::mem::take(self.contents), source.offset);
        let layer = Layer::Overlay { start, len, source: source.contents.clone(), from, below };
        self.contents.background = Background::Layer(Rc::new(layer));
    }
}
