//! A loop without side effects must end, unless its condition is a constant (C17 6.8.5p6). clang
//! marks the jumps back of such a loop.

use super::{Annotator, Body, marker};
use crate::ffi::{Opcode, Value};

/// The executor itself knows of input and output.
fn is_side_effect(inst: Value) -> bool {
    match inst.opcode() {
        Opcode::Load | Opcode::Store => inst.is_volatile() || inst.ordering() != 0,
        Opcode::CmpXchg | Opcode::AtomicRmw | Opcode::Fence => true,
        Opcode::Call => inst.callee().is_asm(),
        _ => false,
    }
}

fn must_progress(of_loop: Value) -> bool {
    let properties = of_loop.node_operands().into_iter().flatten();
    let mut names = properties.filter_map(|property| *property.node_operands().first()?);
    names.any(|name| name.metadata_text() == "llvm.loop.mustprogress")
}

impl Annotator<'_> {
    pub(super) fn mark_progress(&self, body: &Body) {
        let of_loop = self.session.metadata_kind("llvm.loop");
        for jump in body.blocks.iter().map(|part| part.terminator()) {
            if jump.metadata(of_loop).is_some_and(must_progress) {
                self.mark(jump, marker::PROGRESS, &[]);
            }
        }
        for inst in body.code().filter(|&inst| is_side_effect(inst)) {
            self.editor.mark(inst, "membound_side_effect", &[]);
        }
    }
}
