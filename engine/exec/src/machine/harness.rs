//! The life of the program around the harness: constructors, the harness, and what follows it.

use membound_ir::SymbolId;

use super::call::survive;
use super::code::Callee;
use super::control::Exit;
use super::state::Ending;
use super::{Machine, Step};
use crate::fault::Use;
use crate::value::Value;
use crate::{Panics, Stack};

/// Frees the payload of a panic that has left the harness.
const DISCARD_PANIC: &str = "membound.discard_panic";

/// Runs the destructors of thread-locals, and `atexit` handlers.
const FINISH: &str = "membound.finish";

/// Puts a function at the head of those that run after the `atexit` handlers.
const ADD_DESTRUCTOR: &str = "membound.add_destructor";

/// These give what glibc passes to `main` and to constructors.
const ARGUMENTS: [&str; 3] = ["membound.argc", "membound.argv", "membound.envp"];

/// What to do with each state that returns from a call.
type Next<'n, 'a> = &'n dyn Fn(&mut Machine<'a>) -> Step;

impl<'a> Machine<'a> {
    /// Runs every state to its end, unless the round is halted.
    pub(super) fn run_harness(&mut self) -> Step {
        let (constructors, destructors) = (self.program.constructors(), self.program.destructors());
        let run = |machine: &mut Self| machine.run_sequence(&constructors);
        survive(self.read_directives().and_then(|()| self.add_destructors(&destructors, &run)))
            .map(drop)
    }

    fn add_destructors(&mut self, destructors: &[SymbolId], next: Next<'_, 'a>) -> Step {
        let Some((&last, rest)) = destructors.split_last() else { return next(self) };
        let (model, function) =
            (self.needed_model(ADD_DESTRUCTOR, "a destructor")?, self.address_of(last, 0));
        self.run_then(model, &[function], &|machine| machine.add_destructors(rest, next))
    }

    fn needed_model(&mut self, name: &str, purpose: &str) -> Step<SymbolId> {
        self.program.lookup(name).ok_or_else(|| self.unsupported(purpose.to_owned()))
    }

    fn run_sequence(&mut self, constructors: &[SymbolId]) -> Step {
        match constructors.split_first() {
            Some((&first, rest)) => self.start(first, &[], &|machine| machine.run_sequence(rest)),
            None => self.start(self.entry, &[], &|machine| {
                machine.check_exit_status()?;
                machine.finish(|| Ending::Finished)
            }),
        }
    }

    /// Calls a function as glibc would. `made` are the first of its arguments.
    fn start(&mut self, symbol: SymbolId, made: &[Value], next: Next<'_, 'a>) -> Step {
        let function = self.program.function(symbol);
        let params = function.as_ref().map_or(0, |function| function.signature.params.len());
        let Some(name) = ARGUMENTS.get(made.len()).filter(|_| made.len() < params) else {
            return self.run_then(symbol, made, next);
        };
        let model = self.needed_model(name, "a `main` or a constructor that takes arguments")?;
        self.run_then(model, &[], &|machine| {
            let made = [made, &machine.results].concat();
            machine.start(symbol, &made, next)
        })
    }

    /// The result of any other function may go unused.
    fn check_exit_status(&mut self) -> Step {
        let function =
            self.program.function(self.entry).ok().filter(|_| self.name(self.entry) == "main");
        let result = function.and_then(|function| function.signature.results.first().copied());
        match (result, self.results.first()) {
            (Some(ty), Some(&status)) => self.defined(status, ty.width, Use::Status).map(drop),
            _ => Ok(()),
        }
    }

    /// Calls a function, and goes on with `next` in each state that returns from it.
    fn run_then(&mut self, symbol: SymbolId, arguments: &[Value], next: Next<'_, 'a>) -> Step {
        let code = match self.callee(symbol) {
            Callee::Code(code) => code,
            Callee::Unavailable(why) => return Err(self.unsupported(why.to_string())),
            Callee::Primitive(_) | Callee::Substitute(_) => {
                return Err(self.unsupported(format!("`{}` has no body", self.name(symbol))));
            }
        };
        self.registers = arguments.to_vec();
        let returned = survive(self.enter(code, 0, None))?;
        let others = std::mem::take(&mut self.exits);
        if returned {
            survive(next(self))?;
        }
        for Exit { state, results } in others {
            self.state = state;
            let outcome = match results {
                Some(results) => {
                    self.results = results;
                    next(self)
                }
                None => self.leave_by_panic(symbol),
            };
            survive(outcome)?;
        }
        Err(self.end(Ending::Moved))
    }

    fn run_model_then(&mut self, name: &str, arguments: &[Value], next: Next<'_, 'a>) -> Step {
        match self.program.lookup(name) {
            Some(model) => self.run_then(model, arguments, next),
            None => next(self),
        }
    }

    fn leave_by_panic(&mut self, function: SymbolId) -> Step {
        let is_accepted = function == self.entry && self.options.panics != Panics::Fail;
        self.fail_by_last_panic(if is_accepted { self.state.own_panic } else { true.into() })?;
        let exception = std::mem::take(&mut self.state.exception);
        self.run_model_then(DISCARD_PANIC, &[exception], &|machine| {
            machine.finish(|| Ending::Panicked)
        })
    }

    fn finish(&mut self, ending: fn() -> Ending) -> Step {
        self.run_model_then(FINISH, &[], &|machine| {
            machine.check_leaks()?;
            Err(machine.end(ending()))
        })
    }

    pub(super) fn harness_stack(&mut self) -> Stack {
        let location = self.program.function(self.entry).map(|function| function.location);
        self.source_stack(&[(self.entry, location.unwrap_or(membound_ir::Location::UNKNOWN))])
    }
}
