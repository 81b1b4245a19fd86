//! The beginning and end of stack slots and heap blocks.

use std::rc::Rc;

use membound_ir::{Align, Style};
use membound_ops::{BinaryOp, Comparison, Overflow};
use membound_term::{Cond, Term};
use smallvec::{SmallVec, smallvec};

use super::offset::Pointees;
use super::{Machine, Step};
use crate::FindingKind;
use crate::fault::{Fault, Place, Use};
use crate::memory::{Allocator, Background, Contents, Entry, Object, Source, Storage};
use crate::value::{ObjectId, Pointee, Region, Value};

#[derive(Default)]
pub struct Serials {
    slots: u32,
    blocks: u32,
}

impl Serials {
    #[inline]
    pub fn next_slot(&self) -> u32 {
        self.slots
    }

    pub fn next(&self, region: Region) -> u32 {
        if region == Region::Stack { self.slots } else { self.blocks }
    }
}

/// What a caller says of the block that it gives back.
pub struct Release {
    pub allocator: Allocator,
    /// The size and alignment, for allocators that are told them.
    pub layout: Option<(Term, Term)>,
}

impl Machine<'_> {
    #[inline]
    pub(super) fn create(&mut self, live: Cond, align: Align, object: Object) -> Step<Value> {
        let (region, counter) = match object.storage {
            Storage::Stack => (Region::Stack, &mut self.serials.slots),
            _ => (Region::Heap, &mut self.serials.blocks),
        };
        let serial = *counter;
        let Some(next) = serial.checked_add(1) else {
            return Err(self.unsupported(format!("more than {serial} allocations in one harness")));
        };
        *counter = next;
        let largest = match object.size {
            Value::Plain(size) => self.values.terms.range(size, self.state.guard).1 as u64,
            size => size.as_int().unwrap_or(0),
        };
        // No object is larger than half of the address space.
        let largest = largest.min((1 << (self.pointer_width() - 1)) - 1);
        let id = ObjectId::new(region, serial, align, largest);
        if self.lifetimes.is_some() || self.is_replay() {
            self.note_birth(id, live, object.size);
        }
        self.state.memory.insert(Entry { id, live, object: Rc::new(object) });
        Ok(Value::Known { object: id, bits: 0 })
    }

    #[inline]
    pub(super) fn new_slot(&mut self, size: Value, align: Align) -> Step<Value> {
        self.create(Cond::TRUE, align, Object::new(size, Storage::Stack, Contents::default()))
    }

    pub(super) fn new_array_slot(&mut self, size: u64, count: Value, align: Align) -> Step<Value> {
        if count == Value::int(1) {
            return self.new_slot(Value::int(size), align);
        }
        let count = self.defined_integer(count, self.pointer_width(), Use::Length)?;
        let (size, zero, guard) = (self.values.word(size), self.values.word(0), self.guard());
        let overflows = self.terms().overflows_under(Overflow::SMul, count, size, guard);
        let negative = self.terms().compare_under(Comparison::SLt, count, zero, guard);
        let fails = self.terms().or(overflows, negative);
        self.check(fails, || {
            Fault::stated(
                FindingKind::Arithmetic,
                "the length of a stack array is negative or too large",
            )
        })?;
        let total = self.terms().binary(BinaryOp::Mul, count, size);
        self.new_slot(self.values.plain(total), align)
    }

    #[inline]
    pub(super) fn end_slot(&mut self, slot: Value) {
        match slot {
            Value::Undefined => {}
            Value::Known { object, .. } => self.destroy(object, Cond::TRUE),
            _ => self.end_merged_slot(slot),
        }
    }

    #[inline(never)]
    fn end_merged_slot(&mut self, slot: Value) {
        let slot = self.values.expand(slot, self.values.target.pointer_width);
        // A slot exists only in the runs whose register points to it, so each can go altogether.
        for pointee in self.values.pointees(slot, Cond::TRUE) {
            self.destroy(pointee.object, Cond::TRUE);
        }
    }

    pub(super) fn clear_slot(&mut self, slot: Value) {
        let objects: SmallVec<[ObjectId; 2]> = match slot {
            Value::Known { object, .. } => smallvec![object],
            // In optimised code it may be a choice between slots that all exist.
            _ if self.frame().code.function.style == Style::Optimised => return,
            _ => self.slots_behind(slot).into(),
        };
        for object in objects.into_iter().filter(|object| object.region == Region::Stack) {
            if let Some(entry) = self.state.memory.get_mut(object) {
                let object = Rc::make_mut(&mut entry.object);
                (object.contents, object.storage) = (Contents::default(), Storage::Stack);
            }
        }
    }

    #[inline]
    pub(super) fn end_frame_slots(&mut self) {
        let first = self.frame().first_slot;
        while let Some(entry) = self.state.memory.pop_slot_from(first) {
            if self.lifetimes.is_some() || self.is_replay() {
                self.note_death(entry.id, entry.live);
            }
        }
    }

    #[inline]
    pub(super) fn destroy(&mut self, id: ObjectId, when: Cond) {
        let Some(live) = self.state.memory.get(id).map(|entry| entry.live) else { return };
        if self.lifetimes.is_some() || self.is_replay() {
            self.note_death(id, when);
        }
        if when != Cond::TRUE {
            let live = self.terms().and(live, !when);
            if self.may(live) {
                self.state.memory.get_mut(id).expect("it was just found").live = live;
                return;
            }
        }
        self.state.memory.remove(id);
    }

    /// What fresh heap memory holds.
    pub(super) fn uninitialized(&mut self) -> Contents {
        if self.allows(FindingKind::Uninitialized) {
            return Background::Arbitrary(self.terms().array()).into();
        }
        Contents::default()
    }

    pub(super) fn allocate(
        &mut self,
        size: Term,
        align: Term,
        allocator: Allocator,
        contents: Contents,
    ) -> Step<Value> {
        let (guard, width) = (self.guard(), self.pointer_width());
        let Some(aligns) = self.terms().enumerate(align, guard, 64) else {
            return self.allocate_at_any_alignment(size, align, allocator, contents);
        };
        let mut arms = Vec::new();
        for &(when, align) in &aligns {
            let when = if aligns.len() == 1 { Cond::TRUE } else { when };
            if !align.is_power_of_two() {
                self.check(when, invalid_alignment)?;
                continue;
            }
            let object =
                Object::new(self.values.plain(size), Storage::Heap(allocator), contents.clone());
            arms.push((when, self.create(when, Align(align.trailing_zeros() as u8), object)?));
        }
        Ok(self.values.choose_among(&arms, width))
    }

    /// Turns an alignment with a wide range into a choice between the powers of two.
    fn allocate_at_any_alignment(
        &mut self,
        size: Term,
        align: Term,
        allocator: Allocator,
        contents: Contents,
    ) -> Step<Value> {
        let (mut choice, mut invalid) = (self.values.word(1), Cond::TRUE);
        for log in 0..self.pointer_width() {
            let power = self.values.word(1 << log);
            let matches = self.terms().compare(Comparison::Eq, align, power);
            choice = self.terms().ite(matches, power, choice);
            invalid = self.terms().and(invalid, !matches);
        }
        self.check(invalid, invalid_alignment)?;
        let guard = self.guard();
        if self.terms().enumerate(choice, guard, 64).is_none() {
            return Err(
                self.unsupported("an allocation whose alignment has too many values".to_owned())
            );
        }
        self.allocate(size, choice, allocator, contents)
    }

    /// Checks that the pointer is the start of a live block, and returns the blocks it may be.
    fn blocks_to_release(&mut self, pointer: Value, release: &Release) -> Step<Pointees> {
        let mut blocks = Pointees::new();
        for pointee in self.resolve(pointer, Use::Address)? {
            self.keep_older_block(pointee)?;
            let (place, when) = (self.place(pointee), pointee.when);
            let storage = self.loaded_entry(pointee.object).map(|entry| entry.object.storage);
            let (Some(Storage::Heap(made)), Some((live, size))) =
                (storage, self.extent(pointee.object))
            else {
                let was_block = pointee.object.region == Region::Heap && storage.is_none();
                self.check(when, || {
                    if was_block { Fault::DoubleFree(place) } else { Fault::FreeOfNonBlock(place) }
                })?;
                continue;
            };
            let dead = self.terms().and(when, !live);
            self.check(dead, || Fault::DoubleFree(Place { size: None, ..place }))?;
            let interior = self.terms().non_zero(pointee.offset);
            let interior = self.terms().and(when, interior);
            self.check(interior, || Fault::FreeOfNonBlock(place))?;
            if made != release.allocator {
                self.check(when, || Fault::WrongAllocator {
                    made,
                    freed: release.allocator,
                    block: place,
                })?;
            }
            if let Some((stated_size, stated_align)) = release.layout {
                let (guard, align) =
                    (self.within(when), self.values.word(pointee.object.align.bytes()));
                let [wrong_size, wrong_align] =
                    [(stated_size, size), (stated_align, align)].map(|(stated, real)| {
                        let [stated, real] =
                            [stated, real].map(|term| self.terms().narrow(term, guard));
                        self.terms().compare_under(Comparison::Ne, stated, real, guard)
                    });
                let wrong = self.terms().or(wrong_size, wrong_align);
                let fails = self.terms().and(when, wrong);
                self.check(fails, || Fault::WrongLayout {
                    size: stated_size,
                    align: stated_align,
                    block: place,
                })?;
            }
            self.check_may_free(pointee)?;
            blocks.push(pointee);
        }
        if let [only] = &mut *blocks {
            only.when = Cond::TRUE;
        }
        Ok(blocks)
    }

    pub(super) fn free(&mut self, pointer: Value, release: &Release) -> Step {
        for block in self.blocks_to_release(pointer, release)? {
            self.destroy(block.object, block.when);
        }
        Ok(())
    }

    /// The old block always ends, and does so first, as the new one may have its address.
    pub(super) fn reallocate(
        &mut self,
        pointer: Value,
        release: &Release,
        new_size: Term,
        align: Term,
    ) -> Step<Value> {
        let blocks = self.blocks_to_release(pointer, release)?;
        let old: Vec<(Pointee, Rc<Object>)> =
            blocks.iter().map(|&block| (block, self.snapshot(block))).collect();
        blocks.iter().for_each(|block| self.destroy(block.object, block.when));
        let contents = self.uninitialized();
        let moved = self.allocate(new_size, align, release.allocator, contents)?;
        let (width, start) = (self.pointer_width(), self.values.word(0));
        for target in self.resolve(moved, Use::Address)? {
            for (block, object) in &old {
                let guard = self.within(block.when);
                let old_size = self.values.expand(object.size, width).bits;
                let [old_size, new_size] =
                    [old_size, new_size].map(|size| self.terms().narrow(size, guard));
                let grows = self.terms().compare_under(Comparison::ULe, old_size, new_size, guard);
                let kept = self.terms().ite(grows, old_size, new_size);
                let source = Source { contents: &object.contents, offset: start };
                self.writer(target.object).copy(block.when, start, &source, kept);
            }
        }
        Ok(moved)
    }
}

fn invalid_alignment() -> Fault {
    Fault::stated(FindingKind::Precondition, "the alignment of an allocation is not a power of two")
}
