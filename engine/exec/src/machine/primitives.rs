//! The functions that the harness library and the models declare and the engine defines.

use membound_ir::{Align, Call, SymbolId};
use membound_ops::Comparison;
use membound_term::{Cond, Term};

use super::allocation::Release;
use super::comparison::Pair;
use super::contracts::ContractPrimitive;
use super::intrinsics::Intrinsic;
use super::libm::MathFunction;
use super::questions::Question;
use super::rules::Rule;
use super::state::Ending;
use super::surroundings::Provision;
use super::{Machine, Step, Stop, covers};
use crate::FindingKind;
use crate::fault::{Access, Use};
use crate::memory::{Allocator, Contents, Reader, Storage};
use crate::value::Value;

/// The most bytes of a message that are kept.
const LONGEST_TEXT: u64 = 1 << 14;

#[derive(Clone, Copy)]
pub enum Primitive {
    Nondet,
    NondetUpTo,
    NondetBytes,
    Shape,
    Assume,
    Cover,
    Invariant,
    Allocate,
    AllocateZeroed,
    AllocateSurely,
    Free,
    Reallocate,
    AcceptRefusal,
    RequireReadable,
    RequireInitialized,
    Overlap,
    RangesOverlap,
    IsProperPartOfMapping,
    RequireVtable,
    IsAtomicOfStd,
    PanicMayBeSurvived,
    Throw,
    IsExplaining,
    Fail,
    Message,
    Stop,
    Exit,
    Unsupported,
    NoteAssumption,
    VariadicArguments,
    RequireVariadic,
    SkipPadding,
    Realign,
    Unspecified,
    AnyWithSign,
    Apply(Rule),
    Provide(Provision),
    Inexact,
    LeastProcessor,
    Math(MathFunction),
    C(Intrinsic),
    Ask(Question),
    Contract(ContractPrimitive),
}

