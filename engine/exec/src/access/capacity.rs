//! The spare capacity of a C++ vector holds no elements, so it must not be read or written.
//!
//! libstdc++ tells of each change of a vector's size, through the hook that it has for sanitizers.

use membound_ops::Comparison;
use membound_term::Term;

use super::Gate;
use crate::context::Step;
use crate::diagnosis::{Access, Fault, Use};
use crate::semantics::{place, resolve, spare_capacity};
use crate::value::{ObjectId, Pointee, Region, Value};

impl Gate<'_> {
    /// The elements end at `new`, where they ended at `old`, and the capacity at `end`. A block has
    /// one such place, so a vector is passed over if its storage does not end where its block does.
    pub fn move_end_of_elements(&mut self, end: Value, old: Value, new: Value) -> Step {
        let width = self.cx.pointer_width();
        let [capacity, before, after] = [end, old, new].map(|it| self.cx.expand(it, width).bits);
        if self.cx.has_threads() {
            self.end_elements(new, [after, before])?;
        }
        for target in resolve(&mut self.cx, end, Use::Address)? {
            let id = target.object;
            let entry = self.cx.entry(id).filter(|_| id.region == Region::Heap);
            let Some(object) = entry.map(|entry| entry.object().clone()) else { continue };
            let in_use = object.bytes_in_use(self.cx.values_ref());
            let size = self.cx.expand(object.size(), width).bits;
            let (guard, terms) = (self.cx.within(target.when), self.cx.terms());
            let is_last = terms.compare_under(Comparison::Eq, capacity, size, guard);
            let applies = terms.and(target.when, is_last);
            let after = self.cx.plain(after);
            let chosen = self.cx.values().choose(applies, after, in_use, width);
            let chosen = self.cx.narrow(chosen);
            let chosen = self.cx.expand(chosen, width).bits;
            self.cx.object_mut(id).set_spare_from(chosen);
        }
        Ok(())
    }

    /// For a state that is being made up.
    pub fn lay_spare_capacity(&mut self, block: ObjectId, start: Term) {
        self.cx.object_mut(block).set_spare_from(start);
    }

    /// The end of an element counts as a write, which may race with another thread's access.
    fn end_elements(&mut self, first: Value, [start, end]: [Term; 2]) -> Step {
        let (zero, guard, terms) = (self.cx.word(0), self.cx.guard(), self.cx.terms());
        let shrinks = terms.compare_under(Comparison::ULt, start, end, guard);
        let len = terms.sub(end, start);
        let len = self.cx.values().cases(&[(shrinks, len), (!shrinks, zero)]);
        for target in resolve(&mut self.cx, first, Use::Address)? {
            let ends_any = self.cx.terms().and(target.when, shrinks);
            if self.cx.may(ends_any) && self.cx.extent(target.object).is_some() {
                let target = Pointee { when: ends_any, ..target };
                self.monitors.access(&mut self.cx, Access::Write, target, len)?;
            }
        }
        Ok(())
    }

    /// A mere reference is let pass, as it reads nothing.
    pub(super) fn reject_spare_capacity(
        &mut self,
        target: Pointee,
        len: Term,
        access: Access,
    ) -> Step {
        let spare =
            (access != Access::Reference).then(|| spare_capacity(&mut self.cx, target, len));
        let Some((start, is_reached)) = spare.flatten() else { return Ok(()) };
        let (fails, place) =
            (self.cx.terms().and(target.when, is_reached), place(&mut self.cx, target));
        self.cx.check(fails, || Fault::SpareCapacity(access, len, place, start))
    }
}
