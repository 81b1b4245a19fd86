//! The structs and unions that a module casts to, and how they are aligned.
//!
//! Debug info does not say that a struct is packed. That shows only in a member that is out of line,
//! or in the alignment of a variable.

use std::iter::successors;

use super::{Annotator, Body, is};
use crate::ffi::{Declaration, Module, Opcode, Shape, SourceType, TypeKind, Value};

/// What is known of an alignment, in bytes.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub least: u64,
    pub most: u64,
}

/// A cast to a reference is listed as the class itself.
pub(super) fn cast_targets(module: Module) -> impl Iterator<Item = SourceType> {
    let target = |ty: SourceType| match ty.plain().shape() {
        Shape::Pointer => ty.plain().base(),
        _ => Some(ty),
    };
    module.types_of_casts().filter_map(target).filter(|ty| ty.plain().has_members())
}

/// The offsets and types of the fields and bases, without bit-fields.
pub(super) fn parts_of(ty: SourceType) -> impl Iterator<Item = (u64, SourceType)> {
    let parts = ty.plain().members().into_iter().filter(|it| it.is_field() || it.is_plain_base());
    parts.filter_map(|part| Some((part.offset(), part.base()?)))
}

/// The alignment of the type, unless it is packed without that changing its layout.
fn unpacked_alignment(ty: SourceType) -> u64 {
    if let Some(align) = ty.aliases().map(SourceType::align).find(|&align| align > 0) {
        return align;
    }
    let ty = ty.plain();
    let align = if ty.has_members() {
        let parts = Vec::from_iter(parts_of(ty).map(|(at, part)| (at, unpacked_alignment(part))));
        let is_natural = parts.iter().all(|(offset, align)| offset % align == 0);
        let bit_fields = ty.members().into_iter().filter(|it| it.bytes_of_bit_field().is_some());
        let of_bit_fields = bit_fields.filter_map(SourceType::base).map(unpacked_alignment);
        parts.iter().map(|&(_, align)| align).chain(of_bit_fields).max().filter(|_| is_natural)
    } else if ty.shape() == Shape::Array {
        ty.base().map(unpacked_alignment)
    } else {
        Some(ty.size()).filter(|size| size.is_power_of_two())
    };
    align.filter(|&align| ty.size().is_multiple_of(align)).unwrap_or(1)
}

/// Whether the local is of this struct, and neither it nor a `typedef` sets another alignment.
fn is_plainly_of(local: &Declaration, ty: SourceType) -> bool {
    let keeps_alignment = |alias: SourceType| alias == ty || alias.align() == 0;
    local.ty().is_some_and(|own| own.plain() == ty && own.aliases().all(keeps_alignment))
        && !local.sets_alignment()
}

impl Annotator<'_> {
    pub(super) fn alignment_of(&self, module: Module, ty: SourceType) -> Bounds {
        let most = unpacked_alignment(ty);
        match (most > 1).then(|| self.alignment_of_a_local(module, ty.plain())).flatten() {
            Some(align) => Bounds { least: align.min(most), most: align.min(most) },
            None => Bounds { least: 1, most },
        }
    }

    /// A function's debug info comes with its body, so this may read all of the module.
    fn alignment_of_a_local(&self, module: Module, ty: SourceType) -> Option<u64> {
        let may_hold_it = |slot: Value| {
            is(slot, Opcode::Alloca)
                && slot.allocated_type().kind() == TypeKind::Struct
                && self.data.size(slot.allocated_type()) == ty.size()
        };
        successors(module.first_function(), |it| it.next_function()).find_map(|function| {
            self.session.materialize(function).ok()?;
            successors(function.first_block()?.first(), |it| it.next())
                .find(|&it| may_hold_it(it))?;
            let body = Body::of(function);
            let mut locals = body.code().flat_map(|it| self.session.declarations_before(it));
            let local = locals.find(|local| may_hold_it(local.slot) && is_plainly_of(local, ty))?;
            Some(local.slot.alignment().into())
        })
    }
}
