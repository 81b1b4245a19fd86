//! In C++ a `const` member must not be assigned to through a cast (C++17 10.1.7.1p4).
//!
//! Its bytes cannot be made read-only as in C: a new object may be constructed over the old one, and
//! clang's output does not show that. So it is the assignment that is checked, if it names the member.

use super::cast_targets::cast_targets;
use super::read_only::is_assignment;
use super::{Annotator, Body, is, made_by, without_casts};
use crate::ffi::{Declaration, Module, Opcode, Shape, SourceType, TypeKind, Value};

/// That of a base class too. clang names the address of a member after it, and may add a number.
fn member_named(class: SourceType, name: &str, offset: u64) -> Option<SourceType> {
    let has_name = |member: SourceType| {
        name.strip_prefix(&member.name()).is_some_and(|rest| rest.chars().all(char::is_numeric))
    };
    class.plain().members().into_iter().find_map(|member| match member.is_plain_base() {
        true if member.offset() == 0 => member_named(member.base()?, name, offset),
        _ => member
            .base()
            .filter(|_| member.is_field() && member.offset() == offset && has_name(member)),
    })
}

impl Annotator<'_> {
    pub(super) fn check_member_assignments(
        &self,
        function: Value,
        body: &Body,
        locals: &[Declaration],
    ) {
        let to_members = body.code().filter(|&inst| {
            is(inst, Opcode::Store)
                && self.member_offset(inst.operand(1)).is_some()
                && is_assignment(inst)
        });
        let is_to_constant = |store: &Value| {
            let member = self.source_type_at(store.operand(1), locals);
            member.is_some_and(|it| it.is_const() && !it.plain().has_members())
        };
        for store in to_members.filter(is_to_constant) {
            if function.module().is_cxx()
                && !self.is_constructor(function)
                && !self.may_be_of_other_class(function.module(), store.operand(1))
            {
                self.editor.mark(store, "membound.check.const_member", &[self.editor.int(1, 0)]);
            }
        }
    }

    /// A cast leaves no trace in the code. So if the module casts to a class in which such a member is
    /// not `const`, the pointer that was declared otherwise may have been a mere view.
    fn may_be_of_other_class(&self, module: Module, address: Value) -> bool {
        let Some(offset) = self.member_offset(address) else { return false };
        let address = without_casts(address);
        let member = |class| member_named(class, &address.name(), offset);
        cast_targets(module).filter_map(member).any(|it| !it.is_const())
    }

    /// `const` does not apply to an object under construction (C++17 15.1p3).
    fn is_constructor(&self, function: Value) -> bool {
        let bare = |name: String| name.split('<').next().map(str::to_owned);
        let class = self.pointee_of_parameter(function, 0).and_then(|it| bare(it.plain().name()));
        self.session.source_function(function).is_some_and(|it| bare(it.name()) == class)
    }

    fn member_offset(&self, address: Value) -> Option<u64> {
        let gep = made_by(without_casts(address), Opcode::GetElementPtr)?;
        let is_of_struct = gep.operand_count() == 3 && gep.gep_type().kind() == TypeKind::Struct;
        let index = is_of_struct.then(|| gep.operand(2).as_u64())??;
        Some(self.data.field_offset(gep.gep_type(), index as u32))
    }

    /// What the source says is at the address, if it is reached from a variable or a call.
    fn source_type_at(&self, address: Value, locals: &[Declaration]) -> Option<SourceType> {
        let address = without_casts(address);
        let inner = |ty: SourceType| ty.plain().base().filter(|_| !ty.plain().has_members());
        if let Some(local) = locals.iter().find(|local| local.slot == address) {
            return local.ty();
        }
        if !address.is_instruction() {
            return address.is_variable().then(|| self.session.type_of_global(address))?;
        }
        match address.opcode() {
            Opcode::Load => inner(self.source_type_at(address.operand(0), locals)?),
            Opcode::GetElementPtr => {
                let base = self.source_type_at(address.operand(0), locals)?;
                match self.member_offset(address) {
                    Some(offset) => member_named(base, &address.name(), offset),
                    None if base.plain().shape() == Shape::Array => inner(base),
                    None => Some(base).filter(|_| address.name().starts_with("arrayidx")),
                }
            }
            Opcode::Call | Opcode::Invoke if address.callee().is_function() => {
                self.session.materialize(address.callee()).ok()?;
                inner((*self.session.source_function(address.callee())?.signature().first()?)?)
            }
            _ => None,
        }
    }
}
