//! Reading variadic arguments. Each read has to name the class that its argument was passed in.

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

/// When an argument of this sort starts `skip` bytes after the place.
fn has_sort(cx: &mut Context, place: Pointee, skip: u64, wanted: Sort) -> Cond {
    let starts = cx.ledger().facts().variadic_offsets(place.object, wanted);
    let mut cases = Vec::new();
    for offset in starts.into_iter().filter_map(|start| start.checked_sub(skip)) {
        let offset = cx.word(offset);
        cases.push(cx.terms().compare(Comparison::Eq, place.offset, offset));
    }
    cx.any_of(&cases)
}

/// A read past the last argument is left to the check of the access.
pub fn require_variadic(cx: &mut Context, next: Value, as_float: bool) -> Step {
    for place in resolve(cx, next, Use::Address)? {
        let Some((_, size)) = cx.extent(place.object) else { continue };
        let [is_float, is_spilled, is_large] =
            [Sort::Float, Sort::Spilled, Sort::Large].map(|it| has_sort(cx, place, 0, it));
        let terms = cx.terms();
        let is_wrong = terms.or(is_large, if as_float { !is_float } else { is_float });
        let is_there = terms.compare(Comparison::ULt, place.offset, size);
        let conds = [is_there, is_wrong, !is_spilled];
        let fails = conds.into_iter().fold(place.when, |all, cond| terms.and(all, cond));
        let rule = if as_float { Rule::VariadicNotFloat } else { Rule::VariadicNotInteger };
        cx.check(fails, || Fault::Breaks(rule))?;
    }
    Ok(())
}

/// Where the next argument starts, if it is aligned to 16 bytes and could be in registers.
pub fn skip_variadic_padding(cx: &mut Context, next: Value) -> Step<Value> {
    let mut is_padding = Vec::new();
    for place in resolve(cx, next, Use::Address)? {
        let is_before_spilled = has_sort(cx, place, 8, Sort::Spilled);
        is_padding.push(cx.terms().and(place.when, is_before_spilled));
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
