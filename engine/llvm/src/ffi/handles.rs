//! Copyable handles to what a [`super::Session`] owns.
//!
//! A handle must not outlive its session, and a method that belongs to one kind of value or type
//! must be called on that kind only. The rest of the crate keeps to both: it stores handles beside
//! the session, and looks at the opcode or kind first.

use std::borrow::Cow;
use std::ffi::{CStr, c_char, c_uint};
use std::ptr::null_mut;

use llvm_sys::prelude::*;

use super::entry_points::*;
use super::{Linkage, Opcode, TypeKind};

/// Turns what an entry point returns into what a method does.
trait FromRaw<Raw> {
    fn from_raw(raw: Raw) -> Self;
}

macro_rules! from_raw {
    ($($to:ty: |$raw:ident: $from:ty| $convert:expr;)*) => {$(
        impl FromRaw<$from> for $to {
            fn from_raw($raw: $from) -> $to {
                $convert
            }
        }
    )*};
}

macro_rules! handles {
    ($($name:ident($raw:ty);)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) struct $name(pub(super) $raw);

        from_raw! {
            $name: |raw: $raw| $name(raw);
            Option<$name>: |raw: $raw| (!raw.is_null()).then_some($name(raw));
        }
    )*};
}

handles! {
    Module(LLVMModuleRef);
    Value(LLVMValueRef);
    Block(LLVMBasicBlockRef);
    Type(LLVMTypeRef);
    Use(LLVMUseRef);
    Metadata(LLVMMetadataRef);
    Attribute(LLVMAttributeRef);
}

from_raw! {
    bool: |raw: LLVMBool| raw != 0;
    bool: |raw: LLVMValueRef| !raw.is_null();
    u32: |raw: c_uint| raw;
    u64: |raw: u64| raw;
    Option<u32>: |raw: i32| u32::try_from(raw).ok();
    Opcode: |raw: c_uint| raw.into();
    TypeKind: |raw: c_uint| raw.into();
    Linkage: |raw: c_uint| raw.into();
}

macro_rules! getters {
    ($handle:ident { $($name:ident($($arg:ident: $ty:ty),*) -> $result:ty = $entry:ident;)* }) => {
        impl $handle {$(
            pub fn $name(self $(, $arg: $ty)*) -> $result {
                // SAFETY: the handle is live and of the kind asked for; see the module's comment.
                FromRaw::from_raw(unsafe { $entry(self.0 $(, $arg)*) })
            }
        )*}
    };
}

getters!(Module {
    first_function() -> Option<Value> = LLVMGetFirstFunction;
    first_variable() -> Option<Value> = LLVMGetFirstGlobal;
    first_alias() -> Option<Value> = LLVMGetFirstGlobalAlias;
});

