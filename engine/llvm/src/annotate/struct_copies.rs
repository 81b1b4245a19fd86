//! A struct that is copied whole through a cast of an array must be aligned too (C17 6.3.2.3p7).
//!
//! clang gives that side of the copy the array's alignment, checks nothing, and does not name the
//! struct. It is one of those that the module casts to. An address is a finding if it suits none that
//! the copy may be of, and rules out a proof unless it suits them all.

use super::cast_targets::{cast_targets, parts_of};
use super::{Annotator, Body, calls, is, made_by};
use crate::ffi::{Opcode, Shape, SourceType, Type, TypeKind, Value};

/// The most bytes of a struct that are passed in registers.
const MOST_IN_REGISTERS: u64 = 16;

fn is_pair(ty: Type) -> bool {
    ty.kind() == TypeKind::Struct && ty.field_count() == 2 && ty.name().is_empty()
}

/// The offset and the size of each member that a `tbaa.struct` tag lists.
fn members_in(tag: Value) -> Vec<(u64, u64)> {
    let member = |triple: &[Option<Value>]| Some((triple[0]?.as_u64()?, triple[1]?.as_u64()?));
    tag.node_operands().chunks_exact(3).filter_map(member).collect()
}

/// The tag lists each part of a struct as a whole or by its own parts, and a union in either way.
fn is_listed(ty: SourceType, start: u64, members: &[(u64, u64)]) -> bool {
    let is_whole = |ty: SourceType, at| ty.size() == 0 || members.contains(&(at, ty.size()));
    let has_part = |(offset, part): (u64, SourceType)| {
        is_whole(part.plain(), start + offset)
            || part.plain().has_members() && is_listed(part, start + offset, members)
    };
    ty.plain().shape() == Shape::Union && is_whole(ty.plain(), start) || parts_of(ty).all(has_part)
}

impl Annotator<'_> {
    pub(super) fn align_struct_copies(&self, body: &Body) {
        let [of_number, of_struct] =
            ["tbaa", "tbaa.struct"].map(|it| self.session.metadata_kind(it));
        for inst in body.code().filter(|inst| inst.debug_location().is_some()) {
            if let Some(tag) = inst.metadata(of_struct).filter(|_| calls(inst, "llvm.memcpy.")) {
                self.align_side(inst, [0, 1], tag);
                self.align_side(inst, [1, 0], tag);
            } else if is(inst, Opcode::Load) && inst.metadata(of_number).is_none() {
                self.align_argument(inst);
            }
        }
    }

    fn align_side(&self, copy: Value, [own, other]: [u32; 2], tag: Value) {
        let Some(size) = copy.operand(2).as_u64() else { return };
        if !self.is_cast_of_array(copy.operand(own), size) {
            return;
        }
        let members = members_in(tag);
        let structs = cast_targets(copy.block().function().module())
            .filter(|&ty| ty.plain().size() == size && is_listed(ty, 0, &members));
        let given = |side| self.attribute(copy, side, "align").map_or(1, |it| it.number());
        // The other side may be aligned further, for the object that it lies in.
        let is_other_cast = self.is_cast_of_array(copy.operand(other), size);
        let limit = if is_other_cast { u64::MAX } else { given(other) };
        self.align_for(copy, copy.operand(own), structs.collect(), [given(own), limit]);
    }

    /// A small struct is passed as one number, or as the two members of a struct without a name.
    fn align_argument(&self, load: Value) {
        let is_first_half = |gep: &Value| {
            gep.operand_count() == 3 && gep.operand(2).is_zero() && is_pair(gep.gep_type())
        };
        let pair = made_by(load.operand(0), Opcode::GetElementPtr).filter(is_first_half);
        let address = pair.unwrap_or(load).operand(0);
        let size = self.data.size(load.ty());
        let call = load.users().find(|&user| is(user, Opcode::Call) || is(user, Opcode::Invoke));
        let Some(call) = call.filter(|_| self.is_cast_of_array(address, size)) else { return };
        let sizes = pair.map_or(size..=size, |_| size + 1..=MOST_IN_REGISTERS);
        let parameters = self.types_of_parameters(call.callee());
        let structs = cast_targets(load.block().function().module()).filter(|ty| {
            sizes.contains(&ty.plain().size())
                && parameters.as_ref().is_none_or(|types| types.contains(&ty.plain()))
        });
        self.align_for(load, address, structs.collect(), [load.alignment().into(), u64::MAX]);
    }

    /// None if debug info lacks one, as it does for `...`.
    fn types_of_parameters(&self, callee: Value) -> Option<Vec<SourceType>> {
        callee.is_function().then(|| self.session.materialize(callee).ok())??;
        let signature = self.session.source_function(callee)?.signature();
        signature.get(1..)?.iter().map(|ty| ty.map(SourceType::plain)).collect()
    }

    /// The access asks for `given` by itself, and its struct for no more than `limit`.
    fn align_for(
        &self,
        access: Value,
        address: Value,
        structs: Vec<SourceType>,
        [given, limit]: [u64; 2],
    ) {
        let module = access.block().function().module();
        let bounds = Vec::from_iter(structs.into_iter().map(|ty| self.alignment_of(module, ty)));
        let most = bounds.iter().map(|it| it.most).max().unwrap_or(1).min(limit);
        // A constant may have lost its way through a packed struct, of which this one is a member.
        let least = bounds.iter().map(|it| it.least).min().filter(|_| !address.is_constant());
        let least = least.unwrap_or(1).min(limit);
        let ask = |marker, align| {
            self.editor.mark(access, marker, &[address, self.editor.int(64, align)])
        };
        if given < least {
            ask("membound.check.aligned", least);
        }
        if given.max(least) < most {
            ask("membound.doubt.aligned", most);
        }
    }
}
