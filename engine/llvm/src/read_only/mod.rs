//! Which parts of a writable C variable must not be written. LLVM's IR says neither of them.

mod externs;
mod members;

use membound_ir::{Language, ReadOnlyBy, ReadOnlyPart};

pub(crate) use self::members::constant_members;
use crate::ffi::Value;
use crate::program::Importer;

pub(crate) fn parts_of_static(importer: &Importer, definition: Value) -> Vec<ReadOnlyPart> {
    let (modules, module) = (&importer.linker.modules, definition.module());
    if modules.facts(module).language != Language::C {
        return Vec::new();
    }
    let ty = modules.session.type_of_global(definition);
    let members = ty.into_iter().flat_map(|ty| constant_members(ty, module));
    let members = members.map(|bytes| ReadOnlyPart { bytes, by: ReadOnlyBy::ConstMember });
    members.chain(externs::declared_immutable(importer, definition)).collect()
}
