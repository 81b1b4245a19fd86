//! Which parts of a writable C variable must not be written. LLVM's IR says neither of them.

mod members;

use membound_ir::{Language, Origin, Ranges, ReadOnlyBy, ReadOnlyPart};

pub(crate) use self::members::constant_members;
use crate::ffi::{Linkage, Value};
use crate::program::Importer;

pub(crate) fn parts_of_static(importer: &Importer, definition: Value) -> Vec<ReadOnlyPart> {
    let (modules, module) = (&importer.linker.modules, definition.module());
    if modules.facts(module).language != Language::C {
        return Vec::new();
    }
    let ty = modules.session.type_of_global(definition);
    let members = ty.into_iter().flat_map(|ty| constant_members(ty, module));
    let members = members.map(|bytes| ReadOnlyPart { bytes, by: ReadOnlyBy::ConstMember });
    let declared = size_declared_immutable(importer, definition);
    let declared = declared
        .map(|len| ReadOnlyPart { bytes: Ranges::one(0, len), by: ReadOnlyBy::ExternStatic });
    members.chain(declared).collect()
}

/// Of an `extern` static without `mut`. The MIR has its name in Rust, which may not be the one that
/// it is linked by, so a module of Rust's has to declare that name too.
fn size_declared_immutable(importer: &Importer, definition: Value) -> Option<u64> {
    let (modules, name) = (&importer.linker.modules, definition.name());
    let of_rust = modules.read.iter().filter(|&&module| {
        let facts = modules.facts(module);
        (facts.origin, facts.language) == (Origin::User, Language::Rust)
    });
    let declarations = of_rust.filter_map(|module| module.global(&name));
    let declarations = declarations.filter(|it| it.is_variable() && it.is_declaration());
    let size = declarations.map(|it| importer.layouts.data.size(it.value_type())).min()?;
    let is_immutable = definition.linkage() != Linkage::Local
        && modules.session.listings().any(|listing| listing.has_immutable_extern(&name));
    (is_immutable && size > 0).then_some(size)
}
