//! The copy of a function that runs its clauses, and the library's functions that steer it.

use std::rc::Rc;
use std::sync::Arc;

use membound_ir::{
    Align, Call, ConstId, Constant, Function, Inst, Origin, Overlap, SymbolId, SymbolKind, Unwind,
};

use super::footprint::Fence;
use super::{Contracted, Mode, Phase, result_room};
use crate::directives::{CONTRACT_APPLIES, Target, callee_name, has_contract, lacks_contract};
use crate::machine::code::{Callee, Code};
use crate::machine::stubs::Substitute;
use crate::machine::{Machine, Step, Stop};
use crate::value::{Region, Value};
use crate::{ContractRole, Stack, Termination};

const LIBRARY: &str = "membound::contract::";

/// The numbers are those of `Kind` in the library's `region.rs`.
const PARAMETER: u64 = 0;
const WRITTEN: u64 = 1;

pub enum Hook {
    /// Calls the clauses.
    Enter,
    /// Calls the real function, within its footprint.
    Body,
    /// Does what the contract allows, which the clauses around it may not.
    StandIn(Rc<Code>),
}

/// `enter` for `membound::contract::rust::enter::<..>`, and so on.
fn library_function(name: &str) -> Option<&str> {
    name.strip_prefix(LIBRARY)?.split("::").nth(1)
}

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

impl Machine<'_> {
    pub(in crate::machine) fn prepare_contracted(
        &mut self,
        symbol: SymbolId,
        target: &Target,
        role: Option<ContractRole>,
    ) -> Callee {
        let body = match self.prepare(symbol, |function| function) {
            Callee::Code(body) if has_contract(self.program, &body.function) => body,
            plain if matches!(target, Target::Path(_)) => return plain,
            _ => return Callee::Unavailable(lacks_contract(self.name(symbol)).into()),
        };
        let calls = |test: fn(&str) -> bool| -> Vec<(usize, &Call)> {
            let code = body.function.code.iter().enumerate();
            let found = code.filter_map(|(pc, inst)| match inst {
                Inst::Call(call) if test(callee_name(self.program, inst)) => Some((pc, &**call)),
                _ => None,
            });
            found.collect()
        };
        let gives_result = |call: &Call| {
            let signature = &body.function.signature;
            let room = result_room(call).map(membound_ir::Passing::Result);
            call.signature.results == signature.results
                && room.is_none_or(|room| {
                    signature.params.first().is_some_and(|it| it.passing == room)
                })
        };
        let applies = calls(|name| name == CONTRACT_APPLIES);
        let enter = calls(|name| library_function(name) == Some("enter"));
        let shell = match (&applies[..], &enter[..]) {
            (&[(applies, _)], &[(enter, call)]) if gives_result(call) => {
                self.prepare(symbol, |function| make_shell(&function, applies, enter))
            }
            _ => {
                let why = "its ABI or another attribute gets in the way";
                Callee::Unavailable(
                    format!("the contract of `{}`: {why}", self.name(symbol)).into(),
                )
            }
        };
        let Callee::Code(shell) = shell else { return shell };
        Callee::Substitute(Rc::new(Substitute::Contracted(Contracted { body, shell, role })))
    }

    /// Absent for a function without a contract.
    pub(in crate::machine) fn prepare_asserted(&mut self, symbol: SymbolId) -> Option<Callee> {
        let described = self.program.symbol(symbol);
        if described.origin != Origin::User || described.kind != SymbolKind::Function {
            return None;
        }
        let (target, function) =
            (Target::Path(described.name.clone()), self.program.function(symbol).ok()?);
        has_contract(self.program, &function)
            .then(|| self.prepare_contracted(symbol, &target, None))
    }

    pub(in crate::machine) fn contract_hook(
        &mut self,
        symbol: SymbolId,
        name: &str,
    ) -> Option<Hook> {
        match library_function(name)? {
            "enter" => Some(Hook::Enter),
            "body" => Some(Hook::Body),
            "stand_in" => match self.prepare(symbol, |function| function) {
                Callee::Code(code) => Some(Hook::StandIn(code)),
                _ => None,
            },
            _ => None,
        }
    }

    pub(in crate::machine) fn call_hook(&mut self, hook: &Hook, call: &Call, base: usize) -> Step {
        if self.contracts.scopes.is_empty() {
            return Err(self.outside_contract());
        }
        match hook {
            Hook::Enter => self.enter_clauses(call, base),
            Hook::Body => self.enter_body(call, base),
            Hook::StandIn(code) => {
                self.note_use();
                let fence = self.new_fence();
                self.in_phase(Phase::StandIn, fence, |machine| {
                    machine.enter(code.clone(), base, None)
                })
            }
        }
    }

    pub(super) fn outside_contract(&mut self) -> Stop {
        self.unsupported("a call of membound's code for contracts, outside any".to_owned())
    }

    pub(super) fn scope(&mut self) -> &mut super::Scope {
        self.contracts.scopes.last_mut().expect("hooks and primitives check that there is one")
    }

    fn in_phase(
        &mut self,
        phase: Phase,
        fence: Fence,
        run: impl FnOnce(&mut Self) -> Step,
    ) -> Step {
        let of_clauses = std::mem::replace(&mut self.scope().fence, fence);
        self.scope().phase = phase;
        let returned = run(self);
        (self.scope().phase, self.scope().fence) = (Phase::Clauses, of_clauses);
        returned
    }

    /// The last argument is the function to call with the others.
    fn enter_clauses(&mut self, call: &Call, base: usize) -> Step {
        let evaluate = match self.registers.pop() {
            Some(Value::Known { object, .. }) if object.region == Region::Code => {
                self.callee(SymbolId(object.serial))
            }
            _ => return Err(self.outside_contract()),
        };
        let Callee::Code(evaluate) = evaluate else { return Err(self.outside_contract()) };
        if result_room(call).is_some() {
            self.registers[base] = self.scope().arguments[0];
        }
        self.enter(evaluate, base, None)
    }

    fn enter_body(&mut self, call: &Call, base: usize) -> Step {
        let given = self.registers.split_off(base);
        let (mut arguments, mut fence) = (self.scope().arguments.clone(), self.new_fence());
        if let Some(size) = result_room(call) {
            arguments[0] = given[0];
            self.permit_writing(&mut fence, given[0], Value::int(size))?;
        }
        for (kind, start, len) in self.regions(&given)? {
            match kind {
                PARAMETER => self.copy_parameter(&mut arguments, start, len)?,
                WRITTEN => self.permit_writing(&mut fence, start, len)?,
                _ => self.permit_freeing(&mut fence, start)?,
            }
        }
        let is_proof = self.scope().mode != Mode::Assert;
        if is_proof {
            self.contracts.checked_runs.push(self.guard());
        }
        self.registers.extend(arguments);
        let (body, mark) = (self.scope().body.clone(), self.exits.len());
        let returned = self.in_phase(Phase::Body, fence, |machine| machine.enter(body, base, None));
        let unwinds = self.exits.iter().skip(mark).any(|exit| exit.results.is_none());
        let name = self.scope().name.clone();
        if is_proof {
            self.contracts.note(&name, ContractRole::Checked, false).may_panic |= unwinds;
        }
        returned
    }

    /// The kind, start and length of each `Region` that `body` is given.
    fn regions(&mut self, given: &[Value]) -> Step<Vec<(u64, Value, Value)>> {
        let &[.., list, count, stride] = given else { return Err(self.outside_contract()) };
        let (width, mut regions) = (self.pointer_width(), Vec::new());
        for index in 0..count.as_int().unwrap_or(0) {
            let at = (index * stride.as_int().unwrap_or(0)) as u32;
            let mut field = |number: u32| self.load(list, at + number * width / 8, width, Align(0));
            let (start, len, kind) = (field(0)?, field(1)?, field(2)?);
            let Some(kind) = kind.as_int() else { return Err(self.outside_contract()) };
            regions.push((kind, start, len));
        }
        Ok(regions)
    }

    /// A large parameter lies in the caller's frame. The body may change it, and a postcondition
    /// must see it as a caller would, so the body gets a copy.
    fn copy_parameter(&mut self, arguments: &mut [Value], start: Value, len: Value) -> Step {
        if let Value::Known { object, .. } = start
            && len != Value::int(0)
            && let Some(argument) = arguments.iter_mut().find(|argument| **argument == start)
        {
            *argument = self.new_slot(len, object.align)?;
            self.copy((*argument, Align(0)), (start, Align(0)), len, Overlap::Allowed)?;
        }
        Ok(())
    }

    fn note_use(&mut self) {
        let (name, mode) = (self.scope().name.clone(), self.scope().mode);
        let may_panic = self.allows_for_panic();
        self.contracts.note(&name, ContractRole::Used, may_panic).may_panic &= may_panic;
        if mode == Mode::Recurse {
            self.ledger.assume(&format!(
                "the harness's inputs to `{name}` include those of its recursive calls"
            ));
        }
        if self.options.termination == Termination::Required {
            self.ledger.assume(&format!("`{name}` returns"));
        }
        self.ledger.assume(
            "a call by contract returns and writes only whole values that `Arbitrary` makes, and \
             hands on no other allocation",
        );
    }
}

