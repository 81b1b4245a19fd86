//! What a call of each symbol runs, prepared on first use.

use std::rc::Rc;
use std::sync::Arc;

use membound_ir::Symbol;
use membound_ir::std_name::{self, StdName};
use membound_ir::{Constant, Function, Location, Origin, SymbolId, SymbolKind};
use membound_solver::Work;
use rustc_hash::{FxHashMap, FxHashSet};

use super::contracts::{Contracted, Hook};
use super::primitives::Primitive;
use super::stubs::Stub;
use super::{Request, Shims, channels, covers, waivers};
use crate::context::{Context, Lookup};
use crate::diagnosis::{Assumption, Gap};
use crate::interp::Interpreter;
use crate::outcome::FindingKind;
use crate::thread::{Code, Owner};
use crate::value::Value;

/// The starts of the names of the functions whose draws, however deep down, are reported as one input.
const INPUT_MAKERS: [&str; 8] = [
    "membound::fuzz::any_input",
    "membound::any",
    "membound.any",
    "kani::any",
    "kani::bounded_any",
    "kani::vec::",
    "kani::slice::any",
    "__VERIFIER_nondet",
];

const ALLOCATOR: &[StdName] =
    &[std_name::ALLOC, std_name::ALLOC_ZEROED, std_name::DEALLOC, std_name::REALLOC];

const PREPARING: Work = Work::nanos(1000);
const PER_CONSTANT: Work = Work::nanos(50);

#[derive(Clone)]
pub(super) enum Callee {
    Code(Rc<Code>),
    Primitive(Primitive),
    Stub(Rc<Stub>),
    Contracted(Rc<Contracted>),
    Hook(Hook),
    Scheduler(Request),
    Unavailable(Rc<Gap>),
}

#[derive(Default)]
pub(super) struct Callees {
    /// With the calling package if the function is among `by_caller`.
    known: FxHashMap<(SymbolId, Option<usize>), Callee>,
    /// std's functions that some package's `allow` changes, and that have a copy for each caller.
    by_caller: FxHashSet<SymbolId>,
    input_makers: FxHashSet<SymbolId>,
    /// All that was prepared from the user's modules, in that order.
    users: Vec<Rc<Code>>,
    /// The tables that have taken the place of calls.
    lookups: Vec<Rc<Lookup>>,
}

impl Callees {
    pub fn makes_input(&self, symbol: SymbolId) -> bool {
        self.input_makers.contains(&symbol)
    }

    pub fn note_use(&mut self, lookup: Rc<Lookup>) {
        if !self.lookups.iter().any(|it| Rc::ptr_eq(it, &lookup)) {
            self.lookups.push(lookup);
        }
    }

    fn key(&self, cx: &Context, symbol: SymbolId) -> (SymbolId, Option<usize>) {
        (symbol, self.by_caller.contains(&symbol).then(|| cx.package()).flatten())
    }

    fn waive(&mut self, cx: &Context, symbol: SymbolId, function: Arc<Function>) -> Arc<Function> {
        let (Symbol { name, origin, .. }, options) = (cx.program().symbol(symbol), cx.options());
        let apply =
            |allowed: &[FindingKind]| waivers::apply(function.clone(), name, cx.program(), allowed);
        if options.packages.is_empty() {
            return apply(&options.allowed);
        }
        let package = match cx.owner_of(*origin, &function) {
            Owner::Package(index) => Some(index),
            Owner::Other => None,
            Owner::Caller => {
                let anywhere: Vec<FindingKind> =
                    options.packages.iter().flat_map(|it| it.allowed.clone()).collect();
                self.by_caller
                    .extend((!Arc::ptr_eq(&apply(&anywhere), &function)).then_some(symbol));
                cx.package()
            }
        };
        let own = package.map_or(&[][..], |index| &options.packages[index].allowed);
        apply(&[&options.allowed, own].concat())
    }
}

