//! Proving a function's contract, and using it in place of the body.
//!
//! The clauses are ordinary code at the start of the function (`contract/mod.rs` in the library). A
//! call that the harness has named enters the *shell*, a copy of the function that runs only them.
//! A call runs to its end for all states before another begins, so contracts in progress belong to
//! the machine and not to a state.

mod clauses;
mod footprint;
mod shell;
mod stand_in;

use std::rc::Rc;

use membound_ir::{Call, Passing};
use membound_term::{Cond, Term};

pub use clauses::ContractPrimitive;
use footprint::Fence;
pub use shell::{Hook, hide_shells};

use super::code::Code;
use super::intrinsics::Tag;
use super::stubs::have_same_shape;
use super::{Machine, Step, Stop};
use crate::directives::Effect;
use crate::value::{ObjectId, Value};
use crate::{Contract, ContractRole, Panics, Reason, ReasonKind, Termination};

/// How many recursive calls within one call of the harness may run the body.
const MOST_UNROLLED: u32 = 32;

#[derive(Default)]
pub struct Contracts {
    /// Innermost last.
    scopes: Vec<Scope>,
    /// Each that some state has met.
    pub met: Vec<Contract>,
    /// The runs that got to the body of the function being proved.
    pub checked_runs: Vec<Cond>,
    /// How many recursive calls have run the body since the harness's own call.
    unrolled: u32,
    /// Each with its offset and size.
    gaps: Vec<(ObjectId, Term, u64)>,
}

pub struct Contracted {
    pub body: Rc<Code>,
    shell: Rc<Code>,
    /// Absent if the harness does not name it, and it is only asserted.
    role: Option<ContractRole>,
}

/// One call under a contract.
struct Scope {
    name: String,
    body: Rc<Code>,
    arguments: Vec<Value>,
    mode: Mode,
    phase: Phase,
    fence: Fence,
    /// How many frames lie below its shell.
    depth: usize,
    /// Whether some state got as far as assuming a postcondition.
    has_assumed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Prove,
    Use,
    /// A use within the contract's own proof.
    Recurse,
    /// A call within the contract's own proof that runs the body, and has every clause checked.
    Unroll,
    /// The body runs with no footprint, between checks of the clauses.
    Assert,
}

impl Mode {
    fn runs_body(self) -> bool {
        matches!(self, Mode::Prove | Mode::Unroll | Mode::Assert)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Clauses,
    Body,
    StandIn,
}

impl Contracts {
    /// A clause may neither panic nor leave a trace.
    pub fn is_in_clause(&self) -> bool {
        self.scopes.iter().any(|scope| scope.phase == Phase::Clauses)
    }

    fn note(&mut self, function: &str, role: ContractRole, may_panic: bool) -> &mut Contract {
        let known = self.met.iter().position(|it| it.function == function && it.role == role);
        let index = known.unwrap_or_else(|| {
            self.met.push(Contract { function: function.to_owned(), role, may_panic });
            self.met.len() - 1
        });
        &mut self.met[index]
    }
}

impl Machine<'_> {
    pub(super) fn call_contracted(
        &mut self,
        caller: &Code,
        contracted: &Contracted,
        call: &Call,
        base: usize,
    ) -> Step {
        let name = self.name(contracted.body.symbol).to_owned();
        let Some(mode) = self.mode_of_call(&name, contracted.role) else {
            return self.enter_as_called(caller, contracted.body.clone(), call, base);
        };
        if !have_same_shape(&call.signature, &contracted.body.function.signature) {
            let what = format!("a call of `{name}` under its contract, with another signature");
            return Err(self.unsupported(what));
        }
        if mode == Mode::Prove {
            self.contracts.note(&name, ContractRole::Checked, false);
            self.contracts.unrolled = 0;
        }
        let (arguments, mut fence) = (self.registers[base..].to_vec(), self.new_fence());
        if let Some(size) = result_room(call) {
            self.permit_writing(&mut fence, arguments[0], Value::int(size))?;
        }
        let (body, phase, depth) = (contracted.body.clone(), Phase::Clauses, self.frames.len());
        let scope = Scope { name, body, arguments, mode, phase, fence, depth, has_assumed: false };
        self.contracts.scopes.push(scope);
        let (runs, mark) = (self.guard(), self.exits.len());
        let returned = (self.unroll_if_concrete())
            .and_then(|()| self.enter_as_called(caller, contracted.shell.clone(), call, base));
        let scope = self.contracts.scopes.pop().expect("it was pushed above");
        if scope.has_assumed && !matches!(returned, Err(Stop::Halted)) {
            self.require_some_outcome(&scope.name, runs, mark);
        }
        returned
    }

