//! The source's variables, which only full debug info has.

use membound_ir::protocol::tag;
use membound_ir::{Assignment, Class, Locals, Style};

use super::{Lowerer, Result};
use crate::ffi::{Opcode, Shape, SourceType, Value, Variable};
use crate::value_types::Kind;

/// Whether `store` is to the slot or to one of its fields.
fn stores_to(store: Value, slot: Value) -> bool {
    let is_field = |at: Value| {
        at.is_instruction() && at.opcode() == Opcode::GetElementPtr && at.operand(0) == slot
    };
    store.operand(1) == slot || is_field(store.operand(1))
}

/// How to print a value of the type, if it is a number or C's name for one.
fn tag_of(ty: SourceType) -> Option<u32> {
    let mut aliases = std::iter::successors(Some(ty), |it| it.base());
    let ty = aliases
        .find(|it| it.shape() != Shape::Other)
        .filter(|it| it.shape() == Shape::Primitive)?;
    Some(match &*ty.name() {
        "bool" | "_Bool" => tag::BOOL,
        "char" if ty.size() == 4 => tag::CHAR,
        "f32" | "f64" | "float" | "double" => tag::FLOAT,
        name if name.starts_with('u') || name.contains("unsigned") => tag::UNSIGNED,
        _ => tag::SIGNED,
    })
}

impl Lowerer<'_> {
    pub(super) fn variable_in(&mut self, slot: Value) -> Option<Variable> {
        let session = &self.importer.linker.modules.session;
        let variables = self.variables.get_or_insert_with(|| {
            let code = super::values::blocks(self.function).flat_map(super::values::instructions);
            code.flat_map(|inst| session.variables_before(inst)).map(|it| (it.slot, it)).collect()
        });
        variables.get(&slot).copied()
    }

    /// Comes after a store, for the steps of a counterexample.
    pub(super) fn announce_assignment(&mut self, store: Value) -> Option<()> {
        (self.draft.locals == Locals::InMemory && !self.is_of_std).then_some(())?;
        let variable = self.variable_in(store.operand(1)).filter(|it| it.fills_slot())?;
        let (name, tag) = (variable.name(), tag_of(variable.ty()?)?);
        let value =
            self.scalar(store.operand(0)).ok().filter(|it| it.width <= 128 && !name.is_empty())?;
        self.call_named(&Assignment { variable: &name, tag }.symbol(), &[(Class::Int, value)], &[]);
        Some(())
    }

    /// Checks a reference when it is bound, as it may come from std and never be used.
    ///
    /// A variable that is assigned once is declared right after the store of its value. Of other
    /// stores nothing tells whether they are of the variable's type or go through a raw pointer.
    pub(super) fn check_declared_variables(&mut self, inst: Value) -> Result<()> {
        let previous = self.checks_variables.then(|| inst.previous()).flatten();
        let Some(store) = previous.filter(|it| it.opcode() == Opcode::Store) else { return Ok(()) };
        for variable in self.importer.linker.modules.session.variables_before(inst) {
            let Some(ty) = variable.ty().filter(|ty| ty.name().starts_with('&')) else { continue };
            let ty = self.importer.layouts.value_types.of(ty);
            if matches!(ty.kind, Kind::Pointer(_))
                && stores_to(store, variable.slot)
                && variable.fills_slot()
            {
                let slot = self.scalar(variable.slot)?;
                self.require_valid_variable(slot, &ty);
            }
        }
        Ok(())
    }

    /// Gives loops the names with which their invariants are printed.
    pub(super) fn name_variables(&mut self, function: Value) {
        if self.draft.style != Style::AsWritten || !self.draft.has_loops() {
            return;
        }
        let blocks = std::iter::successors(function.first_block(), |block| block.next());
        let code = blocks.flat_map(|b| std::iter::successors(b.first(), |inst| inst.next()));
        let session = &self.importer.linker.modules.session;
        for variable in code.flat_map(|inst| session.variables_before(inst)) {
            let slot = self.values.get(&variable.slot).and_then(|lanes| lanes.first());
            let (name, address) = (variable.name(), slot.and_then(|slot| slot.operand.reg()));
            if let Some(address) = address.filter(|_| !name.is_empty() && variable.fills_slot()) {
                self.draft.name_variable(address, &name);
            }
        }
    }
}
