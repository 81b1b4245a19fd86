//! The functions that the harness library and the models declare and the executor defines.

use membound_ir::protocol::Variadic;
use membound_ir::{Align, Assignment};
use membound_term::Cond;

use super::allocation::Request;
use super::arguments::{Arguments, size};
use super::c_rules::Marker;
use super::contracts::ContractPrimitive;
use super::leaks::check_leaks;
use super::libm::{MathFunction, math};
use super::questions::Question;
use super::surroundings::Provision;
use super::threads::Inquiry;
use super::verifier::Intrinsic;
use super::{Shims, covers, panics, ranges, registers, variadic};
use crate::access::Gate;
use crate::context::{Context, Ending, Step};
use crate::diagnosis::{Access, Assumption, Gap};
use crate::interp::Interpreter;
use crate::outcome::FindingKind;
use crate::semantics::floats::inexact;
use crate::semantics::hints::require_vtable;
use crate::semantics::text;
use crate::value::Value;

#[derive(Clone, Copy)]
pub(super) enum Primitive {
    Harness(Harness),
    Panic(Panic),
    Memory(Memory),
    CheckTerminator,
    Inexact,
    /// A variable of the source has got a value.
    Assigned,
    Inquiry(Inquiry),
    Allocator(Request),
    Marker(Marker),
    Provision(Provision),
    Math(MathFunction),
    Verifier(Intrinsic),
    Question(Question),
    Contract(ContractPrimitive),
}

/// Inputs, and what a harness or a model says to the checker.
#[derive(Clone, Copy)]
pub(super) enum Harness {
    Nondet,
    NondetUpTo,
    NondetBytes,
    Shape,
    Assume,
    Cover,
    Invariant,
    Exit,
    Unsupported,
    NoteAssumption,
}

#[derive(Clone, Copy)]
pub(super) enum Panic {
    MayBeSurvived,
    Throw,
    IsExplaining,
    Fail,
    Message,
    Stop,
}

#[derive(Clone, Copy)]
pub(super) enum Memory {
    RequireReadable,
    RequireInitialized,
    Overlap,
    RangesOverlap,
    IsProperPartOfMapping,
    PointsToItself,
    RequireVtable,
    VariadicArguments,
    RequireVariadic,
    SkipPadding,
    Realign,
    DeclareRegisters,
    Vacate,
}

impl Primitive {
    pub fn named(name: &str) -> Option<Primitive> {
        use Primitive as P;
        Some(match name {
            "membound_nondet_u8"
            | "membound_nondet_u16"
            | "membound_nondet_u32"
            | "membound_nondet_u64"
            | "membound_nondet_u128"
            | "membound_nondet_bool" => P::Harness(Harness::Nondet),
            "membound_nondet_up_to" => P::Harness(Harness::NondetUpTo),
            "membound_nondet_bytes" => P::Harness(Harness::NondetBytes),
            "membound_shape" => P::Harness(Harness::Shape),
            "membound_assume" | "__VERIFIER_assume" | "__VERIFIER_assume(int)" => {
                P::Harness(Harness::Assume)
            }
            _ if covers::PRIMITIVES.contains(&name) => P::Harness(Harness::Cover),
            "membound_invariant" => P::Harness(Harness::Invariant),
            "membound_exit" => P::Harness(Harness::Exit),
            "membound_unsupported" => P::Harness(Harness::Unsupported),
            "membound_note_assumption" => P::Harness(Harness::NoteAssumption),
            "membound_panic_may_be_survived" => P::Panic(Panic::MayBeSurvived),
            "membound_throw" => P::Panic(Panic::Throw),
            "membound_is_explaining" => P::Panic(Panic::IsExplaining),
            "membound_fail" => P::Panic(Panic::Fail),
            "membound_message" => P::Panic(Panic::Message),
            "membound_stop" => P::Panic(Panic::Stop),
            "membound_require_readable" => P::Memory(Memory::RequireReadable),
            "membound_require_initialized" => P::Memory(Memory::RequireInitialized),
            "membound_overlap" => P::Memory(Memory::Overlap),
            "membound_ranges_overlap" => P::Memory(Memory::RangesOverlap),
            "membound_is_proper_part_of_mapping" => P::Memory(Memory::IsProperPartOfMapping),
            "membound_check_terminator" => P::CheckTerminator,
            "membound_points_to_itself" => P::Memory(Memory::PointsToItself),
            "membound.require_vtable" => P::Memory(Memory::RequireVtable),
            "membound_variadic_arguments" => P::Memory(Memory::VariadicArguments),
            "membound_require_variadic" => P::Memory(Memory::RequireVariadic),
            "membound.skip_padding" => P::Memory(Memory::SkipPadding),
            "membound.realign" => P::Memory(Memory::Realign),
            "membound.vacate" => P::Memory(Memory::Vacate),
            "membound.inexact" => P::Inexact,
            "membound_device" => P::Memory(Memory::DeclareRegisters),
            _ if name.starts_with(Assignment::PREFIX) => P::Assigned,
            _ => (Request::named(name).map(P::Allocator))
                .or_else(|| Intrinsic::named(name).map(P::Verifier))
                .or_else(|| Inquiry::named(name).map(P::Inquiry))
                .or_else(|| Marker::named(name).map(P::Marker))
                .or_else(|| Provision::named(name).map(P::Provision))
                .or_else(|| Question::named(name).map(P::Question))
                .or_else(|| ContractPrimitive::named(name).map(P::Contract))
                .or_else(|| MathFunction::named(name).map(P::Math))?,
        })
    }
}

