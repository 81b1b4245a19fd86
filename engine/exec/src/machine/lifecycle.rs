//! The life of the program around the harness: constructors, the harness, and what follows it.

use membound_ir::{SymbolId, SymbolKind};
use membound_term::Cond;

use crate::context::{Context, Ending, State, Step, survive};
use crate::diagnosis::{Gap, Use};
use crate::interp::Results;
use crate::interp::{Exit, Interpreter};
use crate::options::Panics;
use crate::semantics::defined;
use crate::shims::{Shims, check_leaks};
use crate::value::Value;

/// Frees the payload of a panic that has left the harness.
const DISCARD_PANIC: &str = "membound.discard_panic";

/// Runs the destructors of thread-locals, and `atexit` handlers.
const FINISH: &str = "membound.finish";

/// Does the same, and ends the process with a status.
const EXIT: &str = "exit";

/// Puts a function at the head of those that run after the `atexit` handlers.
const ADD_DESTRUCTOR: &str = "membound.add_destructor";

/// Takes libtest's description of a test, and runs that as libtest would.
const RUN_TEST: &str = "membound.run_test";

/// These give what glibc passes to `main` and to constructors.
const ARGUMENTS: [&str; 3] = ["membound.argc", "membound.argv", "membound.envp"];

pub(super) struct Lifecycle {
    destructors: Vec<SymbolId>,
    /// The constructors, and then the harness.
    functions: Vec<SymbolId>,
    /// The stage whose call is in progress.
    running: Stage,
    /// States between two calls, the next one last. Each has its results unless it is unwinding.
    pending: Vec<(Stage, State, Option<Results>)>,
}

/// A call that the system makes.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Stage {
    /// Before any.
    Begin,
    /// Of the destructor at this index. The last is added first.
    AddDestructor(usize),
    /// Of the model that makes the next argument for the function at this index.
    Argument(usize, Vec<Value>),
    Function(usize),
    DiscardPanic,
    Finish {
        has_panicked: bool,
    },
}

impl Lifecycle {
    pub fn new(cx: &mut Context) -> Lifecycle {
        let (mut functions, destructors) =
            cx.program().with(|it| (it.constructors(), it.destructors()));
        functions.push(cx.setup().entry());
        let pending = vec![(Stage::Begin, cx.take_state(), Some(Results::new()))];
        Lifecycle { destructors, functions, running: Stage::Begin, pending }
    }

    /// The stage of the current state, which the other threads have no effect on.
    pub fn stage(&mut self) -> &mut Stage {
        &mut self.running
    }

    pub fn has_pending(&self) -> bool {
        !self.pending.is_empty()
    }

