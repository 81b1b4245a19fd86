//! Functions that a harness has replaced by others.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use membound_ir::{Call, Function, Language, Signature, SymbolId, SymbolKind};
use rustc_hash::FxHashMap;

use super::callees::Callee;
use super::{Shims, inlined};
use crate::context::{Context, Step, Subject};
use crate::diagnosis::{Assumption, Gap};
use crate::directives::{Directive, Effect, Target, differ_only_in_arguments, directives};
use crate::interp::Interpreter;
use crate::options::UnnamedContracts;
use crate::outcome::ContractRole;

#[derive(Default)]
pub(super) struct Stubs {
    directives: Rc<[Directive]>,
    /// The replaced functions that a run has called.
    reached: Vec<String>,
    /// For each directive that goes by a path, the first function that has fitted it.
    fitted: FxHashMap<String, String>,
}

pub(super) struct Stub {
    real: SymbolId,
    fake: SymbolId,
    tracks_caller: bool,
    /// For the stub's own calls of the real function.
    original: OnceCell<Callee>,
}

/// Whether the same values go in and come out. Both sides are compiled by rustc.
pub fn have_same_shape(ours: &Signature, theirs: &Signature) -> bool {
    let params = |signature: &Signature| -> Vec<_> {
        signature.params.iter().map(|param| (param.ty, param.passing)).collect()
    };
    params(ours) == params(theirs) && ours.results == theirs.results
}

impl Shims {
    /// Must come before any call.
    pub fn read_directives(&mut self, cx: &mut Context) -> Step {
        let found = cx.program().with(|program| match cx.setup().subject() {
            None => directives(program, cx.setup().entry()),
            Some(Subject { harness, function }) => directives(program, harness).map(|mut all| {
                all.retain(|it| !matches!(it.effect(), Effect::Contract(_)));
                all.push(Directive::proof_of(program, function));
                all
            }),
        });
        self.stubs.directives =
            found.map_err(|problem| cx.give_up(Gap::Described(problem)))?.into();
        for directive in self.stubs.directives.iter() {
            if let Effect::Stub { fake } = directive.effect() {
                let (real, fake) = (directive.target().name().to_owned(), cx.name(fake).to_owned());
                cx.ledger().assume(Assumption::Stub { real, fake });
            }
        }
        Ok(())
    }

    pub fn stubbed(&self) -> &[String] {
        &self.stubs.reached
    }

    /// The function whose contract the harness is to prove.
    pub fn contract_to_prove(&self) -> Option<&str> {
        let proves = Effect::Contract(ContractRole::Checked);
        Some(self.stubs.directives.iter().find(|it| it.effect() == proves)?.target().name())
    }

    /// What a call of the symbol runs, if the harness has a say in that.
    pub(super) fn substitute(&mut self, cx: &mut Context, symbol: SymbolId) -> Option<Callee> {
        let asserts = cx.options().unnamed_contracts == UnnamedContracts::Asserted;
        if self.stubs.directives.is_empty() && !asserts {
            return None;
        }
        let directives = self.stubs.directives.clone();
        let is_fake = directives.iter().any(|it| it.effect() == Effect::Stub { fake: symbol });
        let applies = |it: &&Directive| {
            it.applies_to(symbol, cx.name(symbol))
                && !(is_fake && matches!(it.target(), Target::Path(_)))
        };
        let Some(directive) = directives.iter().find(applies) else {
            return match self.contract_hook(cx, symbol) {
                Some(hook) => Some(Callee::Hook(hook)),
                None if asserts => self.prepare_asserted(cx, symbol),
                None => None,
            };
        };
        Some(match directive.effect() {
            Effect::Contract(role) => {
                let callee = self.prepare_contracted(cx, symbol, directive.target(), Some(role));
                // The precondition of a namesake would be assumed too.
                let is_proved =
                    role == ContractRole::Checked && matches!(callee, Callee::Contracted(_));
                let gap = is_proved.then(|| self.stubs.ambiguity(directive, cx.name(symbol)));
                gap.flatten().map_or(callee, |gap| Callee::Unavailable(gap.into()))
            }
            Effect::Unstubbed => {
                Callee::Unavailable(Gap::InstanceWithoutStub(cx.name(symbol).to_owned()).into())
            }
            Effect::Stub { .. }
                if let Some(gap) = self.stubs.ambiguity(directive, cx.name(symbol)) =>
            {
                Callee::Unavailable(gap.into())
            }
            Effect::Stub { fake } => {
                let tracks_caller =
                    matches!(directive.target(), Target::Instance { tracks_caller: true, .. });
                Callee::Stub(Rc::new(Stub {
                    real: symbol,
                    fake,
                    tracks_caller,
                    original: OnceCell::new(),
                }))
            }
        })
    }

    pub(super) fn call_stub(&mut self, interp: &mut Interpreter, stub: &Stub, call: &Call) -> Step {
        let cx = interp.cx();
        let (caller, name) = (cx.code().clone(), cx.name(stub.real).to_owned());
        if caller.symbol() == stub.fake {
            let real = stub.original.get_or_init(|| self.prepare(cx, stub.real, |it| it));
            return self.call_callee(interp, real.clone(), stub.real, call);
        }
        // The stub gets neither a caller's location nor variadic arguments.
        let mut call = call.clone();
        let count = (call.fixed_args as usize).saturating_sub(stub.tracks_caller.into());
        call.signature.params.truncate(count);
        call.signature.variadic = false;
        let arguments = cx.thread().arguments()[..count].to_vec();
        cx.thread_mut().set_arguments(&arguments);
        let (fake, cx) = (self.callee(interp, stub.fake), interp.cx());
        if let Callee::Code(fake) = &fake
            && caller.function().language == Language::Rust
            && !have_same_shape(&call.signature, &fake.function().signature)
        {
            return Err(cx.give_up(Gap::StubSignature(name)));
        }
        if !self.stubs.reached.contains(&name) {
            self.stubs.reached.push(name);
        }
        match fake {
            // Stubs that name each other would never get to any code.
            Callee::Stub(_) => Err(cx.give_up(Gap::StubOfStub(cx.name(stub.fake).to_owned()))),
            // As through a pointer, so that what the stub expects of its parameters is checked.
            Callee::Code(code) => {
                self.enter(interp, code, |it, code| it.enter_checked(code, &call))
            }
            fake => self.call_callee(interp, fake, stub.fake, &call),
        }
    }
}

impl Stubs {
    /// A path is matched by its end, so it may fit a function that the user does not mean.
    fn ambiguity(&mut self, directive: &Directive, function: &str) -> Option<Gap> {
        let Target::Path(path) = directive.target() else { return None };
        let first = self.fitted.entry(path.clone()).or_insert_with(|| function.to_owned());
        let is_meant = match directive.effect() {
            Effect::Contract(_) => differ_only_in_arguments(first, function),
            _ => first == function,
        };
        (!is_meant).then(|| Gap::AmbiguousPath(first.clone(), function.to_owned()))
    }

    pub fn replace_inlined_copies(&self, cx: &Context, function: Arc<Function>) -> Arc<Function> {
        let inlinable = |directive: &Directive| match (directive.target(), directive.effect()) {
            (&Target::Instance { symbol, ref name, .. }, Effect::Stub { .. })
                if cx.program().symbol(symbol).kind == SymbolKind::Function =>
            {
                Some((symbol, name.clone()))
            }
            _ => None,
        };
        inlined::replace_copies(
            cx,
            function,
            &self.directives.iter().filter_map(inlinable).collect::<Vec<_>>(),
        )
    }
}
