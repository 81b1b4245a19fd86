//! The source's variables and their types, from full debug info.

use std::ops::Range;

use llvm_sys::LLVMDbgRecordKind::LLVMDbgRecordDeclare;
use llvm_sys::debuginfo::LLVMMetadataKind::*;
use llvm_sys::debuginfo::{LLVMDIFlagBitField, LLVMDIFlagStaticMember, LLVMDIFlagVirtual};

use super::entry_points::*;
use super::{Metadata, Session, Value};

// The C API has no getters for these operands. They are where LLVM 22 and 23 have them.
const NAME_OF_PARAMETER: usize = 0;
const TYPE_OF_PARAMETER: usize = 1;
const SCOPE: usize = 1;
const NAME_OF_VARIABLE: usize = 1;
const NAME: usize = 2;
const TYPE_OF_VARIABLE: usize = 3;
const SIGNATURE: usize = 4;
const ENUMS_OF_UNIT: usize = 4;
const UNIT: usize = 5;
const BASE_TYPE: usize = 5;
const MEMBERS: usize = 6;
const TAG_OF_VARIANT: usize = 6;
const OWNER_OF_VTABLE: usize = 7;
const PARAMETERS_OF_TYPE: usize = 8;
const PARAMETERS_OF_FUNCTION: usize = 9;
const DISCRIMINATOR: usize = 10;

// DWARF's `DW_TAG` numbers.
const CLASS: u16 = 0x02;
const MEMBER: u16 = 0x0d;
const INHERITANCE: u16 = 0x1c;
const TYPEDEF: u16 = 0x16;
const CONST: u16 = 0x26;
const VOLATILE: u16 = 0x35;
const RESTRICT: u16 = 0x37;
const ATOMIC: u16 = 0x47;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    Array,
    /// An enum without fields.
    Enumeration,
    Pointer,
    Primitive,
    Struct,
    Union,
    /// The one member of an enum with fields. Its own members are the variants.
    Variants,
    Other,
}

/// A type, or a member of one. Like the other handles, it must not outlive its session.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct SourceType(Value);

/// An instance of a function, with its generic parameters filled in.
#[derive(Clone, Copy)]
pub(crate) struct SourceFunction(Value);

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

impl Value {
    pub fn is_metadata_text(self) -> bool {
        kind_of(self) == LLVMMDStringMetadataKind as u32
    }
}

impl SourceFunction {
    /// The last segment of its path, with the generic arguments.
    pub fn name(self) -> String {
        text_at(self.0, NAME)
    }

    pub fn crate_name(self) -> Option<String> {
        scopes(self.0).last().map(|outermost| text_at(outermost, NAME))
    }

    /// Those below the crate, from the inside out. None for a method that is described within its type.
    pub fn namespaces(self) -> Option<Vec<String>> {
        let name = |scope: Value| SourceType::new(scope).is_none().then(|| text_at(scope, NAME));
        let mut names = scopes(self.0).map(name).collect::<Option<Vec<_>>>()?;
        names.pop();
        Some(names)
    }

    /// The result comes first, and is absent if it has no bytes.
    pub fn signature(self) -> Vec<Option<SourceType>> {
        let types = operand(self.0, SIGNATURE).and_then(|ty| *ty.node_operands().last()?);
        let types = types.filter(|&list| is_list(list)).map(Value::node_operands);
        types.into_iter().flatten().map(|ty| SourceType::new(ty?)).collect()
    }

    /// The enums without fields that anything in its module has needed described.
    pub fn enums_of_module(self) -> impl Iterator<Item = SourceType> {
        let unit = operand(self.0, UNIT).into_iter();
        unit.flat_map(|unit| list_at(unit, ENUMS_OF_UNIT)).filter_map(SourceType::new)
    }

    /// A slice or `str` is described as one element.
    pub fn type_parameters(self) -> Vec<(String, Option<SourceType>)> {
        let describe = |it| (text_at(it, NAME_OF_PARAMETER), SourceType::at(it, TYPE_OF_PARAMETER));
        list_at(self.0, PARAMETERS_OF_FUNCTION).map(describe).collect()
    }
}

impl Session {
    /// Needs the function's body to have been read.
    pub fn source_function(&self, function: Value) -> Option<SourceFunction> {
        function.subprogram().map(|subprogram| SourceFunction(self.as_value(subprogram)))
    }

    /// A global's metadata of this kind.
    pub fn attached_to(&self, global: Value, kind: &str) -> Vec<Value> {
        let (kind, mut count) = (self.metadata_kind(kind), 0);
        // SAFETY: the global is live, and the list is read within its length and then freed.
        unsafe {
            let entries = LLVMGlobalCopyAllMetadata(global.0, &mut count);
            let nodes = (0..count as u32)
                .filter(|&index| LLVMValueMetadataEntriesGetKind(entries, index) == kind)
                .map(|index| Metadata(LLVMValueMetadataEntriesGetMetadata(entries, index)));
            let nodes = nodes.map(|node| self.as_value(node)).collect();
            LLVMDisposeValueMetadataEntries(entries);
            nodes
        }
    }

