//! Rules of Rust's that its IR does not state, but that the shape of an instruction or the name of
//! a function gives away.

use membound_ir::std_name::{self, StdName};
use membound_ir::{Class, Inst, Language, Operand, Passing, Promises, Reg, Style};
use membound_ops::Overflow;

use super::{Lowerer, Result, Scalar};
use crate::ffi::{Opcode, Value};

/// These vouch that their result is initialized.
const VOUCHERS: [StdName; 3] =
    [std_name::UNINITIALIZED, std_name::ASSUME_INIT, std_name::ASSUME_INIT_READ];

/// Whether the type is an array with no byte that may be uninitialized. rustc itself promises that
/// only of scalars and pairs.
fn is_solid_array(ty: &str) -> bool {
    const SCALARS: [&str; 16] = [
        "u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize",
        "f32", "f64", "bool", "char",
    ];
    const POINTERS: [&str; 6] = ["&", "*", "fn(", "for<", "unsafe ", "extern "];
    let inside = ty.strip_prefix('[').and_then(|ty| ty.strip_suffix(']'));
    inside.and_then(|inside| inside.rsplit_once("; ")).is_some_and(|(element, _)| {
        SCALARS.contains(&element)
            || POINTERS.iter().any(|start| element.starts_with(start))
            || std_name::NON_NULL.matches(element)
            || is_solid_array(element)
    })
}

impl Lowerer<'_> {
    fn type_argument(&self, function: StdName) -> Option<&str> {
        function.argument(&self.importer.linker.symbol(self.symbol).name)
    }

    pub(super) fn is_std_function(&self, function: StdName) -> bool {
        self.type_argument(function).is_some()
    }

    /// Comes before a return of `lanes`.
    pub(super) fn require_initialized_result(&mut self, lanes: &[Scalar]) {
        let vouches = |&function| self.type_argument(function).is_some_and(is_solid_array);
        if self.draft.style != Style::AsWritten || !VOUCHERS.iter().any(vouches) {
            return;
        }
        self.require(lanes, &Promises { defined: true, ..Promises::default() });
        if let Some(Passing::Result(size)) = self.draft.signature.params.first().map(|p| p.passing)
        {
            let start = Scalar { operand: Operand::from(Reg(0)), width: self.pointer_width() };
            self.require_initialized(start, size);
        }
    }

    pub(super) fn require_initialized(&mut self, start: Scalar, size: u64) {
        let args = [(Class::Pointer, start), (Class::Int, self.int(start.width, size.into()))];
        self.call_named("membound.require_initialized", &args, &[]);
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

#[cfg(test)]
mod tests {
    use super::is_solid_array;

    #[test]
    fn only_arrays_without_padding_or_unions_are_solid() {
        for ty in ["[u8; 4]", "[[f32; 2]; 3]", "[&[u8; 2]; 1]", "[*const u8; 1]", "[fn(); 1]"] {
            assert!(is_solid_array(ty), "{ty}");
        }
        let uninit = "[core::mem::maybe_uninit::MaybeUninit<[u8; 2]>; 4]";
        for ty in ["u8", "[(u8, u16); 2]", "[u8x::Padded; 2]", "[[(&u8, u8); 1]; 2]", uninit] {
            assert!(!is_solid_array(ty), "{ty}");
        }
    }
}
