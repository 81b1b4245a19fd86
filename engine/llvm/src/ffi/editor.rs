//! Changes to the body of a function, made before it is lowered.

use std::ffi::CString;

use llvm_sys::prelude::{LLVMBuilderRef, LLVMContextRef};

use super::entry_points::*;
use super::{Block, Module, Type, Value};

/// Each method takes instructions of the function that the editor was made for. A new instruction
/// gets the source position of the one that it is put before.
pub(crate) struct Editor {
    builder: LLVMBuilderRef,
    context: LLVMContextRef,
    module: Module,
}

impl Editor {
    pub fn new(function: Value) -> Editor {
        // SAFETY: the function is live, and so is the context of its type.
        unsafe {
            let context = LLVMGetTypeContext(function.ty().0);
            let builder = LLVMCreateBuilderInContext(context);
            Editor { builder, context, module: function.module() }
        }
    }

    pub fn int(&self, width: u32, value: u64) -> Value {
        // SAFETY: the context is live.
        Value(unsafe { LLVMConstInt(LLVMIntTypeInContext(self.context, width), value, 0) })
    }

    fn before(&self, inst: Value) -> LLVMBuilderRef {
        // SAFETY: the instruction is live and in a block.
        unsafe { LLVMPositionBuilderBefore(self.builder, inst.0) };
        self.builder
    }

    /// Calls a function without a result.
    pub fn mark(&self, before: Value, name: &str, args: &[Value]) -> Value {
        // SAFETY: the context is live.
        self.call(before, name, args, Type(unsafe { LLVMVoidTypeInContext(self.context) }))
    }

    /// A call states its own types, so one declaration serves for all.
    pub fn call(&self, before: Value, name: &str, args: &[Value], result: Type) -> Value {
        let mut types: Vec<_> = args.iter().map(|arg| arg.ty().0).collect();
        let mut args: Vec<_> = args.iter().map(|arg| arg.0).collect();
        let count = args.len() as u32;
        // SAFETY: both lists have `count` live members, and the names are null-terminated.
        unsafe {
            let ty = LLVMFunctionType(result.0, types.as_mut_ptr(), count, 0);
            let callee = self.module.global(name).map(|known| known.0).unwrap_or_else(|| {
                let name = CString::new(name).expect("the names of markers have no zero");
                LLVMAddFunction(self.module.0, name.as_ptr(), ty)
            });
            let builder = self.before(before);
            Value(LLVMBuildCall2(builder, ty, callee, args.as_mut_ptr(), count, c"".as_ptr()))
        }
    }

    pub fn slot(&self, before: Value, ty: Type) -> Value {
        // SAFETY: the type is live and has a size.
        Value(unsafe { LLVMBuildAlloca(self.before(before), ty.0, c"".as_ptr()) })
    }

    pub fn load(&self, before: Value, slot: Value) -> Value {
        let ty = slot.allocated_type();
        // SAFETY: the slot is a live `alloca` of this type.
        Value(unsafe { LLVMBuildLoad2(self.before(before), ty.0, slot.0, c"".as_ptr()) })
    }

    /// Reads a pointer of the same type as the address.
    pub fn load_pointer(&self, before: Value, address: Value) -> Value {
        let builder = self.before(before);
        // SAFETY: the address is a live pointer.
        Value(unsafe { LLVMBuildLoad2(builder, address.ty().0, address.0, c"".as_ptr()) })
    }

    pub fn store(&self, before: Value, value: Value, slot: Value) {
        // SAFETY: both are live, and the slot is a pointer.
        unsafe { LLVMBuildStore(self.before(before), value.0, slot.0) };
    }

    pub fn set_alignment(&self, access: Value, bytes: u64) {
        // SAFETY: the instruction is a live load or store, and a type's alignment is a power of two.
        unsafe { LLVMSetAlignment(access.0, bytes as u32) }
    }

    /// Puts a jump in the place of a branch, whose handle is then dead.
    pub fn jump_instead(&self, branch: Value, to: Block) {
        // SAFETY: the block is live and of the same function.
        unsafe { LLVMBuildBr(self.before(branch), to.0) };
        self.erase(branch);
    }

    /// The instruction must have no users. Its handle is then dead.
    pub fn erase(&self, inst: Value) {
        // SAFETY: the instruction is live, and nothing refers to it.
        unsafe { LLVMInstructionEraseFromParent(inst.0) }
    }

    /// Makes `user` read `new`, of the same type, wherever it read `old`.
    pub fn redirect(&self, user: Value, old: Value, new: Value) {
        for index in (0..user.operand_count()).filter(|&index| user.operand(index) == old) {
            // SAFETY: the instruction has this operand.
            unsafe { LLVMSetOperand(user.0, index, new.0) }
        }
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        // SAFETY: the builder is this editor's own.
        unsafe { LLVMDisposeBuilder(self.builder) }
    }
}
