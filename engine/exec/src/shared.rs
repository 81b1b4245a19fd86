//! One program for two searches that take turns.

use std::cell::RefCell;
use std::sync::Arc;

use elsa::FrozenMap;
use membound_ir::{
    Align, Data, Function, Location, Program, SourceFrame, Symbol, SymbolId, Target,
};

pub struct Shared<'a, 'p> {
    program: &'a RefCell<&'p mut dyn Program>,
    /// Copies, as a borrow of the program must not outlast a turn.
    symbols: FrozenMap<SymbolId, Box<Symbol>, rustc_hash::FxBuildHasher>,
}

impl<'a, 'p> Shared<'a, 'p> {
    pub fn new(program: &'a RefCell<&'p mut dyn Program>) -> Self {
        Shared { program, symbols: FrozenMap::default() }
    }
}

impl Program for Shared<'_, '_> {
    fn target(&self) -> Target {
        self.program.borrow().target()
    }

    fn lookup(&mut self, name: &str) -> Option<SymbolId> {
        self.program.borrow_mut().lookup(name)
    }

    fn symbol(&self, id: SymbolId) -> &Symbol {
        let copy = || Box::new(self.program.borrow().symbol(id).clone());
        self.symbols.get(&id).unwrap_or_else(|| self.symbols.insert(id, copy()))
    }

    fn function(&mut self, id: SymbolId) -> Result<Arc<Function>, String> {
        self.program.borrow_mut().function(id)
    }

    fn function_with_locals(&mut self, id: SymbolId) -> Result<Arc<Function>, String> {
        self.program.borrow_mut().function_with_locals(id)
    }

    fn data(&mut self, id: SymbolId) -> Result<Arc<Data>, String> {
        self.program.borrow_mut().data(id)
    }

    fn layout(&mut self, id: SymbolId) -> Option<(u64, Align)> {
        self.program.borrow_mut().layout(id)
    }

    fn frames(&self, location: Location) -> Vec<SourceFrame> {
        self.program.borrow().frames(location)
    }

    fn constructors(&mut self) -> Vec<SymbolId> {
        self.program.borrow_mut().constructors()
    }

    fn destructors(&mut self) -> Vec<SymbolId> {
        self.program.borrow_mut().destructors()
    }
}
