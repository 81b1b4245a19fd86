//! Any number of pointers in a row, each to a block of its own, as in a vector of boxes.
//!
//! The bytes are a [`Background::Owners`], and so move as any others do. Reading a word of them gives a
//! pointer into the row's *register*, at the word's position. Loading that makes the block.

use std::rc::Rc;

use membound_ir::Align;
use membound_ir::protocol::Allocator;
use membound_ops::{BinaryOp, Comparison};
use membound_term::{Cond, Term};

use super::{Form, Word};
use crate::access::Gate;
use crate::context::{State, Step};
use crate::diagnosis::Gap;
use crate::memory::{Background, Contents, Source, Storage};
use crate::value::{ObjectId, Pointee, Value};

/// What one state knows of a row. Positions are in bytes.
#[derive(Clone)]
pub struct Row {
    pub(super) start: Term,
    pub(super) end: Term,
    /// That of each block, and the offset in it that is pointed to.
    pub(super) form: Rc<Form>,
    pub(super) offset: u64,
    /// The pointers that have been loaded, at distinct positions.
    pub(super) taken: Vec<(Term, Value)>,
    /// A block that is live while some have not been, so that losing those is a leak.
    pub(super) debt: ObjectId,
}

impl Row {
    pub fn range(&self) -> [Term; 2] {
        [self.start, self.end]
    }

    /// That of each of its words.
    pub fn word_form(&self) -> Form {
        Form::pointer(self.form.clone(), self.offset)
    }

    pub fn taken(&self) -> &[(Term, Value)] {
        &self.taken
    }

    pub fn debt(&self) -> ObjectId {
        self.debt
    }
}

impl Gate<'_> {
    /// Has the words of `buffer` from `first` up to `past` hold such pointers.
    pub fn lay_row(
        &mut self,
        buffer: ObjectId,
        [first, past]: [Term; 2],
        word_form: &Form,
    ) -> Step {
        let Word::Owned { offset, form, .. } = word_form.words[0].clone() else {
            unreachable!("it is that of a pointer")
        };
        self.monitors.folds().note_resized(buffer);
        self.lay_record(buffer, Vec::new());
        let (word, none) = (self.cx.word((self.cx.pointer_width() / 8).into()), Value::int(0));
        let register =
            self.new_object(Value::int(8), Align(0), Storage::Heap(Allocator::System))?;
        let debt = self.new_object(none, Align(0), Storage::Heap(form.block.allocator))?;
        let [start, end] = [first, past].map(|it| self.cx.terms().binary(BinaryOp::Mul, it, word));
        self.monitors.folds().registers.insert(register);
        self.set_row(register, Row { start, end, form, offset, taken: Vec::new(), debt });
        let contents = Contents::from(Background::Owners(Value::pointer(register, 0)));
        let len = self.cx.terms().sub(end, start);
        self.cx.writer(buffer).overlay(
            Cond::TRUE,
            start,
            &Source { contents: &contents, offset: start },
            len,
        );
        Ok(())
    }

    fn set_row(&mut self, register: ObjectId, row: Row) {
        let taken = self.cx.word(row.taken.len() as u64 * u64::from(self.cx.pointer_width() / 8));
        let len = self.cx.terms().sub(row.end, row.start);
        let is_owed = self.cx.terms().compare(Comparison::Ne, len, taken);
        self.cx.entry_mut(row.debt).0.set_live(is_owed);
        let rows = &mut self.monitors.folds().rows;
        rows.push(row);
        let number = Value::int(rows.len() as u64 - 1);
        self.put_words(register, [number]);
    }

    /// As it is in the current state. None if the object is no register.
    pub fn row(&mut self, register: ObjectId) -> Option<Row> {
        let (size, folds) = (self.cx.pointer_width() / 8, self.monitors.folds());
        let entry =
            self.cx.memory().get(register).filter(|_| folds.registers.contains(&register))?;
        Some(folds.rows[entry.object().contents().cell(0, size)?.as_int()? as usize].clone())
    }

    /// Adds the states in which the word at that place has been loaded, each with its pointer. The current state
    /// keeps its runs.
    pub(super) fn take_from_row(
        &mut self,
        mut row: Row,
        place: Pointee,
        states: &mut Vec<(State, Value)>,
    ) -> Step {
        let mut is_new = place.when;
        for &(position, value) in &row.taken {
            let is_same = self.cx.terms().compare(Comparison::Eq, position, place.offset);
            let runs = self.cx.terms().and(is_new, is_same);
            states.extend(self.cx.copy_where(runs).map(|state| (state, value)));
            is_new = self.cx.terms().and(is_new, !is_same);
        }
        let (word, terms) = (self.cx.pointer_width() / 8, self.cx.terms());
        let (from_start, len) = (terms.sub(place.offset, row.start), terms.sub(row.end, row.start));
        let (is_inside, low_bits) = (
            terms.compare(Comparison::ULt, from_start, len),
            terms.extract(from_start, 0, word.ilog2()),
        );
        let is_askew = terms.non_zero(low_bits);
        let is_stray = terms.or(!is_inside, is_askew);
        let is_stray = terms.and(is_new, is_stray);
        self.cx.give_up_when(is_stray, Gap::HiddenLink)?;
        let Some(state) = self.cx.copy_where(is_new) else { return Ok(()) };
        let rest = self.cx.take_state();
        self.cx.resume(state);
        let pointer = Value::pointer(self.make_owned(&row.form)?, row.offset);
        let unfolded = self.unfold(pointer)?;
        row.taken.push((place.offset, pointer));
        for (state, pointer) in unfolded {
            row.taken.last_mut().expect("it was just added").1 = pointer;
            self.cx.resume(state);
            self.set_row(place.object, row.clone());
            states.push((self.cx.take_state(), pointer));
        }
        self.cx.resume(rest);
        Ok(())
    }
}
