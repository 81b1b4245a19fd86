//! The functions with which a C program speaks to a checker, by their SV-COMP names.
//!
//! They are not models, so that they work for targets that the models cannot be compiled for.

use membound_ir::Class;
use membound_ir::protocol::tag;

use super::Inputs;
use super::arguments::Arguments;
use crate::access::Gate;
use crate::context::{Context, Step};
use crate::diagnosis::{Fault, Rule};
use crate::semantics::text;
use crate::value::Value;

#[derive(Clone, Copy)]
pub enum Intrinsic {
    /// With the tag of its type.
    Nondet(u32),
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
                "bool" | "_Bool" => Nondet(tag::BOOL),
                "char" | "short" | "int" | "long" | "longlong" | "int128" => Nondet(tag::SIGNED),
                "uchar" | "ushort" | "uint" | "unsigned" | "ulong" | "ulonglong" | "size_t" => {
                    Nondet(tag::UNSIGNED)
                }
                "float" | "double" => Nondet(tag::FLOAT),
                _ => return None,
            },
        })
    }

    pub fn call(
        self,
        gate: &mut Gate,
        inputs: &mut Inputs,
        arguments: &Arguments,
    ) -> Step<Option<Value>> {
        let cx = gate.cx();
        match (self, arguments.values(), arguments.results()) {
            (Intrinsic::Nondet(tag), [], [result])
                if result.class == if tag == tag::FLOAT { Class::Float } else { Class::Int } =>
            {
                let width = if tag == tag::BOOL { 1 } else { result.width };
                let bits = inputs.scalar_for(cx, arguments.symbol(), tag, width)?;
                let bits = cx.terms().zero_extend(bits, result.width);
                Ok(Some(cx.plain(bits)))
            }
            (Intrinsic::NondetMemory, &[to, len], _)
                if arguments.width(1) == cx.pointer_width() =>
            {
                inputs.begin(cx, arguments.symbol(), 0);
                let drawn = inputs.bytes(gate, to, len);
                inputs.end();
                drawn.map(|()| None)
            }
            (Intrinsic::ReachError, ..) => Err(cx.fail(Fault::Breaks(Rule::ReachError))),
            (Intrinsic::AssertFail, &[condition, ..], _) => {
                let condition = if cx.is_replay() { c_text(cx, condition) } else { String::new() };
                Err(cx.fail(Fault::FailedAssert(condition)))
            }
            _ => Err(arguments.unexpected(cx)),
        }
    }
}

fn c_text(cx: &mut Context, pointer: Value) -> String {
    let Value::Known { object, .. } = pointer else { return "?".to_owned() };
    let text = text(cx, pointer, Value::int(object.room()));
    text.split('\0').next().unwrap_or_default().to_owned()
}
