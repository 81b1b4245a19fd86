//! What a value loses when it is transmuted into a variable: its new type's padding becomes
//! uninitialized, and its integers have no provenance. The instructions only copy bytes.

use membound_ir::{Align, Class, Inst};

use super::memory::calls;
use super::{Lowerer, Result};
use crate::ffi::{Opcode, Shape, SourceType, TypeKind, Value};

/// Larger types are left as they are, since each gap and each word costs an instruction.
const LARGEST: u64 = 256;

/// rustc moves an operand into a temporary first, and a block's value through another.
const MOST_TEMPORARIES: usize = 4;

/// What a byte of a type is part of, in all of the variants that use it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Byte {
    Padding,
    Number,
    Pointer,
    Anything,
}

/// `None` for a type that is too large, or that rustc describes in some other way.
fn bytes_of(ty: SourceType) -> Option<Vec<Byte>> {
    let mut bytes = vec![Byte::Padding; Some(ty.size()).filter(|&size| size <= LARGEST)? as usize];
    mark(ty, &mut bytes).map(|()| bytes)
}

fn mark(ty: SourceType, bytes: &mut [Byte]) -> Option<()> {
    let bytes = bytes.get_mut(..ty.size() as usize)?;
    let mark_member = |member: SourceType, bytes: &mut [Byte]| match member.shape() {
        Shape::Variants => mark(member, bytes),
        _ => mark(member.base()?, bytes.get_mut(member.offset() as usize..)?),
    };
    let own = match ty.shape() {
        _ if bytes.is_empty() => return Some(()),
        Shape::Primitive => Byte::Number,
        Shape::Pointer => Byte::Pointer,
        Shape::Array => {
            let element = ty.base().filter(|element| element.size() > 0)?;
            return bytes.chunks_mut(element.size() as usize).try_for_each(|at| mark(element, at));
        }
        Shape::Struct => {
            return ty.members().into_iter().try_for_each(|member| mark_member(member, bytes));
        }
        Shape::Variants => {
            let mut members = ty.members().into_iter().chain(ty.tag());
            members.try_for_each(|member| mark_member(member, bytes))?;
            // In another variant a pointer's bytes may be uninitialized.
            let pointers = bytes.iter_mut().filter(|byte| **byte == Byte::Pointer);
            pointers.for_each(|byte| *byte = Byte::Anything);
            return Some(());
        }
        // It is how Rust spells bytes that may hold anything.
        Shape::Union if ty.name().starts_with("MaybeUninit<") => Byte::Anything,
        Shape::Union => {
            ty.members().into_iter().try_for_each(|member| mark_member(member, bytes))?;
            let used = bytes.iter_mut().filter(|byte| **byte != Byte::Padding);
            used.for_each(|byte| *byte = Byte::Anything);
            return Some(());
        }
        Shape::Other => Byte::Anything,
    };
    for byte in bytes {
        *byte = if [Byte::Padding, own].contains(byte) { own } else { Byte::Anything };
    }
    Some(())
}

/// Where the one copy that fills a temporary comes from.
fn source_of(temporary: Value) -> Option<Value> {
    let is_slot = temporary.is_instruction() && temporary.opcode() == Opcode::Alloca;
    let mut others = is_slot.then(|| temporary.users())?.filter(|&user| {
        let reads = calls(user, "llvm.memcpy.") && user.operand(0) != temporary;
        !reads && !calls(user, "llvm.lifetime.")
    });
    let only = others.next().filter(|&user| calls(user, "llvm.memcpy."))?;
    others.next().is_none().then(|| only.operand(1))
}

impl Lowerer<'_> {
    /// Comes after `write`, which gives the variable in `slot` its first value.
    pub(super) fn finish_transmute(&mut self, write: Value, slot: Value) -> Result<()> {
        let Some((from, to)) = self.transmuted(write, slot) else { return Ok(()) };
        let (start, width) = (self.scalar(slot)?, self.pointer_width());
        let place = |this: &mut Self, offset: usize| {
            let offset = this.int(width, offset as u128);
            this.offset(membound_ir::Flags::NONE, start, offset, 1)
        };
        let mut offset = 0;
        for run in to.chunk_by(|a, b| a == b) {
            if run[0] == Byte::Padding {
                let (to, byte) = (place(self, offset).operand, self.undefined(8).operand);
                let len = self.int(width, run.len() as u128).operand;
                self.push(Inst::Fill { align: Align(0), to, byte, len });
            }
            offset += run.len();
        }
        let word = width as usize / 8;
        for (index, (from, to)) in from.chunks_exact(word).zip(to.chunks(word)).enumerate() {
            if from.iter().zip(to).all(|pair| pair == (&Byte::Pointer, &Byte::Number)) {
                let place = place(self, index * word);
                self.call_named("membound.drop_provenance", &[(Class::Pointer, place)], &[]);
            }
        }
        Ok(())
    }

    /// The bytes of the old type, as far as they are known, and of the new. Treating any other first
    /// write so would be right too, but would slow down every move.
    fn transmuted(&self, write: Value, slot: Value) -> Option<(Vec<Byte>, Vec<Byte>)> {
        let variables = self.variables.as_ref()?;
        let ty = variables.type_in(slot).filter(|ty| ty.shape().is_aggregate())?;
        if write.opcode() == Opcode::Store {
            let stored = write.operand(0).ty();
            let size = self.importer.layouts.data.size(stored);
            let from = match stored.kind() {
                TypeKind::Pointer => vec![Byte::Pointer; size as usize],
                _ if size == ty.size() => Vec::new(),
                _ => return None,
            };
            return Some((from, bytes_of(ty)?));
        }
        if !calls(write, "llvm.memcpy.") || write.operand(2).as_u64() != Some(ty.size()) {
            return None;
        }
        let sources = std::iter::successors(Some(write.operand(1)), |&from| source_of(from));
        let old = sources.take(MOST_TEMPORARIES).find_map(|from| variables.type_in(from))?;
        (old != ty && old.size() == ty.size()).then(|| bytes_of(old).zip(bytes_of(ty)))?
    }
}
