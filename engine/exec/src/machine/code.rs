//! Functions as this run sees them, prepared on first call.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;
use std::sync::Arc;

use membound_ir::{BlockId, Constant, Function, Location, Origin, SymbolId, SymbolKind};

use super::loops::Progress;
use super::primitives::Primitive;
use super::stubs::Substitute;
use super::{Machine, waivers};
use crate::value::Value;

const KANI_INPUTS: [&str; 4] =
    ["kani::any", "kani::bounded_any", "kani::vec::", "kani::slice::any"];

pub struct Code {
    pub symbol: SymbolId,
    pub origin: Origin,
    pub function: Arc<Function>,
    pub constants: Vec<Value>,
    /// What it draws, however deep down, is reported as one input.
    pub makes_input: bool,
    /// Whether its source is std's, wherever it was compiled.
    pub is_of_std: OnceCell<bool>,
    /// Counts the calls in progress, less the first. Absent when there is none.
    pub recursion: Cell<Option<Progress>>,
    /// For each block, whether a state has gone to it.
    pub visited: Vec<Cell<bool>>,
}

impl Code {
    fn visited_locations(&self) -> Vec<Location> {
        let blocks = (0..).map(BlockId).zip(&self.visited).filter(|(_, visited)| visited.get());
        let mut locations: Vec<Location> = blocks
            .flat_map(|(block, _)| &self.function.locations[self.function.block_range(block)])
            .copied()
            .collect();
        locations.sort_unstable();
        locations.dedup();
        locations
    }

    /// Instructions that the compiler made up have no place of their own, so a neighbour's serves.
    pub fn location_near(&self, pc: u32) -> Location {
        let (before, after) = self.function.locations.split_at(pc as usize);
        let known = |location: &&Location| **location != Location::UNKNOWN;
        let next = after.iter().take(4).find(known);
        next.or_else(|| before.iter().rfind(known)).copied().unwrap_or(self.function.location)
    }
}

#[derive(Clone)]
pub enum Callee {
    Code(Rc<Code>),
    Primitive(Primitive),
    Substitute(Rc<Substitute>),
    /// Says why, for the user.
    Unavailable(Rc<str>),
}

#[derive(Default)]
pub struct Callees(Vec<Option<Callee>>);

impl Machine<'_> {
    #[inline]
    pub(super) fn callee(&mut self, symbol: SymbolId) -> Callee {
        if let Some(Some(callee)) = self.callees.0.get(symbol.index()) {
            return callee.clone();
        }
        let callee = self.substitute(symbol).unwrap_or_else(|| self.prepare(symbol, |it| it));
        if self.callees.0.len() <= symbol.index() {
            self.callees.0.resize(symbol.index() + 1, None);
        }
        self.callees.0[symbol.index()].insert(callee).clone()
    }

    pub(super) fn has_thrown(&self) -> bool {
        let mut callees = self.callees.0.iter().flatten();
        callees.any(|callee| matches!(callee, Callee::Primitive(Primitive::Throw)))
    }

    pub(super) fn reached(&self) -> Vec<(SymbolId, Vec<Location>)> {
        let codes = self.callees.0.iter().filter_map(|callee| match callee {
            Some(Callee::Code(code)) => Some(code),
            Some(Callee::Substitute(substitute)) => substitute.original(),
            _ => None,
        });
        let codes = codes.filter(|code| code.origin == Origin::User);
        codes.map(|code| (code.symbol, code.visited_locations())).collect()
    }

    #[cold]
    pub(super) fn prepare(
        &mut self,
        symbol: SymbolId,
        edit: impl FnOnce(Arc<Function>) -> Arc<Function>,
    ) -> Callee {
        let described = self.program.symbol(symbol).clone();
        let name = &described.name;
        if described.kind == SymbolKind::Missing {
            return Primitive::named(name).map(Callee::Primitive).unwrap_or_else(|| {
                let advice =
                    "it has no body in the checked code and no model; define it beside the harness";
                Callee::Unavailable(format!("call of `{name}`: {advice}").into())
            });
        }
        let imported = match self.lessons.keeping_locals.contains(&symbol) {
            true => self.program.function_with_locals(symbol),
            false => self.program.function(symbol),
        };
        let function = match imported {
            Ok(function) => waivers::apply(function, name, self.program, &self.options.allowed),
            Err(why) => return Callee::Unavailable(format!("call of `{name}`: {why}").into()),
        };
        let function = edit(self.refuse_inlined_copies(function));
        if described.displaces_user_code && membound_ir::std_name::ALLOC.matches(name) {
            self.ledger.assume("the `#[global_allocator]` is replaced by the checker's allocator");
        }
        let code = Code {
            symbol,
            origin: described.origin,
            constants: function.constants.iter().map(|constant| self.constant(constant)).collect(),
            makes_input: name.starts_with("membound::any")
                || name.starts_with("membound.any")
                || KANI_INPUTS.iter().any(|start| name.starts_with(start))
                || name.starts_with("__VERIFIER_nondet"),
            is_of_std: OnceCell::new(),
            recursion: Cell::new(None),
            visited: (0..function.blocks.len()).map(|block| Cell::new(block == 0)).collect(),
            function,
        };
        self.register_covers(&code);
        Callee::Code(Rc::new(code))
    }

    fn constant(&mut self, constant: &Constant) -> Value {
        match *constant {
            Constant::Bits { width: ..=64, ref words } => {
                Value::int(words.first().copied().unwrap_or(0))
            }
            Constant::Bits { width, ref words } => {
                Value::Plain(self.terms().wide_constant(width, words))
            }
            Constant::Address { symbol, offset } => self.address_of(symbol, offset),
            Constant::Undefined => Value::Undefined,
        }
    }
}
