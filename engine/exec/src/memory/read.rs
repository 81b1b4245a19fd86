//! Reading contents. Nothing here checks bounds; the result of a read outside them is arbitrary.

use std::collections::BTreeSet;
use std::rc::Rc;

use membound_ops::Comparison;
use membound_term::{Array, Cond, Link, Term};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::cells::{Cell, PAGE_BYTES};
use super::contents::{Background, Contents, FILLER, Layer};
use crate::value::{Parts, Value, Values};

/// Up to this many possible offsets, a read is a choice between concrete reads.
pub(super) const FEW_OFFSETS: usize = 64;

/// Of all chains that lead to one offset.
const MOST_LINKS: usize = 1 << 12;

/// A read of so many bytes is taken to be one of lanes.
const VECTOR_BYTES: u32 = 8;

/// Reads under one guard. Layers form a graph, so results are remembered.
pub struct Reader<'a> {
    pub(super) values: &'a mut Values,
    pub(super) guard: Cond,
    seen: FxHashMap<(*const Layer, Term, u32), Value>,
    /// While it is within layers, how many terms there were when they were last counted.
    counted: Option<usize>,
}

impl Contents {
    /// The value of the cell with just this shape, if there is one.
    #[inline]
    pub fn cell(&self, offset: u64, size: u32) -> Option<Value> {
        self.cells.exact(offset, size)
    }

    /// The same, or else a byte of a constant or a zero that no write has covered.
    #[inline(always)]
    pub fn plain_value(&self, offset: u64, size: u32) -> Option<Value> {
        self.cell(offset, size).or_else(|| self.plain_background(offset, size))
    }

    #[inline(never)]
    fn plain_background(&self, offset: u64, size: u32) -> Option<Value> {
        let byte = match &self.background {
            Background::Bytes(bytes) if size == 1 => {
                bytes.get(offset as usize).copied().unwrap_or(0)
            }
            Background::Fill(byte) if size <= 8 && byte.as_int() == Some(0) => 0,
            _ => return None,
        };
        let is_uncovered =
            self.cells.overlapping(offset..offset + u64::from(size)).next().is_none();
        is_uncovered.then_some(Value::int(byte.into()))
    }
}