getters!(Value {
    ty() -> Type = LLVMTypeOf;
    operand(index: u32) -> Value = LLVMGetOperand;
    first_use() -> Option<Use> = LLVMGetFirstUse;
    is_instruction() -> bool = LLVMIsAInstruction;
    is_constant() -> bool = LLVMIsAConstant;
    is_int() -> bool = LLVMIsAConstantInt;
    is_float() -> bool = LLVMIsAConstantFP;
    is_expression() -> bool = LLVMIsAConstantExpr;
    is_packed_array() -> bool = LLVMIsAConstantDataArray;
    is_undefined() -> bool = LLVMIsAUndefValue;
    is_zero() -> bool = LLVMIsNull;
    is_global() -> bool = LLVMIsAGlobalValue;
    is_function() -> bool = LLVMIsAFunction;
    is_variable() -> bool = LLVMIsAGlobalVariable;
    is_alias() -> bool = LLVMIsAGlobalAlias;
    is_asm() -> bool = LLVMIsAInlineAsm;

    // Constants.
    low_word() -> u64 = LLVMConstIntGetZExtValue;
    element(index: u32) -> Option<Value> = LLVMGetAggregateElement;
    expression_opcode() -> Opcode = LLVMGetConstOpcode;

    // Globals.
    linkage() -> Linkage = LLVMGetLinkage;
    is_declaration() -> bool = LLVMIsDeclaration;
    value_type() -> Type = LLVMGlobalGetValueType;
    module() -> Module = LLVMGetGlobalParent;
    next_function() -> Option<Value> = LLVMGetNextFunction;
    next_variable() -> Option<Value> = LLVMGetNextGlobal;
    next_alias() -> Option<Value> = LLVMGetNextGlobalAlias;
    aliasee() -> Value = LLVMAliasGetAliasee;
    initializer() -> Option<Value> = LLVMGetInitializer;
    is_read_only() -> bool = LLVMIsGlobalConstant;
    is_thread_local() -> bool = LLVMIsThreadLocal;
    unnamed_address() -> u32 = LLVMGetUnnamedAddress;
    param(index: u32) -> Value = LLVMGetParam;
    first_block() -> Option<Block> = LLVMGetFirstBasicBlock;
    function_convention() -> u32 = LLVMGetFunctionCallConv;
    subprogram() -> Option<Metadata> = LLVMGetSubprogram;

    // Instructions.
    opcode() -> Opcode = LLVMGetInstructionOpcode;
    block() -> Block = LLVMGetInstructionParent;
    next() -> Option<Value> = LLVMGetNextInstruction;
    previous() -> Option<Value> = LLVMGetPreviousInstruction;
    debug_location() -> Option<Metadata> = LLVMInstructionGetDebugLoc;
    metadata(kind: u32) -> Option<Value> = LLVMGetMetadata;
    alignment() -> u32 = LLVMGetAlignment;
    has_nuw() -> bool = LLVMGetNUW;
    has_nsw() -> bool = LLVMGetNSW;
    is_exact() -> bool = LLVMGetExact;
    is_disjoint() -> bool = LLVMGetIsDisjoint;
    is_weak() -> bool = LLVMGetWeak;
    has_nneg() -> bool = LLVMGetNNeg;
    may_have_float_flags() -> bool = LLVMCanValueUseFastMathFlags;
    float_flags() -> u32 = LLVMGetFastMathFlags;
    is_volatile() -> bool = LLVMGetVolatile;
    ordering() -> u32 = LLVMGetOrdering;
    success_ordering() -> u32 = LLVMGetCmpXchgSuccessOrdering;
    failure_ordering() -> u32 = LLVMGetCmpXchgFailureOrdering;
    is_single_threaded() -> bool = LLVMIsAtomicSingleThread;
    has_same_sign() -> bool = LLVMGetICmpSameSign;
    int_predicate() -> u32 = LLVMGetICmpPredicate;
    asm_dialect() -> u32 = LLVMGetInlineAsmDialect;
    float_predicate() -> u32 = LLVMGetFCmpPredicate;
    atomic_operation() -> u32 = LLVMGetAtomicRMWBinOp;
    allocated_type() -> Type = LLVMGetAllocatedType;
    gep_type() -> Type = LLVMGetGEPSourceElementType;
    gep_flags() -> u32 = LLVMGEPGetNoWrapFlags;
    mask_element(index: u32) -> Option<u32> = LLVMGetMaskValue;
    successor_count() -> u32 = LLVMGetNumSuccessors;
    successor(index: u32) -> Block = LLVMGetSuccessor;
    condition() -> Value = LLVMGetCondition;
    case_value(successor: u32) -> Value = LLVMGetSwitchCaseValue;
    incoming_count() -> u32 = LLVMCountIncoming;
    incoming_value(index: u32) -> Value = LLVMGetIncomingValue;
    incoming_block(index: u32) -> Block = LLVMGetIncomingBlock;
    clause_count() -> u32 = LLVMGetNumClauses;
    clause(index: u32) -> Value = LLVMGetClause;
    callee() -> Value = LLVMGetCalledValue;
    called_type() -> Type = LLVMGetCalledFunctionType;
    call_convention() -> u32 = LLVMGetInstructionCallConv;
    arg_count() -> u32 = LLVMGetNumArgOperands;
    bundle_count() -> u32 = LLVMGetNumOperandBundles;
});

