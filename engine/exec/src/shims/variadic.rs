//! Reading variadic arguments. Each read has to name the class and width that its argument was passed in.

use membound_ir::protocol::Variadic;
use membound_ir::{Align, Flags};
use membound_ops::Comparison;
use membound_term::Cond;

use crate::access::Gate;
use crate::context::{Context, Step};
use crate::diagnosis::{Fault, Rule, Use};
use crate::interp::IN_REGISTERS;
use crate::ledger::Sort;
use crate::semantics::offset::offset;
use crate::semantics::resolve;
use crate::thread::Frame;
use crate::value::{ObjectId, Pointee, Value};

fn is_at(cx: &mut Context, place: Pointee, offset: u64) -> Cond {
    let offset = cx.word(offset);
    cx.terms().compare(Comparison::Eq, place.offset, offset)
}

/// The rule that is broken if the one is read as the other. A `width` of zero stands for any.
fn mismatch(passed: Sort, read: Variadic, width: u32) -> Option<Rule> {
    let compare_width = |own| (width != 0 && width != own).then_some(Rule::VariadicWidth);
    match (passed, read) {
        (Sort::Spilled, _) => None,
        (Sort::Float(own), Variadic::Float) => compare_width(own),
        (_, Variadic::Float) => Some(Rule::VariadicNotFloat),
        (Sort::Float(_) | Sort::Large, _) => Some(Rule::VariadicNotInteger),
        (Sort::Integer(_), Variadic::Pointer) => Some(Rule::VariadicNotPointer),
        (Sort::Pointer(_), Variadic::Integer) => Some(Rule::VariadicIsPointer),
        (Sort::Integer(own) | Sort::Pointer(own), _) => compare_width(own),
    }
}

/// A read past the last argument is left to the check of the access.
pub fn require_variadic(cx: &mut Context, next: Value, read: Variadic, width: u32) -> Step {
    for place in resolve(cx, next, Use::Address)? {
        for (offset, passed) in cx.ledger().facts().variadic(place.object).to_vec() {
            let Some(rule) = mismatch(passed, read, width) else { continue };
            let is_next = is_at(cx, place, offset);
            let fails = cx.terms().and(place.when, is_next);
            cx.check(fails, || Fault::Breaks(rule))?;
        }
    }
    Ok(())
}

/// Where the next argument starts, if it is aligned to 16 bytes and could be in registers.
pub fn skip_variadic_padding(cx: &mut Context, next: Value) -> Step<Value> {
    let mut is_padding = Vec::new();
    for place in resolve(cx, next, Use::Address)? {
        for (offset, sort) in cx.ledger().facts().variadic(place.object).to_vec() {
            if let (Sort::Spilled, Some(before)) = (sort, offset.checked_sub(8)) {
                let is_before_spilled = is_at(cx, place, before);
                is_padding.push(cx.terms().and(place.when, is_before_spilled));
            }
        }
    }
    let is_padding = cx.any_of(&is_padding);
    let later = offset(cx, Flags::NONE, next, Value::int(8), 1)?;
    let width = cx.pointer_width();
    Ok(cx.values().choose(is_padding, later, next, width))
}

/// A copy of such an argument that has its alignment.
pub fn realign_variadic(gate: &mut Gate, start: Value) -> Step<Value> {
    let copy = gate.new_slot(Value::int(IN_REGISTERS), Align::from_bytes(IN_REGISTERS))?;
    gate.copy_bytes(copy, start, Value::int(IN_REGISTERS))?;
    Ok(copy)
}

/// Those of the innermost variadic call.
pub fn variadic_arguments(cx: &Context) -> Value {
    let slot = cx.thread().frames().iter().rev().find_map(Frame::variadic);
    Value::pointer(slot.unwrap_or(ObjectId::NONE), 0)
}
