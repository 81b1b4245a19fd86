//! The spare capacity of a C++ vector or string holds no elements, so it must not be read or written.
//!
//! libstdc++ tells of each change of a vector's size, through the hook that it has for sanitizers.
//! The importer does that for a string.

use membound_ir::Align;
use membound_ir::protocol::Allocator;
use membound_ops::{BinaryOp, Comparison};
use membound_term::{Cond, Term};

use super::Gate;
use crate::context::Step;
use crate::diagnosis::{Access, Fault, Use};
use crate::memory::{Contents, Storage};
use crate::semantics::{place, resolve, spare_capacity};
use crate::value::{ObjectId, Pointee, Region, Value};

/// Such a block has just the size that the container asked for. One from aligned `new` may instead be
/// the arena of the program's own `operator new`.
fn is_of_plain_new(storage: Storage) -> bool {
    matches!(storage, Storage::Heap(Allocator::New))
}

impl Gate<'_> {
    /// The elements end at `new`, where they ended at `old`, and the capacity at `end`.
    ///
    /// A block has one such place. A program's own `operator new` may put more after the vector's
    /// storage, and then the elements that end only lose their values.
    pub fn move_end_of_elements(&mut self, end: Value, old: Value, new: Value) -> Step {
        let width = self.cx.pointer_width();
        let [capacity, before, after] = [end, old, new].map(|it| self.cx.expand(it, width).bits);
        if self.cx.has_threads() {
            self.end_elements(new, [after, before])?;
        }
        for target in resolve(&mut self.cx, end, Use::Address)? {
            let Some(object) = self.cx.entry(target.object).map(|it| it.object()) else { continue };
            let (size, storage) = (object.size(), object.storage());
            let size = self.cx.expand(size, width).bits;
            let (guard, terms) = (self.cx.within(target.when), self.cx.terms());
            let is_last = match target.object.region {
                Region::Heap => terms.compare_under(Comparison::Eq, capacity, size, guard),
                _ => Cond::FALSE,
            };
            let [marks, forgets] = [is_last, !is_last].map(|it| terms.and(target.when, it));
            if !is_of_plain_new(storage) && self.cx.may(forgets) {
                let (_, len) = self.shrinkage(forgets, [after, before]);
                self.overwrite(new, Align(0), self.cx.plain(len), &Contents::default())?;
            }
            if target.object.region == Region::Heap {
                self.set_spare_from(target.object, marks, self.cx.plain(after));
            }
        }
        Ok(())
    }

    /// The string may write all of its capacity.
    pub fn open_string(&mut self, string: Value) -> Step {
        for (block, when) in self.blocks_of_string(string)? {
            let size = self.cx.entry(block).expect("it was just found").object().size();
            self.set_spare_from(block, when, size);
        }
        Ok(())
    }

    /// The string's characters end where its length says, with the terminator.
    pub fn settle_string(&mut self, string: Value, character_size: u64) -> Step {
        let width = self.cx.pointer_width();
        for (block, when) in self.blocks_of_string(string)? {
            let length = self.load(string, width / 8, width, Align(0))?;
            let (length, size) = (self.cx.expand(length, width).bits, self.cx.word(character_size));
            let bytes = self.cx.terms().binary(BinaryOp::Mul, length, size);
            let end = self.cx.terms().add(bytes, size);
            self.set_spare_from(block, when, self.cx.plain(end));
        }
        Ok(())
    }

    /// A string starts with the address of its characters, and its length follows. A short one has
    /// them after that, and so never at the start of a block.
    fn blocks_of_string(&mut self, string: Value) -> Step<Vec<(ObjectId, Cond)>> {
        let characters = self.load(string, 0, self.cx.pointer_width(), Align(0))?;
        let mut blocks = Vec::new();
        for target in resolve(&mut self.cx, characters, Use::Address)? {
            if self.cx.entry(target.object).is_some_and(|it| is_of_plain_new(it.object().storage()))
            {
                let is_within = self.cx.terms().non_zero(target.offset);
                blocks.push((target.object, self.cx.terms().and(target.when, !is_within)));
            }
        }
        blocks.retain(|&(_, when)| self.cx.may(when));
        Ok(blocks)
    }

    fn set_spare_from(&mut self, block: ObjectId, when: Cond, start: Value) {
        let Some(object) = self.cx.entry(block).map(|entry| entry.object().clone()) else { return };
        let (width, in_use) = (self.cx.pointer_width(), object.bytes_in_use(self.cx.values_ref()));
        let chosen = self.cx.values().choose(when, start, in_use, width);
        let chosen = self.cx.narrow(chosen);
        let chosen = self.cx.expand(chosen, width).bits;
        self.cx.object_mut(block).set_spare_from(chosen);
    }

    /// For a state that is being made up.
    pub fn lay_spare_capacity(&mut self, block: ObjectId, start: Term) {
        self.cx.object_mut(block).set_spare_from(start);
    }

    /// The end of an element counts as a write, which may race with another thread's access.
    fn end_elements(&mut self, first: Value, ends: [Term; 2]) -> Step {
        let (shrinks, len) = self.shrinkage(Cond::TRUE, ends);
        for target in resolve(&mut self.cx, first, Use::Address)? {
            let ends_any = self.cx.terms().and(target.when, shrinks);
            if self.cx.may(ends_any) && self.cx.extent(target.object).is_some() {
                let target = Pointee { when: ends_any, ..target };
                self.monitors.access(&mut self.cx, Access::Write, target, len)?;
            }
        }
        Ok(())
    }

    /// When, among these runs, the new end is before the old, and by how much. It is zero in all others.
    fn shrinkage(&mut self, when: Cond, [new, old]: [Term; 2]) -> (Cond, Term) {
        let (zero, guard, terms) = (self.cx.word(0), self.cx.guard(), self.cx.terms());
        let is_before = terms.compare_under(Comparison::ULt, new, old, guard);
        let (shrinks, len) = (terms.and(when, is_before), terms.sub(old, new));
        (shrinks, self.cx.values().cases(&[(shrinks, len), (!shrinks, zero)]))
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