getters!(Block {
    first() -> Option<Value> = LLVMGetFirstInstruction;
    function() -> Value = LLVMGetBasicBlockParent;
    next() -> Option<Block> = LLVMGetNextBasicBlock;
    terminator() -> Option<Value> = LLVMGetBasicBlockTerminator;
    as_value() -> Value = LLVMBasicBlockAsValue;
});

getters!(Use {
    next() -> Option<Use> = LLVMGetNextUse;
    user() -> Value = LLVMGetUser;
});

getters!(Type {
    kind() -> TypeKind = LLVMGetTypeKind;
    is_sized() -> bool = LLVMTypeIsSized;
    element() -> Type = LLVMGetElementType;
    array_length() -> u64 = LLVMGetArrayLength2;
    vector_length() -> u32 = LLVMGetVectorSize;
    field_count() -> u32 = LLVMCountStructElementTypes;
    field(index: u32) -> Type = LLVMStructGetTypeAtIndex;
    result() -> Type = LLVMGetReturnType;
    param_count() -> u32 = LLVMCountParamTypes;
    is_variadic() -> bool = LLVMIsFunctionVarArg;
});

getters!(Attribute {
    is_string() -> bool = LLVMIsStringAttribute;
    kind() -> u32 = LLVMGetEnumAttributeKind;
    number() -> u64 = LLVMGetEnumAttributeValue;
    ty() -> Type = LLVMGetTypeAttributeValue;
});

getters!(Metadata {
    line() -> u32 = LLVMDILocationGetLine;
    column() -> u32 = LLVMDILocationGetColumn;
    scope() -> Metadata = LLVMDILocationGetScope;
    inlined_at() -> Option<Metadata> = LLVMDILocationGetInlinedAt;
    file() -> Option<Metadata> = LLVMDIScopeGetFile;
    subprogram_line() -> u32 = LLVMDISubprogramGetLine;
});

/// The bytes that `get` points to, given a place for their number.
///
/// # Safety
/// They must last as long as the result is used.
unsafe fn bytes<'a, N: Default + TryInto<usize>>(
    get: impl FnOnce(*mut N) -> *const c_char,
) -> &'a [u8] {
    let mut length = N::default();
    let start = get(&raw mut length);
    match length.try_into() {
        // SAFETY: LLVM has just given this start and length.
        Ok(length) if !start.is_null() => unsafe {
            std::slice::from_raw_parts(start.cast(), length)
        },
        _ => &[],
    }
}

macro_rules! texts {
    ($handle:ident { $($name:ident = $entry:ident;)* }) => {
        impl $handle {$(
            pub fn $name(&self) -> Cow<'_, str> {
                // SAFETY: the handle is live and of the right kind, and the session owns the text.
                String::from_utf8_lossy(unsafe { bytes(|length| $entry(self.0, length)) })
            }
        )*}
    };
}

texts!(Value {
    name = LLVMGetValueName2;
    metadata_text = LLVMGetMDString;
    asm_text = LLVMGetInlineAsmAsmString;
    asm_constraints = LLVMGetInlineAsmConstraintString;
});

texts!(Module {
    assembly = LLVMGetModuleInlineAsm;
    source_name = LLVMGetSourceFileName;
});

texts!(Metadata {
    directory = LLVMDIFileGetDirectory;
    file_name = LLVMDIFileGetFilename;
});

/// # Safety
/// `message` must be a string that LLVM has handed over.
pub(super) unsafe fn take_message(message: *mut c_char) -> String {
    // SAFETY: the string is null-terminated and ours to free.
    unsafe {
        let text = CStr::from_ptr(message).to_string_lossy().into_owned();
        LLVMDisposeMessage(message);
        text
    }
}

impl Module {
    pub fn globals(self) -> impl Iterator<Item = Value> {
        use std::iter::successors;
        successors(self.first_function(), |function| function.next_function())
            .chain(self.variables())
            .chain(successors(self.first_alias(), |alias| alias.next_alias()))
    }

    pub fn variables(self) -> impl Iterator<Item = Value> {
        std::iter::successors(self.first_variable(), |variable| variable.next_variable())
    }

