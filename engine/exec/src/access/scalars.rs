//! Loads and stores.

use membound_ir::Align;
use membound_term::Cond;
use smallvec::SmallVec;

use super::Gate;
use crate::context::Step;
use crate::diagnosis::{Access, Gap};
use crate::memory::Cell;
use crate::memory::PAGE_BYTES;
use crate::outcome::FindingKind;
use crate::semantics::are_equal;
use crate::value::Value;

impl Gate<'_> {
    /// A concrete value that needs no piecing together, at a concrete address.
    #[inline(always)]
    pub fn load_plainly(
        &mut self,
        pointer: Value,
        skip: u32,
        width: u32,
        align: Align,
    ) -> Option<Value> {
        let size = width.div_ceil(8);
        let (id, offset) = self.plain_access(Access::Read, pointer, skip, size.into(), align)?;
        match self.cx.loaded_entry(id)?.object().contents().plain_value(offset, size)? {
            Value::Known { object, tag, bits } if width == size * 8 => {
                Some(Value::Known { object, tag, bits })
            }
            _ => None,
        }
    }

    pub fn load(&mut self, pointer: Value, skip: u32, width: u32, align: Align) -> Step<Value> {
        let (size, guard) = (width.div_ceil(8), self.cx.guard());
        let mut value = if let Some((id, offset)) =
            self.plain_access(Access::Read, pointer, skip, size.into(), align)
        {
            let (mut reader, contents) = self.cx.reader(id, guard);
            let value = reader.read_known(contents, offset, size);
            self.cx.narrow(value)
        } else {
            let mut arms: SmallVec<[(Cond, Value); 2]> = SmallVec::new();
            for target in self.scalar_targets(pointer, skip, size, align, Access::Read)? {
                let (start, guard) = (self.cx.work(), self.cx.within(target.when));
                let (mut reader, contents) = self.cx.reader(target.object, guard);
                let value = reader.read(contents, target.offset, size);
                arms.push((target.when, self.cx.values().narrow(value, guard)));
                self.charge(target.object, start)?;
            }
            self.cx.values().choose_among(&arms, size * 8)
        };
        if width > self.cx.pointer_width() {
            self.refuse_stand_ins(value, size * 8)?;
        }
        if !value.is_defined() && self.cx.allows(FindingKind::Uninitialized) {
            value = self.cx.values().freeze(value, size * 8, guard);
            // Written back, so that the next read of these bytes agrees with this one. What one package
            // is allowed must not initialize them for the others.
            if self.cx.allows_everywhere(FindingKind::Uninitialized) {
                for target in self.scalar_targets(pointer, skip, size, align, Access::Read)? {
                    self.cx.writer(target.object).store(target.when, target.offset, size, value);
                }
            }
        }
        Ok(self.cx.values().slice(value, size * 8, 0, width, guard))
    }

    /// Whole bytes at a concrete address.
    #[inline(always)]
    pub fn store_plainly(
        &mut self,
        pointer: Value,
        skip: u32,
        width: u32,
        align: Align,
        value: Value,
    ) -> Option<()> {
        let size = width / 8;
        if width != size * 8 || width > 128 || matches!(value, Value::Flawed(_)) {
            return None;
        }
        let (id, offset) = self.plain_access(Access::Write, pointer, skip, size.into(), align)?;
        self.cx.writer(id).put(Cell { offset, size, value });
        Some(())
    }

    #[inline]
    pub fn store(
        &mut self,
        pointer: Value,
        skip: u32,
        width: u32,
        align: Align,
        value: Value,
    ) -> Step {
        if self.store_plainly(pointer, skip, width, align, value).is_some() {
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
            return Err(self.cx.give_up(Gap::WideStore(width)));
        }
        let mut value = self.cx.values().storable(value, width);
        if width < size * 8 {
            let guard = self.cx.guard();
            value =
                self.cx.values().join(&[(value, width), (Value::int(0), size * 8 - width)], guard);
        }
        for target in self.scalar_targets(pointer, skip, size, align, Access::Write)? {
            self.write_value(target, size, value)?;
        }
        Ok(())
    }

    /// Stores whole bytes in the runs where `when` holds.
    pub fn store_when(
        &mut self,
        when: Cond,
        pointer: Value,
        width: u32,
        align: Align,
        value: Value,
    ) -> Step {
        if !self.cx.may(!when) {
            return self.store(pointer, 0, width, align, value);
        }
        let (size, value) = (width / 8, self.cx.values().storable(value, width));
        let [len, none] = [size.into(), 0].map(|len| self.cx.word(len));
        let len = self.cx.terms().ite(when, len, none);
        for target in self.targets(pointer, len, align, Access::Write)? {
            let when = self.cx.terms().and(when, target.when);
            self.cx.writer(target.object).store(when, target.offset, size, value);
        }
        Ok(())
    }

    /// Compares and exchanges, and returns the old value.
    pub fn exchange(
        &mut self,
        pointer: Value,
        width: u32,
        align: Align,
        [expected, new]: [Value; 2],
        may_succeed: Cond,
    ) -> Step<Value> {
        let old = self.load(pointer, 0, width, align)?;
        self.refuse_stand_ins(old, width)?;
        let is_expected = are_equal(&mut self.cx, width, old, expected)?;
        let succeeds = self.cx.terms().and(is_expected, may_succeed);
        if succeeds != Cond::TRUE {
            self.require_writable(pointer, width)?;
        }
        self.store_when(succeeds, pointer, width, align, new)?;
        Ok(old)
    }
}
