//! A buffer whose words point to blocks. Those in a row are kept, and all else in it is undefined.

use std::rc::Rc;

use membound_ops::{BinaryOp, Comparison};
use membound_term::{Cond, Term};

use super::{Hitch, Read, Reader};
use crate::access::Row;
use crate::diagnosis::Obstacle;
use crate::machine::is_not_covered;
use crate::memory::{self, Contents};
use crate::shapes::graph::{Body, Item, Owners};
use crate::value::{ObjectId, Parts, Pointee, Region, Value};

/// A word and the block that it points to.
type Filler = (Term, Pointee);

impl Reader<'_, '_> {
    pub(super) fn row_in(&mut self, contents: &Contents, size: Term) -> Read<Body> {
        let (mut positions, objects) = contents.pointer_places(self.gate.cx().values());
        let row = objects.into_iter().find_map(|it| Some((it, self.gate.row(it)?)));
        let mut holes = Vec::from_iter(row.iter().flat_map(|it| it.1.taken()).map(|it| it.0));
        positions.extend(&holes);
        let (mut fillers, mut kept) =
            (self.fillers(contents, positions, row.as_ref())?, Vec::new());
        if let Some((register, row)) = &row {
            self.require_in_place(contents, *register, row)?;
        }
        let first = fillers.first().map(|it| [it.0; 2]);
        let Some([mut start, mut end]) = row.as_ref().map(|it| it.1.range()).or(first) else {
            return Ok(Body::Buffer { size, defined: self.gate.cx().word(0) });
        };
        for hole in std::mem::take(&mut holes) {
            match self.index_of(fillers.iter().map(|it| it.0), hole)? {
                Some(index) => kept.push(fillers.remove(index).1),
                None => holes.push(hole),
            }
        }
        // What was taken and is gone must be at an end, and so must what was added.
        loop {
            let (before, second, last, past) =
                (self.step(start, -1), self.step(start, 1), self.step(end, -1), self.step(end, 1));
            if let Some(index) = self.index_of(holes.iter().copied(), start)? {
                (_, start) = (holes.remove(index), second);
            } else if let Some(index) = self.index_of(holes.iter().copied(), last)? {
                (_, end) = (holes.remove(index), last);
            } else if !holes.is_empty() {
                return Err(Obstacle::HidesPointer.into());
            } else if let Some(index) = self.index_of(fillers.iter().map(|it| it.0), end)? {
                (_, end) = (kept.push(fillers.remove(index).1), past);
            } else if let Some(index) = self.index_of(fillers.iter().map(|it| it.0), before)? {
                (_, start) = (kept.push(fillers.remove(index).1), before);
            } else {
                break;
            }
        }
        // Either end may have moved last, so an empty row would spoil what is known of both.
        if self.index_of([start].into_iter(), end)?.is_some() {
            return Ok(Body::Buffer { size, defined: self.gate.cx().word(0) });
        }
        let loose = kept.into_iter().map(|it| self.item_for(it)).collect::<Read<Vec<Item>>>()?;
        let [first, past] = [self.in_words(start)?, self.in_words(end)?];
        Ok(Body::Row(Owners {
            size,
            first,
            past,
            form: row.map(|it| Rc::new(it.1.word_form())),
            loose,
        }))
    }

    /// Those at the positions that lead to live blocks, with no position twice.
    fn fillers(
        &mut self,
        contents: &Contents,
        positions: Vec<Term>,
        row: Option<&(ObjectId, Row)>,
    ) -> Read<Vec<Filler>> {
        let mut fillers: Vec<Filler> = Vec::new();
        for position in positions {
            let word = self.word_at(contents, position);
            let Some(mut pointee) = self.pointee(word)? else { continue };
            if let Some((_, row)) = row.filter(|it| it.0 == pointee.object) {
                let Some(index) =
                    self.index_of(row.taken().iter().map(|it| it.0), pointee.offset)?
                else {
                    continue;
                };
                pointee = self.pointee(row.taken()[index].1)?.expect("it points to a block");
            }
            let is_block = pointee.object.region == Region::Heap && self.is_live(pointee.object)?;
            if is_block && self.index_of(fillers.iter().map(|it| it.0), position)?.is_none() {
                fillers.push((position, pointee));
            }
        }
        Ok(fillers)
    }

    /// Every pointer of the row that has not been loaded is still where it was, and in no other buffer.
    fn require_in_place(&mut self, contents: &Contents, register: ObjectId, row: &Row) -> Read<()> {
        let cx = self.gate.cx();
        let (width, guard) = (cx.pointer_width(), cx.guard());
        let (index, word) = (cx.terms().variable(width), cx.word((width / 8).into()));
        let (provenance, terms) = (Some(cx.values().provenance(register)), cx.terms());
        let [start, end] = row.range();
        let distance = terms.binary(BinaryOp::Mul, index, word);
        let (position, len) = (terms.add(start, distance), terms.sub(end, start));
        let mut runs = terms.compare(Comparison::ULt, distance, len);
        for &(taken, _) in row.taken() {
            let is_other = terms.compare(Comparison::Ne, position, taken);
            runs = terms.and(runs, is_other);
        }
        let runs = terms.and(guard, runs);
        let actual = memory::Reader::new(cx.values(), runs).read(contents, position, width / 8);
        let expected = cx.pack(Parts { provenance, ..Parts::plain(position) });
        let differs = is_not_covered(cx, runs, expected, actual, width);
        if self.debts.contains(&row.debt()) || cx.is_possible_now(differs).map_err(Hitch::Stop)? {
            return Err(Obstacle::HidesPointer.into());
        }
        self.debts.push(row.debt());
        Ok(())
    }

    fn word_at(&mut self, contents: &Contents, position: Term) -> Value {
        let cx = self.gate.cx();
        let (guard, size) = (cx.guard(), cx.pointer_width() / 8);
        memory::Reader::new(cx.values(), guard).read(contents, position, size)
    }

    /// None if it is not all defined.
    fn pointee(&mut self, value: Value) -> Read<Option<Pointee>> {
        let cx = self.gate.cx();
        let parts = cx.expand(value, cx.pointer_width());
        self.only_pointee(parts)
    }

    fn index_of(
        &mut self,
        positions: impl Iterator<Item = Term>,
        wanted: Term,
    ) -> Read<Option<usize>> {
        for (index, position) in positions.enumerate() {
            let are_equal = self.gate.cx().terms().compare(Comparison::Eq, position, wanted);
            if self.holds(are_equal)? {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    fn step(&mut self, position: Term, words: i64) -> Term {
        let cx = self.gate.cx();
        let bytes = cx.word(words.unsigned_abs() * u64::from(cx.pointer_width() / 8));
        if words < 0 { cx.terms().sub(position, bytes) } else { cx.terms().add(position, bytes) }
    }

    fn in_words(&mut self, position: Term) -> Read<Term> {
        let cx = self.gate.cx();
        let shift = (cx.pointer_width() / 8).ilog2();
        let (by, low_bits) = (cx.word(shift.into()), cx.terms().extract(position, 0, shift));
        let (words, is_askew): (Term, Cond) =
            (cx.terms().binary(BinaryOp::LShr, position, by), cx.terms().non_zero(low_bits));
        if self.holds(is_askew)? { Err(Obstacle::HidesPointer.into()) } else { Ok(words) }
    }
}
