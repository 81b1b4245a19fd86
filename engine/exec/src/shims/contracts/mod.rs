//! Proving a function's contract, and using it in place of the body.
//!
//! The clauses are ordinary code at the start of the function (`contract/mod.rs` in the library). A
//! call that the harness has named enters the *shell*, a copy of the function that runs only them.
//! A call runs to its end for all states before another begins, so contracts in progress are kept
//! here and not in a state.

mod alone;
mod clauses;
mod covered;
mod hooks;
mod shell;
mod statics;

use std::rc::Rc;

use membound_ir::protocol::tag;
use membound_ir::{Call, Passing, SymbolId};
use membound_term::{Cond, Term};

use super::{Shims, have_same_shape};
use crate::access::Fence;
use crate::access::FenceKind;
use crate::context::StandIn;
use crate::context::{Context, Step};
use crate::diagnosis::{Doubt, Gap};
use crate::interp::{Exit, Interpreter};
use crate::ledger::Unexplored;
use crate::options::{Driver, Panics, Termination};
use crate::outcome::{Contract, ContractRole};
use crate::thread::Code;
use crate::value::{ObjectId, Pointee, Value};
pub use clauses::ContractPrimitive;
pub use hooks::Hook;

/// How many recursive calls within one call of the harness may run the body.
const MOST_UNROLLED: u32 = 32;

#[derive(Default)]
pub struct Contracts {
    /// Innermost last.
    scopes: Vec<Scope>,
    /// Each that some state has met.
    met: Vec<Contract>,
    /// How many recursive calls have run the body since the harness's own call.
    unrolled: u32,
    /// Each element that a call by contract may have left uninitialized, with its offset and size.
    gaps: Vec<(ObjectId, Term, u64)>,
    /// In a proof without a harness, the addresses of the arguments that have no allocation.
    bare_arguments: Vec<Term>,
    /// And the blocks that the others point into.
    blocks: Vec<alone::ArgumentBlock>,
}

pub struct Contracted {
    body: Rc<Code>,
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
    /// The runs that made the call.
    runs: Cond,
    /// That of the scope around it.
    outer: Option<StandIn>,
    /// What its references point to, each with its length and whether it is a `&mut`.
    borrowed: Vec<(Pointee, Term, bool)>,
    /// What its raw pointers point to.
    pointed: Vec<Pointee>,
    /// What its clauses have asked about, until that is found to lie around a reference.
    asked: Vec<Pointee>,
}

pub enum Epilogue {
    EndScope,
    /// Back to the clauses, which have this fence.
    EndPhase(Fence),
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

impl Shims {
    pub fn contracts_met(&self) -> &[Contract] {
        &self.contracts.met
    }

    pub(super) fn call_contracted(
        &mut self,
        interp: &mut Interpreter,
        contracted: &Contracted,
        call: &Call,
    ) -> Step {
        let (since, cx) = (interp.gate().serials(), interp.cx());
        let (body, name) = (contracted.body.clone(), cx.name(contracted.body.symbol()).to_owned());
        let as_called = |interp: &mut Interpreter, code| interp.enter_as_called(code, call);
        let Some(mut mode) = self.contracts.mode_of_call(cx, &name, contracted.role) else {
            return self.enter(interp, body, as_called);
        };
        if !have_same_shape(&call.signature, &body.function().signature) {
            return Err(cx.give_up(Gap::ContractSignature(name)));
        }
        if mode == Mode::Prove {
            self.contracts.note(cx, body.symbol(), ContractRole::Checked, false);
            self.contracts.unrolled = 0;
        }
        let arguments = cx.thread().arguments().to_vec();
        let mut fence = Fence::new(body.symbol(), FenceKind::Clauses, since);
        let is_kani_proof = mode == Mode::Prove && cx.options().driver == Driver::Kani;
        if is_kani_proof || cx.setup().subject().is_some() {
            interp.gate().monitors().footprints().watch_statics();
        }
        let cx = interp.cx();
        if let Some(size) = result_room(call) {
            fence.permit_writing(cx, arguments[0], Value::int(size))?;
        }
        if mode == Mode::Recurse && self.unrolls(cx, &name, &arguments)? {
            mode = Mode::Unroll;
        }
        let (runs, stand_in) = (cx.guard(), (!mode.runs_body()).then(|| cx.new_stand_in()));
        self.enter(interp, contracted.shell.clone(), as_called)?;
        let outer = interp.cx().replace_stand_in(stand_in);
        self.contracts.scopes.push(Scope {
            name,
            body,
            arguments,
            mode,
            phase: Phase::Clauses,
            runs,
            outer,
            borrowed: Vec::new(),
            pointed: Vec::new(),
            asked: Vec::new(),
        });
        self.contracts.count_clauses(interp.cx());
        interp.gate().monitors().footprints().push(fence);
        self.await_return(interp, super::Epilogue::Contract(Epilogue::EndScope));
        Ok(())
    }

