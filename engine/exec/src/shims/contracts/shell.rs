//! The copy of a function that runs its clauses.

use std::rc::Rc;
use std::sync::Arc;

use membound_ir::{
    Call, ConstId, Constant, Function, Inst, Origin, Passing, SymbolId, SymbolKind, Unwind,
};

use super::{Contracted, result_room};
use crate::context::Context;
use crate::diagnosis::Gap;
use crate::directives::{
    CONTRACT_APPLIES, Target, callee_name, has_contract, lacks_contract, library_function,
};
use crate::outcome::ContractRole;
use crate::shims::Shims;
use crate::shims::callees::Callee;

/// Takes the branch into the clauses, and returns straight from them. The parameters belong to the
/// body or to whatever stands for it, so the shell drops none, whether it returns or unwinds.
fn make_shell(function: &Function, applies: usize, enter: usize) -> Arc<Function> {
    let mut shell = function.clone();
    let yes = ConstId(shell.constants.len() as u32).into();
    shell.constants.push(Constant::Bits { width: 1, words: Box::new([1]) });
    if let Inst::Call(call) = &shell.code[applies] {
        shell.code[applies] = Inst::Move { dst: call.results[0], src: yes };
    }
    if let Inst::Call(call) = &mut shell.code[enter] {
        call.unwind = Unwind::ToCaller;
        let values = call.results.iter().map(|&reg| reg.into()).collect();
        shell.code[enter + 1] = Inst::Return { values };
    }
    Arc::new(shell)
}

impl Shims {
    pub(in crate::shims) fn prepare_contracted(
        &mut self,
        cx: &mut Context,
        symbol: SymbolId,
        target: &Target,
        role: Option<ContractRole>,
    ) -> Callee {
        let body = match self.prepare(cx, symbol, |function| function) {
            Callee::Code(body) if cx.program().with(|it| has_contract(it, body.function())) => body,
            plain if matches!(target, Target::Path(_)) => return plain,
            _ => {
                return Callee::Unavailable(Gap::Described(lacks_contract(cx.name(symbol))).into());
            }
        };
        let calls = |test: fn(&str) -> bool| -> Vec<(usize, &Call)> {
            let code = body.function().code.iter().enumerate();
            let found = code.filter_map(|(pc, inst)| match inst {
                Inst::Call(call) if cx.program().with(|it| test(callee_name(it, inst))) => {
                    Some((pc, &**call))
                }
                _ => None,
            });
            found.collect()
        };
        let gives_result = |call: &Call| {
            let signature = &body.function().signature;
            let room = result_room(call).map(Passing::Result);
            call.signature.results == signature.results
                && room.is_none_or(|room| {
                    signature.params.first().is_some_and(|it| it.passing == room)
                })
        };
        let applies = calls(|name| name == CONTRACT_APPLIES);
        let enter = calls(|name| library_function(name) == Some("enter"));
        let shell = match (&applies[..], &enter[..]) {
            (&[(applies, _)], &[(enter, call)]) if gives_result(call) => {
                self.prepare(cx, symbol, |function| make_shell(&function, applies, enter))
            }
            _ => Callee::Unavailable(Gap::ContractAbi(cx.name(symbol).to_owned()).into()),
        };
        let Callee::Code(shell) = shell else { return shell };
        Callee::Contracted(Rc::new(Contracted { body, shell, role }))
    }

    /// Absent for a function without a contract.
    pub(in crate::shims) fn prepare_asserted(
        &mut self,
        cx: &mut Context,
        symbol: SymbolId,
    ) -> Option<Callee> {
        let described = cx.program().symbol(symbol);
        if described.origin != Origin::User || described.kind != SymbolKind::Function {
            return None;
        }
        let (target, function) =
            (Target::Path(described.name.clone()), cx.program().function(symbol).ok()?);
        cx.program()
            .with(|it| has_contract(it, &function))
            .then(|| self.prepare_contracted(cx, symbol, &target, None))
    }
}
