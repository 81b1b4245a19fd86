//! The modules of a program, and what each exports. A module of std stays unread, and known only
//! by its archive's symbol table, until a definition is needed from it.

use llvm_sys::LLVMUnnamedAddr;
use membound_ir::{Language, Origin, Style};
use rustc_hash::{FxHashMap, FxHashSet};

use super::archives::{self, is_exported};
use super::names::{self, MODEL_PREFIX};
use crate::ffi::{Linkage, Module, Session, Value};
use crate::sources::{Archive, Contents};
use crate::std_files::{self, StdFiles};
use crate::{ModuleSource, extensions};

pub(crate) struct Modules {
    pub session: Session,
    pub std_files: StdFiles,
    sources: Vec<ModuleSource>,
    /// In the order they were read.
    pub read: Vec<Module>,
    facts: FxHashMap<Module, Facts>,
    /// The best definition of each name, among the modules read at the start.
    pub(super) exports: FxHashMap<String, Value>,
    /// The names that two of the user's modules define, neither weakly, with their sources.
    pub clashes: Vec<(String, [usize; 2])>,
    /// The members of the user's archives that a real link leaves out.
    pub(super) unlinked: FxHashSet<Module>,
    /// By the name of what they stand for.
    pub(super) models: FxHashMap<String, Value>,
    /// The names that the assembly at the top level of the user's modules defines.
    pub(super) labels: FxHashSet<String>,
    /// By source.
    archives: FxHashMap<usize, Archive>,
    pub(super) archived: FxHashMap<Box<str>, Member>,
    /// None for a member without bitcode.
    members: FxHashMap<Member, Option<Module>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Facts {
    pub source: usize,
    pub origin: Origin,
    pub language: Language,
    pub style: Style,
    /// The x86 extensions that a whole C file is compiled for.
    pub extensions: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Member {
    source: usize,
    position: u64,
}

impl Modules {
    pub fn open(sources: &[ModuleSource]) -> Result<Modules, String> {
        let mut modules = Modules {
            session: Session::new()?,
            std_files: StdFiles::default(),
            sources: sources.to_vec(),
            read: Vec::new(),
            facts: FxHashMap::default(),
            exports: FxHashMap::default(),
            clashes: Vec::new(),
            unlinked: FxHashSet::default(),
            models: FxHashMap::default(),
            labels: FxHashSet::default(),
            archives: FxHashMap::default(),
            archived: FxHashMap::default(),
            members: FxHashMap::default(),
        };
        for source in 0..sources.len() {
            modules.add(source).map_err(|cause| modules.blame(source, &cause))?;
        }
        modules.unlinked = archives::unlinked(&modules);
        let (last, first): (Vec<_>, Vec<_>) =
            modules.read.iter().partition(|it| modules.unlinked.contains(it));
        first.into_iter().chain(last).for_each(|module| modules.add_exports(module));
        if let Some(&anchor) = modules.exports.get(std_files::ANCHOR) {
            let found = StdFiles::around(anchor, &modules.session);
            modules.std_files = found.ok_or("the models do not show where std's sources are")?;
        }
        // Some module has to tell the target.
        for member in modules.all_members() {
            if !modules.read.is_empty() {
                break;
            }
            modules.read_member(member)?;
        }
        Ok(modules)
    }

    pub fn blame(&self, source: usize, cause: &str) -> String {
        format!("cannot read {}: {cause}", self.sources[source].path.display())
    }

    pub fn facts(&self, module: Module) -> Facts {
        self.facts[&module]
    }

    pub fn has_c(&self) -> bool {
        self.facts.values().any(|it| it.language == Language::C && it.origin == Origin::User)
    }

    fn add(&mut self, source: usize) -> Result<(), String> {
        let modules = match self.sources[source].read()? {
            Contents::Text(text) => vec![self.session.read_text(&text)?],
            Contents::Bitcode(bitcode) => vec![self.session.read_bitcode(bitcode)?],
            Contents::Archive(archive) => {
                let is_std = self.sources[source].origin == Origin::Std;
                let index = if is_std { archive.index()? } else { Vec::new() };
                if !index.is_empty() {
                    for (name, position) in index {
                        self.archived.entry(name).or_insert(Member { source, position });
                    }
                    self.archives.insert(source, archive);
                    return Ok(());
                }
                let members = archive.modules()?.into_iter();
                members.map(|member| self.session.read_bitcode(member)).collect::<Result<_, _>>()?
            }
        };
        for module in modules {
            self.register(module, source);
        }
        Ok(())
    }

    fn register(&mut self, module: Module, source: usize) {
        let origin = self.sources[source].origin;
        let style = match origin {
            Origin::Std => Style::Optimised,
            Origin::User if self.shows_optimiser(module) => Style::Optimised,
            _ => Style::AsWritten,
        };
        if origin == Origin::User {
            self.labels.extend(labels_in(&module.assembly()).map(str::to_owned));
        }
        let language = language_of(module);
        let extensions =
            if language == Language::C { extensions::of_module(&self.session, module) } else { 0 };
        self.facts.insert(module, Facts { source, origin, language, style, extensions });
        self.read.push(module);
    }

    /// Only LLVM's passes find out that an address does not matter within its module, or that a
    /// function with a body frees nothing or does not synchronise.
    fn shows_optimiser(&self, module: Module) -> bool {
        let inferred = ["nofree", "nosync"].map(|name| self.session.attribute_kind(name));
        module.globals().any(|global| {
            global.unnamed_address() == LLVMUnnamedAddr::LLVMLocalUnnamedAddr as u32
                || global.is_function()
                    && !global.is_declaration()
                    && inferred.iter().any(|&kind| global.has_function_attribute(kind))
        })
    }

    fn add_exports(&mut self, module: Module) {
        let holds_models = self.facts(module).origin == Origin::Model;
        for global in module.globals().filter(|&it| is_exported(it)) {
            let name = names::link_name(global);
            let old = self.exports.get(&name).copied();
            let is_left_out = self.unlinked.contains(&module);
            // Which of two members is taken depends on the order of their archives.
            if let Some(old) = old.filter(|old| !is_left_out || self.is_optional(old.module()))
                && [old, global].map(|definition| self.rank(definition)) == [(0, 0); 2]
            {
                let sources = [old.module(), module].map(|module| self.facts(module).source);
                self.clashes.push((names::demangle(&name), sources));
            }
            if let Some(name) = name.strip_prefix(MODEL_PREFIX).filter(|_| holds_models) {
                self.models.entry(name.to_owned()).or_insert(global);
            } else if old.is_none_or(|old| {
                let is_needless = is_left_out && self.facts(old.module()).origin == Origin::User;
                !is_needless && self.rank(global) < self.rank(old)
            }) {
                self.exports.insert(name, global);
            }
        }
    }

    /// Of several definitions, the first of the lowest rank is used.
    pub(super) fn rank(&self, definition: Value) -> (u8, u8) {
        let strength = match definition.linkage() {
            Linkage::Strong => 0,
            Linkage::Weak => 1,
            _ => 2,
        };
        let origin = match self.facts(definition.module()).origin {
            Origin::User => 0,
            Origin::Model => 1,
            Origin::Std => 2,
        };
        (strength, origin)
    }

    pub(super) fn is_optional(&self, module: Module) -> bool {
        self.sources[self.facts(module).source].is_optional
    }

    pub(super) fn all_members(&self) -> Vec<Member> {
        let members: std::collections::BTreeSet<_> = self.archived.values().copied().collect();
        members.into_iter().collect()
    }

    /// Reads all of std.
    pub fn read_all(&mut self) -> Result<(), String> {
        self.all_members().into_iter().try_for_each(|member| self.read_member(member).map(drop))
    }

    /// An archive also lists what its assembly and C members define.
    pub(super) fn has_bitcode(&self, member: Member) -> bool {
        match self.members.get(&member) {
            Some(module) => module.is_some(),
            None => !matches!(self.archives[&member.source].module_at(member.position), Ok(None)),
        }
    }

    pub(super) fn read_member(&mut self, member: Member) -> Result<Option<Module>, String> {
        if let Some(&module) = self.members.get(&member) {
            return Ok(module);
        }
        let module = self.archives[&member.source]
            .module_at(member.position)
            .and_then(|bitcode| {
                bitcode.map(|bitcode| self.session.read_bitcode(bitcode)).transpose()
            })
            .map_err(|cause| self.blame(member.source, &cause))?;
        if let Some(module) = module {
            self.register(module, member.source);
        }
        self.members.insert(member, module);
        Ok(module)
    }

    /// The definition of `name` in one of std's archives.
    pub(super) fn read_archived(&mut self, name: &str) -> Result<Option<Value>, String> {
        let Some(&member) = self.archived.get(name) else { return Ok(None) };
        let global = self.read_member(member)?.and_then(|module| module.global(name));
        Ok(global.filter(|global| !global.is_declaration()))
    }
}

/// The names that are given a value by `name:`, `name = ..` or a directive such as `.set name, ..`.
fn labels_in(assembly: &str) -> impl Iterator<Item = &str> {
    assembly.split(['\n', ';']).filter_map(|statement| {
        let statement = statement.trim();
        let directive = [".set", ".equ", ".equiv"].iter().find_map(|name| {
            statement.strip_prefix(name).filter(|rest| rest.starts_with(char::is_whitespace))
        });
        let (name, _) =
            directive.map_or(statement.split_once([':', '=']), |it| it.split_once(','))?;
        Some(name.trim().trim_matches('"'))
    })
}

/// Both the identification and the compile units name the compiler.
fn language_of(module: Module) -> Language {
    let nodes = [c"llvm.ident", c"llvm.dbg.cu"].into_iter().flat_map(|n| module.named_metadata(n));
    let mut texts = nodes.flat_map(Value::node_operands).flatten();
    if texts.any(|text| text.metadata_text().contains("rustc version")) {
        Language::Rust
    } else {
        Language::C
    }
}
