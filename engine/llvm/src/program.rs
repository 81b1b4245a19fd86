//! The linked program, as the executor sees it.

use std::sync::Arc;

use membound_ir::{
    Data, Function, Location, Origin, Program, Signature, SourceFrame, Symbol, SymbolId, Target,
};
use rustc_hash::FxHashMap;

use crate::ModuleSource;
use crate::attributes::Attributes;
use crate::constants::Evaluator;
use crate::ffi::{self, DataLayout, Module, Value};
use crate::layout::Layouts;
use crate::link::{Linker, Modules, demangle};
use crate::locations::Locations;
use crate::lower;
use crate::vocabulary::{self, NEWEST_LLVM};

/// The priority of a constructor that states none.
const DEFAULT_PRIORITY: u64 = 65535;

pub struct LinkedProgram {
    importer: Importer,
    functions: FxHashMap<SymbolId, Result<Arc<Function>, String>>,
    data: FxHashMap<SymbolId, Result<Arc<Data>, String>>,
}

/// What the imports of all functions share.
pub(crate) struct Importer {
    pub linker: Linker,
    pub layouts: Layouts,
    pub attributes: Attributes,
    pub locations: Locations,
}

impl Importer {
    pub fn evaluator(&mut self) -> Evaluator<'_> {
        Evaluator { linker: &mut self.linker, layouts: &self.layouts }
    }
}

impl LinkedProgram {
    /// Reads no function's body, and of std's archives only the symbol tables.
    pub fn open(sources: &[ModuleSource]) -> Result<LinkedProgram, String> {
        let modules = Modules::open(sources)?;
        let first = *modules.read.first().ok_or("there is no LLVM bitcode to check")?;
        let layouts = Layouts::new(DataLayout::of(first));
        for &module in &modules.read[1..] {
            if DataLayout::of(module).target() != layouts.target {
                let other = sources[modules.facts(first).source].path.display();
                let cause = format!("its pointer width or byte order differs from that of {other}");
                return Err(modules.blame(modules.facts(module).source, &cause));
            }
        }
        let importer = Importer {
            attributes: Attributes::new(&modules.session),
            linker: Linker::new(modules),
            layouts,
            locations: Locations::default(),
        };
        Ok(LinkedProgram { importer, functions: FxHashMap::default(), data: FxHashMap::default() })
    }

    /// The members of `@llvm.used` and `@llvm.compiler.used`, for the source at this index among
    /// those given to [`LinkedProgram::open`].
    pub fn used_globals(&mut self, source: usize) -> Vec<SymbolId> {
        let linker = &mut self.importer.linker;
        let modules =
            linker.modules.read.iter().filter(|&&m| linker.modules.facts(m).source == source);
        let globals: Vec<_> = modules.flat_map(|&module| used_in(module)).collect();
        globals.into_iter().filter_map(|global| linker.resolve(global)).collect()
    }

    /// The names that two of the user's modules define, neither weakly, with their sources.
    pub fn clashes(&self) -> &[(String, [usize; 2])] {
        &self.importer.linker.modules.clashes
    }

    /// The signature with which the first module declares or defines a function.
    pub fn declared_signature(&mut self, id: SymbolId) -> Option<Signature> {
        let (module, name) = (self.importer.linker.modules.read[0], self.link_name(id));
        let function = module.global(name).or_else(|| module.global(&format!("\x01{name}")))?;
        lower::signature(&mut self.importer, function.is_function().then_some(function)?).ok()
    }

    pub fn link_name(&self, id: SymbolId) -> &str {
        self.importer.linker.link_name(id)
    }

    /// Every function and global that is defined, displaced ones included. Reads all of std.
    pub fn definitions(&mut self) -> Result<Vec<SymbolId>, String> {
        self.importer.linker.all_definitions()
    }

    /// The names of all that is defined or declared outside the models. Reads all of std.
    pub fn names(&mut self) -> Result<Vec<String>, String> {
        let modules = &mut self.importer.linker.modules;
        modules.read_all()?;
        let real = modules.read.iter().filter(|&&it| modules.facts(it).origin != Origin::Model);
        Ok(real.flat_map(|module| module.globals()).map(|it| demangle(&it.name())).collect())
    }

