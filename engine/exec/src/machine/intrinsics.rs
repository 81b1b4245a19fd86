//! The functions with which a C program speaks to a checker, by their SV-COMP names.
//!
//! They are not models, so that they work for targets that the models cannot be compiled for.

use membound_ir::{Call, Class, Origin, SymbolId, std_name};

use super::{Machine, Step};
use crate::FindingKind;
use crate::fault::Fault;
use crate::value::Value;

/// The numbers are those of the harness library's `tag` module.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tag {
    Unsigned = 0,
    Signed = 1,
    Bool = 2,
    Float = 4,
    AllocationFails = 7,
    Answer = 8,
    Spare = 16,
}

#[derive(Clone, Copy)]
pub enum Intrinsic {
    Nondet(Tag),
    NondetMemory,
    ReachError,
    /// What `assert` calls in glibc and musl.
    AssertFail,
}

impl Intrinsic {
    pub fn named(name: &str) -> Option<Intrinsic> {
        use Intrinsic::*;
        Some(match name {
            "reach_error" | "reach_error()" | "__VERIFIER_error" => ReachError,
            "__assert_fail" => AssertFail,
            _ => match name.strip_prefix("__VERIFIER_nondet_")? {
                "memory" => NondetMemory,
                "bool" | "_Bool" => Nondet(Tag::Bool),
                "char" | "short" | "int" | "long" | "longlong" | "int128" => Nondet(Tag::Signed),
                "uchar" | "ushort" | "uint" | "unsigned" | "ulong" | "ulonglong" | "size_t" => {
                    Nondet(Tag::Unsigned)
                }
                "float" | "double" => Nondet(Tag::Float),
                _ => return None,
            },
        })
    }
}

impl Machine<'_> {
    /// Leaves the result, if there is one, in `self.results`.
    pub(super) fn call_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        symbol: SymbolId,
        call: &Call,
        args: &[Value],
    ) -> Step {
        match (intrinsic, args, &call.signature.results[..]) {
            (Intrinsic::Nondet(tag), [], [result])
                if result.class == if tag == Tag::Float { Class::Float } else { Class::Int } =>
            {
                let width = if tag == Tag::Bool { 1 } else { result.width };
                let drawn = self.draw_for(symbol, tag, width)?;
                let bits = self.values.expand(drawn, width).bits;
                let bits = self.terms().zero_extend(bits, result.width);
                self.results.push(self.values.plain(bits));
                Ok(())
            }
            (Intrinsic::NondetMemory, &[to, len], _)
                if call.signature.params[1].ty.width == self.pointer_width() =>
            {
                self.begin_input(symbol);
                let drawn = self.draw_bytes(to, len);
                self.inputs.end_input();
                drawn
            }
            (Intrinsic::ReachError, ..) => {
                Err(self.fail(Fault::stated(FindingKind::Assertion, "`reach_error` is called")))
            }
            (Intrinsic::AssertFail, &[condition, ..], _) => {
                let text = if self.is_replay() { self.c_text(condition) } else { String::new() };
                let message = format!("assertion failed: {text}");
                Err(self.fail(Fault::Stated(FindingKind::Assertion, message)))
            }
            _ => Err(self.unexpected_signature(symbol)),
        }
    }

    /// Any value, reported as an input that `source` made.
    pub(super) fn draw_for(&mut self, source: SymbolId, tag: Tag, width: u32) -> Step<Value> {
        self.begin_input(source);
        let drawn = self.draw_scalar(Value::int(tag as u64), width, None);
        self.inputs.end_input();
        drawn
    }

    /// Whether the atomic operation in progress was called by std, as for a lock or an `Arc`.
    pub(super) fn is_atomic_of_std(&self) -> bool {
        let codes = self.frames.iter().rev().map(|frame| &frame.code);
        let mut places = codes
            .filter(|code| code.origin != Origin::Model)
            .map(|code| self.program.frames(code.function.location).pop().unwrap_or_default());
        let wrappers = [std_name::ATOMIC_FUNCTION, std_name::ATOMIC_METHOD];
        let user = places.find(|place| !std_name::is_among(&wrappers, &place.function));
        user.is_some_and(|place| place.is_std)
    }

    fn c_text(&mut self, pointer: Value) -> String {
        let Value::Known { object, .. } = pointer else { return "?".to_owned() };
        let text = self.text(pointer, Value::int(object.room()));
        text.split('\0').next().unwrap_or_default().to_owned()
    }
}
