//! Calls whose two sides were compiled apart, so that their signatures may disagree.
//!
//! Honest C calls differ in LLVM type between rustc and clang, so what must agree is the sequence
//! of eight-byte integer and floating-point slots.

use std::rc::Rc;

use membound_ir::Callee;
use membound_ir::{Call, Class, Language, Origin, Param, Passing, Type};
use membound_ops::Comparison;
use membound_term::Cond;
use smallvec::SmallVec;

use super::Interpreter;
use super::variadic::lay_out_variadic;
use crate::context::{Context, Step};
use crate::diagnosis::{Fault, Rule};
use crate::thread::Code;
use crate::value::Value;

/// LLVM's number for the C calling convention. Rust's own functions have it too.
const C_CONVENTION: u32 = 0;

/// Whether the call's own checks already cover all that the callee expects.
#[inline]
pub fn is_plain(caller: &Code, call: &Call, callee: &Code) -> bool {
    matches!(call.callee, Callee::Direct(_))
        && caller.function().language == callee.function().language
        && !callee.function().signature.variadic
        && have_same_convention(call, callee)
        && have_same_types(call, callee)
}

#[inline]
fn have_same_convention(call: &Call, callee: &Code) -> bool {
    call.signature.convention == callee.function().signature.convention
        || callee.origin() == Origin::Model
}

#[inline]
fn extend_differently(ours: &Param, theirs: &Param) -> bool {
    ours.extension.zip(theirs.extension).is_some_and(|(a, b)| a != b)
}

#[inline]
fn have_same_types(call: &Call, callee: &Code) -> bool {
    let (ours, theirs) = (&call.signature, &callee.function().signature);
    ours.params.len() == theirs.params.len()
        && ours
            .params
            .iter()
            .zip(&theirs.params)
            .all(|(a, b)| a.ty == b.ty && a.passing == b.passing && !extend_differently(a, b))
        && ours.results == theirs.results
        && !ours.variadic
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Integer(u32),
    Float(u32),
    Memory(Passing),
}

struct Slot {
    kind: Kind,
    /// Whether it may be a part of a struct, as opposed to a scalar of its own.
    is_part: bool,
}

fn slots(values: impl Iterator<Item = (Type, Passing, bool)>) -> Vec<Slot> {
    let mut slots = Vec::new();
    let mut open_lanes = 0;
    for (ty, passing, is_part) in values {
        let lanes = std::mem::take(&mut open_lanes);
        if ty.class == Class::Lane && lanes > 0 {
            slots.pop();
        }
        let mut push = |kind| slots.push(Slot { kind, is_part });
        match (passing, ty.class) {
            (Passing::ByValue(_) | Passing::Result(_), _) => push(Kind::Memory(passing)),
            (_, Class::Float) => push(Kind::Float(ty.width)),
            (_, Class::Lane) => {
                push(Kind::Float(lanes + ty.width));
                open_lanes = (lanes + ty.width) % 64;
            }
            _ => (0..ty.width)
                .step_by(64)
                .for_each(|low| push(Kind::Integer((ty.width - low).min(64)))),
        }
    }
    slots
}

/// Who compiled the two sides of a call.
#[derive(Clone, Copy, PartialEq)]
enum Compilers {
    Same,
    Different,
}

/// A part of a struct is as wide as its fields for clang, and padded for rustc. A scalar of
/// another width is a wrong declaration.
fn agree(ours: &[Slot], theirs: &[Slot], compilers: Compilers) -> bool {
    ours.len() == theirs.len()
        && ours.iter().zip(theirs).all(|(our, their)| match (our.kind, their.kind) {
            (Kind::Integer(a), Kind::Integer(b)) | (Kind::Float(a), Kind::Float(b)) if a != b => {
                compilers == Compilers::Different && our.is_part && their.is_part && a.max(b) == 64
            }
            (a, b) => a == b,
        })
}

/// Both compilers mark scalar parameters `noundef`, and no part of a struct, as it may be padding.
fn param_slots(params: &[Param]) -> Vec<Slot> {
    slots(params.iter().map(|param| (param.ty, param.passing, !param.promises.defined)))
}

fn result_slots(results: &[Type]) -> Vec<Slot> {
    slots(results.iter().map(|&ty| (ty, Passing::Direct, results.len() > 1)))
}

