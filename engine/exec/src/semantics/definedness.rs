//! Checks that values are initialized and not poison where they are used.

use membound_ir::{Language, Style};
use membound_term::{Cond, Term};

use crate::context::{Context, Step};
use crate::diagnosis::{Fault, Use};
use crate::outcome::FindingKind;
use crate::value::Value;

/// The value, checked to have no undefined bit and not to be poison.
#[inline]
pub fn defined(cx: &mut Context, value: Value, width: u32, usage: Use) -> Step<Value> {
    if value.is_defined() { Ok(value) } else { defined_when(cx, Cond::TRUE, value, width, usage) }
}

pub fn defined_when(
    cx: &mut Context,
    when: Cond,
    value: Value,
    width: u32,
    usage: Use,
) -> Step<Value> {
    if value.is_defined() {
        return Ok(value);
    }
    let (parts, guard) = (cx.expand(value, width), cx.guard());
    for (poisoned, kind) in cx.values().poison_causes(parts, guard) {
        let fails = cx.terms().and(when, poisoned);
        cx.check(fails, || Fault::Poison(kind, usage))?;
    }
    if cx.allows(FindingKind::Uninitialized) {
        return Ok(cx.values().freeze(value, width, guard));
    }
    let undefined = cx.values().has_undefined_bits(parts);
    let fails = cx.terms().and(when, undefined);
    if !cx.is_generalised() && cx.is_assuming_postcondition() {
        cx.assume_postcondition(!fails)?;
    } else {
        cx.check(fails, || Fault::Undefined(usage))?;
    }
    Ok(cx.pack(parts.without_flaws()))
}

/// An operand whose check is skipped where it is flawed. After a loop's summary a flawed value
/// may stand for a defined one that fails the check, so it has to be defined.
#[inline]
pub fn checkable(cx: &mut Context, value: Value, width: u32) -> Step<Value> {
    if cx.is_generalised() && cx.code().style() == Style::AsWritten {
        return defined(cx, value, width, Use::TypedValue);
    }
    Ok(value)
}

pub fn defined_integer(cx: &mut Context, value: Value, width: u32, usage: Use) -> Step<Term> {
    let value = defined(cx, value, width, usage)?;
    Ok(cx.integer(value, width).bits)
}

/// Rust only computes with values that were checked to be initialized. C says nothing of its
/// loads, so its operands are checked here.
#[inline]
pub fn computed_with(cx: &mut Context, value: Value, width: u32) -> Step<Value> {
    if value.is_defined() || cx.allows(FindingKind::Uninitialized) {
        return Ok(value);
    }
    let function = cx.code().function();
    match (function.language, function.style) {
        (Language::C, Style::AsWritten) => defined(cx, value, width, Use::Operand),
        _ => Ok(value),
    }
}

/// The condition that a one-bit value stands for.
pub fn truth(cx: &mut Context, value: Value) -> Step<Cond> {
    let bit = defined_integer(cx, value, 1, Use::Branch)?;
    Ok(cx.terms().non_zero(bit))
}
