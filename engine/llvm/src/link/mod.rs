//! Links by name, and puts models in the place of what they stand for.
//!
//! A model is exported as `membound.model:NAME`. If NAME is a path, it replaces every symbol that
//! demangles to it, or with `::<*>` every instance of it. Any other NAME is a link name, and gives
//! way to a definition of the user's. `membound.real:NAME` is what the model has displaced.

mod archives;
mod modules;
mod names;
pub(crate) mod startup;
mod system;

use membound_ir::{Language, Origin, Symbol, SymbolId, SymbolKind};
use rustc_hash::FxHashMap;

pub(crate) use self::modules::{Facts, Modules};
pub(crate) use self::names::demangle;
use self::names::{MODEL_PREFIX, REAL_PREFIX};
use self::system::Presence;
use crate::ffi::{Linkage, Opcode, TypeKind, Value};

pub(crate) struct Linker {
    pub modules: Modules,
    entries: Vec<Entry>,
    /// What each global seen so far refers to; none for an undefined weak one.
    references: FxHashMap<Value, Option<SymbolId>>,
    definitions: FxHashMap<Value, SymbolId>,
    /// The symbols that are known by name alone: those in std's archives, and the missing ones.
    named: FxHashMap<String, SymbolId>,
}

struct Entry {
    symbol: Symbol,
    link_name: String,
    definition: Option<Value>,
}

impl Linker {
    pub fn new(modules: Modules) -> Linker {
        Linker {
            modules,
            entries: Vec::new(),
            references: FxHashMap::default(),
            definitions: FxHashMap::default(),
            named: FxHashMap::default(),
        }
    }

    pub fn symbol(&self, id: SymbolId) -> &Symbol {
        &self.entries[id.index()].symbol
    }

    pub fn link_name(&self, id: SymbolId) -> &str {
        &self.entries[id.index()].link_name
    }

    /// Reads the symbol's module if need be.
    pub fn definition(&mut self, id: SymbolId) -> Result<Value, String> {
        let entry = &mut self.entries[id.index()];
        if entry.definition.is_none() {
            entry.definition = self.modules.read_archived(&entry.link_name)?.map(behind_aliases);
        }
        entry.definition.ok_or_else(|| format!("`{}` is defined nowhere", entry.symbol.name))
    }

    /// Whether uses of `global` reach that very definition. It must not depend on what was read before.
    pub fn is_own_definition(&mut self, global: Value) -> bool {
        !global.is_declaration()
            && self.resolve(global).is_some_and(|id| self.definition(id) == Ok(global))
    }

    /// What a use of `global` refers to; none for null.
    pub fn resolve(&mut self, global: Value) -> Option<SymbolId> {
        if let Some(&known) = self.references.get(&global) {
            return known;
        }
        let name = names::link_name(global);
        let linked = match global.linkage() {
            Linkage::Local => self.path_model(&demangle(&name)),
            Linkage::ExternWeak if self.is_left_out(&name) => self.model(&name),
            _ => self.link(&name, Some(kind_of(global))),
        };
        let id = match linked {
            Some(id) => Some(id),
            None if !global.is_declaration() => Some(self.define(global)),
            None if global.linkage() == Linkage::ExternWeak && self.stays_null(global) => None,
            None => Some(self.by_name(&name, SymbolKind::Missing, self.origin(global))),
        };
        self.references.insert(global, id);
        id
    }

    fn is_left_out(&self, name: &str) -> bool {
        self.modules
            .exports
            .get(name)
            .is_some_and(|it| self.modules.unlinked.contains(&it.module()))
    }

    /// Of a weak reference that no module satisfies. std has other means for each of its own.
    fn stays_null(&self, global: Value) -> bool {
        let name = names::link_name(global);
        self.origin(global) == Origin::Std
            || system::presence(&name) == Presence::Absent
                && !system::bounds_a_section(&self.modules, &name)
    }

    /// Like [`Linker::resolve`], for a use whose outcome may depend on the address.
    pub fn address(&mut self, global: Value) -> Result<Option<SymbolId>, String> {
        let id = self.resolve(global);
        if let Some(id) = id.filter(|_| global.linkage() != Linkage::Local) {
            let Entry { symbol: Symbol { name, .. }, definition, .. } = &self.entries[id.index()];
            let mismatch = || definition.and_then(|it| self.mismatch_of_storage(global, it));
            if let Some(doubt) = self.rival_of(id).or_else(mismatch) {
                return Err(format!("`{name}`, {doubt}"));
            }
        }
        if let Some(Entry { symbol, link_name, .. }) = id.map(|id| &self.entries[id.index()])
            && symbol.kind == SymbolKind::Missing
        {
            if system::bounds_a_section(&self.modules, link_name) {
                return Err(format!("`{link_name}`, which the linker sets to an end of a section"));
            }
            if global.linkage() == Linkage::ExternWeak
                && system::presence(link_name) == Presence::Unknown
            {
                return Err(format!(
                    "the weak `{link_name}`, which is null unless its library is linked"
                ));
            }
        }
        Ok(id)
    }

