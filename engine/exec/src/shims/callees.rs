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
use super::{Request, Shims, channels, waivers};
use crate::context::Context;
use crate::diagnosis::{Assumption, Gap};
use crate::interp::Interpreter;
use crate::thread::Code;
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
    known: FxHashMap<SymbolId, Callee>,
    input_makers: FxHashSet<SymbolId>,
    /// All that was prepared from the user's modules, in that order.
    users: Vec<Rc<Code>>,
}

impl Callees {
    pub fn makes_input(&self, symbol: SymbolId) -> bool {
        self.input_makers.contains(&symbol)
    }
}

impl Shims {
    pub(super) fn callee(&mut self, interp: &mut Interpreter, symbol: SymbolId) -> Callee {
        if let Some(callee) = self.callees.known.get(&symbol) {
            return callee.clone();
        }
        let cx = interp.cx();
        let callee =
            self.substitute(cx, symbol).unwrap_or_else(|| self.prepare(cx, symbol, |it| it));
        if let Callee::Code(code) = &callee
            && !self.callees.makes_input(symbol)
        {
            interp.define(symbol, code.clone());
        }
        self.callees.known.insert(symbol, callee.clone());
        callee
    }

    /// For each function of the user's that was called, the places in the blocks that were executed.
    pub fn reached(&self) -> Vec<(SymbolId, Vec<Location>)> {
        self.callees.users.iter().map(|code| (code.symbol(), code.visited_locations())).collect()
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
        if kind == SymbolKind::Missing {
            if let Some(request) = Request::named(&name) {
                return Callee::Scheduler(request);
            }
            return Primitive::named(&name).map_or_else(
                || Callee::Unavailable(Gap::Undefined(name.clone()).into()),
                Callee::Primitive,
            );
        }
        let imported = match cx.refinements().keeps_locals(symbol) {
            true => cx.program().with(|program| program.function_with_locals(symbol)),
            false => cx.program().function(symbol),
        };
        let function = match imported {
            Ok(function) => waivers::apply(function, &name, cx.program(), &cx.options().allowed),
            Err(why) => return Callee::Unavailable(Gap::Unimported(name, why).into()),
        };
        let function = channels::without_waiting(function, &name, cx.program());
        let function = edit(self.stubs.refuse_inlined_copies(cx, function));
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
