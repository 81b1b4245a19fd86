//! A number that is accessed through a cast must be aligned for its own type (C17 6.3.2.3p7).
//!
//! If the cast is applied to an array, as in `*(uint32_t *)(bytes + i)`, clang asks only for the
//! alignment that it knows the array to have. GCC relies on the type's.

use super::{Annotator, Body, type_within, without_casts};
use crate::ffi::{Opcode, Type, TypeKind, Value};

fn is_gep(address: Value) -> bool {
    (address.is_instruction() || address.is_expression())
        && address.operation() == Opcode::GetElementPtr
}

/// The type of the array's elements, if the address comes straight from an array.
fn element_behind(address: Value) -> Option<Type> {
    let address = without_casts(address);
    let array = match is_gep(address) {
        false => address.is_variable().then(|| address.value_type())?,
        true if address.operand_count() > 2 => type_within(address, address.operand_count() - 1),
        true => return element_behind(address.operand(0)),
    };
    let inner = |ty: &Type| (ty.kind() == TypeKind::Array).then(|| ty.element());
    std::iter::successors(inner(&array), inner).last()
}

impl Annotator<'_> {
    pub(super) fn align_casts(&self, body: &Body) {
        let module = body.blocks[0].block.function().module();
        // Only clang's own output has the position of each access, and other IR means what it says.
        for inst in body.code().filter(|inst| inst.debug_location().is_some()) {
            let (address, ty) = match inst.opcode() {
                Opcode::Load => (inst.operand(0), inst.ty()),
                Opcode::Store => (inst.operand(1), inst.operand(0).ty()),
                _ => continue,
            };
            let align = self.data.align(ty).bytes();
            let is_smaller_number = |element: Type| {
                matches!(element.kind(), TypeKind::Integer | TypeKind::IeeeFloat)
                    && self.data.size(element) < self.data.size(ty)
            };
            if u64::from(inst.alignment()) < align
                && element_behind(address).is_some_and(is_smaller_number)
                && !module.casts_to_less_than(align)
            {
                self.editor.set_alignment(inst, align);
            }
        }
    }
}
