//! Functions that a harness has replaced, by a stub or by their contract.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use membound_ir::{Call, Function, Inst, Language, Location, Signature, SymbolId, SymbolKind};
use rustc_hash::FxHashMap;

use super::code::{Callee, Code};
use super::contracts::{Contracted, Hook};
use super::{Machine, Step};
use crate::UnnamedContracts;
use crate::directives::{Directive, Effect, Target, directives};

#[derive(Default)]
pub struct Stubs {
    pub directives: Rc<[Directive]>,
    /// The replaced functions that a run has called.
    pub reached: Vec<String>,
}

/// A callee that is more than its code.
pub enum Substitute {
    Stub(Stub),
    Contracted(Contracted),
    Hook(Hook),
}

pub struct Stub {
    real: SymbolId,
    fake: SymbolId,
    tracks_caller: bool,
    /// For the stub's own calls of the real function.
    original: OnceCell<Callee>,
}

impl Substitute {
    /// The function as it was written, if it has been prepared.
    pub fn original(&self) -> Option<&Rc<Code>> {
        match self {
            Substitute::Stub(Stub { original, .. }) => match original.get()? {
                Callee::Code(code) => Some(code),
                _ => None,
            },
            Substitute::Contracted(contracted) => Some(&contracted.body),
            Substitute::Hook(_) => None,
        }
    }
}

/// Whether the same values go in and come out. Both sides are compiled by rustc.
pub fn have_same_shape(ours: &Signature, theirs: &Signature) -> bool {
    let params = |signature: &Signature| -> Vec<_> {
        signature.params.iter().map(|param| (param.ty, param.passing)).collect()
    };
    params(ours) == params(theirs) && ours.results == theirs.results
}

impl Machine<'_> {
    pub(super) fn read_directives(&mut self) -> Step {
        let found: Rc<[Directive]> = match directives(self.program, self.entry) {
            Ok(found) => found.into(),
            Err(problem) => return Err(self.unsupported(problem)),
        };
        for Directive { target, effect } in found.iter() {
            if let Effect::Stub { fake } = *effect {
                let text = format!("`{}` is replaced by `{}`", target.name(), self.name(fake));
                self.ledger.assume(&text);
            }
        }
        self.stubs.directives = found;
        Ok(())
    }

    /// What a call of the symbol runs, if the harness has a say in that.
    pub(super) fn substitute(&mut self, symbol: SymbolId) -> Option<Callee> {
        let asserts = self.options.unnamed_contracts == UnnamedContracts::Asserted;
        if self.stubs.directives.is_empty() && !asserts {
            return None;
        }
        let (directives, name) = (self.stubs.directives.clone(), self.name(symbol).to_owned());
        let Some(Directive { target, effect }) =
            directives.iter().find(|it| it.target.is(symbol, &name))
        else {
            return match self.contract_hook(symbol, &name) {
                Some(hook) => Some(Callee::Substitute(Rc::new(Substitute::Hook(hook)))),
                None if asserts => self.prepare_asserted(symbol),
                None => None,
            };
        };
        Some(match *effect {
            Effect::Contract(role) => self.prepare_contracted(symbol, target, Some(role)),
            Effect::Stub { fake } => {
                let tracks_caller = matches!(target, Target::Instance { tracks_caller: true, .. });
                let stub = Stub { real: symbol, fake, tracks_caller, original: OnceCell::new() };
                Callee::Substitute(Rc::new(Substitute::Stub(stub)))
            }
        })
    }

    #[inline(never)]
    pub(super) fn call_substitute(
        &mut self,
        caller: &Code,
        substitute: &Substitute,
        call: &Call,
        base: usize,
    ) -> Step {
        match substitute {
            Substitute::Stub(stub) => self.call_stub(caller, stub, call, base),
            Substitute::Contracted(contracted) => {
                self.call_contracted(caller, contracted, call, base)
            }
            Substitute::Hook(hook) => self.call_hook(hook, call, base),
        }
    }

    fn call_stub(&mut self, caller: &Code, stub: &Stub, call: &Call, base: usize) -> Step {
        if caller.symbol == stub.fake {
            let real = stub.original.get_or_init(|| self.prepare(stub.real, |function| function));
            return self.call_callee(caller, real.clone(), stub.real, call, base);
        }
        let name = self.name(stub.real).to_owned();
        // The stub gets neither a caller's location nor variadic arguments.
        let mut call = call.clone();
        let count = (call.fixed_args as usize).saturating_sub(stub.tracks_caller.into());
        call.signature.params.truncate(count);
        call.signature.variadic = false;
        self.registers.truncate(base + count);
        let fake = self.callee(stub.fake);
        if let Callee::Code(fake) = &fake
            && caller.function.language == Language::Rust
            && !have_same_shape(&call.signature, &fake.function.signature)
        {
            let what = format!("a call of `{name}` whose signature is not that of its stub");
            return Err(self.unsupported(what));
        }
        if !self.stubs.reached.contains(&name) {
            self.stubs.reached.push(name);
        }
        // Stubs that name each other would never get to any code.
        let fake = match fake {
            Callee::Substitute(inner) if matches!(*inner, Substitute::Stub(_)) => {
                let what = format!("`{}` is a stub and has a stub", self.name(stub.fake));
                return Err(self.unsupported(what));
            }
            fake => fake,
        };
        // As through a pointer, so that what the stub expects of its parameters is checked.
        match fake {
            Callee::Code(code) => self.enter_checked(code, &call, base),
            fake => self.call_callee(caller, fake, stub.fake, &call, base),
        }
    }

    /// No stub can take the place of code that a compiler has inlined, as in std.
    pub(super) fn refuse_inlined_copies(&mut self, mut function: Arc<Function>) -> Arc<Function> {
        let inlinable = |directive: &Directive| match *directive {
            Directive {
                target: Target::Instance { symbol, ref name, .. },
                effect: Effect::Stub { .. },
            } if self.program.symbol(symbol).kind == SymbolKind::Function => Some(name.clone()),
            _ => None,
        };
        let reals: Vec<String> = self.stubs.directives.iter().filter_map(inlinable).collect();
        if reals.is_empty() {
            return function;
        }
        let mut copies: FxHashMap<Location, Option<&String>> = FxHashMap::default();
        for pc in 0..function.code.len() {
            let location = function.locations[pc];
            let copy = copies.entry(location).or_insert_with(|| {
                let mut inlined = self.program.frames(location);
                inlined.pop();
                reals.iter().find(|&real| inlined.iter().any(|frame| frame.function == *real))
            });
            if let Some(real) = copy {
                let what = format!("an inlined copy of `{real}`, which its stub cannot replace");
                Arc::make_mut(&mut function).code[pc] = Inst::Unsupported { what: what.into() };
            }
        }
        function
    }
}
