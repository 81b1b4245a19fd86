//! `va_arg` must ask for an integer or a float as one was passed, for on x86-64 the two travel in
//! different registers. It must also ask for the size that was passed, and for a pointer just if one
//! was (C17 7.16.1.1p2).
//!
//! clang expands it to a test of one class of registers, and else a read of the arguments in memory.
//! The executor keeps all arguments in memory, in order, and remembers their classes.

use membound_ir::protocol::Variadic;

use super::{Annotator, Body, is, users_past_casts};
use crate::ffi::{Opcode, Type, TypeKind, Value};

/// The members of a `va_list`.
const INTEGER_OFFSET: u64 = 0;
const FLOAT_OFFSET: u64 = 1;
const IN_MEMORY: u64 = 2;

/// Which member of a `va_list` the instruction loads.
fn member_loaded_by(load: Value) -> Option<u64> {
    let address = is(load, Opcode::Load).then(|| load.operand(0))?;
    let is_member = is(address, Opcode::GetElementPtr) && address.operand_count() == 3;
    let is_of_list = is_member && address.gep_type().name().starts_with("struct.__va_list_tag");
    is_of_list.then(|| address.operand(2).as_u64())?
}

impl Annotator<'_> {
    pub(super) fn check_variadic_reads(&self, body: &Body) {
        for branch in body.blocks.iter().map(|part| part.terminator()) {
            if branch.opcode() != Opcode::Br || branch.successor_count() != 2 {
                continue;
            }
            let fits = branch.condition();
            let mut in_memory = std::iter::successors(branch.successor(1).first(), |it| it.next());
            let next = in_memory.nth(1).filter(|&it| member_loaded_by(it) == Some(IN_MEMORY));
            let Some(next) = next else { continue };
            let start = self.bypass_alignment(next).unwrap_or(next);
            // A struct with a member of each class has both tested.
            let class = is(fits, Opcode::ICmp).then(|| member_loaded_by(fits.operand(0))).flatten();
            if let Some(class @ (INTEGER_OFFSET | FLOAT_OFFSET)) = class {
                let scalar = self.scalar_read_at(next);
                let read = match scalar.map(Type::kind) {
                    _ if class == FLOAT_OFFSET => Variadic::Float,
                    Some(TypeKind::Pointer) => Variadic::Pointer,
                    Some(_) => Variadic::Integer,
                    None => Variadic::IntegerOrPointer,
                };
                let width = scalar.map_or(0, |ty| self.data.width(ty));
                let [read, width] = [read as u32, width].map(|it| self.editor.int(32, it.into()));
                let after = start.next().expect("a block ends with a terminator");
                self.editor.mark(after, "membound_require_variadic", &[start, read, width]);
            }
        }
    }

    /// None unless the argument is a scalar of at most a word, which is loaded right where the two
    /// places that it may have are joined.
    fn scalar_read_at(&self, next: Value) -> Option<Type> {
        let joined = users_past_casts(next).into_iter().filter(|&user| is(user, Opcode::Phi));
        let loads = joined.flat_map(Value::users).filter(|&user| is(user, Opcode::Load));
        let mut scalars = loads.map(Value::ty).filter(|ty| {
            matches!(ty.kind(), TypeKind::Integer | TypeKind::Pointer | TypeKind::IeeeFloat)
        });
        scalars.next().filter(|&ty| matches!(self.data.width(ty), 32 | 64))
    }

    /// An argument that is aligned to 16 bytes is passed as two words, and nothing tells the executor
    /// to align those. So it is read from a copy. Returns where the argument itself starts.
    fn bypass_alignment(&self, next: Value) -> Option<Value> {
        let mut code = std::iter::successors(next.next(), |inst| inst.next());
        let aligned = code.find(|inst| inst.name().contains(".aligned"))?;
        let users: Vec<Value> = aligned.users().collect();
        let start = self.editor.call(aligned, "membound.skip_padding", &[next], next.ty());
        let copy = self.editor.call(aligned, "membound.realign", &[start], next.ty());
        for user in users {
            let advances = user.name().starts_with("overflow_arg_area.next");
            self.editor.redirect(user, aligned, if advances { start } else { copy });
        }
        Some(start)
    }
}