impl Shims {
    pub(super) fn call_primitive(
        &mut self,
        interp: &mut Interpreter,
        primitive: Primitive,
        arguments: Arguments,
    ) -> Step {
        let (gate, inputs, width) = (interp.gate(), &mut self.inputs, arguments.result_width());
        let result = match (primitive, arguments.values()) {
            (Primitive::Harness(it), _) => self.serve_harness(gate, it, &arguments)?,
            (Primitive::Panic(it), _) => self.serve_panic(interp, it, &arguments)?,
            (Primitive::Memory(it), _) => serve_memory(gate, it, &arguments)?,
            (Primitive::Allocator(request), _) => return request.serve(interp, inputs, &arguments),
            (Primitive::Marker(marker), _) => marker.apply(gate, &arguments)?,
            (Primitive::Provision(it), _) => it.provide(gate, inputs, &arguments)?,
            (Primitive::Verifier(it), _) => it.call(gate, inputs, &arguments)?,
            (Primitive::Question(it), _) => {
                it.answer(gate, &mut self.contracts, inputs, &arguments)?
            }
            (Primitive::Contract(it), _) => self.contracts.serve(gate, inputs, it, &arguments)?,
            (Primitive::CheckTerminator, &[text]) => Some(self.terminators.check(gate.cx(), text)?),
            (Primitive::Inexact, &[exact]) => Some(inexact(gate.cx(), exact, width)),
            (Primitive::Inquiry(it), _) => Some(it.answer(gate, &arguments)?),
            (Primitive::Assigned, &[value]) => {
                interp.note_assignment(arguments.symbol(), value, arguments.width(0));
                None
            }
            (Primitive::Math(function), values)
                if values.len() == function.arity()
                    && matches!(width, 32 | 64)
                    && arguments.all_have_width(width) =>
            {
                Some(math(gate, function, width, values)?)
            }
            _ => return Err(arguments.unexpected(gate.cx())),
        };
        result.into_iter().for_each(|result| interp.give(result));
        Ok(())
    }

    fn serve_harness(
        &mut self,
        gate: &mut Gate,
        primitive: Harness,
        arguments: &Arguments,
    ) -> Step<Option<Value>> {
        use Harness::*;
        let (cx, width) = (gate.cx(), arguments.result_width());
        let mut draw = |cx: &mut Context, tag: Value, most| {
            let bits = self.inputs.scalar(cx, tag.as_int().unwrap_or(0) as u32, width, most)?;
            Ok(Some(cx.plain(bits)))
        };
        match (primitive, arguments.values()) {
            (Nondet, &[tag]) if width > 0 => return draw(cx, tag, None),
            (NondetUpTo, &[tag, most]) if width == cx.pointer_width() => {
                let most = size(cx, most)?;
                return draw(cx, tag, Some(most));
            }
            (NondetBytes, &[to, len]) => self.inputs.bytes(gate, to, len)?,
            (Shape, &[start, len]) => self.inputs.note_shape(cx, start, len),
            (Assume, [_]) => {
                let cond = arguments.flag(cx)?;
                self.inputs.assume(cx, cond)?;
                // Undeclared, a C function returns an `int`.
                return Ok((width > 0).then_some(Value::Undefined));
            }
            (Cover, &[_, start, len]) => {
                let (holds, text) = (arguments.flag(cx)?, text(cx, start, len));
                self.covers.reach(cx, holds, text);
            }
            (Invariant, [_]) => {
                let (holds, runs) = (arguments.flag(cx)?, cx.guard());
                let location = cx.code().location_near(cx.thread().pc());
                cx.ledger()
                    .observed()
                    .into_iter()
                    .for_each(|it| it.note_hint(holds, runs, location));
            }
            (Exit, []) => {
                self.contracts.note_exit(cx)?;
                if gate.monitors().folds().note_exit() {
                    return Err(gate.cx().give_up(Gap::HiddenLink));
                }
                let cx = gate.cx();
                check_leaks(cx)?;
                return Err(cx.end(Ending::Finished));
            }
            (Unsupported, &[start, len]) => {
                let what = text(cx, start, len);
                return Err(cx.give_up(Gap::Described(what)));
            }
            (NoteAssumption, &[start, len]) => {
                let what = text(cx, start, len);
                cx.ledger().assume(Assumption::Described(what));
            }
            _ => return Err(arguments.unexpected(cx)),
        }
        Ok(None)
    }