    /// Takes the states that have left the last call. False if no state has a further one to make.
    pub fn make_next_call(&mut self, interp: &mut Interpreter, shims: &mut Shims) -> Step<bool> {
        let mut exits = interp.take_exits();
        exits.sort_by_key(Exit::is_unwinding);
        for (state, results) in exits.into_iter().rev().map(Exit::into_parts) {
            self.pending.push((self.running.clone(), state, results));
        }
        while let Some((stage, state, results)) = self.pending.pop() {
            interp.cx().resume(state);
            if survive(self.follow(interp, shims, stage, results))? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Makes the call that comes after `stage`, or ends the state.
    fn follow(
        &mut self,
        interp: &mut Interpreter,
        shims: &mut Shims,
        stage: Stage,
        results: Option<Results>,
    ) -> Step {
        let (cx, harness) = (interp.cx(), self.functions.len() - 1);
        let Some(results) = results else {
            let is_accepted = matches!(stage, Stage::Function(index) if index == harness)
                && cx.options().panics != Panics::Fail;
            let fails = if is_accepted { cx.state().own_panic() } else { Cond::TRUE };
            shims.panics().fail_by_last(cx, fails)?;
            let exception = cx.state().take_exception();
            return self.call_model(
                interp,
                shims,
                Stage::DiscardPanic,
                DISCARD_PANIC,
                &[exception],
            );
        };
        match stage {
            Stage::Begin => {
                shims.read_directives(cx)?;
                self.add_destructor(interp, shims, self.destructors.len())
            }
            Stage::AddDestructor(index) => self.add_destructor(interp, shims, index),
            Stage::Argument(index, made) => {
                self.start(interp, shims, index, [&made, &results[..]].concat())
            }
            Stage::Function(index) if index < harness => {
                self.start(interp, shims, index + 1, Vec::new())
            }
            Stage::Function(_) => {
                check_exit_status(cx, &results)?;
                // A test that is a `main` of its own is judged by its status.
                let (model, status) = match results[..] {
                    [_] if cx.is_test() => (EXIT, &results[..]),
                    _ => (FINISH, &[][..]),
                };
                self.call_model(interp, shims, Stage::Finish { has_panicked: false }, model, status)
            }
            Stage::DiscardPanic => {
                self.call_model(interp, shims, Stage::Finish { has_panicked: true }, FINISH, &[])
            }
            Stage::Finish { has_panicked } => {
                check_leaks(cx)?;
                Err(cx.end(if has_panicked { Ending::Panicked } else { Ending::Finished }))
            }
        }
    }

    /// `left` are yet to be added.
    fn add_destructor(&mut self, interp: &mut Interpreter, shims: &mut Shims, left: usize) -> Step {
        let Some(index) = left.checked_sub(1) else {
            return self.start(interp, shims, 0, Vec::new());
        };
        let model = needed_model(interp.cx(), ADD_DESTRUCTOR, "a destructor")?;
        let destructor = interp.cx().address_of(self.destructors[index], 0);
        self.running = Stage::AddDestructor(index);
        shims.start(interp, model, &[destructor])
    }

    /// Calls a function as glibc would. `made` are the first of its arguments.
    fn start(
        &mut self,
        interp: &mut Interpreter,
        shims: &mut Shims,
        index: usize,
        made: Vec<Value>,
    ) -> Step {
        let (symbol, is_entry) = (self.functions[index], index + 1 == self.functions.len());
        if is_entry && interp.cx().program().symbol(symbol).kind == SymbolKind::Data {
            let runner = needed_model(interp.cx(), RUN_TEST, "a test without libtest")?;
            let description = interp.cx().address_of(symbol, 0);
            self.running = Stage::Function(index);
            return shims.start(interp, runner, &[description]);
        }
        let function = interp.cx().program().function(symbol);
        let params = function.map_or(0, |function| function.signature.params.len());
        let Some(name) = ARGUMENTS.get(made.len()).filter(|_| made.len() < params) else {
            self.running = Stage::Function(index);
            shims.start(interp, symbol, &made)?;
            return if is_entry { shims.draw_statics(interp.gate()) } else { Ok(()) };
        };
        let model =
            needed_model(interp.cx(), name, "a `main` or a constructor that takes arguments")?;
        self.running = Stage::Argument(index, made);
        shims.start(interp, model, &[])
    }

    /// A program without the model has nothing for it to do.
    fn call_model(
        &mut self,
        interp: &mut Interpreter,
        shims: &mut Shims,
        stage: Stage,
        name: &str,
        arguments: &[Value],
    ) -> Step {
        let Some(model) = interp.cx().program().lookup(name) else {
            return self.follow(interp, shims, stage, Some(Results::new()));
        };
        self.running = stage;
        shims.start(interp, model, arguments)
    }
}

fn needed_model(cx: &mut Context, name: &str, purpose: &'static str) -> Step<SymbolId> {
    cx.program().lookup(name).ok_or_else(|| cx.give_up(Gap::NoModel(purpose)))
}

/// The result of any other function than `main` may go unused.
fn check_exit_status(cx: &mut Context, results: &[Value]) -> Step {
    let entry = cx.setup().entry();
    let function = cx.program().function(entry).ok().filter(|_| cx.name(entry) == "main");
    match (function.and_then(|it| it.signature.results.first().copied()), results) {
        (Some(ty), &[status, ..]) => defined(cx, status, ty.width, Use::Status).map(drop),
        _ => Ok(()),
    }
}
