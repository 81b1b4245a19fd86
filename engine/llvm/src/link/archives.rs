//! Which members of the user's archives a real link takes: those that define a name that is still missing.

use membound_ir::Origin;
use rustc_hash::FxHashSet;

use super::Modules;
use super::names::link_name;
use crate::ffi::{Linkage, Module, Value};

pub(super) fn is_exported(global: Value) -> bool {
    !global.is_declaration() && !matches!(global.linkage(), Linkage::Local | Linkage::Other)
}

fn definitions(module: Module) -> impl Iterator<Item = String> {
    let is_emitted = |&it: &Value| is_exported(it) && it.linkage() != Linkage::AvailableExternally;
    module.globals().filter(is_emitted).map(link_name)
}

/// A weak reference takes no member.
fn references(module: Module) -> impl Iterator<Item = String> {
    let is_needed = |it: &Value| match it.linkage() {
        Linkage::AvailableExternally => true,
        linkage => it.is_declaration() && linkage != Linkage::ExternWeak,
    };
    module.globals().filter(is_needed).map(link_name)
}

#[derive(Default)]
struct Link {
    defined: FxHashSet<String>,
    wanted: FxHashSet<String>,
}

impl Link {
    fn take(&mut self, module: Module) {
        self.defined.extend(definitions(module));
        self.wanted.extend(references(module));
    }

    fn needs(&self, module: Module) -> bool {
        definitions(module).any(|name| self.wanted.contains(&name) && !self.defined.contains(&name))
    }
}

pub(super) fn unlinked(modules: &Modules) -> FxHashSet<Module> {
    let own = modules.read.iter().filter(|&&it| modules.facts(it).origin == Origin::User);
    let (mut left, given): (Vec<Module>, Vec<Module>) =
        own.partition(|&&it| modules.is_optional(it));
    if left.is_empty() {
        return FxHashSet::default();
    }
    let mut link = Link::default();
    given.into_iter().for_each(|module| link.take(module));
    loop {
        let before = left.len();
        left.retain(|&member| {
            let is_needed = link.needs(member);
            if is_needed {
                link.take(member);
            }
            !is_needed
        });
        if left.len() == before {
            return left.into_iter().collect();
        }
    }
}