    /// Induction needs a harness whose inputs include those of the recursive calls. One that gives
    /// constants has none such, so the first calls on new constants are followed.
    fn unrolls(&mut self, cx: &mut Context, name: &str, arguments: &[Value]) -> Step<bool> {
        let Contracts { scopes, unrolled, .. } = &mut self.contracts;
        let unrolls = cx.options().unwind.is_none()
            && *unrolled < MOST_UNROLLED
            && arguments.iter().all(|it| matches!(it, Value::Known { .. } | Value::Undefined))
            && scopes.iter().all(|it| it.name != name || it.arguments != arguments);
        // Everything is concrete in a replay, so it takes the decision from the recorded draws. The
        // draw counts as one of a clause, which a native run does not make.
        cx.set_open_clauses(1);
        let drawn = self.inputs.scalar(cx, tag::ANSWER, 1, None);
        self.contracts.count_clauses(cx);
        let drawn = cx.terms().non_zero(drawn?);
        let unrolls = if cx.is_replay() { drawn == Cond::TRUE } else { unrolls };
        cx.assume(if unrolls { drawn } else { !drawn })?;
        self.contracts.unrolled += u32::from(unrolls);
        Ok(unrolls)
    }
}

impl Contracts {
    fn note(
        &mut self,
        cx: &Context,
        symbol: SymbolId,
        role: ContractRole,
        may_panic: bool,
    ) -> &mut Contract {
        let function = cx.name(symbol);
        let known = self.met.iter().position(|it| it.symbol == symbol && it.role == role);
        let index = known.unwrap_or_else(|| {
            let (function, beyond_proof) = (function.to_owned(), None);
            self.met.push(Contract {
                function,
                symbol,
                role,
                may_panic,
                beyond_proof,
                may_exit: false,
                is_proved_alone: false,
            });
            self.met.len() - 1
        });
        &mut self.met[index]
    }

    fn scope(&mut self) -> &mut Scope {
        self.scopes.last_mut().expect("hooks and primitives check that there is one")
    }

    fn count_clauses(&self, cx: &mut Context) {
        cx.set_open_clauses(self.scopes.iter().filter(|it| it.phase == Phase::Clauses).count());
    }

    /// Absent if the body is to be run as if it had no contract, which is always sound.
    fn mode_of_call(&self, cx: &Context, name: &str, role: Option<ContractRole>) -> Option<Mode> {
        let scopes = &self.scopes;
        let Some(role) = role else {
            return scopes.iter().all(|scope| scope.phase == Phase::Body).then_some(Mode::Assert);
        };
        let is_outermost =
            scopes.iter().all(|it| (it.mode, it.phase) == (Mode::Assert, Phase::Body));
        let earlier = scopes.iter().rfind(|scope| scope.name == name);
        // A contract says nothing of whether a call ends, or must panic.
        let serves_for_recursion = cx.options().termination != Termination::Required
            && cx.options().panics != Panics::Expected;
        let is_trusted = cx.setup().trusts(name);
        match (role, earlier.map(|scope| scope.phase)) {
            (ContractRole::Used, None) if is_trusted => Some(Mode::Use),
            (ContractRole::Checked, None) if is_outermost => Some(Mode::Prove),
            (ContractRole::Checked, Some(Phase::Body)) if is_trusted && serves_for_recursion => {
                Some(Mode::Recurse)
            }
            _ => None,
        }
    }

    /// A frame that one of the calls in progress was waiting for has been left.
    pub(super) fn finish(&mut self, interp: &mut Interpreter, epilogue: Epilogue) -> Step {
        let footprints = interp.gate().monitors().footprints();
        footprints.pop();
        if let Epilogue::EndPhase(of_clauses) = epilogue {
            footprints.push(of_clauses);
            self.end_phase(interp);
            return Ok(());
        }
        let scope = self.scopes.pop().expect("each epilogue has its scope");
        self.count_clauses(interp.cx());
        if !interp.cx().replace_stand_in(scope.outer).is_some_and(StandIn::has_assumed) {
            return Ok(());
        }
        // A postcondition that nothing meets would silently end the runs that made the call.
        let (survivors, cx): (Vec<Cond>, _) =
            (interp.exits().iter().map(Exit::runs).collect(), interp.cx());
        let survivors = cx.any_of(&survivors);
        if !cx.is_possible_now(survivors)? {
            let unexplored = Unexplored::new(
                scope.runs,
                Doubt::PostconditionUnmet(scope.name),
                cx.thread().trace(),
            );
            cx.ledger().leave(unexplored);
        }
        Ok(())
    }

    fn end_phase(&mut self, interp: &mut Interpreter) {
        let scope = self.scope();
        if std::mem::replace(&mut scope.phase, Phase::Clauses) == Phase::Body
            && scope.mode != Mode::Assert
        {
            let (symbol, unwinds) =
                (scope.body.symbol(), interp.exits().iter().any(Exit::is_unwinding));
            self.note(interp.cx(), symbol, ContractRole::Checked, false).may_panic |= unwinds;
        }
        self.count_clauses(interp.cx());
    }
}

/// The size of a result that is returned in memory, through the first argument.
fn result_room(call: &Call) -> Option<u64> {
    match call.signature.params.first()?.passing {
        Passing::Result(size) => Some(size),
        _ => None,
    }
}