    pub fn global(self, name: &str) -> Option<Value> {
        let name = std::ffi::CString::new(name).ok()?;
        // SAFETY: the module is live and the name null-terminated.
        let found = unsafe {
            [
                LLVMGetNamedFunction(self.0, name.as_ptr()),
                LLVMGetNamedGlobal(self.0, name.as_ptr()),
                LLVMGetNamedGlobalAlias(self.0, name.as_ptr(), name.count_bytes()),
            ]
        };
        found.into_iter().find_map(FromRaw::from_raw)
    }

    pub fn named_metadata(self, name: &CStr) -> Vec<Value> {
        // SAFETY: the vector has room for as many nodes as LLVM has counted.
        unsafe {
            let count = LLVMGetNamedMetadataNumOperands(self.0, name.as_ptr());
            let mut nodes = vec![null_mut(); count as usize];
            LLVMGetNamedMetadataOperands(self.0, name.as_ptr(), nodes.as_mut_ptr());
            nodes.into_iter().map(Value).collect()
        }
    }

    pub fn triple(self) -> String {
        // SAFETY: the module is live, and its triple a null-terminated string.
        unsafe { CStr::from_ptr(LLVMGetTarget(self.0)) }.to_string_lossy().into_owned()
    }

    pub fn layout_text(self) -> String {
        // SAFETY: the module is live, and its layout a null-terminated string.
        unsafe { CStr::from_ptr(LLVMGetDataLayoutStr(self.0)) }.to_string_lossy().into_owned()
    }
}

impl Value {
    /// The line and column of an instruction.
    pub fn source_position(self) -> Option<(u32, u32)> {
        self.debug_location().map(|at| (at.line(), at.column()))
    }

    /// The opcode of an instruction or of a constant expression.
    pub fn operation(self) -> Opcode {
        if self.is_expression() { self.expression_opcode() } else { self.opcode() }
    }

    pub fn operand_count(self) -> u32 {
        // SAFETY: the value is live, and an instruction or a constant.
        unsafe { LLVMGetNumOperands(self.0) as u32 }
    }

    pub fn users(self) -> impl Iterator<Item = Value> {
        std::iter::successors(self.first_use(), |one| one.next()).map(Use::user)
    }

    /// Whether the bodies that are read from now on keep the names of their values.
    pub fn keep_local_names(self, keep: bool) {
        // SAFETY: the value is live, and so is its context.
        unsafe { LLVMContextSetDiscardValueNames(LLVMGetTypeContext(self.ty().0), (!keep).into()) }
    }

    /// The value of an integer constant that is at most 64 bits wide.
    pub fn as_u64(self) -> Option<u64> {
        (self.is_int() && self.ty().int_width()? <= 64).then(|| self.low_word())
    }