    pub fn type_of_global(&self, global: Value) -> Option<SourceType> {
        let expression = *self.attached_to(global, "dbg").first()?;
        SourceType::at(operand(expression, 0)?, TYPE_OF_VARIABLE)
    }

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

fn is_list(node: Value) -> bool {
    kind_of(node) == LLVMMDTupleMetadataKind as u32
}

fn list_at(node: Value, index: usize) -> impl Iterator<Item = Value> {
    let list = operand(node, index).filter(|&list| is_list(list));
    list.into_iter().flat_map(Value::node_operands).flatten()
}

/// The modules and types around a type or function, from the inside out.
fn scopes(node: Value) -> impl Iterator<Item = Value> {
    let is_named = |scope: &Value| {
        kind_of(*scope) == LLVMDINamespaceMetadataKind as u32 || SourceType::new(*scope).is_some()
    };
    let outer = move |&inner: &Value| operand(inner, SCOPE).filter(is_named);
    std::iter::successors(outer(&node), outer)
}

/// The bits of a number in LLVM's text, which is signed unless its type says otherwise.
fn bits_of(number: &str) -> Option<u128> {
    number.parse().ok().or_else(|| number.parse::<i128>().ok().map(i128::cast_unsigned))
}

fn kind_of(node: Value) -> u32 {
    // SAFETY: the value is live.
    unsafe { LLVMGetMetadataKind(LLVMValueAsMetadata(node.0)) }
}

impl SourceType {
    pub(super) fn new(node: Value) -> Option<SourceType> {
        let kinds = [
            LLVMDIBasicTypeMetadataKind,
            LLVMDIDerivedTypeMetadataKind,
            LLVMDICompositeTypeMetadataKind,
        ];
        kinds.map(|kind| kind as u32).contains(&kind_of(node)).then_some(SourceType(node))
    }

    pub(super) fn at(node: Value, index: usize) -> Option<SourceType> {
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
            0x04 => Shape::Enumeration,
            0x0f => Shape::Pointer,
            0x13 => Shape::Struct,
            0x17 => Shape::Union,
            0x24 => Shape::Primitive,
            0x33 => Shape::Variants,
            _ => Shape::Other,
        }
    }

    /// The type, and then each that it is a `typedef` or a qualified form of.
    pub fn aliases(self) -> impl Iterator<Item = SourceType> {
        let is_alias = |ty: &Self| {
            matches!(ty.get(LLVMGetDINodeTag), TYPEDEF | CONST | VOLATILE | RESTRICT | ATOMIC)
        };
        std::iter::successors(Some(self), move |ty| is_alias(ty).then(|| ty.base())?)
    }

    /// The last of its aliases, which alone has the size and the members.
    pub fn plain(self) -> SourceType {
        self.aliases().last().unwrap_or(self)
    }

    /// An array counts as `const` if its elements are.
    pub fn is_const(self) -> bool {
        self.aliases().any(|ty| match ty.shape() {
            Shape::Array => ty.base().is_some_and(SourceType::is_const),
            _ => ty.get(LLVMGetDINodeTag) == CONST,
        })
    }

    /// Whether it is a member that has bytes of its own: neither a bit-field nor static.
    pub fn is_field(self) -> bool {
        let others = LLVMDIFlagBitField | LLVMDIFlagStaticMember;
        self.get(LLVMGetDINodeTag) == MEMBER && self.get(LLVMDITypeGetFlags) & others == 0
    }

    /// The bytes that a bit-field has bits in. None for any other member.
    pub fn bytes_of_bit_field(self) -> Option<Range<u64>> {
        let end = self.get(LLVMDITypeGetOffsetInBits) + self.get(LLVMDITypeGetSizeInBits);
        let is_bit_field = self.get(LLVMDITypeGetFlags) & LLVMDIFlagBitField != 0;
        is_bit_field.then(|| self.offset()..end.div_ceil(8))
    }

    /// Whether it is a base class at a fixed offset.
    pub fn is_plain_base(self) -> bool {
        self.get(LLVMGetDINodeTag) == INHERITANCE
            && self.get(LLVMDITypeGetFlags) & LLVMDIFlagVirtual == 0
    }

    /// Whether it is a struct, a class or a union.
    pub fn has_members(self) -> bool {
        matches!(self.shape(), Shape::Struct | Shape::Union) || self.get(LLVMGetDINodeTag) == CLASS
    }

    /// The types that a class template was given.
    pub fn type_arguments(self) -> Vec<SourceType> {
        let parameters = list_at(self.0, PARAMETERS_OF_TYPE);
        parameters.filter_map(|it| SourceType::at(it, TYPE_OF_PARAMETER)).collect()
    }

    pub fn has_vtable(self) -> bool {
        self.has_members() && operand(self.0, OWNER_OF_VTABLE).is_some()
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
        list_at(self.0, MEMBERS).filter_map(SourceType::new).collect()
    }

    /// The path of the module or type that it is defined in.
    pub fn scope(self) -> String {
        let mut segments: Vec<_> = scopes(self.0).map(|scope| text_at(scope, NAME)).collect();
        segments.reverse();
        segments.join("::")
    }

    /// The number of an array's elements.
    pub fn length(self) -> Option<u64> {
        operand(list_at(self.0, MEMBERS).next()?, 0)?.as_u64()
    }

    /// The tag of a variant. One variant may have none, and is meant by every other value.
    pub fn tag_value(self) -> Option<u128> {
        bits_of(operand(self.0, TAG_OF_VARIANT)?.text().split_once(' ')?.1)
    }

    /// The values of an enumeration. The C API has them only in their text.
    pub fn enumerators(self) -> Option<Vec<u128>> {
        let value = |enumerator: Value| {
            bits_of(enumerator.text().rsplit_once("value: ")?.1.split([',', ')']).next()?)
        };
        list_at(self.0, MEMBERS).map(value).collect()
    }
}
