//! What attributes and metadata promise of a value, such as that it can be dereferenced.

use membound_ir::{Align, Promises, Style};
use membound_ops::Comparison;
use membound_term::Cond;

use super::Gate;
use crate::context::Step;
use crate::diagnosis::{Access, Fault, Use};
use crate::semantics::known;
use crate::semantics::{check_alignment, checkable, comparison, defined};
use crate::value::{ObjectId, Parts, Pointee, Region, Value};

impl Gate<'_> {
    /// Whether a concrete value keeps the promises. False leaves the question open.
    #[inline(always)]
    pub fn plainly_keeps(&mut self, value: Value, promises: &Promises) -> bool {
        let Value::Known { object, bits, .. } = value else {
            let only_defined =
                !promises.non_null && promises.dereferenceable == 0 && promises.align == Align(0);
            return only_defined
                && promises.ranges.is_empty()
                && (value.is_defined() || !promises.defined);
        };
        if promises.dereferenceable > 0 {
            let (len, align) = (promises.dereferenceable, promises.align);
            return self.plain_access(Access::Reference, value, 0, len, align).is_some()
                || self.global_holds(object, bits, len, align);
        }
        if bits & (promises.align.bytes() - 1) != 0 {
            return false;
        }
        if object.is_object() {
            let is_null =
                known::compare(Comparison::Eq, self.cx.pointer_width(), value, Value::int(0));
            return promises.align <= object.align
                && is_null == Some(false)
                && promises.ranges.is_empty();
        }
        let holds = |&(low, end): &(u128, u128)| {
            let bits = u128::from(bits);
            if low < end { low <= bits && bits < end } else { low <= bits || bits < end }
        };
        (bits != 0 || !promises.non_null)
            && (promises.ranges.is_empty() || promises.ranges.iter().any(holds))
    }

    /// Returns the value as it is in the runs that keep the promises.
    #[inline(never)]
    pub fn require(&mut self, value: Value, width: u32, promises: &Promises) -> Step<Value> {
        self.cx.count_symbolic_instruction();
        let value = if promises.defined {
            defined(&mut self.cx, value, width, Use::TypedValue)?
        } else if self.cx.code().style() == Style::Optimised {
            // Breaking these only makes poison, which speculated code may do.
            return Ok(value);
        } else {
            checkable(&mut self.cx, value, width)?
        };
        self.require_of_bits(value, width, promises)?;
        Ok(value)
    }

    fn require_of_bits(&mut self, value: Value, width: u32, promises: &Promises) -> Step {
        let parts = self.cx.expand(value, width);
        let binds = !self.cx.values().is_flawed(&[parts]);
        let parts = parts.without_flaws();
        let mut non_null = Cond::TRUE;
        if promises.non_null != (promises.dereferenceable > 0) {
            let null = Parts::plain(self.cx.terms().constant(width, 0));
            non_null = comparison(&mut self.cx, Comparison::Ne, parts, null);
        }
        if promises.dereferenceable > 0 {
            let needed = self.cx.terms().and(binds, non_null);
            let [len, none] = [promises.dereferenceable, 0].map(|len| self.cx.word(len));
            let (len, pointer) = (self.cx.terms().ite(needed, len, none), self.cx.pack(parts));
            return self.targets(pointer, len, promises.align, Access::Reference).map(drop);
        }
        let null = self.cx.terms().and(binds, !non_null);
        self.cx.check(null, || Fault::NullReference)?;
        let guard = self.cx.guard();
        if promises.align > Align(0) {
            for pointee in self.cx.values().pointees(parts, guard) {
                let when = self.cx.terms().and(binds, pointee.when);
                check_alignment(
                    &mut self.cx,
                    Pointee { when, ..pointee },
                    promises.align,
                    Access::Reference,
                )?;
            }
        }
        if promises.ranges.is_empty() {
            return Ok(());
        }
        let bits = self.cx.values().without_provenance(parts, guard).bits;
        let mut invalid = binds;
        for &(low, end) in &promises.ranges {
            let terms = self.cx.terms();
            let [first, past] = [low, end].map(|bound| terms.constant(width, bound));
            let from_first = terms.compare_under(Comparison::ULe, first, bits, guard);
            let before_end = terms.compare_under(Comparison::ULt, bits, past, guard);
            let inside = if low < end {
                terms.and(from_first, before_end)
            } else {
                terms.or(from_first, before_end)
            };
            invalid = terms.and(invalid, !inside);
        }
        self.cx.check(invalid, || Fault::OutOfRange(bits))
    }

    /// Whether the object is a global with these bytes in it. Its contents are not asked for, so
    /// that a cached verdict does not rest on the line numbers in a `Location` that nothing reads.
    fn global_holds(&mut self, id: ObjectId, start: u64, len: u64, align: Align) -> bool {
        id.region == Region::Global
            && align <= id.align.at(start)
            && (self.cx.symbol_of(id).and_then(|symbol| self.cx.program().layout(symbol)))
                .is_some_and(|layout| start.checked_add(len).is_some_and(|end| end <= layout.size))
    }
}
