//! Calls whose two sides were compiled apart, so that their signatures may disagree.
//!
//! Honest C calls differ in LLVM type between rustc and clang, so what must agree is the sequence
//! of eight-byte integer and floating-point slots.

use std::rc::Rc;

use membound_ir::{Align, Call, Callee, Class, Origin, Param, Passing, Type};
use smallvec::SmallVec;

use super::code::Code;
use super::{Machine, Step};
use crate::FindingKind;
use crate::fault::Fault;
use crate::value::Value;

/// LLVM's number for the C calling convention. Rust's own functions have it too.
const C_CONVENTION: u32 = 0;

/// Whether the call's own checks already cover all that the callee expects.
#[inline]
pub fn is_plain(caller: &Code, call: &Call, callee: &Code) -> bool {
    matches!(call.callee, Callee::Direct(_))
        && caller.function.language == callee.function.language
        && !callee.function.signature.variadic
        && have_same_types(call, callee)
}

#[inline]
fn have_same_types(call: &Call, callee: &Code) -> bool {
    let (ours, theirs) = (&call.signature, &callee.function.signature);
    ours.params.len() == theirs.params.len()
        && ours
            .params
            .iter()
            .zip(&theirs.params)
            .all(|(a, b)| a.ty == b.ty && a.passing == b.passing)
        && ours.results == theirs.results
        && !ours.variadic
}

#[derive(PartialEq)]
enum Slot {
    Integer(u32),
    Float(u32),
    Memory(Passing),
}

fn slots(params: impl Iterator<Item = (Type, Passing)>) -> Vec<Slot> {
    let mut slots = Vec::new();
    let mut open_lanes = 0;
    for (ty, passing) in params {
        let lanes = std::mem::take(&mut open_lanes);
        match (passing, ty.class) {
            (Passing::ByValue(_) | Passing::Result(_), _) => slots.push(Slot::Memory(passing)),
            (_, Class::Float) => slots.push(Slot::Float(ty.width)),
            (_, Class::Lane) => {
                if lanes > 0 {
                    slots.pop();
                }
                slots.push(Slot::Float(lanes + ty.width));
                open_lanes = (lanes + ty.width) % 64;
            }
            _ => slots.extend(
                (0..ty.width).step_by(64).map(|low| Slot::Integer((ty.width - low).min(64))),
            ),
        }
    }
    slots
}

/// The last part of a struct is as wide as its fields for clang, and padded for rustc. A lone
/// integer of another width is a wrong declaration, so only a slot after a full one may differ.
fn agree(ours: &[Slot], theirs: &[Slot], is_padded: bool) -> bool {
    let mut after_full = false;
    ours.len() == theirs.len()
        && ours.iter().zip(theirs).all(|pair| {
            let tolerated = is_padded
                && std::mem::replace(
                    &mut after_full,
                    matches!(pair.0, Slot::Integer(64) | Slot::Float(64)),
                );
            match pair {
                (Slot::Integer(a), Slot::Integer(b)) | (Slot::Float(a), Slot::Float(b)) => {
                    a == b || tolerated && *a.max(b) == 64
                }
                (a, b) => a == b,
            }
        })
}

fn param_slots(params: &[Param]) -> Vec<Slot> {
    slots(params.iter().map(|param| (param.ty, param.passing)))
}

fn result_slots(results: &[Type]) -> Vec<Slot> {
    slots(results.iter().map(|&ty| (ty, Passing::Direct)))
}

