//! The source's variables and their types, from full debug info.

use llvm_sys::LLVMDbgRecordKind::LLVMDbgRecordDeclare;
use llvm_sys::debuginfo::LLVMMetadataKind::*;

use super::entry_points::*;
use super::{Metadata, Session, Value};

// The C API has no getters for these operands. They are where LLVM 22 and 23 have them.
const NAME_OF_VARIABLE: usize = 1;
const NAME: usize = 2;
const TYPE_OF_VARIABLE: usize = 3;
const BASE_TYPE: usize = 5;
const MEMBERS: usize = 6;
const DISCRIMINATOR: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    Array,
    Pointer,
    Primitive,
    Struct,
    Union,
    /// The one member of an enum with fields. Its own members are the variants.
    Variants,
    Other,
}

impl Shape {
    pub fn is_aggregate(self) -> bool {
        matches!(self, Shape::Array | Shape::Struct | Shape::Union)
    }
}

/// A type, or a member of one. Like the other handles, it must not outlive its session.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct SourceType(Value);

/// A variable of the source, and the slot that is declared to hold it.
#[derive(Clone, Copy)]
pub(crate) struct Variable {
    pub slot: Value,
    node: Value,
    path: Value,
}

impl Variable {
    pub fn name(self) -> String {
        text_at(self.node, NAME_OF_VARIABLE)
    }

    pub fn ty(self) -> Option<SourceType> {
        SourceType::at(self.node, TYPE_OF_VARIABLE)
    }

    /// Whether the slot holds just the variable, as opposed to a part of it or a pointer to it.
    pub fn fills_slot(self) -> bool {
        self.path.text() == "!DIExpression()"
    }
}

impl Session {
    /// The variables that are declared just before `inst`.
    pub fn variables_before(&self, inst: Value) -> Vec<Variable> {
        let mut variables = Vec::new();
        // SAFETY: the instruction owns its records, and only a variable's is asked for its parts.
        unsafe {
            let mut record = LLVMGetFirstDbgRecord(inst.0);
            while !record.is_null() {
                if LLVMDbgRecordGetKind(record) == LLVMDbgRecordDeclare as u32 {
                    let slot = LLVMDbgVariableRecordGetValue(record, 0);
                    let [node, path] =
                        [LLVMDbgVariableRecordGetVariable, LLVMDbgVariableRecordGetExpression]
                            .map(|part| self.as_value(Metadata(part(record))));
                    if !slot.is_null() {
                        variables.push(Variable { slot: Value(slot), node, path });
                    }
                }
                record = LLVMGetNextDbgRecord(record);
            }
        }
        variables
    }
}

fn text_at(node: Value, index: usize) -> String {
    operand(node, index).map(|text| text.metadata_text().into_owned()).unwrap_or_default()
}

fn operand(node: Value, index: usize) -> Option<Value> {
    *node.node_operands().get(index)?
}

fn kind_of(node: Value) -> u32 {
    // SAFETY: the value is live.
    unsafe { LLVMGetMetadataKind(LLVMValueAsMetadata(node.0)) }
}

impl SourceType {
    fn new(node: Value) -> Option<SourceType> {
        let kinds = [
            LLVMDIBasicTypeMetadataKind,
            LLVMDIDerivedTypeMetadataKind,
            LLVMDICompositeTypeMetadataKind,
        ];
        kinds.map(|kind| kind as u32).contains(&kind_of(node)).then_some(SourceType(node))
    }

    fn at(node: Value, index: usize) -> Option<SourceType> {
        SourceType::new(operand(node, index)?)
    }

    fn get<T>(self, getter: unsafe extern "C" fn(llvm_sys::prelude::LLVMMetadataRef) -> T) -> T {
        // SAFETY: the node is live and a type, which is all that this file's getters need.
        unsafe { getter(LLVMValueAsMetadata(self.0.0)) }
    }

    pub fn shape(self) -> Shape {
        // DWARF's `DW_TAG` numbers.
        match self.get(LLVMGetDINodeTag) {
            0x01 => Shape::Array,
            0x0f => Shape::Pointer,
            0x13 => Shape::Struct,
            0x17 => Shape::Union,
            0x24 => Shape::Primitive,
            0x33 => Shape::Variants,
            _ => Shape::Other,
        }
    }

    pub fn name(self) -> String {
        text_at(self.0, NAME)
    }

    pub fn size(self) -> u64 {
        self.get(LLVMDITypeGetSizeInBits) / 8
    }

    /// Zero for a primitive type, whose alignment is not recorded.
    pub fn align(self) -> u64 {
        (self.get(LLVMDITypeGetAlignInBits) / 8).into()
    }

    pub fn offset(self) -> u64 {
        self.get(LLVMDITypeGetOffsetInBits) / 8
    }

    /// What a pointer points to, an array consists of, or a member holds.
    pub fn base(self) -> Option<SourceType> {
        SourceType::at(self.0, BASE_TYPE)
    }

    /// The member that tells variants apart.
    pub fn tag(self) -> Option<SourceType> {
        SourceType::at(self.0, DISCRIMINATOR)
    }

    pub fn members(self) -> Vec<SourceType> {
        let list = operand(self.0, MEMBERS);
        let list = list.filter(|&list| kind_of(list) == LLVMMDTupleMetadataKind as u32);
        list.into_iter()
            .flat_map(Value::node_operands)
            .flatten()
            .filter_map(SourceType::new)
            .collect()
    }
}
