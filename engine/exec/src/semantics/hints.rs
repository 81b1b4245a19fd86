//! What `assume`, `unreachable` and a `switch` make of values, and whether a vtable is one.

use membound_ir::{BlockId, Language};
use membound_ops::Comparison;
use membound_term::Cond;

use super::{comparison, defined, resolve, truth};
use crate::context::{Context, Step, Stop};
use crate::diagnosis::{Fault, Rule, Use};
use crate::memory::Storage;
use crate::value::{Parts, Value};

pub fn check_assumption(cx: &mut Context, cond: Value) -> Step {
    if cond == Value::int(1) {
        return Ok(());
    }
    let holds = truth(cx, cond)?;
    if !cx.may(!holds) {
        return Ok(());
    }
    // Apart from the hint, rustc assumes only that values are valid for their types.
    let rule =
        if cx.is_within("assert_unchecked") { Rule::FalseHint } else { Rule::InvalidForType };
    cx.check(!holds, || Fault::Breaks(rule))
}

pub fn reach_unreachable(cx: &mut Context) -> Stop {
    let is_c = cx.code().function().language == Language::C;
    // Apart from the hint, rustc leaves one only for the values that a type cannot have.
    let is_hint = is_c || cx.is_within("unreachable_unchecked") || cx.is_within("unwrap_unchecked");
    cx.fail(Fault::Breaks(if is_hint { Rule::ReachesUnreachable } else { Rule::ImpossibleVariant }))
}

/// The compiler makes each vtable a constant of its own.
pub fn require_vtable(cx: &mut Context, pointer: Value) -> Step {
    for pointee in resolve(cx, pointer, Use::TypedValue)? {
        let storage = cx.entry(pointee.object).map(|entry| entry.object().storage());
        let mut fails = pointee.when;
        if storage == Some(Storage::Constant) {
            let is_within = cx.terms().non_zero(pointee.offset);
            fails = cx.terms().and(fails, is_within);
        }
        cx.check(fails, || Fault::Breaks(Rule::ForgedVtable))?;
    }
    Ok(())
}

pub fn switch_edges(
    cx: &mut Context,
    width: u32,
    value: Value,
    cases: &[(u128, BlockId)],
    default: BlockId,
) -> Step<Vec<(Cond, BlockId)>> {
    let value = defined(cx, value, width, Use::Branch)?;
    let value = cx.expand(value, width);
    let mut edges = Vec::with_capacity(cases.len() + 1);
    let mut unmatched = Cond::TRUE;
    for &(constant, target) in cases {
        let constant = Parts::plain(cx.terms().constant(width, constant));
        let matches = comparison(cx, Comparison::Eq, value, constant);
        // Equalities with different constants may be unrelated atoms; guards must be disjoint.
        edges.push((cx.terms().and(unmatched, matches), target));
        unmatched = cx.terms().and(unmatched, !matches);
    }
    edges.push((unmatched, default));
    Ok(edges)
}