impl Shims {
    pub(super) fn callee(&mut self, interp: &mut Interpreter, symbol: SymbolId) -> Callee {
        if let Some(callee) = self.callees.known.get(&self.callees.key(interp.cx_ref(), symbol)) {
            return callee.clone();
        }
        let cx = interp.cx();
        let callee =
            self.substitute(cx, symbol).unwrap_or_else(|| self.prepare(cx, symbol, |it| it));
        if let Callee::Code(code) = &callee
            && !self.callees.makes_input(symbol)
            && !self.callees.by_caller.contains(&symbol)
        {
            interp.define(symbol, code.clone());
        }
        self.callees.known.insert(self.callees.key(interp.cx_ref(), symbol), callee.clone());
        callee
    }

    /// For each function of the user's that was called, the places in the blocks that were executed.
    pub fn reached(&self) -> Vec<(SymbolId, Vec<Location>)> {
        let Callees { users, lookups, .. } = &self.callees;
        let run = users.iter().map(|code| (code.symbol(), code.visited_locations()));
        run.chain(lookups.iter().flat_map(|it| it.reached().to_vec())).collect()
    }

    /// The function as it is written, whatever the harness says of it, after `edit`.
    pub(super) fn prepare(
        &mut self,
        cx: &mut Context,
        symbol: SymbolId,
        edit: impl FnOnce(Arc<Function>) -> Arc<Function>,
    ) -> Callee {
        let Symbol { name, kind, origin, displaces_user_code } =
            cx.program().symbol(symbol).clone();
        // A test may be about its allocator.
        if displaces_user_code
            && cx.is_test()
            && std_name::is_among(ALLOCATOR, &name)
            && let Some(real) = cx.program().lookup(&format!("membound.real:{name}"))
        {
            return self.prepare(cx, real, edit);
        }
        if kind == SymbolKind::Missing || covers::PRIMITIVES.contains(&&*name) {
            if let Some(request) = Request::named(&name) {
                return Callee::Scheduler(request);
            }
            return Primitive::named(&name).map_or_else(
                || Callee::Unavailable(Gap::Undefined(name.clone()).into()),
                Callee::Primitive,
            );
        }
        let is_narrated = cx.refinements().narrates()
            && cx
                .program()
                .function(symbol)
                .is_ok_and(|it| cx.owner_of(origin, &it) != Owner::Caller);
        let imported = match is_narrated || cx.refinements().keeps_locals(symbol) {
            true => cx.program().with(|program| program.function_with_locals(symbol)),
            false => cx.program().function(symbol),
        };
        let function = match imported {
            Ok(function) => self.callees.waive(cx, symbol, function),
            Err(why) => return Callee::Unavailable(Gap::Unimported(name, why).into()),
        };
        let function = channels::without_waiting(function, &name, cx);
        let function = edit(self.stubs.replace_inlined_copies(cx, function));
        if displaces_user_code && std_name::ALLOC.matches(&name) {
            cx.ledger().assume(Assumption::GlobalAllocator);
        }
        if INPUT_MAKERS.iter().any(|start| name.starts_with(start)) {
            self.callees.input_makers.insert(symbol);
        }
        cx.spend(PREPARING + PER_CONSTANT * function.constants.len() as u64);
        let constants = function.constants.iter().map(|it| constant(cx, it)).collect();
        let code = Rc::new(Code::new(symbol, origin, function, constants));
        if origin == Origin::User {
            self.covers.register(cx, &code);
            self.callees.users.push(code.clone());
        }
        Callee::Code(code)
    }
}

fn constant(cx: &mut Context, constant: &Constant) -> Value {
    match *constant {
        Constant::Bits { width: ..=64, ref words } => {
            Value::int(words.first().copied().unwrap_or(0))
        }
        Constant::Bits { width, ref words } => Value::Plain(cx.terms().wide_constant(width, words)),
        Constant::Address { symbol, offset } => cx.address_of(symbol, offset),
        Constant::Undefined => Value::Undefined,
    }
}