    fn import_function(&mut self, id: SymbolId) -> Result<Function, String> {
        let linker = &mut self.importer.linker;
        let definition = linker.definition(id)?;
        if !definition.is_function() {
            return Err(format!("`{}` is not a plain function", linker.symbol(id).name));
        }
        let facts = linker.modules.facts(definition.module());
        let body = linker.modules.session.materialize(definition);
        body.map_err(|cause| linker.modules.blame(facts.source, &cause))?;
        // What the optimiser has added to std's precompiled code holds of it anyway.
        if ffi::loaded_version() > NEWEST_LLVM
            && facts.origin != Origin::Std
            && let Some(what) = vocabulary::KNOWN.first_unknown(&linker.modules.session, definition)
        {
            return Err(format!("it has {what}, which is newer than this membound"));
        }
        let function = lower::function(&mut self.importer, id, definition)
            .map_err(|what| format!("`{}` takes or returns {what}", self.symbol(id).name))?;
        if cfg!(debug_assertions) {
            membound_ir::verify(&function, self.target()).map_err(|error| {
                let (name, listing) = (&self.symbol(id).name, function.listing(self));
                format!("`{name}` was imported wrongly: {error}\n{listing:#}")
            })?;
        }
        Ok(function)
    }

    fn import_data(&mut self, id: SymbolId) -> Result<Data, String> {
        let definition = self.importer.linker.definition(id)?;
        if !definition.is_variable() {
            return Err(format!("`{}` is not a plain variable", self.symbol(id).name));
        }
        let data = self.importer.evaluator().data(definition);
        data.map_err(|what| format!("`{}` holds {what}", self.symbol(id).name))
    }
}

impl Program for LinkedProgram {
    fn target(&self) -> Target {
        self.importer.layouts.target
    }

    fn lookup(&mut self, name: &str) -> Option<SymbolId> {
        self.importer.linker.lookup(name)
    }

    fn symbol(&self, id: SymbolId) -> &Symbol {
        self.importer.linker.symbol(id)
    }

    fn function(&mut self, id: SymbolId) -> Result<Arc<Function>, String> {
        if let Some(known) = self.functions.get(&id) {
            return known.clone();
        }
        let function = self.import_function(id).map(Arc::new);
        self.functions.entry(id).or_insert(function).clone()
    }

    fn data(&mut self, id: SymbolId) -> Result<Arc<Data>, String> {
        if let Some(known) = self.data.get(&id) {
            return known.clone();
        }
        let data = self.import_data(id).map(Arc::new);
        self.data.entry(id).or_insert(data).clone()
    }

    fn frames(&self, location: Location) -> Vec<SourceFrame> {
        self.importer.locations.frames(&self.importer.linker, location)
    }

    fn constructors(&mut self) -> Vec<SymbolId> {
        let mut found = Vec::new();
        for module in self.importer.linker.modules.read.clone() {
            if self.importer.linker.modules.facts(module).origin == Origin::Std {
                continue;
            }
            for entry in members(module, "llvm.global_ctors") {
                let priority = entry.element(0).and_then(Value::as_u64).unwrap_or(DEFAULT_PRIORITY);
                let function = entry.element(1).filter(|function| function.is_global());
                found.extend(
                    function.and_then(|f| self.importer.linker.resolve(f)).map(|f| (priority, f)),
                );
            }
            // Rust registers a constructor by putting a pointer to it in the linker's section.
            for global in used_in(module).filter(|global| global.is_variable()) {
                let section = global.section();
                let Some(suffix) = section.strip_prefix(".init_array") else { continue };
                let priority = suffix.trim_start_matches('.').parse().unwrap_or(DEFAULT_PRIORITY);
                if let Ok(table) = self.importer.evaluator().data(global) {
                    found.extend(table.pointers.iter().map(|pointer| (priority, pointer.symbol)));
                }
            }
        }
        found.sort_by_key(|&(priority, _)| priority);
        found.into_iter().map(|(_, function)| function).collect()
    }
}

fn used_in(module: Module) -> impl Iterator<Item = Value> {
    let lists = ["llvm.used", "llvm.compiler.used"].into_iter();
    lists.flat_map(move |list| members(module, list)).filter(|member| member.is_global())
}

/// The elements of one of LLVM's special arrays.
fn members(module: Module, name: &str) -> impl Iterator<Item = Value> + use<> {
    let array =
        module.global(name).filter(|global| global.is_variable()).and_then(Value::initializer);
    (0..).map_while(move |index| array?.element(index))
}