    fn mismatch_of_storage(&self, declared: Value, defined: Value) -> Option<&'static str> {
        let is_users_variable = |it: Value| it.is_variable() && self.origin(it) == Origin::User;
        let differs = is_users_variable(declared)
            && is_users_variable(defined)
            && declared.is_thread_local() != defined.is_thread_local();
        differs.then_some("which is thread-local in one file and not in another")
    }

    /// Why a real link may give the name another meaning.
    pub fn rival_of(&self, id: SymbolId) -> Option<&'static str> {
        let Entry { symbol: Symbol { name, .. }, link_name, definition } =
            &self.entries[id.index()];
        // Each crate that uses an inline or generic function may make its own copy of it.
        let is_mangled_rust = name != link_name
            && definition
                .is_some_and(|it| self.modules.facts(it.module()).language == Language::Rust);
        if !is_mangled_rust && self.modules.clashes.iter().any(|it| it.0 == *name) {
            return Some("which two libraries define");
        }
        self.user_defines(&format!("__wrap_{name}"))
            .then_some("which the linker's `--wrap` may replace")
    }

    /// Whether assembly at the top level of a module may define the name in the place of `id`.
    pub fn may_be_replaced_by_assembly(&self, id: SymbolId) -> bool {
        let Entry { symbol, link_name, definition } = &self.entries[id.index()];
        let name = match symbol.origin {
            Origin::Model if link_name.starts_with(MODEL_PREFIX) => &symbol.name,
            Origin::User if definition.is_some_and(|it| it.linkage() == Linkage::Weak) => link_name,
            _ => return false,
        };
        self.modules.labels.contains(name)
    }

    /// What a declaration of the function `name` in a module of `origin` would refer to.
    pub fn resolve_function(&mut self, name: &str, origin: Origin) -> SymbolId {
        let linked = self.link(name, Some(SymbolKind::Function));
        linked.unwrap_or_else(|| self.by_name(name, SymbolKind::Missing, origin))
    }

    /// Takes a link name, or the path of a model or of an exported definition.
    pub fn lookup(&mut self, name: &str) -> Option<SymbolId> {
        self.link(name, None).or_else(|| {
            let exported = name.contains("::").then(|| self.exported_as(name))??;
            self.link(&exported, None)
        })
    }

    /// The symbol of this very definition, whatever may displace it.
    pub fn symbol_of(&mut self, definition: Value) -> SymbolId {
        let name = names::link_name(definition);
        let is_archived = definition.linkage() != Linkage::Local
            && self.origin(definition) == Origin::Std
            && self.modules.archived.contains_key(&*name);
        if is_archived {
            self.by_name(&name, kind_of(definition), Origin::Std)
        } else {
            self.define(definition)
        }
    }

    /// Reads every module, and gives every definition a symbol.
    pub fn all_definitions(&mut self) -> Result<Vec<SymbolId>, String> {
        self.modules.read_all()?;
        let globals = self.modules.read.clone().into_iter().flat_map(|module| module.globals());
        let defined = globals.filter(|global| {
            !global.is_declaration() && !global.is_alias() && global.linkage() != Linkage::Other
        });
        Ok(defined.map(|global| self.symbol_of(global)).collect())
    }

    fn origin(&self, global: Value) -> Origin {
        self.modules.facts(global.module()).origin
    }

    /// Knowing the `kind` saves reading a module of std to find it out.
    fn link(&mut self, name: &str, kind: Option<SymbolKind>) -> Option<SymbolId> {
        if let Some(real) = name.strip_prefix(REAL_PREFIX) {
            return self.displaced(real, kind);
        }
        if let Some(model) = name.strip_prefix(MODEL_PREFIX).and_then(|name| self.model(name)) {
            return Some(model);
        }
        self.path_model(&demangle(name))
            .or_else(|| if self.user_defines(name) { None } else { self.model(name) })
            .or_else(|| self.link_past_models(name, kind))
    }

    fn user_defines(&self, name: &str) -> bool {
        self.modules.exports.get(name).is_some_and(|&export| {
            self.origin(export) == Origin::User && export.linkage() != Linkage::AvailableExternally
        })
    }

    fn link_past_models(&mut self, name: &str, kind: Option<SymbolKind>) -> Option<SymbolId> {
        let export = self.modules.exports.get(name).copied();
        let archived =
            self.modules.archived.get(name).is_some_and(|&m| self.modules.has_bitcode(m));
        if !archived || export.is_some_and(|export| export.linkage() == Linkage::Strong) {
            return export.map(|export| self.define(export));
        }
        if let (None, Some(kind)) = (export, kind) {
            return Some(self.by_name(name, kind, Origin::Std));
        }
        let candidates = export.into_iter().chain(self.modules.read_archived(name).ok().flatten());
        let best = candidates.min_by_key(|&definition| self.modules.rank(definition))?;
        Some(self.symbol_of(best))
    }

    fn path_model(&mut self, demangled: &str) -> Option<SymbolId> {
        if !demangled.contains("::") {
            return None;
        }
        // The legacy mangling leaves an instance's arguments out.
        let path = names::without_arguments(demangled).unwrap_or(demangled);
        self.model(demangled).or_else(|| self.model(&format!("{path}::<*>")))
    }

    fn model(&mut self, name: &str) -> Option<SymbolId> {
        let model = *self.modules.models.get(name)?;
        Some(self.define(model))
    }

    fn displaced(&mut self, name: &str, kind: Option<SymbolKind>) -> Option<SymbolId> {
        if !name.contains("::") {
            return self.link_past_models(name, kind);
        }
        if let Some(exported) = self.exported_as(name) {
            return self.link_past_models(&exported, kind);
        }
        let mut members = self.modules.all_members().into_iter();
        let mut searched = 0;
        loop {
            let mut globals =
                self.modules.read[searched..].iter().flat_map(|module| module.globals());
            let found = globals.find(|g| !g.is_declaration() && names::matches(name, &g.name()));
            if let Some(internal) = found {
                return Some(self.define(internal));
            }
            searched = self.modules.read.len();
            self.modules.read_member(members.next()?).ok()?;
        }
    }

    /// The link name of the exported definition that demangles to `path`.
    fn exported_as(&self, path: &str) -> Option<String> {
        let exports = self.modules.exports.iter().filter(|(name, _)| names::matches(path, name));
        let export = exports.map(|(name, &export)| (self.modules.rank(export), &**name)).min();
        let archived = self.modules.archived.keys().filter(|name| names::matches(path, name));
        export.map(|best| best.1).or_else(|| archived.min().map(|name| &**name)).map(str::to_owned)
    }

    fn define(&mut self, global: Value) -> SymbolId {
        let definition = behind_aliases(global);
        if let Some(&id) = self.definitions.get(&definition) {
            return id;
        }
        let link_name = names::link_name(definition);
        let origin = self.origin(definition);
        let model = link_name.strip_prefix(MODEL_PREFIX).filter(|_| origin == Origin::Model);
        let displaces_user_code = model.filter(|name| name.contains("::")).is_some_and(|path| {
            self.modules.exports.keys().any(|n| names::matches(path, n) && self.user_defines(n))
        });
        let name = model.map_or_else(|| demangle(&link_name), str::to_owned);
        let symbol = Symbol { name, kind: kind_of(definition), origin, displaces_user_code };
        let id = self.push(Entry { symbol, link_name, definition: Some(definition) });
        self.definitions.insert(definition, id);
        id
    }

    fn by_name(&mut self, link_name: &str, kind: SymbolKind, origin: Origin) -> SymbolId {
        if let Some(&id) = self.named.get(link_name) {
            return id;
        }
        let symbol = Symbol { name: demangle(link_name), kind, origin, displaces_user_code: false };
        let id = self.push(Entry { symbol, link_name: link_name.to_owned(), definition: None });
        self.named.insert(link_name.to_owned(), id);
        id
    }

    fn push(&mut self, entry: Entry) -> SymbolId {
        self.entries.push(entry);
        SymbolId(self.entries.len() as u32 - 1)
    }
}

fn kind_of(global: Value) -> SymbolKind {
    match global.value_type().kind() {
        TypeKind::Function => SymbolKind::Function,
        _ => SymbolKind::Data,
    }
}

/// An alias into the middle of a global stays an alias.
fn behind_aliases(mut global: Value) -> Value {
    // Unverified bitcode could hold a cycle.
    for _ in 0..64 {
        let mut target = if global.is_alias() { global.aliasee() } else { break };
        while target.is_expression() && target.expression_opcode() == Opcode::BitCast {
            target = target.operand(0);
        }
        global = if target.is_global() { target } else { break };
    }
    global
}
