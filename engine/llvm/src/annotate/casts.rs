//! What is accessed through a cast must be aligned for its own type (C17 6.3.2.3p7).
//!
//! If the cast is applied to an array, as in `*(uint32_t *)(bytes + i)`, clang asks only for the
//! alignment that it knows the array to have. GCC relies on the type's. That of a struct is known only
//! from the sanitizer's check, as nothing else says whether the struct is packed.

use std::cell::LazyCell;

use llvm_sys::LLVMAtomicOrdering::LLVMAtomicOrderingNotAtomic;

use super::cast_targets::{cast_targets, parts_of};
use super::fields::{bytes_into_static, is_bounded};
use super::{Annotator, Body, is, made_by, type_within, without_casts};
use crate::extensions::BASELINE;
use crate::ffi::{Block, Module, Opcode, Shape, SourceType, Type, TypeKind, Value};

/// How many further checks are looked past for the use of an address.
const MOST_CHECKS: usize = 8;

/// Whether a cast names a `typedef` that sets its own alignment, to fewer bytes than these.
fn casts_to_less_than(module: Module, bytes: u64) -> bool {
    let is_derived = |ty: &SourceType| ty.shape() == Shape::Pointer || ty.plain() != *ty;
    let chain = |cast| std::iter::successors(Some(cast), |ty: &SourceType| ty.base());
    let mut types = module.types_of_casts().flat_map(|cast| chain(cast).take_while(is_derived));
    types.any(|ty| (1..bytes).contains(&ty.align()))
}

/// Whether a number of this size is a member or an element of a part that has this shape.
fn has_number_in(ty: SourceType, shape: Shape, size: u64) -> bool {
    let ty = ty.plain();
    let parts: Vec<_> = match ty.shape() {
        Shape::Array => ty.base().into_iter().collect(),
        _ if ty.has_members() => parts_of(ty).map(|(_, part)| part).collect(),
        _ => return false,
    };
    let is_number = |part: SourceType| !part.has_members() && part.size() == size;
    let mut parts = parts.into_iter().map(SourceType::plain);
    parts.any(|part| ty.shape() == shape && is_number(part) || has_number_in(part, shape, size))
}

/// The type that a variable or a part of one was declared with, if the address comes straight from it.
fn declared_type_at(address: Value) -> Option<Type> {
    let address = without_casts(address);
    match made_by(address, Opcode::GetElementPtr).is_some() {
        true if address.operand_count() > 2 => Some(type_within(address, address.operand_count())),
        true => declared_type_at(address.operand(0)),
        false if is(address, Opcode::Alloca) => Some(address.allocated_type()),
        false => address.is_variable().then(|| address.value_type()),
    }
}

/// The pointer and the alignment, if the condition is `(address & mask) == 0`.
fn alignment_tested_by(holds: Value) -> Option<(Value, u64)> {
    let low_bits = made_by(made_by(holds, Opcode::ICmp)?.operand(0), Opcode::And)?;
    let address = made_by(low_bits.operand(0), Opcode::PtrToInt)?;
    Some((address.operand(0), low_bits.operand(1).as_u64()? + 1))
}

/// From version 23 on, clang folds the check of an address in a static. The code after a check that
/// was folded tells such an address from a plain number, as in a home-made `offsetof`.
fn goes_into_static(next: Block) -> bool {
    let past_check = |block: &Block| {
        let branch = block.terminator().filter(|last| last.opcode() == Opcode::Br)?;
        Some(branch.successor(0)).filter(|rest| rest.as_value().name().starts_with("cont"))
    };
    let blocks = std::iter::successors(Some(next), past_check).take(MOST_CHECKS);
    let code = blocks.flat_map(|block| std::iter::successors(block.first(), |inst| inst.next()));
    let mut operands =
        code.flat_map(|inst| (0..inst.operand_count()).map(move |it| inst.operand(it)));
    operands.any(|it| it.is_expression() && bytes_into_static(it).is_some())
}

