//! A constructor or destructor says which class its object is of. The vtable does not while a base is
//! constructed or destroyed, and a downcast there needs to know.

use super::{Annotator, Body, is, made_by, without_casts};
use crate::ffi::{Opcode, Value};

fn points_into_vtable(address: Value) -> bool {
    match made_by(address, Opcode::GetElementPtr).or(made_by(address, Opcode::BitCast)) {
        Some(computed) => points_into_vtable(computed.operand(0)),
        None => address.is_variable() && address.name().starts_with("_ZTV"),
    }
}

impl Annotator<'_> {
    pub(super) fn note_own_class(&self, function: Value, body: &Body) {
        let mut entry = body.blocks.iter().take(1).flat_map(|entry| &entry.code).copied();
        let Some(this) = entry.find(|inst| is(*inst, Opcode::Load) && inst.name() == "this1")
        else {
            return;
        };
        let start = this.next().expect("a block ends with a terminator");
        // The vtables of a class with virtual bases depend on the complete object, and are passed.
        let has_table =
            function.value_type().param_count() > 1 && function.param(1).name() == "vtt";
        let vtable = if has_table {
            Some(self.editor.load_pointer(start, function.param(1)))
        } else if self.class_destroyed_by(function).is_some_and(|it| it.has_vtable()) {
            // A destructor need not set the vtable, but finds that of its class or a derived one.
            Some(self.editor.load_pointer(start, this))
        } else {
            let stores = body.code().filter(|&inst| is(inst, Opcode::Store));
            let stores = stores.filter(|store| without_casts(store.operand(1)) == this);
            stores.map(|it| it.operand(0)).find(|&it| it.is_constant() && points_into_vtable(it))
        };
        if let Some(vtable) = vtable {
            self.editor.mark(start, "membound.own_class", &[this, vtable]);
        }
    }
}
