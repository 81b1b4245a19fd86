//! Checks on values: that they are defined where used, and what attributes and `assume` promise.

use membound_ir::{Align, Promises, Style};
use membound_ops::Comparison;
use membound_term::{Cond, Term};

use super::code::Code;
use super::{Machine, Step, Stop, known};
use crate::FindingKind;
use crate::fault::{Access, Fault, Use};
use crate::memory::Storage;
use crate::value::{Parts, Pointee, Value};

impl Machine<'_> {
    /// The value, checked to have no undefined bit and not to be poison.
    #[inline]
    pub(super) fn defined(&mut self, value: Value, width: u32, usage: Use) -> Step<Value> {
        if value.is_defined() {
            Ok(value)
        } else {
            self.defined_when(Cond::TRUE, value, width, usage)
        }
    }

    pub(super) fn defined_when(
        &mut self,
        when: Cond,
        value: Value,
        width: u32,
        usage: Use,
    ) -> Step<Value> {
        if value.is_defined() {
            return Ok(value);
        }
        let (parts, guard) = (self.values.expand(value, width), self.guard());
        for (poisoned, kind) in self.values.poison_causes(parts, guard) {
            let fails = self.terms().and(when, poisoned);
            self.check(fails, || Fault::Poison(kind, usage))?;
        }
        if self.allows(FindingKind::Uninitialized) {
            return Ok(self.values.freeze(value, width, guard));
        }
        let undefined = self.values.has_undefined_bits(parts);
        let fails = self.terms().and(when, undefined);
        if self.inducer.has_generalised() || !self.drop_outcomes_that_break_postcondition(fails)? {
            self.check(fails, || Fault::Undefined(usage))?;
        }
        Ok(self.values.pack(parts.without_flaws()))
    }

    /// An operand whose check is skipped where it is flawed. After a loop's summary a flawed value
    /// may stand for a defined one that fails the check, so it has to be defined.
    #[inline]
    pub(super) fn checkable(&mut self, value: Value, width: u32) -> Step<Value> {
        if self.inducer.has_generalised() && self.frame().code.function.style == Style::AsWritten {
            return self.defined(value, width, Use::TypedValue);
        }
        Ok(value)
    }

    pub(super) fn defined_integer(&mut self, value: Value, width: u32, usage: Use) -> Step<Term> {
        let value = self.defined(value, width, usage)?;
        Ok(self.values.integer(value, width, self.state.guard).bits)
    }

    /// Whether a concrete value keeps the promises. False leaves the question open.
    #[inline(always)]
    pub(super) fn plainly_keeps(&mut self, value: Value, promises: &Promises) -> bool {
        let Value::Known { object, bits } = value else {
            let only_defined =
                !promises.non_null && promises.dereferenceable == 0 && promises.align == Align(0);
            return only_defined
                && promises.ranges.is_empty()
                && (value.is_defined() || !promises.defined);
        };
        if promises.dereferenceable > 0 {
            let (len, align) = (promises.dereferenceable, promises.align);
            return self.plain_access(value, 0, len, align).is_some()
                || self.global_holds(object, bits, len, align);
        }
        if bits & (promises.align.bytes() - 1) != 0 {
            return false;
        }
        if object.is_object() {
            let is_null =
                known::compare(Comparison::Eq, self.pointer_width(), value, Value::int(0));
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

    #[inline(never)]
    pub(super) fn require(&mut self, value: Value, width: u32, promises: &Promises) -> Step {
        self.stats.symbolic_instructions += 1;
        let value = if promises.defined {
            self.defined(value, width, Use::TypedValue)?
        } else if self.frame().code.function.style == Style::Optimised {
            // Breaking these only makes poison, which speculated code may do.
            return Ok(());
        } else {
            self.checkable(value, width)?
        };
        let parts = self.values.expand(value, width);
        let binds = !self.values.is_flawed(&[parts]);
        let parts = parts.without_flaws();
        let mut non_null = Cond::TRUE;
        if promises.non_null != (promises.dereferenceable > 0) {
            let null = Parts::plain(self.terms().constant(width, 0));
            non_null = self.comparison(Comparison::Ne, parts, null);
        }
        if promises.dereferenceable > 0 {
            let needed = self.terms().and(binds, non_null);
            let [len, none] = [promises.dereferenceable, 0].map(|len| self.values.word(len));
            let (len, pointer) = (self.terms().ite(needed, len, none), self.values.pack(parts));
            return self.targets(pointer, len, promises.align, Access::Reference).map(drop);
        }
        let null = self.terms().and(binds, !non_null);
        self.check(null, || Fault::NullReference)?;
        if promises.align > Align(0) {
            for pointee in self.values.pointees(parts, self.state.guard) {
                let when = self.terms().and(binds, pointee.when);
                self.check_alignment(
                    Pointee { when, ..pointee },
                    promises.align,
                    Access::Reference,
                )?;
            }
        }
        if promises.ranges.is_empty() {
            return Ok(());
        }
        let bits = self.values.without_provenance(parts, self.state.guard).bits;
        let mut invalid = binds;
        for &(low, end) in &promises.ranges {
            let (guard, terms) = (self.state.guard, self.terms());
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
        self.check(invalid, || Fault::OutOfRange(bits))
    }

    /// The compiler makes each vtable a constant of its own.
    pub(super) fn require_vtable(&mut self, pointer: Value) -> Step {
        for pointee in self.resolve(pointer, Use::TypedValue)? {
            let storage = self.entry(pointee.object).map(|entry| entry.object.storage);
            let mut fails = pointee.when;
            if storage == Some(Storage::Constant) {
                let is_within = self.terms().non_zero(pointee.offset);
                fails = self.terms().and(fails, is_within);
            }
            let text = "a trait object's vtable was not made by the compiler";
            self.check(fails, || Fault::stated(FindingKind::InvalidValue, text))?;
        }
        Ok(())
    }

    pub(super) fn check_assumption(&mut self, cond: Value) -> Step {
        if cond == Value::int(1) {
            return Ok(());
        }
        let holds = self.truth(cond)?;
        if !self.may(!holds) {
            return Ok(());
        }
        // Apart from the hint, rustc assumes only that values are valid for their types.
        let fault = if self.is_within(&self.frame().code, "assert_unchecked") {
            Fault::stated(FindingKind::Unreachable, "`assert_unchecked` is given a false condition")
        } else {
            Fault::stated(FindingKind::InvalidValue, "a value is not valid for its type")
        };
        self.check(!holds, || fault)
    }

    pub(super) fn reach_unreachable(&mut self) -> Stop {
        let code = &self.frame().code;
        let is_c = code.function.language == membound_ir::Language::C;
        // Apart from the hint, rustc leaves one only for the values that a type cannot have.
        let fault = if is_c
            || self.is_within(code, "unreachable_unchecked")
            || self.is_within(code, "unwrap_unchecked")
        {
            Fault::stated(
                FindingKind::Unreachable,
                "code that was promised to be unreachable is reached",
            )
        } else {
            Fault::stated(
                FindingKind::InvalidValue,
                "a match meets a value that its type cannot have",
            )
        };
        self.fail(fault)
    }

    /// Whether the current instruction is in a function with such a name, inlined or not.
    pub(super) fn is_within(&self, code: &Code, name: &str) -> bool {
        let frames = self.program.frames(code.location_near(self.pc));
        self.name(code.symbol).contains(name)
            || frames.iter().any(|frame| frame.function.contains(name))
    }
}