impl Primitive {
    pub fn named(name: &str) -> Option<Primitive> {
        use Primitive::*;
        Some(match name {
            "membound_nondet_u8"
            | "membound_nondet_u16"
            | "membound_nondet_u32"
            | "membound_nondet_u64"
            | "membound_nondet_u128"
            | "membound_nondet_bool" => Nondet,
            "membound_nondet_up_to" => NondetUpTo,
            "membound_nondet_bytes" => NondetBytes,
            "membound_shape" => Shape,
            "membound_assume" | "__VERIFIER_assume" | "__VERIFIER_assume(int)" => Assume,
            covers::PRIMITIVE => Cover,
            "membound_invariant" => Invariant,
            "membound_allocate" => Allocate,
            "membound_allocate_zeroed" => AllocateZeroed,
            "membound_allocate_surely" => AllocateSurely,
            "membound_free" => Free,
            "membound_reallocate" => Reallocate,
            "membound_require_readable" => RequireReadable,
            "membound_require_initialized" => RequireInitialized,
            "membound_accept_refusal" => AcceptRefusal,
            "membound_overlap" => Overlap,
            "membound_ranges_overlap" => RangesOverlap,
            "membound_is_proper_part_of_mapping" => IsProperPartOfMapping,
            "membound.require_vtable" => RequireVtable,
            "membound_least_processor" => LeastProcessor,
            "membound.inexact" => Inexact,
            "membound_is_atomic_of_std" => IsAtomicOfStd,
            "membound_panic_may_be_survived" => PanicMayBeSurvived,
            "membound_throw" => Throw,
            "membound_is_explaining" => IsExplaining,
            "membound_fail" => Fail,
            "membound_message" => Message,
            "membound_stop" => Stop,
            "membound_exit" => Exit,
            "membound_unsupported" => Unsupported,
            "membound_note_assumption" => NoteAssumption,
            "membound_variadic_arguments" => VariadicArguments,
            "membound_require_variadic" => RequireVariadic,
            "membound.skip_padding" => SkipPadding,
            "membound.realign" => Realign,
            "membound_unspecified" => Unspecified,
            "membound_any_with_sign" => AnyWithSign,
            _ => Intrinsic::named(name)
                .map(C)
                .or_else(|| Rule::named(name).map(Apply))
                .or_else(|| Provision::named(name).map(Provide))
                .or_else(|| Question::named(name).map(Ask))
                .or_else(|| ContractPrimitive::named(name).map(Contract))
                .or_else(|| MathFunction::named(name).map(Math))?,
        })
    }
}

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn call_primitive(
        &mut self,
        primitive: Primitive,
        symbol: SymbolId,
        call: &Call,
        base: usize,
    ) -> Step {
        use Primitive::*;
        let args: smallvec::SmallVec<[Value; 6]> = self.registers[base..].into();
        let width = call.signature.results.first().map_or(0, |ty| ty.width);
        self.results.clear();
        let result = match (primitive, &*args) {
            (Nondet, &[tag]) if width > 0 => self.draw_scalar(tag, width, None)?,
            (NondetUpTo, &[tag, most]) if width == self.pointer_width() => {
                let most = self.size_argument(most)?;
                self.draw_scalar(tag, width, Some(most))?
            }
            (NondetBytes, &[to, len]) => return self.draw_bytes(to, len),
            (Shape, &[text, len]) => {
                self.note_shape(text, len);
                return Ok(());
            }
            (Assume, &[cond]) => {
                let cond = self.flag_argument(cond, call)?;
                // Undeclared, a C function returns an `int`.
                self.results.extend((width > 0).then_some(Value::Undefined));
                self.restrict(cond)?;
                return self.learn_small_input();
            }
            (Cover, &[cond, text, len]) => {
                let cond = self.flag_argument(cond, call)?;
                self.cover(cond, text, len);
                return Ok(());
            }
            (Invariant, &[cond]) => {
                let cond = self.flag_argument(cond, call)?;
                self.observe_hint(cond);
                return Ok(());
            }
            (Allocate | AllocateZeroed | AllocateSurely, &[size, align, allocator]) => {
                let (size, align) = (self.size_argument(size)?, self.size_argument(align)?);
                let contents = match primitive {
                    AllocateZeroed => Contents::filled(Value::int(0)),
                    _ => self.uninitialized(),
                };
                let allocator = allocator_numbered(allocator);
                let allocate =
                    |machine: &mut Self| machine.allocate(size, align, allocator, contents);
                match primitive {
                    AllocateSurely => allocate(self)?,
                    _ => return self.try_to_allocate(size, allocate),
                }
            }
            (Free, &[pointer, size, align, allocator]) => {
                let release = self.release(size, align, allocator)?;
                return self.free(pointer, &release);
            }
            (Reallocate, &[pointer, size, align, allocator, new_size]) => {
                let release = self.release(size, align, allocator)?;
                let (new_size, align) = (self.size_argument(new_size)?, self.size_argument(align)?);
                return self.try_to_allocate(new_size, |machine| {
                    machine.reallocate(pointer, &release, new_size, align)
                });
            }
            (RequireReadable, &[pointer, len]) => {
                let len = self.size_argument(len)?;
                return self.targets(pointer, len, Align(0), Access::Read).map(drop);
            }
            (RequireInitialized, &[pointer, len]) => {
                let len = self.size_argument(len)?;
                return self.require_initialized(pointer, len);
            }
            (AcceptRefusal, &[size]) => {
                let size = self.size_argument(size)?;
                return self.accept_refusal(size);
            }
            (Overlap, &[first, second, len]) => self.overlap(first, second, len)?,
            (RangesOverlap, &[first, first_len, second, second_len]) => {
                self.unequal_ranges_overlap((first, first_len), (second, second_len))?
            }
            (IsProperPartOfMapping, &[start, len]) => self.is_proper_part_of_mapping(start, len)?,
            (RequireVtable, &[pointer]) => return self.require_vtable(pointer),
            (LeastProcessor, []) => Value::int(self.options.least_processor),
            (Inexact, &[exact]) => self.inexact(exact, width),
            (IsAtomicOfStd, []) => Value::int(self.is_atomic_of_std().into()),
            (PanicMayBeSurvived, []) => {
                self.drop_outcomes_that_break_postcondition(Cond::TRUE)?;
                Value::int(self.panic_may_be_survived().into())
            }
            (Throw, &[exception]) => return Err(self.throw(exception)),
            (IsExplaining, []) => Value::int(self.is_replay().into()),
            (Fail, &[kind, len]) => {
                let kind = FindingKind::from_name(&self.text(kind, len));
                return self.begin_failure(kind.unwrap_or(FindingKind::Panic));
            }
            (Message, &[text, len]) => {
                let text = self.text(text, len);
                self.add_to_message(&text);
                return Ok(());
            }
            (Stop, []) if self.is_replay() => return Err(self.end(Ending::Failed)),
            (Exit, []) => {
                self.check_leaks_at_exit()?;
                return Err(self.end(Ending::Finished));
            }
            (Unsupported, &[text, len]) => {
                let text = self.text(text, len);
                return Err(self.unsupported(text));
            }
            (NoteAssumption, &[text, len]) => {
                let text = self.text(text, len);
                self.ledger.assume(&text);
                return Ok(());
            }
            (VariadicArguments, []) => {
                self.frames.iter().rev().find_map(|frame| frame.variadic).unwrap_or(Value::int(0))
            }
            (RequireVariadic, &[next, as_float]) => {
                return self.require_variadic(next, as_float != Value::int(0));
            }
            (SkipPadding, &[next]) => self.skip_variadic_padding(next)?,
            (Realign, &[start]) => self.realign_variadic(start)?,
            (Unspecified, &[Value::Known { bits: most, .. }]) if width > 0 => {
                let number = self.unspecified(width, 0, most);
                self.values.plain(number)
            }
            (AnyWithSign, &[order]) => self.any_with_sign(order)?,
            (Apply(rule), args) => return self.apply_rule(rule, symbol, call, args),
            (Provide(what), args) => return self.provide(what, symbol, args),
            (Math(function), [_] | [_, _])
                if matches!(width, 32 | 64)
                    && call.signature.params.iter().all(|param| param.ty.width == width) =>
            {
                self.math(function, width, &args)
            }
            (Ask(question), args) => return self.answer(question, symbol, call, args),
            (Contract(it), args) => return self.call_contract_primitive(it, symbol, args),
            (C(intrinsic), args) => return self.call_intrinsic(intrinsic, symbol, call, args),
            _ => return Err(self.unexpected_signature(symbol)),
        };
        self.results.push(result);
        Ok(())
    }

    pub(super) fn unexpected_signature(&mut self, symbol: SymbolId) -> Stop {
        self.unsupported(format!("call of `{}` with an unexpected signature", self.name(symbol)))
    }

    fn size_argument(&mut self, value: Value) -> Step<Term> {
        self.defined_integer(value, self.pointer_width(), Use::Length)
    }

    /// A first argument that is a `bool` in Rust and an `int` in C.
    fn flag_argument(&mut self, value: Value, call: &Call) -> Step<Cond> {
        let bits = self.defined_integer(value, call.signature.params[0].ty.width, Use::Branch)?;
        Ok(self.terms().non_zero(bits))
    }

    fn release(&mut self, size: Value, align: Value, allocator: Value) -> Step<Release> {
        let allocator = allocator_numbered(allocator);
        let layout = match allocator {
            Allocator::Malloc => None,
            Allocator::New | Allocator::NewArray if align == Value::int(0) => None,
            _ => Some((self.size_argument(size)?, self.size_argument(align)?)),
        };
        Ok(Release { allocator, layout })
    }

    /// Whether two ranges of one length share a byte. Those of different objects never do.
    fn overlap(&mut self, first: Value, second: Value, len: Value) -> Step<Value> {
        if let (
            Value::Known { object: a, bits: x },
            Value::Known { object: b, bits: y },
            Some(len),
        ) = (first, second, len.as_int())
        {
            return Ok(Value::int((a == b && a.is_object() && x.abs_diff(y) < len).into()));
        }
        let len = self.size_argument(len)?;
        let (firsts, seconds) =
            (self.resolve(first, Use::Address)?, self.resolve(second, Use::Address)?);
        let overlaps: Vec<Cond> = self
            .pairs(&firsts, &seconds)
            .iter()
            .map(|pair| self.ranges_overlap(pair, len))
            .collect();
        let any = self.values.any_of(&overlaps);
        let bit = self.terms().bit(any);
        Ok(self.values.plain(bit))
    }

    /// The same for two ranges, each a start and a length.
    fn unequal_ranges_overlap(&mut self, a: (Value, Value), b: (Value, Value)) -> Step<Value> {
        let (a_len, b_len) = (self.size_argument(a.1)?, self.size_argument(b.1)?);
        let (firsts, seconds) =
            (self.resolve(a.0, Use::Address)?, self.resolve(b.0, Use::Address)?);
        let mut overlaps = Vec::new();
        for Pair { when, guard, left, right } in self.pairs(&firsts, &seconds) {
            if left.object != right.object || !left.object.is_object() {
                continue;
            }
            for (outer, outer_len, inner, inner_len) in
                [(left, a_len, right, b_len), (right, b_len, left, a_len)]
            {
                let terms = self.terms();
                let distance = terms.sub(inner.offset, outer.offset);
                let starts_inside =
                    terms.compare_under(Comparison::ULt, distance, outer_len, guard);
                let has_bytes = terms.non_zero(inner_len);
                let overlap = terms.and(starts_inside, has_bytes);
                overlaps.push(terms.and(when, overlap));
            }
        }
        let any = self.values.any_of(&overlaps);
        let bit = self.terms().bit(any);
        Ok(self.values.plain(bit))
    }

    /// Whether the range lies in a live mapping, and is less than all of it.
    fn is_proper_part_of_mapping(&mut self, start: Value, len: Value) -> Step<Value> {
        let len = self.size_argument(len)?;
        let mut parts = Vec::new();
        for pointee in self.resolve(start, Use::Address)? {
            let storage = self.loaded_entry(pointee.object).map(|entry| entry.object.storage);
            if let (Some(Storage::Heap(Allocator::Mmap)), Some((live, size))) =
                (storage, self.extent(pointee.object))
            {
                let terms = self.terms();
                let rest = terms.sub(size, pointee.offset);
                let conds = [
                    live,
                    terms.compare(Comparison::ULt, pointee.offset, size),
                    terms.compare(Comparison::ULe, len, rest),
                    terms.compare(Comparison::Ne, len, size),
                ];
                parts.push(conds.into_iter().fold(pointee.when, |all, cond| terms.and(all, cond)));
            }
        }
        let any = self.values.any_of(&parts);
        let bit = self.terms().bit(any);
        Ok(self.values.plain(bit))
    }

    /// Text for the user, as far as it is concrete. This is no access of the program's.
    pub(super) fn text(&mut self, pointer: Value, len: Value) -> String {
        let (Value::Known { object, bits: start }, Some(len)) = (pointer, len.as_int()) else {
            return "?".to_owned();
        };
        let Some(object) = self.entry(object).map(|entry| entry.object.clone()) else {
            return String::new();
        };
        let mut reader = Reader::new(&mut self.values, self.state.guard);
        let bytes: Vec<u8> = (start..start.saturating_add(len.min(LONGEST_TEXT)))
            .map(|offset| {
                reader
                    .read_known(&object.contents, offset, 1)
                    .as_int()
                    .map_or(b'?', |byte| byte as u8)
            })
            .collect();
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

/// The numbers are those of `Allocator` in the models.
fn allocator_numbered(number: Value) -> Allocator {
    match number.as_int() {
        Some(0) => Allocator::Rust,
        Some(2) => Allocator::New,
        Some(3) => Allocator::NewArray,
        Some(4) => Allocator::Mmap,
        Some(5) => Allocator::System,
        _ => Allocator::Malloc,
    }
}
