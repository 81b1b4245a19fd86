//! How large the target of a retag is. rustc gives only the size of the part that has a fixed one. The
//! rest is found where the pointer is kept in a variable, as each parameter is.

use membound_ir::{AccessMode, Align, Flags};
use membound_ops::BinaryOp;

use super::{Lowerer, Result, Scalar};
use crate::ffi::{Opcode, SourceType, Value};
use crate::retags::{Retag, Site};
use crate::std_items::may_share_coroutine;
use crate::value_types::{Field, Kind, Role, Tail, Target, ValueType};

impl Lowerer<'_> {
    /// How many bytes are known to come before any slice or trait object, and how many there are in all.
    pub(super) fn extent_of_target(
        &mut self,
        call: Value,
        site: Site,
        retag: &Retag,
    ) -> Result<(u64, Scalar)> {
        let (width, rounded) = (self.pointer_width(), retag.size);
        let as_given = self.int(width, rounded.into());
        let store = store_of(call);
        let role = if retag.is_box { Role::Box } else { Role::Reference };
        let Some(target) = self.target_kept_by(call, site, role) else {
            // rustc names the two halves of a wide pointer.
            let is_thin = site == Site::Register && !call.name().contains(".0");
            let is_whole = is_thin || retag.is_protected && !self.may_take_struct_with_tail();
            return Ok((if is_whole { rounded } else { 0 }, as_given));
        };
        let each = match target.tail {
            None => return Ok((rounded, as_given)),
            // Only shared ones are retagged, and they count as cells.
            Some(Tail::Object { .. }) => return Ok((target.size, as_given)),
            Some(Tail::Slice(each)) => each,
            Some(Tail::Str) => 1,
        };
        let count = match store {
            Some(store) => self.stored_after(store),
            None => {
                let place = self.scalar(call.operand(0))?;
                Some(self.load_as(AccessMode::Inspection, width, place, width / 8, Align(0)))
            }
        };
        let Some(count) = count else { return Ok((target.size, as_given)) };
        let rest = self.binary_with(BinaryOp::Mul, count, each.into());
        let head = self.int(width, target.size.into());
        Ok((target.size, self.flagged(BinaryOp::Add, Flags::NONE, head, rest)))
    }

    /// Only for such a struct does the rounded size reach into the tail.
    fn may_take_struct_with_tail(&mut self) -> bool {
        let session = &self.importer.linker.modules.session;
        let Some(function) = session.source_function(self.function) else { return true };
        let mut parameters = function.signature().into_iter().skip(1).flatten();
        parameters.any(|ty| points_to_struct_with_tail(&self.importer.layouts.value_types.of(ty)))
    }

    /// The second half of the pointer whose first half this stores.
    fn stored_after(&mut self, first: Value) -> Option<Scalar> {
        let (slot, offset) = slot_and_offset(first.operand(1));
        let place = (slot, offset + u64::from(self.pointer_width() / 8));
        let following = std::iter::successors(first.next(), |inst| inst.next());
        let second = following
            .take(2)
            .find(|it| it.opcode() == Opcode::Store && slot_and_offset(it.operand(1)) == place)?;
        // What has been lowered, and is used below this call, is defined above it.
        self.scalar(second.operand(0)).ok().filter(|it| it.width == self.pointer_width())
    }

    /// A variable has the last word, as its own type is known.
    pub(super) fn may_borrow_coroutine(&mut self, call: Value, site: Site) -> bool {
        self.may_share_coroutine(call)
            && self.kept_by(call, site).is_none_or(|(ty, _)| may_share_coroutine(&ty.name()))
    }

    fn target_kept_by(&mut self, call: Value, site: Site, role: Role) -> Option<Target> {
        let (ty, offset) = self.kept_by(call, site)?;
        target_at(&self.importer.layouts.value_types.of(ty), offset, role).cloned()
    }

    /// The type of the variable that gets the retag's pointer, and where in it that is. An enum in
    /// registers is retagged in a slot of its own, and gets to its variable from there.
    fn kept_by(&mut self, call: Value, site: Site) -> Option<(SourceType, u64)> {
        let place = match site {
            Site::Register => store_of(call)?.operand(1),
            Site::Memory => call.operand(0),
        };
        let (slot, offset) = slot_and_offset(place);
        let loads = slot.users().filter(|it| it.is_instruction() && it.opcode() == Opcode::Load);
        let is_unnamed_slot =
            slot.is_instruction() && slot.opcode() == Opcode::Alloca && slot.name().is_empty();
        let copy = is_unnamed_slot.then(|| loads.filter_map(store_of).next()).flatten();
        let slot = copy.map_or(slot, |store| store.operand(1));
        let variable = self.variable_in(slot).filter(|it| it.fills_slot())?;
        Some((variable.ty()?, offset))
    }
}

fn store_of(value: Value) -> Option<Value> {
    value.users().find(|it| it.opcode() == Opcode::Store && it.operand(0) == value)
}

fn slot_and_offset(place: Value) -> (Value, u64) {
    let is_field = place.is_instruction()
        && place.opcode() == Opcode::GetElementPtr
        && place.operand_count() == 2
        && place.gep_type().int_width() == Some(8);
    match is_field.then(|| place.operand(1).as_u64()).flatten() {
        Some(step) => {
            let (slot, offset) = slot_and_offset(place.operand(0));
            (slot, offset.wrapping_add(step))
        }
        None => (place, 0),
    }
}

fn points_to_struct_with_tail(ty: &ValueType) -> bool {
    let any = |fields: &[Field]| fields.iter().any(|it| points_to_struct_with_tail(&it.ty));
    match &ty.kind {
        Kind::Pointer(pointer) => pointer.target.tail.is_some() && pointer.target.size > 0,
        Kind::Enum(described) => described.variants.iter().any(|it| any(&it.1)),
        Kind::Array(element, _) => points_to_struct_with_tail(element),
        _ => any(ty.fields()),
    }
}

/// What a pointer with this role at this offset of the type points to, unless that depends on the variant.
fn target_at(ty: &ValueType, offset: u64, role: Role) -> Option<&Target> {
    match &ty.kind {
        Kind::Pointer(pointer) => (offset == 0 && pointer.role == role).then_some(&pointer.target),
        Kind::Enum(described) => {
            let mut targets =
                described.variants.iter().filter_map(|it| target_in(&it.1, offset, role));
            let first = targets.next()?;
            targets.all(|other| end_alike(first, other)).then_some(first)
        }
        Kind::Array(element, _) => target_at(element, offset.checked_rem(element.size)?, role),
        _ => target_in(ty.fields(), offset, role),
    }
}

fn target_in(fields: &[Field], offset: u64, role: Role) -> Option<&Target> {
    let field = fields.iter().find(|it| (it.offset..it.offset + it.ty.size).contains(&offset))?;
    target_at(&field.ty, offset - field.offset, role)
}

/// rustc gives the size of a target without a tail, so any two of those do.
fn end_alike(a: &Target, b: &Target) -> bool {
    match (&a.tail, &b.tail) {
        (None, None) | (Some(Tail::Str), Some(Tail::Str)) => true,
        (Some(Tail::Slice(x)), Some(Tail::Slice(y))) => (a.size, x) == (b.size, y),
        (Some(Tail::Object { .. }), Some(Tail::Object { .. })) => a.size == b.size,
        _ => false,
    }
}