impl<'a> Reader<'a> {
    #[inline]
    pub fn new(values: &'a mut Values, guard: Cond) -> Reader<'a> {
        Reader { values, guard, seen: FxHashMap::default(), counted: None }
    }

    pub fn read_known(&mut self, contents: &Contents, offset: u64, size: u32) -> Value {
        if let Some(value) = contents.cell(offset, size) {
            return self.values.resolve(value, self.guard);
        }
        let Some(end) = offset.checked_add(size.into()) else { return Value::Undefined };
        let mut pieces: SmallVec<[(Value, u32); 8]> = SmallVec::new();
        let mut at = offset;
        for cell in contents.cells.overlapping(offset..end) {
            if at < cell.offset {
                let gap = (cell.offset - at) as u32;
                pieces.push((self.known_background(&contents.background, at, gap), gap * 8));
            }
            let piece = self.clip(cell, at, end);
            pieces.push((self.values.narrow(piece.value, self.guard), piece.size * 8));
            at = piece.end();
        }
        if at < end {
            let gap = (end - at) as u32;
            pieces.push((self.known_background(&contents.background, at, gap), gap * 8));
        }
        self.values.join_in_memory(&mut pieces, self.guard)
    }

    /// The part of the cell between two offsets.
    #[inline]
    pub(super) fn clip(&mut self, cell: Cell, start: u64, end: u64) -> Cell {
        if start <= cell.offset && cell.end() <= end {
            return cell;
        }
        let offset = cell.offset.max(start);
        let (skipped, size) =
            ((offset - cell.offset) as u32, (cell.end().min(end) - offset) as u32);
        let whole = self.values.resolve(cell.value, self.guard);
        let value = self.values.bytes_of(whole, cell.size, skipped, size, self.guard);
        Cell { offset, size, value }
    }

    /// Cells that cover `len` bytes at `offset`, with those of the background spelled out.
    pub fn cut(&mut self, contents: &Contents, offset: u64, len: u64) -> SmallVec<[Cell; 8]> {
        let (mut cells, mut at, end) = (SmallVec::new(), offset, offset + len);
        for cell in contents.cells.overlapping(offset..end) {
            self.cut_background(&contents.background, at, cell.offset, &mut cells);
            cells.push(self.clip(cell, at, end));
            at = cell.end();
        }
        self.cut_background(&contents.background, at, end, &mut cells);
        cells
    }

    fn cut_background(
        &mut self,
        background: &Background,
        mut at: u64,
        end: u64,
        cells: &mut SmallVec<[Cell; 8]>,
    ) {
        // Aligned words keep any pointers whole.
        let word = u64::from(self.values.target().pointer_width / 8);
        let unit = if background.is_undefined() { PAGE_BYTES } else { word };
        while at < end {
            let size = (unit - at % unit).min(end - at) as u32;
            cells.push(Cell {
                offset: at,
                size,
                value: self.known_background(background, at, size),
            });
            at += u64::from(size);
        }
    }

    pub fn read(&mut self, contents: &Contents, offset: Term, size: u32) -> Value {
        if let Some(offset) = self.values.as_word(offset) {
            return self.read_known(contents, offset, size);
        }
        if let Some(extreme) = self.read_at_position(contents, offset, size, &mut { MOST_LINKS }) {
            return extreme;
        }
        if contents.values().next().is_none() {
            return self.background(&contents.background, offset, size);
        }
        if let Some(few) = self.values.terms().enumerate(offset, self.guard, FEW_OFFSETS) {
            return self.read_each(contents, few, size, None);
        }
        let (low, high, stride) = self.spread(offset);
        let mut starts = BTreeSet::new();
        for cell in contents.cells.overlapping(low..high.saturating_add(size.into())) {
            let first =
                cell.offset.saturating_sub(u64::from(size) - 1).max(low).next_multiple_of(stride);
            starts.extend((first..cell.end().min(high.saturating_add(1))).step_by(stride as usize));
        }
        let starts = self.each_equal(offset, starts);
        let elsewhere = self.background(&contents.background, offset, size);
        self.read_each(contents, starts, size, Some(elsewhere))
    }

    /// Link by link, if the offset is the position of an extreme.
    fn read_at_position(
        &mut self,
        contents: &Contents,
        offset: Term,
        size: u32,
        budget: &mut usize,
    ) -> Option<Value> {
        let mut arms = Vec::new();
        for Link { when, offset, is_by_order } in self.values.terms().links_of_position(offset)? {
            *budget = budget.checked_sub(1)?;
            let terms = self.values.terms();
            let guard = if is_by_order { self.guard } else { terms.and(self.guard, when) };
            let (is_chained, mut reader) =
                (terms.position_in(offset).is_some(), Reader::new(self.values, guard));
            let value = match is_chained {
                _ if guard == Cond::FALSE => continue,
                true => reader.read_at_position(contents, offset, size, budget)?,
                false => reader.read(contents, offset, size),
            };
            arms.push((when, value));
        }
        Some(self.values.choose_among(&arms, size * 8))
    }

    pub(super) fn read_each(
        &mut self,
        contents: &Contents,
        offsets: Vec<(Cond, u64)>,
        size: u32,
        elsewhere: Option<Value>,
    ) -> Value {
        let arms: Vec<(Cond, Value)> =
            offsets.iter().map(|&(when, at)| (when, self.read_known(contents, at, size))).collect();
        let found = self.values.choose_among(&arms, size * 8);
        let Some(elsewhere) = elsewhere else { return found };
        let conds: Vec<Cond> = offsets.iter().map(|&(when, _)| when).collect();
        let any = self.values.any_of(&conds);
        self.values.choose(any, found, elsewhere, size * 8)
    }

    /// The least and greatest values of an offset, and a power of two that divides all.
    pub(super) fn spread(&mut self, offset: Term) -> (u64, u64, u64) {
        let (low, high) = self.values.terms().range(offset, self.guard);
        (low as u64, high as u64, 1 << self.values.terms().trailing_zeros(offset).min(31))
    }

    pub(super) fn each_equal(
        &mut self,
        offset: Term,
        candidates: impl IntoIterator<Item = u64>,
    ) -> Vec<(Cond, u64)> {
        let equal = |at| Some((self.may_be_between(offset, at, at)?, at));
        candidates.into_iter().filter_map(equal).collect()
    }

    /// When the offset is from `first` to `last`, unless the guard rules that out.
    pub(super) fn may_be_between(&mut self, offset: Term, first: u64, last: u64) -> Option<Cond> {
        let (low, high) = (self.values.word(first), self.values.word(last));
        let terms = self.values.terms();
        let when = if first == last {
            terms.compare(Comparison::Eq, offset, low)
        } else {
            let from_low = terms.compare(Comparison::ULe, low, offset);
            let to_high = terms.compare(Comparison::ULe, offset, high);
            terms.and(from_low, to_high)
        };
        terms.intersects(self.guard, when).then_some(when)
    }

    fn known_background(&mut self, background: &Background, offset: u64, size: u32) -> Value {
        match background {
            Background::Fill(byte) => self.repeated(*byte, size),
            Background::Bytes(bytes) => {
                let byte = |index: u64| bytes.get(index as usize).copied().unwrap_or(0);
                let mut pieces: SmallVec<[(Value, u32); 8]> = (offset..offset + u64::from(size))
                    .map(|index| (Value::int(byte(index).into()), 8))
                    .collect();
                self.values.join_in_memory(&mut pieces, self.guard)
            }
            // A long copy at known offsets, as a concrete run makes.
            Background::Layer(layer)
                if let Layer::Overlay { start, len, ref source, from, ref below } = **layer
                    && let [Some(start), Some(len), Some(from)] =
                        [start, len, from].map(|it| self.values.as_word(it))
                    && let (Some(end), Some(past)) =
                        (start.checked_add(len), offset.checked_add(size.into()))
                    && (start <= offset && past <= end || past <= start || end <= offset) =>
            {
                match start <= offset && past <= end {
                    true => self.read_known(source, from.wrapping_add(offset - start), size),
                    false => self.read_known(below, offset, size),
                }
            }
            Background::Arbitrary(_)
            | Background::String(..)
            | Background::Owners(_)
            | Background::Unknown(_)
            | Background::Layer(_) => {
                let offset = self.values.word(offset);
                self.background(background, offset, size)
            }
        }
    }

    fn background(&mut self, background: &Background, offset: Term, size: u32) -> Value {
        match background {
            Background::Fill(byte) => self.repeated(*byte, size),
            Background::Bytes(bytes) => self.table(bytes, offset, size),
            Background::Arbitrary(array) => self.arbitrary(*array, None, offset, size),
            Background::String(array, len) => self.arbitrary(*array, Some(*len), offset, size),
            Background::Owners(register) if size * 8 == self.values.target().pointer_width => {
                let parts = self.values.expand(*register, size * 8);
                self.values.pack(Parts { bits: offset, ..parts })
            }
            Background::Owners(_) => Value::Undefined,
            Background::Unknown(defined) => self.unknown(*defined, offset, size),
            Background::Layer(layer) => self.layer(layer, offset, size),
        }
    }

    fn unknown(&mut self, defined: Term, offset: Term, size: u32) -> Value {
        let (end, defined) =
            (self.advanced(offset, size), self.values.terms().narrow(defined, self.guard));
        let (is_defined, zero) = (!self.below(defined, end), self.values.word(0));
        let any = |reader: &mut Self| {
            let array = reader.values.unknown_array();
            reader.arbitrary(array, None, zero, size)
        };
        self.branch(is_defined, size, any, |_| Value::Undefined)
    }

    pub(super) fn repeated(&mut self, byte: Value, size: u32) -> Value {
        if byte == Value::Undefined {
            return byte;
        }
        let pieces: SmallVec<[(Value, u32); 8]> = (0..size).map(|_| (byte, 8)).collect();
        self.values.join(&pieces, self.guard)
    }

    /// With a `len`, the bytes are those of a string.
    fn arbitrary(&mut self, array: Array, len: Option<Term>, offset: Term, size: u32) -> Value {
        let is_hidden = size >= VECTOR_BYTES && self.values.reading().hides_lanes();
        let mut pieces: SmallVec<[(Value, u32); 8]> = (0..size)
            .map(|index| {
                let at = self.advanced(offset, index);
                let terms = self.values.terms();
                let index = terms.zero_extend(at, 64);
                let mut byte = match is_hidden {
                    true => terms.select_as_one(array, index),
                    false => terms.select(array, index),
                };
                if let Some(len) = len {
                    let [filler, zero] = [FILLER, 0].map(|it| terms.constant(8, it.into()));
                    let is_own = terms.non_zero(byte);
                    let is_inside = terms.compare_under(Comparison::ULt, at, len, self.guard);
                    byte = terms.ite(is_own, byte, filler);
                    byte = terms.ite(is_inside, byte, zero);
                }
                (self.values.plain(byte), 8)
            })
            .collect();
        self.values.join_in_memory(&mut pieces, self.guard)
    }

    fn advanced(&mut self, offset: Term, by: u32) -> Term {
        let by = self.values.word(by.into());
        self.values.terms().add(offset, by)
    }

    fn layer(&mut self, layer: &Rc<Layer>, offset: Term, size: u32) -> Value {
        let key = (Rc::as_ptr(layer), offset, size);
        if let Some(&value) = self.seen.get(&key) {
            return value;
        }
        let is_outermost = self.counted.is_none();
        self.count_terms();
        let value = match &**layer {
            _ if self.values.reading().has_overrun() => Value::Undefined,
            Layer::Choice { cond, then, otherwise } => self.branch(
                *cond,
                size,
                |reader| reader.background(then, offset, size),
                |reader| reader.background(otherwise, offset, size),
            ),
            Layer::Overlay { start, len, source, from, below } => {
                let [start, len, from] =
                    [*start, *len, *from].map(|term| self.values.terms().narrow(term, self.guard));
                match self.inside(start, len, offset, size) {
                    Some(inside) => {
                        let relative = self.values.terms().sub(offset, start);
                        let at = self.values.terms().add(from, relative);
                        self.branch(
                            inside,
                            size,
                            |reader| reader.read(source, at, size),
                            |reader| reader.read(below, offset, size),
                        )
                    }
                    None => {
                        let half = size.next_power_of_two() / 2;
                        let middle = self.advanced(offset, half);
                        let first = (self.layer(layer, offset, half), half * 8);
                        let second = (self.layer(layer, middle, size - half), (size - half) * 8);
                        self.values.join_in_memory(&mut [first, second], self.guard)
                    }
                }
            }
        };
        self.count_terms();
        self.counted.take_if(|_| is_outermost);
        self.seen.insert(key, value);
        value
    }

    fn count_terms(&mut self) {
        let now = self.values.terms_ref().size();
        let earlier = self.counted.replace(now).unwrap_or(now);
        self.values.reading().count(now.saturating_sub(earlier));
    }

    /// When the read lies within the range, or `None` if it may straddle one of its ends.
    fn inside(&mut self, start: Term, len: Term, offset: Term, size: u32) -> Option<Cond> {
        let relative = self.values.terms().sub(offset, start);
        let first = self.below(relative, len);
        let aligned =
            |term: Term| self.values.terms_ref().trailing_zeros(term) >= size.trailing_zeros();
        if size.is_power_of_two() && aligned(relative) && aligned(len) {
            return Some(first);
        }
        for index in 1..size {
            let next = self.advanced(relative, index);
            let next = self.below(next, len);
            let terms = self.values.terms();
            let (only_first, only_next) = (terms.and(first, !next), terms.and(!first, next));
            if terms.intersects(self.guard, only_first) || terms.intersects(self.guard, only_next) {
                return None;
            }
        }
        Some(first)
    }

    fn below(&mut self, a: Term, b: Term) -> Cond {
        self.values.terms().compare_under(Comparison::ULt, a, b, self.guard)
    }

    fn branch(
        &mut self,
        cond: Cond,
        size: u32,
        then: impl FnOnce(&mut Self) -> Value,
        otherwise: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        if !self.values.terms().intersects(self.guard, !cond) {
            return then(self);
        }
        if !self.values.terms().intersects(self.guard, cond) {
            return otherwise(self);
        }
        let (then, otherwise) = (then(self), otherwise(self));
        self.values.choose(cond, then, otherwise, size * 8)
    }
}
