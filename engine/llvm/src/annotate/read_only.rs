//! A `const` local must not be written once it is initialized (C17 6.7.3p7).
//!
//! Nothing marks the end of an initializer, so the local is sealed right before each later use that
//! may write it or lets its address go.

use super::{Annotator, Body, calls, is, is_lifetime_marker, type_within, without_casts};
use crate::ffi::{Declaration, Opcode, TypeKind, Value};

/// Each use of the slot or of a part of it, with the pointer that it uses.
fn uses_of(pointer: Value, found: &mut Vec<(Value, Value)>) {
    for user in pointer.users() {
        match user.opcode() {
            Opcode::BitCast | Opcode::GetElementPtr => uses_of(user, found),
            Opcode::Load | Opcode::ICmp => {}
            _ if is_lifetime_marker(user) => {}
            _ if calls(user, "llvm.memcpy.") && user.operand(0) != pointer => {}
            _ => found.push((user, pointer)),
        }
    }
}

fn is_aggregate(slot: Value) -> bool {
    matches!(slot.allocated_type().kind(), TypeKind::Struct | TypeKind::Array | TypeKind::Vector)
}

/// An initializer's store to a scalar member has the source position of that member's address,
/// where an assignment has that of its `=`. No initializer has a subscript.
fn is_assignment(store: Value) -> bool {
    let to = without_casts(store.operand(1));
    if !is(to, Opcode::GetElementPtr) {
        return false;
    }
    let member = type_within(to, to.operand_count());
    let position = |inst: Value| inst.debug_location().map(|at| (at.line(), at.column()));
    let is_indexed = to.name().starts_with("arrayidx");
    is_indexed || member == store.operand(0).ty() && position(store) != position(to)
}

impl Annotator<'_> {
    pub(super) fn seal_constants(&self, body: &Body, locals: &[Declaration]) {
        for local in locals.iter().filter(|it| is(it.slot, Opcode::Alloca) && it.is_const()) {
            let (slot, mut uses) = (local.slot, Vec::new());
            uses_of(slot, &mut uses);
            uses.retain(|&(user, _)| body.position(user).is_some());
            uses.sort_by_key(|&(user, _)| body.position(user));
            let last = uses.iter().rposition(|&(user, to)| self.may_initialize(slot, user, to));
            let later = &uses[last.map_or(1, |last| last + 1).min(uses.len())..];
            if later.is_empty() || may_have_mutable_parts(slot, body) {
                continue;
            }
            for &(user, _) in later {
                let mut onwards = std::iter::successors(Some(user), |inst| inst.next());
                let place =
                    onwards.find(|it| !matches!(it.opcode(), Opcode::Phi | Opcode::LandingPad));
                self.editor.mark(
                    place.expect("a block has a terminator"),
                    "membound.seal",
                    &[slot],
                );
            }
        }
    }

    /// A scalar is initialized by its first use.
    fn may_initialize(&self, slot: Value, user: Value, to: Value) -> bool {
        match user.opcode() {
            _ if !is_aggregate(slot) => false,
            Opcode::Store if user.operand(1) != to => false,
            Opcode::Store => !is_assignment(user),
            Opcode::Phi => user.name().starts_with("arrayinit"),
            Opcode::Call | Opcode::Invoke => {
                let result = self.session.attribute_kind("sret");
                let mut attributes = user.attributes(1).into_iter().filter(|it| !it.is_string());
                user.operand(0) == to
                    && (calls(user, "llvm.mem") || attributes.any(|it| it.kind() == result))
            }
            _ => false,
        }
    }
}

/// In C++ a constructor, a destructor or a `mutable` member may write to a `const` object.
fn may_have_mutable_parts(slot: Value, body: &Body) -> bool {
    let mut ty = slot.allocated_type();
    while ty.kind() == TypeKind::Array {
        ty = ty.element();
    }
    let module = body.blocks[0].block.function().module();
    let units = module.named_metadata(c"llvm.dbg.cu");
    ty.kind() == TypeKind::Struct && units.iter().any(|unit| unit.text().contains("C_plus_plus"))
}
