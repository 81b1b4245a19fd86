//! What the executor does in the place of a call: primitives, stubs and contracts.
//!
//! Each shim checks its signature, decodes its arguments, acts, and gives its result.

mod allocation;
mod arguments;
mod c_rules;
mod callees;
mod channels;
mod contracts;
mod covers;
mod downcasts;
mod host;
mod inlined;
mod inputs;
mod leaks;
mod libm;
mod lookups;
mod panics;
mod primitives;
mod questions;
mod ranges;
mod registers;
mod samples;
mod stubs;
mod surroundings;
mod terminators;
mod threads;
mod variadic;
mod verifier;
mod waivers;

use std::rc::Rc;

use arguments::Arguments;
use callees::{Callee, Callees};
use contracts::Contracts;
use membound_ir::{Call, SymbolId};
use stubs::Stubs;
use terminators::Terminators;

use crate::concurrency::ThreadId;
use crate::context::Step;
use crate::diagnosis::Gap;
use crate::interp::Interpreter;
use crate::thread::Code;
use crate::value::Value;
pub use covers::Covers;
pub use inputs::{Inputs, Source};
pub use leaks::check_leaks;
pub use panics::Panics;
pub use samples::Sampler;
pub use stubs::have_same_shape;
pub use threads::{Request, is_atomic_of_std, is_atomic_wrapper, is_printing};
pub use waivers::precondition_kind;

pub struct Shims {
    callees: Callees,
    stubs: Stubs,
    contracts: Contracts,
    inputs: Inputs,
    panics: Panics,
    covers: Covers,
    terminators: Terminators,
    /// What is to be done when each awaited frame is left, with its thread and how many frames that has.
    epilogues: Vec<(ThreadId, usize, Epilogue)>,
}

enum Epilogue {
    EndInput,
    Contract(contracts::Epilogue),
}

impl Shims {
    pub fn new(source: Source) -> Shims {
        let (callees, stubs, contracts, panics, covers, terminators, epilogues) =
            Default::default();
        Shims {
            inputs: Inputs::new(source),
            callees,
            stubs,
            contracts,
            panics,
            covers,
            terminators,
            epilogues,
        }
    }

    pub fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    pub fn covers(&self) -> &Covers {
        &self.covers
    }

    pub fn panics(&self) -> &Panics {
        &self.panics
    }

    pub fn is_under_contract(&self) -> bool {
        self.epilogues.iter().any(|(.., it)| matches!(it, Epilogue::Contract(_)))
    }

    /// Answers an [`crate::interp::Event::Call`], unless it is for the scheduler.
    pub fn call(&mut self, interp: &mut Interpreter, symbol: SymbolId) -> Step<Option<Request>> {
        let (caller, pc) = (interp.cx().code().clone(), interp.cx().thread().pc());
        match self.callee(interp, symbol) {
            Callee::Scheduler(request) => Ok(Some(request)),
            callee => self.call_callee(interp, callee, symbol, caller.call_at(pc)).map(|()| None),
        }
    }

    fn call_callee(
        &mut self,
        interp: &mut Interpreter,
        callee: Callee,
        symbol: SymbolId,
        call: &Call,
    ) -> Step {
        match callee {
            Callee::Code(code) if self.look_up(interp, &code, call)? => Ok(()),
            Callee::Code(code) => {
                self.enter(interp, code, |interp, code| interp.enter_as_called(code, call))
            }
            Callee::Primitive(primitive) => self.call_primitive(
                interp,
                primitive,
                Arguments::new(interp.cx_ref(), symbol, call),
            ),
            Callee::Stub(stub) => self.call_stub(interp, &stub, call),
            Callee::Contracted(contracted) => self.call_contracted(interp, &contracted, call),
            Callee::Hook(hook) => self.call_hook(interp, hook, call),
            Callee::Scheduler(_) => {
                Err(Arguments::new(interp.cx_ref(), symbol, call).unexpected(interp.cx()))
            }
            Callee::Unavailable(gap) => Err(interp.cx().give_up(Gap::clone(&gap))),
        }
    }

    /// Calls a function from outside the program, as the system does.
    pub fn start(
        &mut self,
        interp: &mut Interpreter,
        symbol: SymbolId,
        arguments: &[Value],
    ) -> Step {
        let gap = match self.callee(interp, symbol) {
            Callee::Code(code) => {
                interp.cx().thread_mut().set_arguments(arguments);
                return self.enter(interp, code, enter_directly);
            }
            Callee::Unavailable(gap) => Gap::clone(&gap),
            _ => Gap::Undefined(interp.cx().name(symbol).to_owned()),
        };
        Err(interp.cx().give_up(gap))
    }

    /// `how` pushes the frame.
    fn enter(
        &mut self,
        interp: &mut Interpreter,
        code: Rc<Code>,
        how: impl FnOnce(&mut Interpreter, Rc<Code>) -> Step,
    ) -> Step {
        let symbol = code.symbol();
        how(interp, code)?;
        if self.callees.makes_input(symbol) {
            let cx = interp.cx();
            cx.thread_mut().frame_mut().begin_drawing();
            self.inputs.begin(cx, symbol, 1);
            if cx.is_replay() {
                self.await_return(interp, Epilogue::EndInput);
            }
        }
        Ok(())
    }

    fn await_return(&mut self, interp: &mut Interpreter, epilogue: Epilogue) {
        interp.await_return();
        self.epilogues.push((interp.cx().thread_id(), interp.cx().thread().depth(), epilogue));
    }

    /// Answers an [`crate::interp::Event::Returned`].
    pub fn returned(&mut self, interp: &mut Interpreter) -> Step {
        let (thread, depth) = (interp.cx().thread_id(), interp.cx().thread().depth());
        while let Some(index) = self.epilogues.iter().rposition(|it| it.0 == thread)
            && self.epilogues[index].1 > depth
        {
            match self.epilogues.remove(index).2 {
                Epilogue::EndInput => self.inputs.end(),
                Epilogue::Contract(epilogue) => self.contracts.finish(interp, epilogue)?,
            }
        }
        Ok(())
    }
}

fn enter_directly(interp: &mut Interpreter, code: Rc<Code>) -> Step {
    interp.enter(code);
    Ok(())
}