impl Interpreter<'_> {
    /// Checks that the call agrees with the function, and keeps what that expects of its parameters.
    #[inline(never)]
    pub fn enter_checked(&mut self, code: Rc<Code>, call: &Call) -> Step {
        let (ours, theirs) = (&call.signature, &code.function().signature);
        let same_convention = have_same_convention(call, &code);
        if have_same_types(call, &code) && !theirs.variadic && same_convention {
            self.require_parameters(&theirs.params)?;
            self.enter(code);
            return Ok(());
        }
        let (mut params, mut passed) =
            (ours.params.clone(), self.cx().thread().arguments().to_vec());
        let mut variadic = None;
        if ours.variadic && (theirs.variadic || code.origin() == Origin::Model) {
            let fixed = call.fixed_args as usize;
            variadic = Some(lay_out_variadic(
                &mut self.gate,
                &passed.split_off(fixed),
                &params.split_off(fixed),
            )?);
        }
        let caller = self.cx().code();
        let has_model = code.origin() == Origin::Model || caller.origin() == Origin::Model;
        let is_foreign = caller.function().language != code.function().language || has_model;
        let compilers = match is_foreign && ours.convention == C_CONVENTION {
            true => Compilers::Different,
            false => Compilers::Same,
        };
        // C calls a function that has no prototype as if it were variadic.
        let variadics_agree = variadic.is_some()
            || !theirs.variadic && (!ours.variadic || caller.function().language == Language::C);
        // C lets a caller ignore a result that it did not declare only in practice, as do models.
        let results_agree = ours.results.is_empty() && has_model
            || agree(&result_slots(&ours.results), &result_slots(&theirs.results), compilers);
        let params_agree = agree(&param_slots(&params), &param_slots(&theirs.params), compilers);
        if !(same_convention && params_agree && results_agree && variadics_agree) {
            let signatures = Box::new([ours.clone(), theirs.clone()]);
            return Err(self.cx().fail(Fault::WrongSignature(code.symbol(), signatures)));
        }
        let types =
            |params: &[Param]| -> Vec<Type> { params.iter().map(|param| param.ty).collect() };
        let received = reshape(self.cx(), &passed, &types(&params), &types(&theirs.params));
        self.cx().thread_mut().set_arguments(&received);
        if types(&params) == types(&theirs.params) {
            self.require_parameters(&theirs.params)?;
        }
        self.check_extensions(&passed, &params, &theirs.params)?;
        self.enter(code);
        let frame = self.cx().thread_mut().frame_mut();
        frame.set_variadic(variadic);
        frame.on_return_mut().reshapes = true;
        Ok(())
    }

    /// Optimised code uses the whole register, so the two sides must agree on what is in it.
    fn check_extensions(&mut self, passed: &[Value], ours: &[Param], theirs: &[Param]) -> Step {
        // The two sides may pass a struct in different parts, but none of those is extended.
        let is_narrow = |it: &&Param| it.extension.is_some() && it.ty.width < 32;
        let ours = passed.iter().zip(ours).filter(|it| is_narrow(&it.1));
        let theirs: Vec<&Param> = theirs.iter().filter(is_narrow).collect();
        let is_paired = ours.clone().count() == theirs.len();
        for ((&value, our), their) in ours.zip(theirs) {
            if is_paired && extend_differently(our, their) && our.ty.width > 1 {
                let (cx, width) = (self.cx(), our.ty.width);
                let (bits, zero) = (cx.integer(value, width).bits, cx.terms().constant(width, 0));
                let has_top_bit = cx.terms().compare(Comparison::SLt, bits, zero);
                cx.check(has_top_bit, || Fault::Breaks(Rule::Extension))?;
            }
        }
        Ok(())
    }

    fn require_parameters(&mut self, params: &[Param]) -> Step {
        for (index, param) in params.iter().enumerate() {
            let value = self.cx().thread().arguments()[index];
            if !self.gate.plainly_keeps(value, &param.promises) {
                self.gate.require(value, param.ty.width, &param.promises)?;
            }
        }
        Ok(())
    }
}

/// Moves values between two lists of types whose slots agree.
pub fn reshape(
    cx: &mut Context,
    values: &[Value],
    from: &[Type],
    to: &[Type],
) -> SmallVec<[Value; 2]> {
    // The results may belong to another state than the current one.
    let guard = Cond::TRUE;
    let mut slots: Vec<Vec<(Value, u32)>> = Vec::new();
    let mut used = 0;
    for (&value, ty) in values.iter().zip(from) {
        for low in (0..ty.width).step_by(64) {
            let width = (ty.width - low).min(64);
            let piece = (cx.values().slice(value, ty.width, low, width, guard), width);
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
                slot = (cx.values().join(&parts, guard), filled.max(wanted));
            }
            pieces.push((cx.values().slice(slot.0, slot.1, used, width, guard), width));
        }
        used = if ty.class == Class::Lane { (used + ty.width) % 64 } else { 0 };
        reshaped.push(cx.values().join(&pieces, guard));
    }
    reshaped
}
