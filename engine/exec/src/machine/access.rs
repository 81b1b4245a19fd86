//! Loads and stores, and the checks that every access passes through.

use membound_ir::{Align, SymbolId, SymbolKind};
use membound_ops::{Comparison, word_mask};
use membound_term::{Cond, Term};
use smallvec::SmallVec;

use super::offset::Pointees;
use super::{Machine, Step};
use crate::FindingKind;
use crate::fault::{Access, Fault, Place, Use};
use crate::memory::{Cell, Object, PAGE_BYTES, Reader, Storage};
use crate::value::{ObjectId, Pointee, Region, Value};

impl Machine<'_> {
    /// The object, if it is loaded and live in all of the current runs.
    #[inline(always)]
    pub(super) fn surely_live(&mut self, id: ObjectId) -> Option<&Object> {
        let entry = self.state.memory.get(id).or_else(|| self.globals.initial(id))?;
        let may_be_dead =
            entry.live != Cond::TRUE && self.values.terms.intersects(self.state.guard, !entry.live);
        (!may_be_dead).then_some(&entry.object)
    }

    /// The object and offset of a concrete access that plainly passes every check.
    #[inline(always)]
    pub(super) fn plain_access(
        &mut self,
        pointer: Value,
        skip: u32,
        len: u64,
        align: Align,
    ) -> Option<(ObjectId, &Object, u64)> {
        let Value::Known { object: id, bits } = pointer else { return None };
        let offset = bits.checked_add(skip.into())?;
        let object = self.surely_live(id)?;
        let fits = offset.checked_add(len)? <= object.size.as_int()?;
        (fits && align <= id.align && offset & (align.bytes() - 1) == 0)
            .then_some((id, object, offset))
    }

    /// A concrete value that was stored whole, at a concrete address.
    #[inline(always)]
    pub(super) fn load_plainly(
        &mut self,
        pointer: Value,
        skip: u32,
        width: u32,
        align: Align,
    ) -> Option<Value> {
        let size = width.div_ceil(8);
        let (_, object, offset) = self.plain_access(pointer, skip, size.into(), align)?;
        match object.contents.cell(offset, size)? {
            Value::Known { object, bits } if width == size * 8 => {
                Some(Value::Known { object, bits })
            }
            _ => None,
        }
    }

    pub(super) fn load(
        &mut self,
        pointer: Value,
        skip: u32,
        width: u32,
        align: Align,
    ) -> Step<Value> {
        let (size, guard) = (width.div_ceil(8), self.guard());
        let mut value =
            if let Some((id, _, offset)) = self.plain_access(pointer, skip, size.into(), align) {
                let entry = self
                    .state
                    .memory
                    .get(id)
                    .or_else(|| self.globals.initial(id))
                    .expect("it was just found");
                let value = Reader::new(&mut self.values, guard).read_known(
                    &entry.object.contents,
                    offset,
                    size,
                );
                self.values.narrow(value, guard)
            } else {
                let mut arms: SmallVec<[(Cond, Value); 2]> = SmallVec::new();
                for target in self.scalar_targets(pointer, skip, size, align, Access::Read)? {
                    let guard = self.within(target.when);
                    let object = self
                        .loaded_entry(target.object)
                        .expect("checking the access found it")
                        .object
                        .clone();
                    let value = Reader::new(&mut self.values, guard).read(
                        &object.contents,
                        target.offset,
                        size,
                    );
                    arms.push((target.when, self.values.narrow(value, guard)));
                }
                self.values.choose_among(&arms, size * 8)
            };
        if !value.is_defined() && self.allows(FindingKind::Uninitialized) {
            // Written back, so that the next read of these bytes agrees with this one.
            value = self.values.freeze(value, size * 8, guard);
            for target in self.scalar_targets(pointer, skip, size, align, Access::Read)? {
                self.writer(target.object).store(target.when, target.offset, size, value);
            }
        }
        Ok(self.values.slice(value, size * 8, 0, width, guard))
    }

    #[inline]
    pub(super) fn store(
        &mut self,
        pointer: Value,
        skip: u32,
        width: u32,
        align: Align,
        value: Value,
    ) -> Step {
        let size = width.div_ceil(8);
        if width == size * 8
            && width <= 128
            && !matches!(value, Value::Flawed(_))
            && let Some((id, object, offset)) = self.plain_access(pointer, skip, size.into(), align)
            && object.is_plainly_writable()
            && self.contracts.leave_alone(id)
        {
            self.writer(id).put(Cell { offset, size, value });
            return Ok(());
        }
        self.store_in_general(pointer, skip, width, align, value)
    }

    #[inline(never)]
    fn store_in_general(
        &mut self,
        pointer: Value,
        skip: u32,
        width: u32,
        align: Align,
        value: Value,
    ) -> Step {
        let size = width.div_ceil(8);
        if u64::from(size) > PAGE_BYTES {
            return Err(self.unsupported(format!("a store of an integer of {width} bits")));
        }
        let mut value = self.values.storable(value, width);
        if width < size * 8 {
            value = self
                .values
                .join(&[(value, width), (Value::int(0), size * 8 - width)], self.state.guard);
        }
        for target in self.scalar_targets(pointer, skip, size, align, Access::Write)? {
            self.writer(target.object).store(target.when, target.offset, size, value);
        }
        Ok(())
    }

    fn scalar_targets(
        &mut self,
        pointer: Value,
        skip: u32,
        size: u32,
        align: Align,
        access: Access,
    ) -> Step<Pointees> {
        let mut pointees = self.resolve(pointer, Use::Address)?;
        let (skip, len) = (self.values.word(skip.into()), self.values.word(size.into()));
        for pointee in pointees.iter_mut().filter(|pointee| pointee.object.is_object()) {
            pointee.offset = self.values.terms.add(pointee.offset, skip);
        }
        self.check_access(pointees, len, align, access)
    }

    /// Checks an access of `len` bytes, which needs no object where that is zero. Returns the
    /// objects that it may reach.
    pub(super) fn targets(
        &mut self,
        pointer: Value,
        len: Term,
        align: Align,
        access: Access,
    ) -> Step<Pointees> {
        let (zero, guard) = (self.values.word(0), self.guard());
        let happens = self.terms().compare_under(Comparison::Ne, len, zero, guard);
        if !self.may(happens) {
            return Ok(Pointees::new());
        }
        let pointer = self.defined_when(happens, pointer, self.pointer_width(), Use::Address)?;
        let pointees = self.resolve(pointer, Use::Address)?;
        self.check_access(pointees, len, align, access)
    }

    fn check_access(
        &mut self,
        pointees: Pointees,
        len: Term,
        align: Align,
        access: Access,
    ) -> Step<Pointees> {
        self.stats.symbolic_instructions += 1;
        let (zero, guard) = (self.values.word(0), self.guard());
        let happens = self.terms().compare_under(Comparison::Ne, len, zero, guard);
        let mut targets = Pointees::new();
        for pointee in pointees {
            let when = self.terms().and(pointee.when, happens);
            if self.may(when)
                && self.check_target(Pointee { when, ..pointee }, len, align, access)?
            {
                targets.push(pointee);
            }
        }
        // Every run that goes elsewhere has failed, or accesses nothing.
        if let [only] = &mut *targets {
            only.when = Cond::TRUE;
        }
        Ok(targets)
    }

    /// False if the access fails wherever it happens.
    fn check_target(
        &mut self,
        target: Pointee,
        len: Term,
        align: Align,
        access: Access,
    ) -> Step<bool> {
        let place = self.place(target);
        let Some((live, size)) = self.extent(target.object) else {
            self.reject_undefined_static(target)?;
            let null = self.is_null(target);
            self.check(null, || Fault::Null(access, len))?;
            self.check(target.when, || match target.object.region {
                Region::Stack | Region::Heap => Fault::Dead(access, len, place),
                Region::Code => Fault::OutOfBounds(access, len, place),
                _ => Fault::NoProvenance(access, len, place),
            })?;
            return Ok(false);
        };
        self.observe_access(target);
        let dead = self.terms().and(target.when, !live);
        self.check(dead, || Fault::Dead(access, len, Place { size: None, ..place }))?;

        let guard = self.within(target.when);
        let outside = self.leaves_object(target.offset, len, size, guard);
        let fails = self.terms().and(target.when, outside);
        self.check(fails, || Fault::OutOfBounds(access, len, place))?;
        if outside != Cond::FALSE {
            self.note_in_bounds(target.object, target.offset, guard);
        }
        if let Some(window) = target.window {
            // From before its array a pointer may be on its way back to the struct.
            let (room, terms) = (self.values.word(window.len), self.terms());
            let applies = terms.compare_under(Comparison::ULe, window.start, target.offset, guard);
            let (applies, offset) =
                (terms.and(target.when, applies), terms.sub(target.offset, window.start));
            let leaves = self.leaves_object(offset, len, room, guard);
            let fails = self.terms().and(applies, leaves);
            self.check(fails, || Fault::PastArray(access, len, place, window))?;
        }
        self.avoid_unexplored(target, len)?;

        let is_constant = self
            .loaded_entry(target.object)
            .is_some_and(|entry| entry.object.storage == Storage::Constant);
        if access == Access::Write && is_constant {
            self.check(target.when, || Fault::ReadOnly(len, place))?;
            return Ok(false);
        }
        self.check_alignment(target, align, access)?;
        if access == Access::Write {
            self.check_may_write(target, len)?;
            self.set_modified(target);
        }
        Ok(outside != Cond::TRUE)
    }

    /// When `len` bytes at `offset` are not all among the first `size`. No sum can wrap.
    pub(super) fn leaves_object(
        &mut self,
        offset: Term,
        len: Term,
        size: Term,
        guard: Cond,
    ) -> Cond {
        let [len, size] = [len, size].map(|term| self.terms().narrow(term, guard));
        let too_long = self.terms().compare_under(Comparison::ULt, size, len, guard);
        let last = self.terms().sub(size, len);
        let too_far = self.terms().compare_under(Comparison::ULt, last, offset, guard);
        self.terms().or(too_long, too_far)
    }

    pub(super) fn check_alignment(
        &mut self,
        pointee: Pointee,
        align: Align,
        access: Access,
    ) -> Step {
        if align == Align(0) || self.allows(FindingKind::Misaligned) {
            return Ok(());
        }
        let mask = (align.bytes() - 1) & word_mask(self.pointer_width());
        let remainder = self.values.masked_address(pointee, mask);
        let misaligned = self.terms().non_zero(remainder);
        let (fails, place) = (self.terms().and(pointee.when, misaligned), self.place(pointee));
        self.check(fails, || Fault::Misaligned(access, align, place))
    }

    /// When the object is live, and its size. Absent if it is dead, code or no object.
    pub(super) fn extent(&mut self, id: ObjectId) -> Option<(Cond, Term)> {
        let (live, size) = self.entry(id).map(|entry| (entry.live, entry.object.size))?;
        Some((live, self.values.expand(size, self.values.target.pointer_width).bits))
    }

    pub(super) fn place(&mut self, pointee: Pointee) -> Place {
        let size = self.extent(pointee.object).map(|(_, size)| size);
        Place { object: pointee.object, offset: pointee.offset, size }
    }

    pub(super) fn is_null(&mut self, pointee: Pointee) -> Cond {
        if pointee.object.is_object() {
            return Cond::FALSE;
        }
        let non_null = self.terms().non_zero(pointee.offset);
        self.terms().and(pointee.when, !non_null)
    }

    /// A static that is declared but defined nowhere has contents that we know nothing of.
    pub(super) fn reject_undefined_static(&mut self, pointee: Pointee) -> Step {
        let symbol = SymbolId(pointee.object.serial);
        if pointee.object.region != Region::Code
            || self.program.symbol(symbol).kind == SymbolKind::Function
        {
            return Ok(());
        }
        let why = self.program.data(symbol).err().unwrap_or_default();
        let what = format!("access to the static `{}`: {why}", self.name(symbol));
        self.unsupported_when(pointee.when, what)
    }
}
