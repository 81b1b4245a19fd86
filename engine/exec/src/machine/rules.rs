//! The rules of C that no instruction stands for. The importer adds a call wherever one applies.

use std::rc::Rc;

use membound_ir::{Call, Language, Style, SymbolId};
use membound_ops::Comparison;
use membound_term::Cond;

use super::{Machine, Step};
use crate::FindingKind;
use crate::fault::{Fault, Use};
use crate::memory::Storage;
use crate::value::{ObjectId, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Element {
    Accessed,
    PointedTo,
}

#[derive(Clone, Copy)]
pub enum Rule {
    /// The argument must not be zero.
    Holds(FindingKind, &'static str),
    /// The first argument compares so with the second, which is the length of an array.
    Index(Comparison, Element),
    /// The argument is an unsigned count that is added, or the negation of one that is subtracted.
    Forwards,
    Backwards,
    /// Gives a pointer that is good for the array at its start, of so many bytes.
    Confine,
    /// A `const` local has got its value.
    Seal,
    /// What a variable holds before it is assigned.
    Garbage,
    SaveStack,
    RestoreStack,
    SideEffect,
}

impl Rule {
    pub fn named(name: &str) -> Option<Rule> {
        use FindingKind::{Arithmetic, NullDereference, OutOfBounds, Uninitialized};
        use Rule::*;
        if name == "membound_side_effect" {
            return Some(SideEffect);
        }
        Some(match name.strip_prefix("membound.")? {
            "check.division" => Holds(Arithmetic, "division by zero, or one that overflows"),
            "check.float_cast" => Holds(Arithmetic, "a float does not fit the integer type"),
            "check.shift" => Holds(Arithmetic, "shift by too many bits"),
            "check.shifted" => {
                Holds(Arithmetic, "left shift of a signed integer that is negative or overflows")
            }
            "check.array_length" => {
                Holds(Arithmetic, "the length of a variable-length array is not positive")
            }
            "check.argument" => {
                Holds(NullDereference, "a null pointer is passed where it is declared `nonnull`")
            }
            "check.constant_index" => Holds(OutOfBounds, "a constant index is outside its array"),
            "check.assigned" => Holds(Uninitialized, "a variable is read before it is assigned"),
            "check.index" => Index(Comparison::ULt, Element::Accessed),
            "check.far_index" => Index(Comparison::ULe, Element::Accessed),
            "check.position" => Index(Comparison::ULe, Element::PointedTo),
            "check.forwards" => Forwards,
            "check.backwards" => Backwards,
            "confine" => Confine,
            "seal" => Seal,
            "garbage" => Garbage,
            "save_stack" => SaveStack,
            "restore_stack" => RestoreStack,
            _ => return None,
        })
    }
}

impl Machine<'_> {
    /// Leaves the result, if there is one, in `self.results`.
    pub(super) fn apply_rule(
        &mut self,
        rule: Rule,
        symbol: SymbolId,
        call: &Call,
        args: &[Value],
    ) -> Step {
        let width = call.signature.params.first().map_or(0, |param| param.ty.width);
        let result = match (rule, args, &call.signature.results[..]) {
            (Rule::Holds(kind, text), &[holds], []) => {
                if self.allows(kind) || holds.as_int().is_some_and(|bits| bits != 0) {
                    return Ok(());
                }
                let holds = self.defined_integer(holds, width, Use::Operand)?;
                let fails = !self.terms().non_zero(holds);
                return self.check(fails, || Fault::stated(kind, text));
            }
            (Rule::Index(op, element), &[index, len], []) => {
                return self.check_index(op, element, width, [index, len]);
            }
            (Rule::Forwards | Rule::Backwards, &[count], []) => {
                return self.check_direction(rule, width, count);
            }
            (Rule::Confine, &[start, Value::Known { bits: size, .. }], [_]) => {
                self.confine(start, size)?
            }
            (Rule::Seal, &[slot], []) => {
                self.seal(slot);
                return Ok(());
            }
            (Rule::Garbage, [], [result]) if self.allows(FindingKind::Uninitialized) => {
                self.values.freeze(Value::Undefined, result.width, self.state.guard)
            }
            (Rule::Garbage, [], [_]) => Value::Undefined,
            (Rule::SaveStack, [], [_]) => Value::int(self.serials.next_slot().into()),
            (Rule::RestoreStack, &[saved], []) => return self.restore_stack(saved),
            (Rule::SideEffect, [], []) => {
                self.side_effects += 1;
                return Ok(());
            }
            _ => return Err(self.unexpected_signature(symbol)),
        };
        self.results.push(result);
        Ok(())
    }

    /// Rust only computes with values that were checked to be initialized. C says nothing of its
    /// loads, so its operands are checked here.
    #[inline]
    pub(super) fn computed_with(&mut self, value: Value, width: u32) -> Step<Value> {
        if value.is_defined() || self.allows(FindingKind::Uninitialized) {
            return Ok(value);
        }
        let function = &self.frame().code.function;
        match (function.language, function.style) {
            (Language::C, Style::AsWritten) => self.defined(value, width, Use::Operand),
            _ => Ok(value),
        }
    }

    fn check_index(
        &mut self,
        op: Comparison,
        element: Element,
        width: u32,
        [index, len]: [Value; 2],
    ) -> Step {
        let is_accessed = element == Element::Accessed;
        if super::known::compare(op, width, index, len) == Some(true)
            || !is_accessed && self.allows(FindingKind::PointerArithmetic)
        {
            return Ok(());
        }
        let index = self.defined_integer(index, width, Use::Address)?;
        let (len, guard) = (self.defined_integer(len, width, Use::Length)?, self.guard());
        let fails = !self.terms().compare_under(op, index, len, guard);
        self.check(fails, || Fault::Index { index, len, is_accessed })
    }

    fn check_direction(&mut self, rule: Rule, width: u32, count: Value) -> Step {
        if self.allows(FindingKind::PointerArithmetic) {
            return Ok(());
        }
        let (count, guard) = (self.defined_integer(count, width, Use::Address)?, self.guard());
        let zero = self.terms().constant(width, 0);
        let (low, high) =
            if matches!(rule, Rule::Forwards) { (count, zero) } else { (zero, count) };
        let fails = self.terms().compare_under(Comparison::SLt, low, high, guard);
        let text = "an unsigned offset is so large that the pointer wraps around";
        self.check(fails, || Fault::stated(FindingKind::PointerArithmetic, text))
    }

    fn confine(&mut self, start: Value, size: u64) -> Step<Value> {
        let (parts, guard) = (self.values.expand(start, self.pointer_width()), self.guard());
        match self.values.confined(parts, size, guard) {
            Some(confined) => Ok(self.values.pack(confined)),
            None => {
                Err(self.unsupported("pointers into too many arrays within structs".to_owned()))
            }
        }
    }

    /// A slot exists only in the runs whose register points to it.
    pub(super) fn slots_behind(&mut self, slot: Value) -> Vec<ObjectId> {
        let slot = self.values.expand(slot, self.values.target.pointer_width);
        self.values.pointees(slot, self.state.guard).iter().map(|pointee| pointee.object).collect()
    }

    fn seal(&mut self, slot: Value) {
        for object in self.slots_behind(slot) {
            if let Some(entry) = self.state.memory.get_mut(object)
                && entry.object.storage == Storage::Stack
            {
                Rc::make_mut(&mut entry.object).storage = Storage::Constant;
            }
        }
    }

    /// Ends the slots that were made since the state was saved, such as variable-length arrays.
    fn restore_stack(&mut self, saved: Value) -> Step {
        let saved = self.defined_integer(saved, self.pointer_width(), Use::Address)?;
        let (guard, frame_start) = (self.guard(), self.frame().first_slot);
        let cases = self.terms().alternatives(saved, guard);
        for &(when, first) in &cases {
            let Some(first) = self.values.as_word(first) else {
                let what = "a stack pointer that a loop's summary has forgotten";
                return Err(self.unsupported(what.to_owned()));
            };
            let slots = self.state.memory.slots().iter().map(|entry| entry.id);
            let is_newer = |id: &ObjectId| u64::from(id.serial) >= first.max(frame_start.into());
            for id in slots.filter(is_newer).collect::<Vec<_>>() {
                self.destroy(id, if cases.len() == 1 { Cond::TRUE } else { when });
            }
        }
        Ok(())
    }
}
