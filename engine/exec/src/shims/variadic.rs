//! Reading variadic arguments. Each read has to name the class and width that were passed.

use membound_ir::protocol::Variadic;
use membound_ir::{Align, Class, Flags, Param, Passing, Type};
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

/// Those after the fixed ones, in the call that made the list.
fn params_of(cx: &Context, list: ObjectId) -> Vec<Param> {
    let mut callers = cx.thread().positions().skip_while(|it| it.0.variadic() != Some(list));
    let Some((caller, pc)) = callers.nth(1) else { return Vec::new() };
    let call = caller.code().call_at(pc);
    call.signature.params[call.fixed_args as usize..].to_vec()
}

/// The offset and type of each scalar of the list. Any argument without a sort starts at the next word.
fn scalars_of(cx: &mut Context, list: ObjectId) -> Vec<(u64, Type)> {
    let sorts = [Sort::Float, Sort::Spilled, Sort::Large];
    let mut sorted = sorts.map(|it| cx.ledger().facts().variadic_offsets(list, it)).concat();
    sorted.sort_unstable();
    let (mut sorted, word) = (sorted.into_iter(), u64::from(cx.pointer_width() / 8));
    let (mut scalars, mut end) = (Vec::new(), 0u64);
    for Param { ty, passing, .. } in params_of(cx, list) {
        let size = if let Passing::ByValue(size) = passing { Some(size) } else { None };
        let has_sort = size.is_some() || matches!(ty.class, Class::Float | Class::Lane);
        let start = has_sort.then(|| sorted.next()).flatten().unwrap_or(end.next_multiple_of(word));
        end = start + size.unwrap_or(ty.width.div_ceil(8).into());
        scalars.extend(size.is_none().then_some((start, ty)));
    }
    scalars
}

/// C++ passes `NULL` as an integer of a pointer's size.
fn is_zero_at(cx: &mut Context, list: ObjectId, start: u64) -> Cond {
    let (guard, width) = (cx.guard(), cx.pointer_width());
    let (mut reader, contents) = cx.reader(list, guard);
    let word = reader.read_known(contents, start, width / 8);
    let word = cx.integer(word, width);
    !cx.terms().non_zero(word.bits)
}

/// A `width` of zero stands for any.
fn require_type(cx: &mut Context, place: Pointee, read: Variadic, width: u32) -> Step {
    for (start, passed) in scalars_of(cx, place.object) {
        let rule = match (passed.class, read) {
            (Class::Int, Variadic::Pointer) => Rule::VariadicNotPointer,
            (Class::Pointer, Variadic::Integer) => Rule::VariadicIsPointer,
            _ if width != 0 && width != passed.width => Rule::VariadicWidth,
            _ => continue,
        };
        let may_be_null = matches!(rule, Rule::VariadicNotPointer) && passed.width == width;
        let is_null = if may_be_null { is_zero_at(cx, place.object, start) } else { Cond::FALSE };
        let start = cx.word(start);
        let is_next = cx.terms().compare(Comparison::Eq, place.offset, start);
        let fails = cx.terms().and(place.when, is_next);
        let fails = cx.terms().and(fails, !is_null);
        cx.check(fails, || Fault::Breaks(rule))?;
    }
    Ok(())
}

/// A read past the last argument is left to the check of the access.
pub fn require_variadic(cx: &mut Context, next: Value, read: Variadic, width: u32) -> Step {
    let as_float = read == Variadic::Float;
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
        require_type(cx, place, read, width)?;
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
