//! One program for all the searches that take turns.

use std::cell::RefCell;
use std::sync::Arc;

use elsa::FrozenMap;
use membound_ir::{Data, Symbol};
use membound_ir::{Function, Layout, Location, Program, SourceFrame, SymbolId};

use crate::directives::hide_shells;
use crate::outcome::Stack;

pub struct SharedProgram<'p> {
    program: RefCell<&'p mut dyn Program>,
    /// Copies, as a borrow of the program must not outlast a turn.
    symbols: FrozenMap<SymbolId, Box<Symbol>, rustc_hash::FxBuildHasher>,
}

impl<'p> SharedProgram<'p> {
    pub fn new(program: &'p mut dyn Program) -> Self {
        SharedProgram { program: RefCell::new(program), symbols: FrozenMap::default() }
    }

    pub fn with<T>(&self, action: impl FnOnce(&mut dyn Program) -> T) -> T {
        action(*self.program.borrow_mut())
    }

    pub fn symbol(&self, id: SymbolId) -> &Symbol {
        let copy = || Box::new(self.program.borrow().symbol(id).clone());
        self.symbols.get(&id).unwrap_or_else(|| self.symbols.insert(id, copy()))
    }

    pub fn lookup(&self, name: &str) -> Option<SymbolId> {
        self.with(|program| program.lookup(name))
    }

    pub fn function(&self, id: SymbolId) -> Result<Arc<Function>, String> {
        self.with(|program| program.function(id))
    }

    pub fn data(&self, id: SymbolId) -> Result<Arc<Data>, String> {
        self.with(|program| program.data(id))
    }

    pub fn layout(&self, id: SymbolId) -> Option<Layout> {
        self.with(|program| program.layout(id))
    }

    pub fn frames(&self, location: Location) -> Vec<SourceFrame> {
        self.program.borrow().frames(location)
    }

    pub fn source_stack(&self, trace: &[(SymbolId, Location)]) -> Stack {
        let spell = |&(symbol, location): &(SymbolId, Location)| {
            let frames = self.frames(location);
            if !frames.is_empty() {
                return frames;
            }
            vec![SourceFrame {
                function: self.symbol(symbol).name.clone(),
                ..SourceFrame::default()
            }]
        };
        let mut stack = trace.iter().flat_map(spell).collect();
        hide_shells(&mut stack);
        stack
    }
}