    /// Absent if the body is to be run as if it had no contract, which is always sound.
    fn mode_of_call(&self, name: &str, role: Option<ContractRole>) -> Option<Mode> {
        let scopes = &self.contracts.scopes;
        let Some(role) = role else {
            return scopes.iter().all(|scope| scope.phase == Phase::Body).then_some(Mode::Assert);
        };
        let is_outermost =
            scopes.iter().all(|it| (it.mode, it.phase) == (Mode::Assert, Phase::Body));
        let earlier = scopes.iter().rfind(|scope| scope.name == name);
        // A contract says nothing of whether a call ends, or must panic.
        let serves_for_recursion = self.options.termination != Termination::Required
            && self.options.panics != Panics::Expected;
        match (role, earlier.map(|scope| scope.phase)) {
            (ContractRole::Used, None) => Some(Mode::Use),
            (ContractRole::Checked, None) if is_outermost => Some(Mode::Prove),
            (ContractRole::Checked, Some(Phase::Body)) if serves_for_recursion => {
                Some(Mode::Recurse)
            }
            _ => None,
        }
    }

    /// Induction needs a harness whose inputs include those of the recursive calls. One that gives
    /// constants has none such, so the first calls on new constants are followed.
    fn unroll_if_concrete(&mut self) -> Step {
        let (scope, outer) = self.contracts.scopes.split_last().expect("the call has a scope");
        if scope.mode != Mode::Recurse {
            return Ok(());
        }
        let unrolls = self.options.unwind.is_none()
            && self.contracts.unrolled < MOST_UNROLLED
            && scope
                .arguments
                .iter()
                .all(|it| matches!(it, Value::Known { .. } | Value::Undefined))
            && outer.iter().all(|it| it.name != scope.name || it.arguments != scope.arguments);
        // Everything is concrete in a replay, so it takes the decision from the recorded draws.
        let drawn = self.draw_scalar(Value::int(Tag::Answer as u64), 1, None)?;
        let unrolls = if self.is_replay() { drawn == Value::int(1) } else { unrolls };
        let drawn = self.truth(drawn)?;
        self.restrict(if unrolls { drawn } else { !drawn })?;
        if unrolls {
            self.scope().mode = Mode::Unroll;
            self.contracts.unrolled += 1;
        }
        Ok(())
    }

    /// A postcondition that nothing meets would silently end the runs that made the call.
    fn require_some_outcome(&mut self, name: &str, runs: Cond, mark: usize) {
        let mut survivors: Vec<Cond> = self.exits[mark..].iter().map(|it| it.state.guard).collect();
        survivors.push(self.guard());
        let survivors = self.values.any_of(&survivors);
        if !self.is_possible(survivors) {
            let message = format!("no outcome of this call meets the postcondition of `{name}`");
            let reason = self.reason(ReasonKind::Vacuous, message);
            self.ledger.leave_unexplored(runs, reason);
        }
    }

    /// The reason to give if no run gets to the body of the function that the harness is to prove.
    pub(super) fn unchecked_contract(&mut self) -> Option<Reason> {
        let proves = Effect::Contract(ContractRole::Checked);
        let name = self.stubs.directives.iter().find(|it| it.effect == proves)?.target.name();
        let message = match self.contracts.met.iter().any(|it| it.role == ContractRole::Checked) {
            true => format!("no call of `{name}` meets its precondition"),
            false => format!("the harness calls no function `{name}` that has a contract"),
        };
        Some(Reason { kind: ReasonKind::Vacuous, message, stack: self.harness_stack() })
    }
}

/// The size of a result that is returned in memory, through the first argument.
fn result_room(call: &Call) -> Option<u64> {
    match call.signature.params.first()?.passing {
        Passing::Result(size) => Some(size),
        _ => None,
    }
}