/// Leaves out the frames that only lead from a function to its clauses, and on to its body.
pub fn hide_shells(stack: &mut Stack) {
    let is =
        |stack: &Stack, index: usize, name| library_function(&stack[index].function) == Some(name);
    // A broken clause is shown at the clause, and what a stand-in does at the call.
    let clauses = ["requires", "ensures::"];
    let is_clause = |name: &str| {
        name.strip_prefix(LIBRARY).is_some_and(|rest| clauses.iter().any(|it| rest.starts_with(it)))
    };
    let makes_value = |index: usize| stack[index].function.contains("Arbitrary>::any");
    let inner = (0..stack.len()).take_while(|&index| !makes_value(index));
    let stand_in = inner.filter(|&index| is(stack, index, "stand_in")).min();
    let innermost = stand_in.or(stack.first().filter(|it| is_clause(&it.function)).map(|_| 0));
    stack.drain(..innermost.map_or(0, |index| index + 1));
    let mut at = 1;
    while at + 1 < stack.len() {
        if !is(stack, at, "evaluate") {
            at += 1;
        } else if at >= 2 && is(stack, at - 2, "outcome") {
            stack.drain(at - 2..at + 2);
            at = (at - 2).max(1);
        } else {
            stack[at - 1].function = stack[at + 1].function.clone();
            stack.drain(at..at + 2);
        }
    }
}