impl Annotator<'_> {
    /// The sanitizer checks every pointer. For any other, the access itself asks for the alignment.
    pub(super) fn check_cast_of_array(&self, branch: Value, holds: Value) {
        if holds.is_zero() && goes_into_static(branch.successor(0)) {
            self.editor.mark(branch, "membound.check.cast", &[holds]);
        }
        let Some((pointer, align)) = alignment_tested_by(holds) else { return };
        let asks_less = |ty: Type| ty.is_sized() && self.data.align(ty).bytes() < align;
        // A member is checked for all the alignment that its place in the struct gives it.
        let asks_as_much = |user: Value| {
            let is_access =
                is(user, Opcode::Load) || is(user, Opcode::Store) && user.operand(1) == pointer;
            is_access && user.block() == branch.successor(0) && u64::from(user.alignment()) >= align
        };
        if declared_type_at(pointer).is_some_and(asks_less) && !pointer.users().any(asks_as_much) {
            let align = self.editor.int(64, align);
            self.editor.mark(branch, "membound.check.aligned", &[pointer, align]);
        }
    }

    /// The array that the address comes straight from.
    fn array_behind(&self, address: Value) -> Option<Type> {
        let address = without_casts(address);
        let is_array = |ty: &Type| ty.kind() == TypeKind::Array;
        if let Some((whole, offset)) = bytes_into_static(address) {
            let part = self.array_at(whole, offset).map(|part| part.array);
            return part.or(Some(whole).filter(is_array));
        }
        match made_by(address, Opcode::GetElementPtr)?.operand_count() {
            2 => self.array_behind(address.operand(0)),
            // A constant has no step from an array to its first element.
            count => {
                [count, count - 1].map(|at| type_within(address, at)).into_iter().find(is_array)
            }
        }
    }

    /// Whether the address comes straight from an array of numbers that are smaller than `size`.
    /// The constant address of a struct is also that of its first array, which is too short for it.
    pub(super) fn is_cast_of_array(&self, address: Value, size: u64) -> bool {
        let inner = |ty: &Type| (ty.kind() == TypeKind::Array).then(|| ty.element());
        let has_room = |&array: &Type| {
            !address.is_constant() || !is_bounded(array) || size <= self.data.size(array)
        };
        std::iter::successors(self.array_behind(address).filter(has_room), inner)
            .last()
            .is_some_and(|element| {
                matches!(element.kind(), TypeKind::Integer | TypeKind::IeeeFloat)
                    && self.data.size(element) < size
            })
    }

    /// Neither a member, whose struct may be packed, nor a bit-field or a struct that is passed in
    /// registers. The tag for alias analysis names a member's struct and then its own type, and
    /// the other two have none. None if that is in doubt, in code that was compiled without tags.
    fn is_of_lone_number(&self, access: Value) -> Option<bool> {
        let module = access.block().function().module();
        match self.alias_tag(access) {
            Some(tag) => Some(matches!(tag.node_operands()[..], [outer, own, ..] if outer == own)),
            None if access.ordering() != LLVMAtomicOrderingNotAtomic as u32 => Some(true),
            None if self.has_alias_tags(module) => Some(false),
            None => cast_targets(module).next().is_none().then_some(true),
        }
    }

    /// membound compiles with them, though a small file may have no access that gets one.
    fn has_alias_tags(&self, module: Module) -> bool {
        let functions = std::iter::successors(module.first_function(), |it| it.next_function());
        let mut bodies = functions.filter(|&it| self.session.materialize(it).is_ok()).map(Body::of);
        module.global(BASELINE).is_some()
            || bodies.any(|body| body.code().any(|inst| self.alias_tag(inst).is_some()))
    }

    fn alias_tag(&self, access: Value) -> Option<Value> {
        access.metadata(self.session.metadata_kind("tbaa"))
    }

    /// A member of a union has the tag of `char`, as has a number that is declared `may_alias`.
    fn has_tag_of_char(&self, access: Value) -> bool {
        let ty = self.alias_tag(access).and_then(|tag| *tag.node_operands().first()?);
        ty.is_some_and(|ty| ty.text().contains("!\"omnipotent char\""))
    }

    pub(super) fn align_casts(&self, body: &Body) {
        let module = body.blocks[0].block.function().module();
        // Only clang's own output has the position of each access, and other IR means what it says.
        for inst in body.code().filter(|inst| inst.debug_location().is_some()) {
            let (address, ty) = match inst.opcode() {
                Opcode::Load => (inst.operand(0), inst.ty()),
                Opcode::Store => (inst.operand(1), inst.operand(0).ty()),
                _ => continue,
            };
            let (size, align) = (self.data.size(ty), self.data.align(ty).bytes());
            let may_be_packed_in = |shape| {
                let mut holders = cast_targets(module).filter(|&it| has_number_in(it, shape, size));
                holders.any(|it| self.alignment_of(module, it).least < align)
            };
            let is_lone = LazyCell::new(|| self.is_of_lone_number(inst));
            let asks_too_little = u64::from(inst.alignment()) < align
                && self.is_cast_of_array(address, size)
                && *is_lone != Some(false)
                && !casts_to_less_than(module, align);
            if !asks_too_little || self.has_tag_of_char(inst) && may_be_packed_in(Shape::Union) {
                continue;
            }
            // An element of a member has the tag of a lone number, and this address hides the member.
            let may_hide_member =
                bytes_into_static(address).is_some() && may_be_packed_in(Shape::Array);
            if may_hide_member || is_lone.is_none() {
                let align = self.editor.int(64, align);
                self.editor.mark(inst, "membound.doubt.aligned", &[address, align]);
            } else {
                self.editor.set_alignment(inst, align);
            }
        }
    }
}
