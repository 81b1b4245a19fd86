//! Forgetting what a buffer holds, where following that is dear and the program only moves it about.
//!
//! A decoder's output is the usual case: each copy within it reads through all the earlier ones.
//! A pass that forgets has runs that are not real. If it gives neither a proof nor a failure that a
//! replay confirms, the search starts again with the real contents.

use membound_ops::Comparison;
use membound_solver::Work;
use membound_term::{Cond, Node, Part, Term};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Gate;
use crate::context::{Halt, Step};
use crate::ledger::Witness;
use crate::memory::{Background, Contents, Source};
use crate::semantics::Pair;
use crate::value::{ObjectId, Pointee, Value};

/// An object is forgotten once its accesses have taken this much, and a part of the pass that is
/// worth starting that again.
const DEAR: Work = Work::millis(200);
const DEAR_PART: u64 = 16;

/// A pass that has taken less than this follows even a decoder's copies.
const SHORT_PASS: Work = Work::millis(30);

/// The most terms that reads may make between two checkpoints while something can be forgotten.
const DEAR_READ: usize = 200_000;

#[derive(Default)]
pub struct Forgetting {
    /// What the accesses to an object have taken, since it was first written at an unknown offset.
    effort: FxHashMap<ObjectId, Work>,
    /// Parts that depend on no forgotten byte.
    untainted: FxHashSet<Part>,
}

impl Gate<'_> {
    pub(super) fn write_value(&mut self, target: Pointee, size: u32, value: Value) -> Step {
        if self.cx.forgets(target.object) && !self.cx.values().has_provenance(value) {
            let (parts, len) = (self.cx.expand(value, size * 8), self.cx.word(size.into()));
            let is_defined = !self.cx.values().is_flawed(&[parts]);
            if self.write_unknown(target, len, is_defined) {
                return Ok(());
            }
        }
        let start = self.cx.work();
        self.cx.writer(target.object).store(target.when, target.offset, size, value);
        self.charge_write(target, start)
    }

    /// The source has `size` bytes.
    pub(super) fn write_copy(
        &mut self,
        target: Pointee,
        (source, size): (Source, Term),
        len: Term,
    ) -> Step {
        let guard = self.cx.guard();
        if self.cx.forgets(target.object)
            && let Some(prefix) = source.contents.forgotten(self.cx.values(), size)
        {
            let terms = self.cx.terms();
            let (prefix, end) = (terms.narrow(prefix, guard), terms.add(source.offset, len));
            let is_defined = terms.compare_under(Comparison::ULe, end, prefix, guard);
            if self.write_unknown(target, len, is_defined) {
                return Ok(());
            }
        }
        let start = self.cx.work();
        match source.contents.as_unknown() {
            // Where they come from need not be taken case by case.
            Some(prefix) => {
                let rest = self.unknown_from(source.offset, len, prefix);
                let source = Source { contents: &rest, offset: self.cx.word(0) };
                self.cx.writer(target.object).copy(target.when, target.offset, &source, len)
            }
            None => self.cx.writer(target.object).copy(target.when, target.offset, &source, len),
        }
        self.charge_write(target, start)
    }

    /// For `len` bytes at an offset of unknown contents.
    fn unknown_from(&mut self, offset: Term, len: Term, prefix: Term) -> Contents {
        let (guard, zero, terms) = (self.cx.guard(), self.cx.word(0), self.cx.terms());
        let end = terms.add(offset, len);
        let is_defined = terms.compare_under(Comparison::ULe, end, prefix, guard);
        Background::Unknown(terms.ite(is_defined, len, zero)).into()
    }

    fn write_unknown(&mut self, target: Pointee, len: Term, is_defined: Cond) -> bool {
        if !self.cx.is_generalised() {
            self.cx.ledger().witness(Witness::Generalised, Cond::TRUE);
        }
        self.cx.writer(target.object).write_unknown(target.when, target.offset, len, is_defined)
    }

    fn charge_write(&mut self, target: Pointee, start: Work) -> Step {
        if self.cx.as_word(target.offset).is_none() && self.cx.may_forget(target.object) {
            // A pass that has come far without trouble would lose more by starting again.
            if self.cx.is_known_to_be_dear(target.object) && self.cx.work() < DEAR {
                self.forget(target.object)?;
            }
            self.forgetting.effort.entry(target.object).or_default();
            self.cx.values().reading().set_limit(DEAR_READ);
        }
        self.charge(target.object, start)
    }

    /// Puts the work that was done since `start` down to the object.
    pub(super) fn charge(&mut self, id: ObjectId, start: Work) -> Step {
        let Some(effort) = self.forgetting.effort.get_mut(&id) else { return Ok(()) };
        *effort += self.cx.work() - start;
        if *effort < DEAR.max(self.cx.work() / DEAR_PART) {
            return Ok(());
        }
        *effort = Work::NONE;
        self.forget(id)
    }

    /// After a copy between separate places of one object. Where neither is known, later reads
    /// will be dear.
    pub(super) fn note_back_reference(&mut self, pair: &Pair) -> Step {
        let is_unknown =
            [pair.left, pair.right].iter().all(|it| self.cx.as_word(it.offset).is_none());
        let id = pair.left.object;
        if is_unknown && self.cx.may_forget(id) && self.cx.work() >= SHORT_PASS {
            self.forget(id)
        } else {
            Ok(())
        }
    }

    /// Starts the pass again, unless the object cannot be forgotten.
    fn forget(&mut self, id: ObjectId) -> Step {
        let object = self.cx.loaded_entry(id).expect("it was just accessed").object().clone();
        let size = self.cx.expand(object.size(), self.cx.pointer_width()).bits;
        if self.cx.has_threads() || object.contents().forgotten(self.cx.values(), size).is_none() {
            return Ok(());
        }
        self.cx.forget(id);
        Err(Halt::Restart.into())
    }

    /// After a read was cut short. Tells whether there is an object to forget.
    pub fn forget_dearest(&mut self) -> bool {
        let dearest = self.forgetting.effort.iter().max_by_key(|&(&id, &effort)| (effort, id));
        let Some((&id, _)) = dearest else { return false };
        // The pass may have come to forget it already.
        if self.cx.may_forget(id) {
            self.cx.forget(id);
        }
        self.cx.forgets(id)
    }

    /// Before a branch. One on forgotten bytes would add paths, and shows that they matter.
    pub fn require_remembered(&mut self, cond: Cond) -> Step {
        if !self.cx.values_ref().has_read_unknown() {
            return Ok(());
        }
        let (values, untainted) = (self.cx.values_ref(), &mut self.forgetting.untainted);
        let terms = values.terms_ref();
        let parts = terms.new_parts([Part::Cond(cond)], |part| untainted.contains(&part));
        let is_forgotten = |&part: &Part| {
            matches!(part, Part::Term(term)
                if matches!(*terms.node(term), Node::Select(array, _) if values.is_unknown(array)))
        };
        if parts.iter().any(is_forgotten) && self.cx.recall() {
            return Err(Halt::Restart.into());
        }
        untainted.extend(parts);
        Ok(())
    }
}
