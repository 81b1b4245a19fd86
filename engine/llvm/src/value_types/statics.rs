//! Which statics may be given arbitrary bytes without breaking their types.

use membound_ir::Holds;

use crate::ffi::{Shape, SourceType};
use crate::std_items;

pub(crate) fn holds(ty: SourceType) -> Holds {
    match ty.shape() {
        Shape::Primitive if ty.name() == "bool" => Holds::Bool,
        Shape::Struct if is_atomic_bool(ty) => Holds::Bool,
        _ if is_numbers(ty) => Holds::Numbers,
        _ => Holds::Other,
    }
}

fn is_numbers(ty: SourceType) -> bool {
    let name = ty.name();
    match ty.shape() {
        Shape::Primitive => !["bool", "_Bool", "char", "!"].contains(&&*name),
        Shape::Array => ty.base().is_some_and(is_numbers),
        Shape::Struct => {
            let (members, scope) = (ty.members(), ty.scope());
            let bare = name.split('<').next().unwrap_or_default();
            // The numbers in std's locks and cells have meanings that no caller can choose.
            let is_private = std_items::is_std(&scope)
                && !(scope.starts_with("core::sync::atomic") || scope == "core::num::wrapping")
                && !["UnsafeCell", "Cell"].contains(&bare);
            !is_private
                && !is_atomic_bool(ty)
                && members.iter().all(|member| member.base().is_some_and(is_numbers))
                && members.iter().map(|member| member.size()).sum::<u64>() == ty.size()
        }
        _ => false,
    }
}

/// std keeps it in a `u8`.
fn is_atomic_bool(ty: SourceType) -> bool {
    ty.scope() == "core::sync::atomic" && ["AtomicBool", "Atomic<bool>"].contains(&&*ty.name())
}
