//! The linked program, as the executor sees it.

use std::sync::Arc;

use membound_ir::{
    Data, Function, Language, Location, Origin, Program, Signature, SourceFrame, Symbol, SymbolId,
    Target,
};
use rustc_hash::FxHashMap;

use crate::ModuleSource;
use crate::attributes::Attributes;
use crate::constants::Evaluator;
use crate::ffi::{self, DataLayout, Module, Value};
use crate::layout::Layouts;
use crate::link::{Linker, Modules, demangle, startup};
use crate::locations::Locations;
use crate::vocabulary::{self, NEWEST_LLVM};
use crate::{annotate, lower, read_only, value_types, vtables};

pub struct LinkedProgram {
    importer: Importer,
    functions: FxHashMap<SymbolId, Result<Arc<Function>, String>>,
    data: FxHashMap<SymbolId, Result<Arc<Data>, String>>,
    constructors: Option<Vec<SymbolId>>,
    destructors: Option<Vec<SymbolId>>,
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
        Ok(LinkedProgram {
            importer,
            functions: FxHashMap::default(),
            data: FxHashMap::default(),
            constructors: None,
            destructors: None,
        })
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

    /// The functions that the first module defines and whose link names pass the test.
    pub fn own_functions(&mut self, accepts: impl Fn(&str) -> bool) -> Vec<SymbolId> {
        let linker = &mut self.importer.linker;
        let defined = linker.modules.read[0].globals().filter(|it| it.is_function());
        let defined = defined.filter(|it| !it.is_declaration() && accepts(&it.name()));
        defined.map(|function| linker.symbol_of(function)).collect()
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
        if linker.may_be_replaced_by_assembly(id) {
            return Err("assembly at the top level of a file defines it".to_owned());
        }
        if let Some(rival) =
            linker.rival_of(id).filter(|_| definition.linkage() != ffi::Linkage::Local)
        {
            return Err(format!("it has a name {rival}"));
        }
        let (facts, session) = (linker.modules.facts(definition.module()), &linker.modules.session);
        definition.keep_local_names(facts.language == Language::C);
        session.materialize(definition).map_err(|it| linker.modules.blame(facts.source, &it))?;
        // What the optimiser has added to std's precompiled code holds of it anyway.
        if ffi::loaded_version() > NEWEST_LLVM
            && facts.origin != Origin::Std
            && let Some(what) = vocabulary::KNOWN.first_unknown(session, definition)
        {
            return Err(format!("it has {what}, which is newer than this membound"));
        }
        annotate::function(session, &self.importer.layouts.data, facts, definition);
        self.lower(id, definition)
    }

    fn lower(&mut self, id: SymbolId, definition: Value) -> Result<Function, String> {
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
        let mut data = data.map_err(|what| format!("`{}` holds {what}", self.symbol(id).name))?;
        if data.writable
            && self.symbol(id).origin == Origin::User
            && let Some(ty) = self.importer.linker.modules.session.type_of_global(definition)
        {
            data.holds = value_types::holds(ty);
        }
        if data.writable {
            data.read_only = read_only::parts_of_static(&self.importer, definition);
        } else {
            data.address_points =
                vtables::address_points(&self.importer.linker.modules.session, definition);
        }
        Ok(data)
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

    fn function_with_locals(&mut self, id: SymbolId) -> Result<Arc<Function>, String> {
        self.function(id)?;
        let definition = self.importer.linker.definition(id)?;
        annotate::keeping_locals(definition, || self.lower(id, definition)).map(Arc::new)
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
        let importer = &mut self.importer;
        self.constructors.get_or_insert_with(|| startup::INITIALIZERS.entries(importer)).clone()
    }

    fn destructors(&mut self) -> Vec<SymbolId> {
        let find = || startup::FINALIZERS.entries(&mut self.importer).into_iter().rev().collect();
        self.destructors.get_or_insert_with(find).clone()
    }
}

fn used_in(module: Module) -> impl Iterator<Item = Value> {
    let lists = ["llvm.used", "llvm.compiler.used"].into_iter();
    lists.flat_map(move |list| startup::members(module, list)).filter(|member| member.is_global())
}
