//! The life of the program around the harness: constructors, the harness, and what follows it.

use membound_ir::SymbolId;

use super::call::survive;
use super::code::Callee;
use super::control::Exit;
use super::state::Ending;
use super::{Machine, Step};
use crate::value::Value;
use crate::{Panics, Stack};

/// Frees the payload of a panic that has left the harness.
const DISCARD_PANIC: &str = "membound.discard_panic";

/// Runs the destructors of thread-locals, and `atexit` handlers.
const FINISH: &str = "membound.finish";

/// Calls C's `main` with arbitrary arguments.
const CALL_MAIN: &str = "membound.call_main";

impl<'a> Machine<'a> {
    /// Runs every state to its end, unless the round is halted.
    pub(super) fn run_harness(&mut self) -> Step {
        let constructors = self.program.constructors();
        survive(self.read_directives().and_then(|()| self.run_sequence(&constructors))).map(drop)
    }

    fn run_sequence(&mut self, constructors: &[SymbolId]) -> Step {
        match constructors.split_first() {
            Some((&first, rest)) => {
                self.run_then(first, &[], &|machine| machine.run_sequence(rest))
            }
            None => self.run_entry(&|machine| machine.finish(|| Ending::Finished)),
        }
    }

    fn run_entry(&mut self, next: &dyn Fn(&mut Machine<'a>) -> Step) -> Step {
        let function = self.program.function(self.entry);
        let params = function.as_ref().map_or(0, |function| function.signature.params.len());
        if params == 0 {
            return self.run_then(self.entry, &[], next);
        }
        let Some(model) = self.program.lookup(CALL_MAIN) else {
            return Err(self.unsupported("a `main` that takes arguments".to_owned()));
        };
        let (most, longest) = (self.options.most_arguments, self.options.longest_argument);
        self.ledger.assume(&format!(
            "`main` is given at most {most} arguments of at most {longest} bytes, a fixed name \
             and an empty environment"
        ));
        let [params, most, longest] = [params as u64, most.into(), longest.into()].map(Value::int);
        let main = self.address_of(self.entry, 0);
        self.run_then(model, &[main, params, most, longest], next)
    }

    /// Calls a function, and goes on with `next` in each state that returns from it.
    fn run_then(
        &mut self,
        symbol: SymbolId,
        arguments: &[Value],
        next: &dyn Fn(&mut Machine<'a>) -> Step,
    ) -> Step {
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
            survive(if results.is_some() { next(self) } else { self.leave_by_panic(symbol) })?;
        }
        Err(self.end(Ending::Moved))
    }

    fn run_model_then(
        &mut self,
        name: &str,
        arguments: &[Value],
        next: &dyn Fn(&mut Machine<'a>) -> Step,
    ) -> Step {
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
