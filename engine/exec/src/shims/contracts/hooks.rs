//! The library's functions that lead from a shell to its clauses, and on to the body or what stands for it.

use std::rc::Rc;

use membound_ir::protocol::RegionKind;
use membound_ir::{Align, Call, SymbolId};

use super::{Contracts, Epilogue, Mode, Phase, result_room};
use crate::access::FenceKind;
use crate::access::{Fence, Gate};
use crate::context::{Context, Step};
use crate::diagnosis::Gap;
use crate::directives::library_function;
use crate::interp::Interpreter;
use crate::ledger::Witness;
use crate::options::Driver;
use crate::outcome::ContractRole;
use crate::semantics::slots_behind;
use crate::shims::callees::Callee;
use crate::shims::leaks::reachable_blocks;
use crate::shims::{self, Shims, enter_directly};
use crate::thread::Code;
use crate::value::{Region, Value};

#[derive(Clone)]
pub enum Hook {
    /// Calls the clauses.
    Enter,
    /// Calls the real function, within its footprint.
    Body,
    /// Does what the contract allows, which the clauses around it may not.
    StandIn(Rc<Code>),
}

impl Shims {
    pub(in crate::shims) fn contract_hook(
        &mut self,
        cx: &mut Context,
        symbol: SymbolId,
    ) -> Option<Hook> {
        match library_function(cx.name(symbol))? {
            "enter" => Some(Hook::Enter),
            "body" => Some(Hook::Body),
            "stand_in" => match self.prepare(cx, symbol, |function| function) {
                Callee::Code(code) => Some(Hook::StandIn(code)),
                _ => None,
            },
            _ => None,
        }
    }

    pub(in crate::shims) fn call_hook(
        &mut self,
        interp: &mut Interpreter,
        hook: Hook,
        call: &Call,
    ) -> Step {
        if self.contracts.scopes.is_empty() {
            return Err(interp.cx().give_up(Gap::OutsideContract));
        }
        match hook {
            Hook::Enter => self.enter_clauses(interp, call),
            Hook::Body => self.enter_body(interp, call),
            Hook::StandIn(code) => {
                self.contracts.note_use(interp.cx());
                let fence = Fence::new(code.symbol(), FenceKind::Open, interp.gate().serials());
                self.enter_phase(interp, Phase::StandIn, fence, code)?;
                self.contracts.read_as_the_body_may(interp.gate())
            }
        }
    }

    fn enter_phase(
        &mut self,
        interp: &mut Interpreter,
        phase: Phase,
        fence: Fence,
        code: Rc<Code>,
    ) -> Step {
        self.enter(interp, code, enter_directly)?;
        self.contracts.scope().phase = phase;
        self.contracts.count_clauses(interp.cx());
        let footprints = interp.gate().monitors().footprints();
        let of_clauses = footprints.pop();
        footprints.push(fence);
        self.await_return(interp, shims::Epilogue::Contract(Epilogue::EndPhase(of_clauses)));
        Ok(())
    }

    /// The last argument is the function to call with the others.
    fn enter_clauses(&mut self, interp: &mut Interpreter, call: &Call) -> Step {
        let mut arguments = interp.cx().thread().arguments().to_vec();
        let evaluate = match arguments.pop() {
            Some(Value::Known { object, .. }) if object.region == Region::Code => {
                interp.cx().symbol_of(object)
            }
            _ => None,
        };
        let Some(Callee::Code(evaluate)) = evaluate.map(|symbol| self.callee(interp, symbol))
        else {
            return Err(interp.cx().give_up(Gap::OutsideContract));
        };
        if result_room(call).is_some() {
            arguments[0] = self.contracts.scope().arguments[0];
        }
        interp.cx().thread_mut().set_arguments(&arguments);
        self.enter(interp, evaluate, enter_directly)
    }