    /// The contents of a packed array of bytes.
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the constant is live and of that kind, and the session owns its data.
        unsafe { bytes(|length| LLVMGetAsString(self.0, length)) }
    }

    /// The integer constant with the same bits as this float constant of `width` bits.
    pub fn float_bits(self, width: u32) -> Value {
        // SAFETY: the two types have the same size, so the cast is valid, and folds.
        unsafe {
            let int = LLVMIntTypeInContext(LLVMGetTypeContext(self.ty().0), width);
            Value(LLVMConstBitCast(self.0, int))
        }
    }

    pub fn section(self) -> String {
        // SAFETY: the global is live, and its section null or a null-terminated string.
        let section = unsafe { LLVMGetSection(self.0).as_ref().map(|start| CStr::from_ptr(start)) };
        section.unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The path of an `extractvalue` or `insertvalue`.
    pub fn indices(&self) -> &[u32] {
        // SAFETY: such an instruction owns this many indices, at least one.
        unsafe {
            std::slice::from_raw_parts(LLVMGetIndices(self.0), LLVMGetNumIndices(self.0) as usize)
        }
    }

    /// The operands of a metadata node.
    pub fn node_operands(self) -> Vec<Option<Value>> {
        // SAFETY: the vector has room for as many operands as LLVM has counted.
        unsafe {
            let mut operands = vec![null_mut(); LLVMGetMDNodeNumOperands(self.0) as usize];
            LLVMGetMDNodeOperands(self.0, operands.as_mut_ptr());
            operands.into_iter().map(FromRaw::from_raw).collect()
        }
    }

    /// The attributes of a function or call at one of LLVM's attribute indices.
    pub fn attributes(self, index: u32) -> Vec<Attribute> {
        // SAFETY: the vector has room for as many attributes as LLVM has counted.
        unsafe {
            let mut attributes = Vec::new();
            if self.is_function() {
                attributes.resize(LLVMGetAttributeCountAtIndex(self.0, index) as usize, null_mut());
                LLVMGetAttributesAtIndex(self.0, index, attributes.as_mut_ptr());
            } else {
                attributes
                    .resize(LLVMGetCallSiteAttributeCount(self.0, index) as usize, null_mut());
                LLVMGetCallSiteAttributes(self.0, index, attributes.as_mut_ptr());
            }
            attributes.into_iter().map(Attribute).collect()
        }
    }

    /// Whether a function or call has an attribute of this kind for itself.
    pub fn has_function_attribute(self, kind: u32) -> bool {
        let index = llvm_sys::LLVMAttributeFunctionIndex;
        // SAFETY: the value is live, and a call unless it is a function.
        let attribute = unsafe {
            if self.is_function() {
                LLVMGetEnumAttributeAtIndex(self.0, index, kind)
            } else {
                LLVMGetCallSiteEnumAttribute(self.0, index, kind)
            }
        };
        !attribute.is_null()
    }

    /// The value of a function's attribute such as `"target-features"`; empty if it has none.
    pub fn function_setting(self, key: &str) -> String {
        let (index, len) = (llvm_sys::LLVMAttributeFunctionIndex, key.len() as c_uint);
        // SAFETY: the value is a live function, and the session owns the attribute's text.
        unsafe {
            let found = LLVMGetStringAttributeAtIndex(self.0, index, key.as_ptr().cast(), len);
            if found.is_null() {
                return String::new();
            }
            String::from_utf8_lossy(bytes(|len| LLVMGetStringAttributeValue(found, len))).into()
        }
    }

    /// The tag and arguments of one of a call's operand bundles.
    pub fn bundle(self, index: u32) -> (String, Vec<Value>) {
        // SAFETY: the bundle is a copy, which is read within its bounds and then freed.
        unsafe {
            let bundle = LLVMGetOperandBundleAtIndex(self.0, index);
            let tag = bytes(|length| LLVMGetOperandBundleTag(bundle, length));
            let tag = String::from_utf8_lossy(tag).into_owned();
            let args = 0..LLVMGetNumOperandBundleArgs(bundle);
            let args = args.map(|arg| Value(LLVMGetOperandBundleArgAtIndex(bundle, arg))).collect();
            LLVMDisposeOperandBundle(bundle);
            (tag, args)
        }
    }

    /// LLVM's text for the value. Slow for an instruction.
    pub fn text(self) -> String {
        // SAFETY: the value is live, and the string is handed over.
        unsafe { take_message(LLVMPrintValueToString(self.0)) }
    }
}

impl Type {
    pub fn int_width(self) -> Option<u32> {
        // SAFETY: the type is live, and an integer.
        (self.kind() == TypeKind::Integer).then(|| unsafe { LLVMGetIntTypeWidth(self.0) })
    }

    /// Empty unless it is a struct that has one.
    pub fn name(self) -> String {
        // SAFETY: the type is live, and only a struct that is no literal is asked for its name.
        let name = unsafe {
            let is_named = self.kind() == TypeKind::Struct && LLVMIsLiteralStruct(self.0) == 0;
            let start = if is_named { LLVMGetStructName(self.0) } else { std::ptr::null() };
            start.as_ref().map(|start| CStr::from_ptr(start))
        };
        name.unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The type of a vector's lanes, or else the type itself.
    pub fn scalar(self) -> Type {
        if self.kind() == TypeKind::Vector { self.element() } else { self }
    }

    pub fn text(self) -> String {
        // SAFETY: the type is live, and the string is handed over.
        unsafe { take_message(LLVMPrintTypeToString(self.0)) }
    }
}
