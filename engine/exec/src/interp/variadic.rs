//! Variadic arguments. They lie in memory in order, as x86-64 has those that find no register.

use membound_ir::{Align, Class, Param, Passing, Type};

use crate::access::Gate;
use crate::context::Step;
use crate::ledger::Sort;
use crate::value::{ObjectId, Value};

/// The most bytes of a struct that can travel in registers.
pub const IN_REGISTERS: u64 = 16;

fn sort_of(param: &Param) -> Option<Sort> {
    match (param.passing, param.ty.class) {
        (Passing::ByValue(size), _) if size > IN_REGISTERS => Some(Sort::Large),
        (Passing::ByValue(_), _) => Some(Sort::Spilled),
        (_, Class::Float | Class::Lane) => Some(Sort::Float),
        _ => None,
    }
}

/// The alignment and the size in memory. Only what really lies there is aligned to more than a word.
fn placement(param: &Param, follows_lane: bool, word: u64) -> (u64, u64) {
    match (param.passing, param.ty) {
        (Passing::ByValue(size), _) => (param.promises.align.bytes().max(word), size),
        (_, Type { class: Class::Float, width: 80 }) => (16, 10),
        // The lanes of a vector, such as a struct of two floats, lie side by side.
        (_, Type { class: Class::Lane, width }) if follows_lane => (1, width.div_ceil(8).into()),
        (_, Type { width, .. }) => (word, width.div_ceil(8).into()),
    }
}

/// Returns the stack slot that holds them.
pub(super) fn lay_out_variadic(
    gate: &mut Gate,
    arguments: &[Value],
    params: &[Param],
) -> Step<ObjectId> {
    let word = u64::from(gate.cx().pointer_width() / 8);
    let (mut end, mut follows_lane, mut strictest) = (0u64, false, IN_REGISTERS);
    let mut offsets = Vec::new();
    for param in params {
        let (align, size) = placement(param, follows_lane, word);
        offsets.push(end.next_multiple_of(align));
        (end, follows_lane) = (end.next_multiple_of(align) + size, param.ty.class == Class::Lane);
        strictest = strictest.max(align);
    }
    let area =
        gate.new_slot(Value::int(end.next_multiple_of(word)), Align::from_bytes(strictest))?;
    let Value::Known { object, .. } = area else { unreachable!("a new slot is one object") };
    for ((&value, param), offset) in arguments.iter().zip(params).zip(offsets) {
        let place = Value::pointer(object, offset);
        match param.passing {
            Passing::ByValue(size) => gate.copy_bytes(place, value, Value::int(size))?,
            _ => gate.store(place, 0, param.ty.width, Align(0), value)?,
        }
        if let Some(sort) = sort_of(param) {
            gate.cx().ledger().facts().note_variadic(object, offset, sort);
        }
    }
    Ok(object)
}