    fn enter_body(&mut self, interp: &mut Interpreter, call: &Call) -> Step {
        let (gate, scope) = (interp.gate(), self.contracts.scope());
        let (given, mut arguments) =
            (gate.cx().thread().arguments().to_vec(), scope.arguments.clone());
        let (body, is_proof) = (scope.body.clone(), scope.mode != Mode::Assert);
        let kind = if is_proof { FenceKind::Body } else { FenceKind::Open };
        let mut fence = Fence::new(body.symbol(), kind, gate.serials());
        if let Some(size) = result_room(call) {
            arguments[0] = given[0];
            fence.permit_writing(gate.cx(), given[0], Value::int(size))?;
        }
        for (kind, start, len) in regions(gate, &given)? {
            match kind {
                RegionKind::Parameter => {
                    if gate.cx().options().driver == Driver::Kani
                        && gate.cx().setup().subject().is_none()
                    {
                        permit_dropping(gate.cx(), &mut fence, start)?;
                    }
                    copy_parameter(gate, &mut arguments, start, len)?
                }
                RegionKind::Written => fence.permit_writing(gate.cx(), start, len)?,
                RegionKind::Freed => fence.permit_freeing(gate.cx(), start)?,
            }
        }
        let (runs, cx) = (gate.cx().guard(), gate.cx());
        if is_proof {
            cx.ledger().witness(Witness::InCheckedBody, runs);
        }
        cx.thread_mut().set_arguments(&arguments);
        self.enter_phase(interp, Phase::Body, fence, body)
    }
}

impl Contracts {
    pub(super) fn note_use(&mut self, cx: &mut Context) {
        let (symbol, may_panic) = (self.scope().body.symbol(), self.allows_for_panic(cx));
        self.note(cx, symbol, ContractRole::Used, may_panic).may_panic &= may_panic;
    }

    /// Of the call by contract in progress, or else of the proof without a harness.
    pub(super) fn note_beyond_proof(&mut self, cx: &mut Context, why: String) -> Step {
        let Some(symbol) = self.scopes.last().map(|scope| scope.body.symbol()) else {
            return Err(cx.give_up(Gap::Described(why)));
        };
        let may_panic = self.allows_for_panic(cx);
        self.note(cx, symbol, ContractRole::Used, may_panic).beyond_proof.get_or_insert(why);
        Ok(())
    }
}

/// The kind, start and length of each `Region` that `body` is given.
fn regions(gate: &mut Gate, given: &[Value]) -> Step<Vec<(RegionKind, Value, Value)>> {
    let &[.., list, count, stride] = given else {
        return Err(gate.cx().give_up(Gap::OutsideContract));
    };
    let (width, mut regions) = (gate.cx().pointer_width(), Vec::new());
    for index in 0..count.as_int().unwrap_or(0) {
        let at = (index * stride.as_int().unwrap_or(0)) as u32;
        let mut field = |number: u32| gate.load(list, at + number * width / 8, width, Align(0));
        let (start, len, kind) = (field(0)?, field(1)?, field(2)?);
        let kind = kind.as_int().and_then(RegionKind::numbered);
        regions.push((kind.ok_or_else(|| gate.cx().give_up(Gap::OutsideContract))?, start, len));
    }
    Ok(regions)
}

/// A large parameter lies in the caller's frame. The body may change it, and a postcondition
/// must see it as a caller would, so the body gets a copy.
fn copy_parameter(gate: &mut Gate, arguments: &mut [Value], start: Value, len: Value) -> Step {
    if let Value::Known { object, .. } = start
        && len != Value::int(0)
        && let Some(argument) = arguments.iter_mut().find(|argument| **argument == start)
    {
        *argument = gate.new_slot(len, object.align)?;
        gate.copy_bytes(*argument, start, len)?;
    }
    Ok(())
}

/// Kani has no `frees` clause, and lets a function drop what its parameters own. No call by contract
/// rests on this, as that needs the proof without a harness.
fn permit_dropping(cx: &mut Context, fence: &mut Fence, parameter: Value) -> Step {
    let holders = slots_behind(cx, parameter);
    for (block, when) in reachable_blocks(cx, holders, &[])? {
        fence.permit_dropping(block, when);
    }
    Ok(())
}
