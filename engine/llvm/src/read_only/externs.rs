//! An `extern` static that Rust declares without `mut` must not change, unless it holds an `UnsafeCell`.

use membound_ir::{Language, Origin, Ranges, ReadOnlyBy, ReadOnlyPart};

use crate::ffi::{Linkage, Session, Shape, SourceType, Value};
use crate::lower::type_near_uses;
use crate::mir::Extern;
use crate::program::Importer;
use crate::std_items::is_std;

/// The MIR has its name in Rust, which may not be the one that it is linked by, so a module of Rust's
/// has to declare that name too.
pub(super) fn declared_immutable(importer: &Importer, definition: Value) -> Option<ReadOnlyPart> {
    let (modules, name) = (&importer.linker.modules, definition.name());
    let of_rust = modules.read.iter().filter(|&&module| {
        let facts = modules.facts(module);
        (facts.origin, facts.language) == (Origin::User, Language::Rust)
    });
    let declarations = of_rust.filter_map(|module| module.global(&name));
    let declarations =
        Vec::from_iter(declarations.filter(|it| it.is_variable() && it.is_declaration()));
    let size = declarations.iter().map(|it| importer.layouts.data.size(it.value_type())).min()?;
    if size == 0 || definition.linkage() == Linkage::Local || definition.is_read_only() {
        return None;
    }
    let uses = modules.session.listings().filter_map(|listing| listing.extern_without_mut(&name));
    let answers: Vec<_> = uses.map(|it| has_cell(&modules.session, it, &declarations)).collect();
    let by = match () {
        () if answers.contains(&Some(false)) => ReadOnlyBy::ExternStatic,
        () if answers.is_empty() || answers.contains(&Some(true)) => return None,
        () => ReadOnlyBy::ExternStaticUnlessCell,
    };
    Some(ReadOnlyPart { bytes: Ranges::one(0, size), by })
}

fn has_cell(session: &Session, used: &Extern, declarations: &[Value]) -> Option<bool> {
    let described = || declarations.iter().find_map(|&it| type_near_uses(session, it, &used.ty));
    used.has_cell.or_else(|| described().map(holds_cell))
}

fn holds_cell(ty: SourceType) -> bool {
    let of_member = |member: SourceType| match member.shape() {
        Shape::Variants => holds_cell(member),
        _ => member.base().is_some_and(holds_cell),
    };
    match ty.shape() {
        Shape::Struct if ty.name().starts_with("UnsafeCell<") && is_std(&ty.scope()) => true,
        Shape::Struct | Shape::Union | Shape::Variants => ty.members().into_iter().any(of_member),
        Shape::Array => ty.base().is_some_and(holds_cell),
        _ => false,
    }
}