fn describe(params: &[Param], results: &[Type]) -> String {
    let name = |ty: &Type| match ty.class {
        Class::Pointer => "ptr".to_owned(),
        Class::Float => format!("f{}", ty.width),
        Class::Int | Class::Lane => format!("i{}", ty.width),
    };
    let param = |param: &Param| match param.passing {
        Passing::Direct => name(&param.ty),
        Passing::ByValue(size) => format!("{size}-byte struct"),
        Passing::Result(size) => format!("room for a {size}-byte result"),
    };
    let params: Vec<String> = params.iter().map(param).collect();
    let results: Vec<String> = results.iter().map(name).collect();
    format!("({}) -> ({})", params.join(", "), results.join(", "))
}

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn enter_checked(&mut self, code: Rc<Code>, call: &Call, base: usize) -> Step {
        let (ours, theirs) = (&call.signature, &code.function.signature);
        let same_convention = ours.convention == theirs.convention || code.origin == Origin::Model;
        if have_same_types(call, &code) && !theirs.variadic && same_convention {
            self.require_parameters(&theirs.params, base)?;
            return self.enter(code, base, None);
        }
        let mut params = ours.params.clone();
        let mut variadic = None;
        if ours.variadic && (theirs.variadic || code.origin == Origin::Model) {
            let fixed = call.fixed_args as usize;
            let extra = self.registers.split_off(base + fixed);
            variadic = Some(self.lay_out_variadic(&extra, &params.split_off(fixed))?);
        }
        let is_foreign = self.frame().code.function.language != code.function.language
            || code.origin == Origin::Model;
        let is_padded = is_foreign && ours.convention == C_CONVENTION;
        // C lets a caller ignore a result that it did not declare only in practice, as do we for models.
        let results_agree =
            agree(&result_slots(&ours.results), &result_slots(&theirs.results), is_padded)
                || ours.results.is_empty() && code.origin == Origin::Model;
        let params_agree = agree(&param_slots(&params), &param_slots(&theirs.params), is_padded);
        if !(same_convention
            && params_agree
            && results_agree
            && (variadic.is_some() || !theirs.variadic))
        {
            let text = format!(
                "`{}` is called as {}, but is defined as {}",
                self.name(code.symbol),
                describe(&ours.params, &ours.results),
                describe(&theirs.params, &theirs.results)
            );
            return Err(self.fail(Fault::Stated(FindingKind::InvalidCall, text)));
        }
        let types =
            |params: &[Param]| -> Vec<Type> { params.iter().map(|param| param.ty).collect() };
        let passed = self.registers.split_off(base);
        let received = self.reshape(&passed, &types(&params), &types(&theirs.params));
        self.registers.extend(received);
        if types(&params) == types(&theirs.params) {
            self.require_parameters(&theirs.params, base)?;
        }
        let mark = self.exits.len();
        let returned = self.enter(code.clone(), base, variadic);
        for index in mark..self.exits.len() {
            if let Some(results) = self.exits[index].results.take() {
                self.exits[index].results =
                    Some(self.reshape(&results, &theirs.results, &ours.results));
            }
        }
        returned?;
        let results = std::mem::take(&mut self.results);
        self.results = self.reshape(&results, &theirs.results, &ours.results);
        Ok(())
    }

    fn require_parameters(&mut self, params: &[Param], base: usize) -> Step {
        for (index, param) in params.iter().enumerate() {
            let value = self.registers[base + index];
            if !self.plainly_keeps(value, &param.promises) {
                self.require(value, param.ty.width, &param.promises)?;
            }
        }
        Ok(())
    }

    /// Moves values between two lists of types whose slots agree.
    fn reshape(&mut self, values: &[Value], from: &[Type], to: &[Type]) -> SmallVec<[Value; 2]> {
        // The results may belong to another state than the current one.
        let guard = membound_term::Cond::TRUE;
        let mut slots: Vec<Vec<(Value, u32)>> = Vec::new();
        let mut used = 0;
        for (&value, ty) in values.iter().zip(from) {
            for low in (0..ty.width).step_by(64) {
                let width = (ty.width - low).min(64);
                let piece = (self.values.slice(value, ty.width, low, width, guard), width);
                match slots.last_mut() {
                    Some(slot) if ty.class == Class::Lane && used > 0 => slot.push(piece),
                    _ => slots.push(vec![piece]),
                }
            }
            used = if ty.class == Class::Lane { (used + ty.width) % 64 } else { 0 };
        }
        let (mut slots, mut slot, mut used) = (slots.into_iter(), (Value::Undefined, 0), 0);
        let mut reshaped = SmallVec::new();
        for ty in to {
            let mut pieces = Vec::new();
            used = if ty.class == Class::Lane { used } else { 0 };
            for low in (0..ty.width).step_by(64) {
                let width = (ty.width - low).min(64);
                if used == 0 {
                    let mut parts = slots.next().unwrap_or_default();
                    let filled: u32 = parts.iter().map(|part| part.1).sum();
                    let wanted = if ty.class == Class::Lane { 64 } else { width };
                    parts.extend((filled < wanted).then(|| (Value::Undefined, wanted - filled)));
                    slot = (self.values.join(&parts, guard), filled.max(wanted));
                }
                pieces.push((self.values.slice(slot.0, slot.1, used, width, guard), width));
            }
            used = if ty.class == Class::Lane { (used + ty.width) % 64 } else { 0 };
            reshaped.push(self.values.join(&pieces, guard));
        }
        reshaped
    }

    /// Lays the arguments out as x86-64 does those that find no register.
    fn lay_out_variadic(&mut self, arguments: &[Value], params: &[Param]) -> Step<Value> {
        let word = u64::from(self.pointer_width() / 8);
        let mut end = 0u64;
        let offsets: Vec<u64> = (params.iter())
            .map(|param| {
                let size = match param.passing {
                    Passing::ByValue(size) => size,
                    _ => param.ty.width.div_ceil(8).into(),
                };
                let offset = end.next_multiple_of(if param.ty.width > 64 { 16 } else { word });
                end = offset + size.next_multiple_of(word);
                offset
            })
            .collect();
        let area = self.new_slot(Value::int(end), Align(4))?;
        let Value::Known { object, .. } = area else { unreachable!("a new slot is one object") };
        for ((&value, param), bits) in arguments.iter().zip(params).zip(offsets) {
            let place = Value::Known { object, bits };
            match param.passing {
                Passing::ByValue(size) => {
                    self.copy(
                        (place, Align(0)),
                        (value, Align(0)),
                        Value::int(size),
                        membound_ir::Overlap::Allowed,
                    )?;
                }
                _ => self.store(place, 0, param.ty.width, Align(0), value)?,
            }
        }
        Ok(area)
    }
}
