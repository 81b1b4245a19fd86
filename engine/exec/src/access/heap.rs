//! The beginning and end of heap blocks.

use std::rc::Rc;

use membound_ir::Align;
use membound_ir::protocol::Allocator;
use membound_ops::Comparison;
use membound_term::{Cond, Term};

use super::Gate;
use crate::context::Step;
use crate::diagnosis::{Fault, Gap, Place, Rule, Use};
use crate::memory::{Background, Contents, Object, Source, Storage};
use crate::outcome::FindingKind;
use crate::semantics::{place, resolve};
use crate::value::{Pointee, Pointees, Region, Value};

/// What a caller says of the block that it gives back.
#[derive(Clone, Copy)]
pub struct Release {
    pub allocator: Allocator,
    /// Each is absent unless the allocator is told it.
    pub size: Option<Term>,
    pub align: Option<Term>,
}

/// std's precompiled code has `System` inlined, and so calls `malloc` and `free` for it.
fn share_blocks(first: Allocator, second: Allocator) -> bool {
    let is_libc = |it| matches!(it, Allocator::Malloc | Allocator::RustSystem);
    first == second || is_libc(first) && is_libc(second)
}

impl Gate<'_> {
    /// What a fresh block or variable-length array holds.
    pub fn uninitialized(&mut self) -> Contents {
        if self.cx.allows_everywhere(FindingKind::Uninitialized) {
            return Background::Arbitrary(self.cx.terms().array()).into();
        }
        Contents::default()
    }

    pub fn allocate(
        &mut self,
        size: Term,
        align: Term,
        allocator: Allocator,
        contents: Contents,
    ) -> Step<Value> {
        let (guard, width) = (self.cx.guard(), self.cx.pointer_width());
        let Some(aligns) = self.cx.terms().enumerate(align, guard, 64) else {
            return self.allocate_at_any_alignment(size, align, allocator, contents);
        };
        let mut arms = Vec::new();
        for &(when, align) in &aligns {
            let when = if aligns.len() == 1 { Cond::TRUE } else { when };
            if !align.is_power_of_two() {
                self.cx.check(when, || Fault::Breaks(Rule::AllocationAlignment))?;
                continue;
            }
            let object =
                Object::new(self.cx.plain(size), Storage::Heap(allocator), contents.clone());
            let object = object.with_leak_allowed(self.cx.package_allows(FindingKind::Leak));
            arms.push((when, self.create(when, Align(align.trailing_zeros() as u8), object)?));
        }
        Ok(self.cx.values().choose_among(&arms, width))
    }

    /// Turns an alignment with a wide range into a choice between the powers of two.
    fn allocate_at_any_alignment(
        &mut self,
        size: Term,
        align: Term,
        allocator: Allocator,
        contents: Contents,
    ) -> Step<Value> {
        let (mut choice, mut invalid) = (self.cx.word(1), Cond::TRUE);
        for log in 0..self.cx.pointer_width() {
            let power = self.cx.word(1 << log);
            let matches = self.cx.terms().compare(Comparison::Eq, align, power);
            choice = self.cx.terms().ite(matches, power, choice);
            invalid = self.cx.terms().and(invalid, !matches);
        }
        self.cx.check(invalid, || Fault::Breaks(Rule::AllocationAlignment))?;
        let guard = self.cx.guard();
        if self.cx.terms().enumerate(choice, guard, 64).is_none() {
            return Err(self.cx.give_up(Gap::TooManyAlignments));
        }
        self.allocate(size, choice, allocator, contents)
    }

    /// Checks that the pointer is the start of a live block, and returns the blocks it may be.
    pub fn releasable_blocks(&mut self, pointer: Value, release: &Release) -> Step<Pointees> {
        let mut blocks = Pointees::new();
        for pointee in resolve(&mut self.cx, pointer, Use::Address)? {
            let (place, when) = (place(&mut self.cx, pointee), pointee.when);
            let storage =
                self.cx.loaded_entry(pointee.object).map(|entry| entry.object().storage());
            let (Some(Storage::Heap(made)), Some((live, size))) =
                (storage, self.cx.extent(pointee.object))
            else {
                let was_block = pointee.object.region == Region::Heap && storage.is_none();
                self.cx.check(when, || {
                    if was_block { Fault::DoubleFree(place) } else { Fault::FreeOfNonBlock(place) }
                })?;
                continue;
            };
            let dead = self.cx.terms().and(when, !live);
            self.cx.check(dead, || Fault::DoubleFree(Place { size: None, ..place }))?;
            let interior = self.cx.terms().non_zero(pointee.offset);
            let interior = self.cx.terms().and(when, interior);
            self.cx.check(interior, || Fault::FreeOfNonBlock(place))?;
            if !share_blocks(made, release.allocator) {
                self.cx.check(when, || Fault::WrongAllocator {
                    made,
                    freed: release.allocator,
                    block: place,
                })?;
            }
            if made == release.allocator && release.size.or(release.align).is_some() {
                let (guard, align) =
                    (self.cx.within(when), self.cx.word(pointee.object.align.bytes()));
                let (stated_size, stated_align) =
                    (release.size.unwrap_or(size), release.align.unwrap_or(align));
                let [wrong_size, wrong_align] =
                    [(stated_size, size), (stated_align, align)].map(|(stated, real)| {
                        let [stated, real] =
                            [stated, real].map(|term| self.cx.terms().narrow(term, guard));
                        self.cx.terms().compare_under(Comparison::Ne, stated, real, guard)
                    });
                let wrong = self.cx.terms().or(wrong_size, wrong_align);
                let fails = self.cx.terms().and(when, wrong);
                self.cx.check(fails, || Fault::WrongLayout {
                    size: stated_size,
                    align: stated_align,
                    block: place,
                })?;
            }
            blocks.push(pointee);
        }
        Ok(blocks)
    }

    fn blocks_to_release(&mut self, pointer: Value, release: &Release) -> Step<Pointees> {
        let mut blocks = self.releasable_blocks(pointer, release)?;
        for &block in &blocks {
            self.monitors.free(&mut self.cx, block)?;
            self.end_pools_of(block.object);
        }
        if let [only] = &mut *blocks {
            only.when = Cond::TRUE;
        }
        Ok(blocks)
    }

    pub fn free(&mut self, pointer: Value, release: &Release) -> Step {
        for block in self.blocks_to_release(pointer, release)? {
            self.destroy(block.object, block.when);
        }
        Ok(())
    }

    /// The old block always ends, and does so first, as the new one may have its address.
    pub fn reallocate(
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
        let (width, start) = (self.cx.pointer_width(), self.cx.word(0));
        for target in resolve(&mut self.cx, moved, Use::Address)? {
            self.monitors.folds().note_resized(target.object);
            for (block, object) in &old {
                let guard = self.cx.within(block.when);
                let old_size = self.cx.expand(object.size(), width).bits;
                let [old_size, new_size] =
                    [old_size, new_size].map(|size| self.cx.terms().narrow(size, guard));
                let grows =
                    self.cx.terms().compare_under(Comparison::ULe, old_size, new_size, guard);
                let kept = self.cx.terms().ite(grows, old_size, new_size);
                let source = Source { contents: object.contents(), offset: start };
                self.cx.writer(target.object).copy(block.when, start, &source, kept);
            }
        }
        Ok(moved)
    }

    /// Frees a block on behalf of a contract, which names no allocator.
    pub fn free_unchecked(&mut self, block: Pointee) -> Step {
        self.monitors.free(&mut self.cx, block)?;
        self.end_pools_of(block.object);
        self.destroy(block.object, block.when);
        Ok(())
    }
}
