//! Copies of a stubbed function that a compiler has inlined, as in std. If all that the function does is
//! to make one call, that call stands for it. No stub can take the place of any other copy.

use std::sync::Arc;

use membound_ir::{Call, Callee, Function, Inst, Location, Operand, Reg, SymbolId};
use rustc_hash::FxHashMap;

use crate::context::Context;
use crate::diagnosis::{Doubt, Gap};
use crate::directives::callee_name;

/// `reals` are the stubbed functions, with their names.
pub(super) fn replace_copies(
    cx: &Context,
    mut function: Arc<Function>,
    reals: &[(SymbolId, String)],
) -> Arc<Function> {
    if reals.is_empty() {
        return function;
    }
    let mut copies: FxHashMap<Location, Option<&(SymbolId, String)>> = FxHashMap::default();
    for pc in 0..function.code.len() {
        let location = function.locations[pc];
        let copy = copies.entry(location).or_insert_with(|| {
            let mut inlined = cx.program().frames(location);
            inlined.pop();
            reals.iter().find(|real| inlined.iter().any(|frame| frame.function == real.1))
        });
        if let Some((real, name)) = copy {
            let refusal = || Inst::Unsupported {
                what: Doubt::from(Gap::InlinedStub(name.clone())).message().into(),
            };
            let replacement = as_call_of(cx, *real, &function.code[pc]).unwrap_or_else(refusal);
            Arc::make_mut(&mut function).code[pc] = replacement;
        }
    }
    function
}

/// What takes the place of an instruction in a copy of `real`.
fn as_call_of(cx: &Context, real: SymbolId, inst: &Inst) -> Option<Inst> {
    let body = cx.program().function(real).ok()?;
    let mut work = body.code.iter().filter(|it| !matches!(it, Inst::Require { .. }));
    let (Some(only @ Inst::Call(inner)), Some(Inst::Return { values }), None) =
        (work.next(), work.next(), work.next())
    else {
        return None;
    };
    values.iter().copied().eq(inner.results.iter().map(|&reg| Operand::from(reg))).then_some(())?;
    let Inst::Call(call) = inst else {
        return matches!(inst, Inst::Require { .. } | Inst::Move { .. } | Inst::Jump { .. })
            .then(|| inst.clone());
    };
    let is_same = cx.program().with(|it| {
        !callee_name(it, only).is_empty() && callee_name(it, only) == callee_name(it, inst)
    });
    let argument = |index: usize| {
        call.args.get(inner.args.iter().position(|&it| it == Reg(index as u32).into())?).copied()
    };
    let args: Box<[Operand]> = (0..body.signature.params.len())
        .map(argument)
        .collect::<Option<_>>()
        .filter(|_| is_same)?;
    let (callee, signature, fixed_args) =
        (Callee::Direct(real), body.signature.clone(), args.len() as u32);
    Some(Inst::Call(Box::new(Call { callee, args, signature, fixed_args, ..Call::clone(call) })))
}
