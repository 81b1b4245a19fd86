//! What debug info says of C's locals: the block that each belongs to, and its type.

use llvm_sys::LLVMDbgRecordKind::{LLVMDbgRecordDeclare, LLVMDbgRecordLabel};
use llvm_sys::debuginfo::LLVMMetadataKind::{self, *};

use super::entry_points::*;
use super::{Metadata, Module, Session, SourceType, Value};

// The C API has no getters for these operands. They are where LLVM 22 has them.
const SCOPE_OF_VARIABLE: usize = 0;
const PARENT_OF_BLOCK: usize = 1;
const TYPE_OF_VARIABLE: usize = 3;
const RETAINED_TYPES: usize = 5;

/// A block of the source, or the body of a function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Scope(Value);

pub(crate) struct Declaration {
    pub slot: Value,
    /// The instruction that follows the declaration.
    pub before: Value,
    node: Value,
}

fn metadata(node: Value) -> Metadata {
    // SAFETY: the value is live.
    Metadata(unsafe { LLVMValueAsMetadata(node.0) })
}

fn has_kind(node: Value, kind: LLVMMetadataKind) -> bool {
    // SAFETY: the node is live.
    unsafe { LLVMGetMetadataKind(metadata(node).0) == kind as u32 }
}

fn operand(node: Value, index: usize) -> Option<Value> {
    *node.node_operands().get(index)?
}

impl Scope {
    /// A change of file within a block is no block of its own.
    fn new(mut node: Value) -> Option<Scope> {
        while has_kind(node, LLVMDILexicalBlockFileMetadataKind) {
            node = operand(node, PARENT_OF_BLOCK)?;
        }
        Some(Scope(node))
    }

    /// None for the body of a function.
    pub fn parent(self) -> Option<Scope> {
        let is_block = has_kind(self.0, LLVMDILexicalBlockMetadataKind);
        Scope::new(operand(self.0, PARENT_OF_BLOCK).filter(|_| is_block)?)
    }

    pub fn contains(self, inner: Scope) -> bool {
        std::iter::successors(Some(inner), |scope| scope.parent()).any(|scope| scope == self)
    }
}

impl Declaration {
    pub fn scope(&self) -> Option<Scope> {
        Scope::new(operand(self.node, SCOPE_OF_VARIABLE)?)
    }

    pub fn ty(&self) -> Option<SourceType> {
        SourceType::at(self.node, TYPE_OF_VARIABLE)
    }

    /// As with `_Alignas`. The C API has that only in the text.
    pub fn sets_alignment(&self) -> bool {
        self.node.text().contains(" align: ")
    }
}

impl Module {
    /// Slow, as it prints the compile units.
    pub fn is_cxx(self) -> bool {
        self.named_metadata(c"llvm.dbg.cu").iter().any(|unit| unit.text().contains("C_plus_plus"))
    }

    /// The types that the module's casts name. Debug info retains them, but not their places.
    pub fn types_of_casts(self) -> impl Iterator<Item = SourceType> {
        let units = self.named_metadata(c"llvm.dbg.cu").into_iter();
        let lists = units.filter_map(|unit| operand(unit, RETAINED_TYPES));
        lists.flat_map(Value::node_operands).filter_map(|ty| SourceType::new(ty?))
    }
}

impl Session {
    pub fn scope_of(&self, inst: Value) -> Option<Scope> {
        Scope::new(self.as_value(inst.debug_location()?.scope()))
    }

    /// The block that holds the loop statement which `llvm.loop` metadata describes.
    pub fn scope_of_loop(&self, node: Value) -> Option<Scope> {
        let mut operands = node.node_operands().into_iter().flatten();
        let start = operands.find(|&operand| has_kind(operand, LLVMDILocationMetadataKind))?;
        Scope::new(self.as_value(metadata(start).scope()))
    }

    pub fn follows_label(&self, inst: Value) -> bool {
        // SAFETY: the instruction owns its records.
        unsafe {
            let mut record = LLVMGetFirstDbgRecord(inst.0);
            while !record.is_null() && LLVMDbgRecordGetKind(record) != LLVMDbgRecordLabel as u32 {
                record = LLVMGetNextDbgRecord(record);
            }
            !record.is_null()
        }
    }

    /// Those that come just before `inst`.
    pub fn declarations_before(&self, inst: Value) -> Vec<Declaration> {
        let mut found = Vec::new();
        // SAFETY: the instruction owns its records, and only a variable's is asked for its parts.
        unsafe {
            let mut record = LLVMGetFirstDbgRecord(inst.0);
            while !record.is_null() {
                if LLVMDbgRecordGetKind(record) == LLVMDbgRecordDeclare as u32 {
                    let slot = LLVMDbgVariableRecordGetValue(record, 0);
                    let node = self.as_value(Metadata(LLVMDbgVariableRecordGetVariable(record)));
                    if !slot.is_null() {
                        found.push(Declaration { slot: Value(slot), before: inst, node });
                    }
                }
                record = LLVMGetNextDbgRecord(record);
            }
        }
        found
    }
}