    fn serve_panic(
        &mut self,
        interp: &mut Interpreter,
        primitive: Panic,
        arguments: &Arguments,
    ) -> Step<Option<Value>> {
        let cx = interp.cx();
        match (primitive, arguments.values()) {
            (Panic::MayBeSurvived, []) => {
                if cx.is_assuming_postcondition() {
                    cx.assume_postcondition(Cond::FALSE)?;
                }
                Ok(Some(Value::int(panics::may_be_survived(cx).into())))
            }
            (Panic::Throw, &[exception]) => Err(self.panics.throw(interp, exception)),
            (Panic::IsExplaining, []) => Ok(Some(Value::int(cx.is_replay().into()))),
            (Panic::Fail, &[start, len]) => {
                let kind = FindingKind::from_name(&text(cx, start, len));
                self.panics.begin_failure(cx, kind.unwrap_or(FindingKind::Panic)).map(|()| None)
            }
            (Panic::Message, &[start, len]) => {
                let text = text(cx, start, len);
                self.panics.add_to_message(cx, &text);
                Ok(None)
            }
            (Panic::Stop, []) if cx.is_replay() => Err(cx.end(Ending::Failed)),
            _ => Err(arguments.unexpected(cx)),
        }
    }
}

fn serve_memory(gate: &mut Gate, primitive: Memory, arguments: &Arguments) -> Step<Option<Value>> {
    use Memory::*;
    let cx = gate.cx();
    match (primitive, arguments.values()) {
        (RequireReadable, &[start, len]) => {
            let len = size(cx, len)?;
            gate.targets(start, len, Align(0), Access::Read).map(|_| None)
        }
        (RequireInitialized, &[start, len]) => {
            let len = size(cx, len)?;
            ranges::require_initialized(gate, start, len).map(|()| None)
        }
        (Overlap, &[first, second, len]) => ranges::overlap(cx, first, second, len).map(Some),
        (RangesOverlap, &[first, first_len, second, second_len]) => {
            ranges::unequal_ranges_overlap(cx, (first, first_len), (second, second_len)).map(Some)
        }
        (IsProperPartOfMapping, &[start, len]) => {
            ranges::is_proper_part_of_mapping(cx, start, len).map(Some)
        }
        (RequireVtable, &[pointer]) => require_vtable(cx, pointer).map(|()| None),
        (VariadicArguments, []) => Ok(Some(variadic::variadic_arguments(cx))),
        (RequireVariadic, &[next, read, Value::Known { bits: width, .. }])
            if let Some(read) = read.as_int().and_then(Variadic::numbered) =>
        {
            variadic::require_variadic(cx, next, read, width as u32).map(|()| None)
        }
        (PointsToItself, &[place]) => ranges::points_to_itself(gate, place).map(Some),
        (SkipPadding, &[next]) => variadic::skip_variadic_padding(cx, next).map(Some),
        (DeclareRegisters, &[start, len]) => registers::declare(gate, start, len).map(|()| None),
        (Vacate, &[slot]) => {
            gate.vacate(slot);
            Ok(None)
        }
        (Realign, &[start]) => variadic::realign_variadic(gate, start).map(Some),
        _ => Err(arguments.unexpected(cx)),
    }
}
