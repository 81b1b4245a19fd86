//! A `const` local, or a `const` member of one, must not be written once it is initialized (C17 6.7.3p7).
//!
//! Nothing marks the end of an initializer, so the local is sealed right before each later use that
//! may write it or lets its address go.

use membound_ir::Ranges;

use super::{Annotator, Body, calls, is, is_lifetime_marker, marker, type_within, without_casts};
use crate::ffi::{Declaration, Module, Opcode, Type, TypeKind, Value};
use crate::read_only::constant_members;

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
pub(super) fn is_assignment(store: Value) -> bool {
    let to = without_casts(store.operand(1));
    if !is(to, Opcode::GetElementPtr) {
        return false;
    }
    let member = type_within(to, to.operand_count());
    let is_indexed = to.name().starts_with("arrayidx");
    is_indexed || member == store.operand(0).ty() && store.source_position() != to.source_position()
}

/// Of the instructions that write the very start of a slot, an initializer's comes before its other
/// writes, or has the source position of the first of them. Zeroing and bit-fields are apart.
fn rewrites_start(user: Value, to: Value, first: Value, body: &Body) -> bool {
    let is_of_bits = is(user, Opcode::Store) && user.operand(0).name().starts_with("bf.");
    let order = body.position(first).zip(body.position(user));
    !is(without_casts(to), Opcode::GetElementPtr)
        && !is_of_bits
        && !calls(user, "llvm.memset.")
        && first.source_position() < user.source_position()
        && order.is_some_and(|(first, user)| body.dominates(first, user))
}

/// The first place from the instruction on where another may be put.
fn place_at(inst: Value) -> Value {
    let mut onwards = std::iter::successors(Some(inst), |inst| inst.next());
    let place = onwards.find(|it| !matches!(it.opcode(), Opcode::Phi | Opcode::LandingPad));
    place.expect("a block has a terminator")
}

impl Annotator<'_> {
    pub(super) fn seal_constants(&self, body: &Body, locals: &[Declaration]) {
        let Some(function) = body.blocks.first().map(|entry| entry.block.function()) else {
            return;
        };
        let is_own = |slot| is(slot, Opcode::Alloca) || self.is_passed_by_value(slot, function);
        for local in locals.iter().filter(|local| is_own(local.slot)) {
            let Some(ty) = local.ty() else { continue };
            let members = match ty.is_const() {
                true => None,
                false => Some(constant_members(ty, function.module())),
            };
            if members.as_ref().is_some_and(Vec::is_empty) {
                continue;
            }
            let later = self.later_uses(local.slot, body);
            if later.is_empty() || may_have_mutable_parts(local.slot, function.module()) {
                continue;
            }
            let sealed = members.map_or(local.slot, |ranges| self.add_latch(local, &ranges, body));
            for user in later {
                self.editor.mark(place_at(user), "membound.seal", &[sealed]);
            }
        }
    }

    /// Gives a slot that is sealed in the place of the local, whose members are read-only from then on.
    fn add_latch(&self, local: &Declaration, members: &[Ranges], body: &Body) -> Value {
        let latch = self.editor.slot(body.blocks[0].code[0], self.editor.int(8, 0).ty());
        let declared = place_at(local.before);
        self.mark(declared, marker::FORGET, &[latch]);
        for &Ranges { start, len, stride, count } in members {
            let numbers = [start, len, stride, count].map(|it| self.editor.int(64, it));
            let args = [&[local.slot, latch][..], &numbers].concat();
            self.editor.mark(declared, "membound.constant_member", &args);
        }
        latch
    }

    /// Whether it is a parameter that points to the function's own copy of a struct.
    fn is_passed_by_value(&self, slot: Value, function: Value) -> bool {
        let index = (0..function.value_type().param_count()).find(|&it| function.param(it) == slot);
        index.is_some_and(|index| self.has_attribute(function, index, "byval"))
    }

    /// Those that surely follow the initializer. A local without one may be given its value by its
    /// first use.
    fn later_uses(&self, slot: Value, body: &Body) -> Vec<Value> {
        let mut uses = Vec::new();
        uses_of(slot, &mut uses);
        uses.retain(|&(user, _)| body.position(user).is_some());
        uses.sort_by_key(|&(user, _)| body.position(user));
        let mut skipped = 0;
        if is(slot, Opcode::Alloca) {
            let initializes = |&(user, to): &(Value, Value)| self.may_initialize(slot, user, to);
            let first = uses.iter().find(|it| initializes(it) && !calls(it.0, "llvm.memset."));
            let last = uses.iter().rposition(|it| {
                initializes(it)
                    && !first.is_some_and(|first| rewrites_start(it.0, it.1, first.0, body))
            });
            skipped = last.map_or(1, |last| last + 1);
        }
        uses.into_iter().skip(skipped).map(|(user, _)| user).collect()
    }

    /// A scalar is initialized by its first use.
    fn may_initialize(&self, slot: Value, user: Value, to: Value) -> bool {
        match user.opcode() {
            _ if !is_aggregate(slot) => false,
            Opcode::Store if user.operand(1) != to => false,
            Opcode::Store => !is_assignment(user),
            Opcode::Phi => user.name().starts_with("arrayinit"),
            Opcode::Call | Opcode::Invoke => {
                user.operand(0) == to
                    && (calls(user, "llvm.mem") || self.has_attribute(user, 0, "sret"))
            }
            _ => false,
        }
    }
}

/// In C++ a constructor, a destructor or a `mutable` member may write to a `const` object.
fn may_have_mutable_parts(slot: Value, module: Module) -> bool {
    let element = |ty: &Type| (ty.kind() == TypeKind::Array).then(|| ty.element());
    let is_struct = !is(slot, Opcode::Alloca)
        || std::iter::successors(Some(slot.allocated_type()), element)
            .any(|ty| ty.kind() == TypeKind::Struct);
    is_struct && module.is_cxx()
}
