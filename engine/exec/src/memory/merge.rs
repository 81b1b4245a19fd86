//! Merging the values and contents of two states whose guards are disjoint.

use std::rc::Rc;

use membound_term::{Cond, Term};

use super::Object;
use super::cells::Cell;
use super::contents::{Background, Contents, Layer};
use super::read::Reader;
use super::write::Writer;
use crate::value::{Tags, Value, Values};

/// When the values of two cells are merged.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Timing {
    AtOnce,
    WhenRead,
}

pub struct Merger<'a> {
    values: &'a mut Values,
    ours: Cond,
    theirs: Cond,
    /// Made when two values first differ.
    separator: Option<Cond>,
    timing: Timing,
}

impl<'a> Merger<'a> {
    pub fn new(values: &'a mut Values, ours: Cond, theirs: Cond, timing: Timing) -> Merger<'a> {
        Merger { values, ours, theirs, separator: None, timing }
    }

    /// Holds on our side and not on theirs.
    fn separator(&mut self) -> Cond {
        *self.separator.get_or_insert_with(|| self.values.terms().separator(self.ours, self.theirs))
    }

    pub fn guard(&mut self) -> Cond {
        self.values.terms().or(self.ours, self.theirs)
    }

    pub fn tags(&self) -> &Tags {
        self.values.tags()
    }

    pub fn value(&mut self, ours: Value, theirs: Value, width: u32) -> Value {
        if ours == theirs {
            return ours;
        }
        self.values.merge([(self.ours, ours), (self.theirs, theirs)], width, &mut self.separator)
    }

    fn cell(&mut self, ours: &Contents, theirs: &Contents, offset: u64, size: u32) -> Value {
        let sides = [(self.ours, ours), (self.theirs, theirs)].map(|(guard, contents)| {
            let read = || Reader::new(self.values, guard).read_known(contents, offset, size);
            (guard, contents.cell(offset, size).unwrap_or_else(read))
        });
        match sides.map(|side| side.1) {
            [ours, theirs] if self.timing == Timing::WhenRead && ours != theirs => {
                self.values.defer(sides, size * 8)
            }
            [ours, theirs] => self.value(ours, theirs, size * 8),
        }
    }

    pub fn cond(&mut self, ours: Cond, theirs: Cond) -> Cond {
        if ours == theirs {
            return ours;
        }
        let (separator, terms) = (self.separator(), self.values.terms());
        let (ours, theirs) = (terms.and(separator, ours), terms.and(!separator, theirs));
        terms.or(ours, theirs)
    }

    pub fn bytes_in_use(&mut self, ours: &Object, theirs: &Object) -> Term {
        let width = self.values.target().pointer_width;
        let [ours, theirs] = [ours, theirs].map(|object| object.bytes_in_use(self.values));
        let merged = self.value(ours, theirs, width);
        self.values.expand(merged, width).bits
    }

    /// For an object of this size that one side has forgotten.
    pub fn unknown(&mut self, ours: &Contents, theirs: &Contents, size: Value) -> Option<Contents> {
        ours.as_unknown().or(theirs.as_unknown())?;
        let width = self.values.target().pointer_width;
        let size = self.values.expand(size, width).bits;
        let (ours, theirs) =
            (ours.forgotten(self.values, size)?, theirs.forgotten(self.values, size)?);
        let prefix = self.value(self.values.plain(ours), self.values.plain(theirs), width);
        Some(Background::Unknown(self.values.expand(prefix, width).bits).into())
    }

    pub fn contents(&mut self, ours: &mut Contents, theirs: &Contents) {
        let (our_cells, their_cells) = ours.cells.unshared(&theirs.cells);
        let (mut left, mut right) = (&our_cells[..], &their_cells[..]);
        let mut merged = Vec::new();
        let mut at = 0;
        loop {
            for cells in [&mut left, &mut right] {
                while cells.first().is_some_and(|cell| cell.end() <= at) {
                    *cells = &cells[1..];
                }
            }
            let Some((offset, end)) = next_shape(at, [left.first(), right.first()]) else { break };
            at = end;
            if left.first() != right.first() {
                let size = (end - offset) as u32;
                merged.push(Cell { offset, size, value: self.cell(ours, theirs, offset, size) });
            }
        }
        let guard = self.guard();
        let mut writer =
            Writer { values: self.values, guard, contents: ours, size: Value::Undefined };
        for cell in merged {
            writer.put(cell);
        }
        if !ours.background.is_same(&theirs.background) {
            ours.background = Background::Layer(Rc::new(Layer::Choice {
                cond: self.separator(),
                then: std::mem::take(&mut ours.background),
                otherwise: theirs.background.clone(),
            }));
        }
    }
}

/// The next merged cell from `at` on. It takes the larger shape, which keeps pointers whole, unless
/// that is a known number's, which costs nothing to cut.
fn next_shape(at: u64, cells: [Option<&Cell>; 2]) -> Option<(u64, u64)> {
    let is_number = |cell: &&Cell| cell.value.as_int().is_some();
    let cells = cells.into_iter().flatten();
    let start = cells.clone().map(|cell| cell.offset.max(at)).min()?;
    let shaped =
        cells.clone().filter(|cell| cell.offset <= start && cell.value != Value::Undefined);
    let (numbers, others) = (shaped.clone().filter(is_number), shaped.filter(|it| !is_number(it)));
    let end = others.map(Cell::end).max().or(numbers.map(Cell::end).min()).or_else(|| {
        // Only undefined bytes start here. They go on to the next boundary, a word at a time.
        let boundaries =
            cells.map(|cell| if cell.offset > start { cell.offset } else { cell.end() });
        boundaries.chain([(start + 1).next_multiple_of(8)]).min()
    })?;
    Some((start, end))
}
