//! Rules of Rust's that its IR does not state, but that the shape of an instruction or the name of
//! a function gives away.

use membound_ir::std_name::StdName;
use membound_ir::{Inst, Language, Style};
use membound_ops::Overflow;

use super::{Lowerer, Result};
use crate::ffi::{Opcode, Value};

impl Lowerer<'_> {
    pub(super) fn is_std_function(&self, function: StdName) -> bool {
        function.matches(&self.importer.linker.symbol(self.symbol).name)
    }

    /// rustc finds the length of a copy or fill by a `mul` that wraps, though Rust's must not.
    pub(super) fn require_length_to_fit(&mut self, len: Value) -> Result<()> {
        if self.draft.language != Language::Rust
            || self.draft.style != Style::AsWritten
            || !len.is_instruction()
            || len.opcode() != Opcode::Mul
            || len.operand(0).as_u64().is_none_or(|element_size| element_size <= 1)
        {
            return Ok(());
        }
        let (size, count) = (self.scalar(len.operand(0))?, self.scalar(len.operand(1))?);
        let cond = self.overflows(Overflow::UMul, size, count).operand;
        let (then, otherwise) = (self.draft.new_block(), self.draft.new_block());
        self.push(Inst::Branch { cond, then, otherwise });
        self.current = then;
        self.call_named("membound.length_overflows", &[], &[]);
        self.push(Inst::Unreachable);
        self.current = otherwise;
        Ok(())
    }
}
