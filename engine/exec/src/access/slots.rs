//! The beginning and end of stack slots.

use membound_ir::{Align, Origin, Style};
use membound_ops::{BinaryOp, Comparison, Overflow};
use membound_term::Cond;
use smallvec::SmallVec;
use smallvec::smallvec;

use super::Gate;
use crate::context::Step;
use crate::diagnosis::{Fault, Gap, Rule, Use};
use crate::memory::{Contents, Entry, Object, Storage};
use crate::semantics::{defined_integer, slots_behind};
use crate::value::{ObjectId, Region, Value};

impl Gate<'_> {
    #[inline]
    pub fn new_slot(&mut self, size: Value, align: Align) -> Step<Value> {
        self.create(Cond::TRUE, align, Object::new(size, Storage::Stack, Contents::default()))
    }

    pub fn new_array_slot(&mut self, size: u64, count: Value, align: Align) -> Step<Value> {
        if count == Value::int(1) {
            return self.new_slot(Value::int(size), align);
        }
        let width = self.cx.pointer_width();
        let count = defined_integer(&mut self.cx, count, width, Use::Length)?;
        let (size, zero, guard) = (self.cx.word(size), self.cx.word(0), self.cx.guard());
        let overflows = self.cx.terms().overflows_under(Overflow::SMul, count, size, guard);
        let negative = self.cx.terms().compare_under(Comparison::SLt, count, zero, guard);
        let fails = self.cx.terms().or(overflows, negative);
        self.cx.check(fails, || Fault::Breaks(Rule::StackArraySize))?;
        let total = self.cx.terms().binary(BinaryOp::Mul, count, size);
        let object = Object::new(self.cx.plain(total), Storage::Stack, self.uninitialized());
        self.create(Cond::TRUE, align, object)
    }

    #[inline]
    pub fn end_slot(&mut self, slot: Value) {
        match slot {
            Value::Undefined => {}
            Value::Known { object, .. } => self.destroy(object, Cond::TRUE),
            _ => self.end_merged_slot(slot),
        }
    }

    #[inline(never)]
    fn end_merged_slot(&mut self, slot: Value) {
        let slot = self.cx.expand(slot, self.cx.pointer_width());
        // A slot exists only in the runs whose register points to it, so each can go altogether.
        for pointee in self.cx.values().pointees(slot, Cond::TRUE) {
            self.destroy(pointee.object, Cond::TRUE);
        }
    }

    pub fn clear_slot(&mut self, slot: Value) {
        let objects: SmallVec<[ObjectId; 2]> = match slot {
            Value::Known { object, .. } => smallvec![object],
            // In optimised code it may be a choice between slots that all exist.
            _ if self.cx.code().style() == Style::Optimised => return,
            _ => slots_behind(&mut self.cx, slot).into(),
        };
        for object in objects.into_iter().filter(|object| object.region == Region::Stack) {
            if let Some(entry) = self.cx.memory_mut().get_mut(object) {
                entry.object_mut().clear_slot();
            }
        }
    }

    #[inline]
    pub fn end_frame_slots(&mut self) {
        let (borrows, races) = self.monitors.borrows_and_races();
        borrows.end_call(&mut self.cx, races);
        let first = self.cx.thread().frame().first_slot();
        while let Some(entry) = self.cx.memory_mut().pop_slot_from(first) {
            self.monitors.races().note_end(&mut self.cx, &entry, Cond::TRUE);
            self.monitors.end(&mut self.cx, entry.id(), entry.live(), self.serials);
        }
    }

    /// Those of the frames outside the models, which are never returned to.
    pub fn end_slots_of_callers(&mut self) {
        let frames = self.cx.thread().frames();
        let is_of_caller = |id: &ObjectId| {
            let frame = frames.iter().rfind(|frame| frame.first_slot() <= id.serial);
            frame.is_some_and(|frame| frame.code().origin() != Origin::Model)
        };
        let slots = self.cx.memory().slots().iter().map(Entry::id).filter(is_of_caller);
        slots.collect::<Vec<_>>().into_iter().rev().for_each(|id| self.destroy(id, Cond::TRUE));
    }

    /// A `const` local has got its value.
    pub fn seal(&mut self, slot: Value) {
        for object in slots_behind(&mut self.cx, slot) {
            if let Some(entry) = self.cx.memory_mut().get_mut(object)
                && entry.object().storage() == Storage::Stack
            {
                entry.object_mut().make_constant();
            }
        }
    }

    /// Ends the slots that were made since the state was saved, such as variable-length arrays.
    pub fn restore_stack(&mut self, saved: Value) -> Step {
        let width = self.cx.pointer_width();
        let saved = defined_integer(&mut self.cx, saved, width, Use::Address)?;
        let (guard, frame_start) = (self.cx.guard(), self.cx.thread().frame().first_slot());
        let cases = self.cx.terms().alternatives(saved, guard);
        for &(when, first) in &cases {
            // A frame that was made from a shape has all its slots under new numbers.
            let may_be_stale = self.monitors.folds().is_active();
            let is_known = |&first: &u64| !may_be_stale || first >= frame_start.into();
            let Some(first) = self.cx.as_word(first).filter(is_known) else {
                return Err(self.cx.give_up(Gap::ForgottenStackPointer));
            };
            let slots = self.cx.memory().slots().iter().map(|entry| entry.id());
            let is_newer = |id: &ObjectId| u64::from(id.serial) >= first.max(frame_start.into());
            for id in slots.filter(is_newer).collect::<Vec<_>>() {
                self.destroy(id, if cases.len() == 1 { Cond::TRUE } else { when });
            }
        }
        Ok(())
    }
}
