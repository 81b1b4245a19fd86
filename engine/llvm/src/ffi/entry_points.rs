//! The functions of LLVM's C API that this crate calls, itself or through inkwell.
//!
//! Nothing links against LLVM. Each name is defined here, and forwards to the library loaded at
//! run time, whose symbol it looks up once. A name that is missing here fails at link time.

#![allow(non_snake_case)]

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::sync::OnceLock;

use llvm_sys::analysis::LLVMVerifierFailureAction;
use llvm_sys::error::LLVMErrorRef;
use llvm_sys::execution_engine::LLVMExecutionEngineRef;
use llvm_sys::prelude::*;
use llvm_sys::target::{LLVMByteOrdering, LLVMTargetDataRef};
use llvm_sys::{LLVMAttributeIndex, LLVMDiagnosticHandler};

macro_rules! entry_points {
    ($($name:ident($($arg:ident: $ty:ty),*) $(-> $result:ty)?;)*) => {
        pub(super) const NAMES: &[&str] = &[$(stringify!($name)),*];

        $(#[unsafe(no_mangle)]
        pub(super) unsafe extern "C" fn $name($($arg: $ty),*) $(-> $result)? {
            type Entry = unsafe extern "C" fn($($ty),*) $(-> $result)?;
            static ADDRESS: OnceLock<usize> = OnceLock::new();
            let address = *ADDRESS.get_or_init(|| super::library::address_of(stringify!($name)));
            // SAFETY: this is the function's signature, and the caller keeps to its contract.
            unsafe { std::mem::transmute::<usize, Entry>(address)($($arg),*) }
        })*
    };
}

entry_points! {
    LLVMABIAlignmentOfType(td: LLVMTargetDataRef, ty: LLVMTypeRef) -> c_uint;
    LLVMABISizeOfType(td: LLVMTargetDataRef, ty: LLVMTypeRef) -> u64;
    LLVMAddAttributeAtIndex(f: LLVMValueRef, idx: LLVMAttributeIndex, a: LLVMAttributeRef);
    LLVMAddFunction(
        m: LLVMModuleRef, name: *const c_char, function_ty: LLVMTypeRef
    ) -> LLVMValueRef;
    LLVMAliasGetAliasee(alias: LLVMValueRef) -> LLVMValueRef;
    LLVMCanValueUseFastMathFlags(inst: LLVMValueRef) -> LLVMBool;
    LLVMConstBitCast(constant_val: LLVMValueRef, to_type: LLVMTypeRef) -> LLVMValueRef;
    LLVMConstIntGetZExtValue(constant_val: LLVMValueRef) -> u64;
    LLVMContextSetDiagnosticHandler(
        c: LLVMContextRef, handler: LLVMDiagnosticHandler, diagnostic_context: *mut c_void
    );
    LLVMContextSetDiscardValueNames(c: LLVMContextRef, discard: LLVMBool);
    LLVMCountIncoming(phi_node: LLVMValueRef) -> c_uint;
    LLVMCountParamTypes(function_ty: LLVMTypeRef) -> c_uint;
    LLVMCountStructElementTypes(struct_ty: LLVMTypeRef) -> c_uint;
    LLVMDIFileGetDirectory(file: LLVMMetadataRef, len: *mut c_uint) -> *const c_char;
    LLVMDIFileGetFilename(file: LLVMMetadataRef, len: *mut c_uint) -> *const c_char;
    LLVMDILocationGetColumn(location: LLVMMetadataRef) -> c_uint;
    LLVMDILocationGetInlinedAt(location: LLVMMetadataRef) -> LLVMMetadataRef;
    LLVMDILocationGetLine(location: LLVMMetadataRef) -> c_uint;
    LLVMDILocationGetScope(location: LLVMMetadataRef) -> LLVMMetadataRef;
    LLVMDIScopeGetFile(scope: LLVMMetadataRef) -> LLVMMetadataRef;
    LLVMDISubprogramGetLine(subprogram: LLVMMetadataRef) -> c_uint;
    LLVMDITypeGetAlignInBits(ty: LLVMMetadataRef) -> u32;
    LLVMDITypeGetFlags(ty: LLVMMetadataRef) -> c_int;
    LLVMDITypeGetOffsetInBits(ty: LLVMMetadataRef) -> u64;
    LLVMDITypeGetSizeInBits(ty: LLVMMetadataRef) -> u64;
    LLVMDbgRecordGetKind(record: LLVMDbgRecordRef) -> c_uint;
    LLVMDbgVariableRecordGetExpression(record: LLVMDbgRecordRef) -> LLVMMetadataRef;
    LLVMDbgVariableRecordGetValue(record: LLVMDbgRecordRef, index: c_uint) -> LLVMValueRef;
    LLVMDbgVariableRecordGetVariable(record: LLVMDbgRecordRef) -> LLVMMetadataRef;
    LLVMDisposeErrorMessage(err_msg: *mut c_char);
    LLVMDisposeMessage(message: *mut c_char);
    LLVMDisposeOperandBundle(bundle: LLVMOperandBundleRef);
    LLVMFunctionType(
        return_type: LLVMTypeRef, param_types: *mut LLVMTypeRef,
        param_count: c_uint, is_var_arg: LLVMBool
    ) -> LLVMTypeRef;
    LLVMGEPGetNoWrapFlags(gep: LLVMValueRef) -> c_uint;
    LLVMGetAggregateElement(c: LLVMValueRef, idx: c_uint) -> LLVMValueRef;
    LLVMGetAlignment(v: LLVMValueRef) -> c_uint;
    LLVMGetAllocatedType(alloca: LLVMValueRef) -> LLVMTypeRef;
    LLVMGetArrayLength2(array_ty: LLVMTypeRef) -> u64;
    LLVMGetAsString(c: LLVMValueRef, length: *mut usize) -> *const c_char;
    LLVMGetAtomicRMWBinOp(atomic_rmwinst: LLVMValueRef) -> c_uint;
    LLVMGetAttributeCountAtIndex(f: LLVMValueRef, idx: LLVMAttributeIndex) -> c_uint;
    LLVMGetAttributesAtIndex(
        f: LLVMValueRef, idx: LLVMAttributeIndex, attrs: *mut LLVMAttributeRef
    );
    LLVMGetBasicBlockParent(bb: LLVMBasicBlockRef) -> LLVMValueRef;
    LLVMGetBitcodeModuleInContext2(
        context_ref: LLVMContextRef, mem_buf: LLVMMemoryBufferRef, out_m: *mut LLVMModuleRef
    ) -> LLVMBool;
    LLVMGetCallSiteAttributeCount(c: LLVMValueRef, idx: LLVMAttributeIndex) -> c_uint;
    LLVMGetCallSiteAttributes(
        c: LLVMValueRef, idx: LLVMAttributeIndex, attrs: *mut LLVMAttributeRef
    );
    LLVMGetCallSiteEnumAttribute(
        c: LLVMValueRef, idx: LLVMAttributeIndex, kind_id: c_uint
    ) -> LLVMAttributeRef;
    LLVMGetCalledFunctionType(c: LLVMValueRef) -> LLVMTypeRef;
    LLVMGetCalledValue(instr: LLVMValueRef) -> LLVMValueRef;
    LLVMGetClause(landing_pad: LLVMValueRef, idx: c_uint) -> LLVMValueRef;
    LLVMGetCondition(branch: LLVMValueRef) -> LLVMValueRef;
    LLVMGetConstOpcode(constant_val: LLVMValueRef) -> c_uint;
    LLVMDisposeValueMetadataEntries(entries: *mut LLVMValueMetadataEntry);
    LLVMGetDINodeTag(node: LLVMMetadataRef) -> u16;
    LLVMGetDataLayoutStr(m: LLVMModuleRef) -> *const c_char;
    LLVMGetDiagInfoDescription(di: LLVMDiagnosticInfoRef) -> *mut c_char;
    LLVMGetElementType(ty: LLVMTypeRef) -> LLVMTypeRef;
    LLVMGetEnumAttributeAtIndex(
        f: LLVMValueRef, idx: LLVMAttributeIndex, kind_id: c_uint
    ) -> LLVMAttributeRef;
    LLVMGetEnumAttributeKind(a: LLVMAttributeRef) -> c_uint;
    LLVMGetEnumAttributeValue(a: LLVMAttributeRef) -> u64;
    LLVMGetErrorMessage(err: LLVMErrorRef) -> *mut c_char;
    LLVMGetExact(div_or_shr_inst: LLVMValueRef) -> LLVMBool;
    LLVMGetFCmpPredicate(inst: LLVMValueRef) -> c_uint;
    LLVMGetFastMathFlags(inst: LLVMValueRef) -> c_uint;
    LLVMGetFirstBasicBlock(function: LLVMValueRef) -> LLVMBasicBlockRef;
    LLVMGetFirstDbgRecord(inst: LLVMValueRef) -> LLVMDbgRecordRef;
    LLVMGetFirstFunction(m: LLVMModuleRef) -> LLVMValueRef;
    LLVMGetFirstGlobal(m: LLVMModuleRef) -> LLVMValueRef;
    LLVMGetFirstGlobalAlias(m: LLVMModuleRef) -> LLVMValueRef;
    LLVMGetFirstInstruction(bb: LLVMBasicBlockRef) -> LLVMValueRef;
    LLVMGetFirstUse(val: LLVMValueRef) -> LLVMUseRef;
    LLVMGetFunctionCallConv(function: LLVMValueRef) -> c_uint;
    LLVMGetGEPSourceElementType(gep: LLVMValueRef) -> LLVMTypeRef;
    LLVMGetGlobalParent(global: LLVMValueRef) -> LLVMModuleRef;
    LLVMGetICmpPredicate(inst: LLVMValueRef) -> c_uint;
    LLVMGetIncomingBlock(phi_node: LLVMValueRef, index: c_uint) -> LLVMBasicBlockRef;
    LLVMGetIncomingValue(phi_node: LLVMValueRef, index: c_uint) -> LLVMValueRef;
    LLVMGetIndices(inst: LLVMValueRef) -> *const c_uint;
    LLVMGetInitializer(global_var: LLVMValueRef) -> LLVMValueRef;
    LLVMGetInlineAsmAsmString(inline_asm_val: LLVMValueRef, len: *mut usize) -> *const c_char;
    LLVMGetInlineAsmConstraintString(
        inline_asm_val: LLVMValueRef, len: *mut usize
    ) -> *const c_char;
    LLVMGetInlineAsmDialect(inline_asm_val: LLVMValueRef) -> c_uint;
    LLVMGetInstructionCallConv(instr: LLVMValueRef) -> c_uint;
    LLVMGetInstructionOpcode(inst: LLVMValueRef) -> c_uint;
    LLVMGetInstructionParent(inst: LLVMValueRef) -> LLVMBasicBlockRef;
    LLVMGetIntTypeWidth(integer_ty: LLVMTypeRef) -> c_uint;
    LLVMGetIsDisjoint(inst: LLVMValueRef) -> LLVMBool;
    LLVMGetLinkage(global: LLVMValueRef) -> c_uint;
    LLVMGetMDNodeNumOperands(v: LLVMValueRef) -> c_uint;
    LLVMGetMDNodeOperands(v: LLVMValueRef, dest: *mut LLVMValueRef);
    LLVMGetMDString(v: LLVMValueRef, len: *mut c_uint) -> *const c_char;
    LLVMGetMaskValue(shuffle_vector_inst: LLVMValueRef, elt: c_uint) -> c_int;
    LLVMGetMetadata(val: LLVMValueRef, kind_id: c_uint) -> LLVMValueRef;
    LLVMGetMetadataKind(node: LLVMMetadataRef) -> c_uint;
    LLVMGetNNeg(non_neg_inst: LLVMValueRef) -> LLVMBool;
    LLVMGetNSW(arith_inst: LLVMValueRef) -> LLVMBool;
    LLVMGetNUW(arith_inst: LLVMValueRef) -> LLVMBool;
    LLVMGetNamedFunction(m: LLVMModuleRef, name: *const c_char) -> LLVMValueRef;
    LLVMGetNamedGlobal(m: LLVMModuleRef, name: *const c_char) -> LLVMValueRef;
    LLVMGetNamedGlobalAlias(m: LLVMModuleRef, name: *const c_char, name_len: usize) -> LLVMValueRef;
    LLVMGetNamedMetadataNumOperands(m: LLVMModuleRef, name: *const c_char) -> c_uint;
    LLVMGetNamedMetadataOperands(m: LLVMModuleRef, name: *const c_char, dest: *mut LLVMValueRef);
    LLVMGetNextBasicBlock(bb: LLVMBasicBlockRef) -> LLVMBasicBlockRef;
    LLVMGetNextDbgRecord(record: LLVMDbgRecordRef) -> LLVMDbgRecordRef;
    LLVMGetNextFunction(function: LLVMValueRef) -> LLVMValueRef;
    LLVMGetNextGlobal(global_var: LLVMValueRef) -> LLVMValueRef;
    LLVMGetNextGlobalAlias(ga: LLVMValueRef) -> LLVMValueRef;
    LLVMGetNextInstruction(inst: LLVMValueRef) -> LLVMValueRef;
    LLVMGetNextUse(u: LLVMUseRef) -> LLVMUseRef;
    LLVMGetNumArgOperands(instr: LLVMValueRef) -> c_uint;
    LLVMGetNumClauses(landing_pad: LLVMValueRef) -> c_uint;
    LLVMGetNumIndices(inst: LLVMValueRef) -> c_uint;
    LLVMGetNumOperandBundleArgs(bundle: LLVMOperandBundleRef) -> c_uint;
    LLVMGetNumOperandBundles(c: LLVMValueRef) -> c_uint;
    LLVMGetNumOperands(val: LLVMValueRef) -> c_int;
    LLVMGetNumSuccessors(term: LLVMValueRef) -> c_uint;
    LLVMGetOperand(val: LLVMValueRef, index: c_uint) -> LLVMValueRef;
    LLVMGetOperandBundleArgAtIndex(bundle: LLVMOperandBundleRef, index: c_uint) -> LLVMValueRef;
    LLVMGetOperandBundleAtIndex(c: LLVMValueRef, index: c_uint) -> LLVMOperandBundleRef;
    LLVMGetOperandBundleTag(bundle: LLVMOperandBundleRef, len: *mut usize) -> *const c_char;
    LLVMGetParam(function: LLVMValueRef, index: c_uint) -> LLVMValueRef;
    LLVMGetPreviousInstruction(inst: LLVMValueRef) -> LLVMValueRef;
    LLVMGetReturnType(function_ty: LLVMTypeRef) -> LLVMTypeRef;
    LLVMGetSection(global: LLVMValueRef) -> *const c_char;
    LLVMGetStringAttributeAtIndex(
        f: LLVMValueRef, idx: LLVMAttributeIndex, key: *const c_char, len: c_uint
    ) -> LLVMAttributeRef;
    LLVMGetStringAttributeValue(a: LLVMAttributeRef, len: *mut c_uint) -> *const c_char;
    LLVMGetSubprogram(func: LLVMValueRef) -> LLVMMetadataRef;
    LLVMGetSuccessor(term: LLVMValueRef, i: c_uint) -> LLVMBasicBlockRef;
    LLVMGetSwitchCaseValue(switch_instr: LLVMValueRef, i: c_uint) -> LLVMValueRef;
    LLVMGetSourceFileName(m: LLVMModuleRef, len: *mut usize) -> *const c_char;
    LLVMGetTarget(m: LLVMModuleRef) -> *const c_char;
    LLVMGetTypeAttributeValue(a: LLVMAttributeRef) -> LLVMTypeRef;
    LLVMGetTypeContext(ty: LLVMTypeRef) -> LLVMContextRef;
    LLVMGetTypeKind(ty: LLVMTypeRef) -> c_uint;
    LLVMGetUser(u: LLVMUseRef) -> LLVMValueRef;
    LLVMGetValueName2(val: LLVMValueRef, length: *mut usize) -> *const c_char;
    LLVMGetVectorSize(vector_ty: LLVMTypeRef) -> c_uint;
    LLVMGetWeak(cmp_xchg_inst: LLVMValueRef) -> LLVMBool;
    LLVMGlobalGetValueType(global: LLVMValueRef) -> LLVMTypeRef;
    LLVMGlobalCopyAllMetadata(value: LLVMValueRef, count: *mut usize) -> *mut LLVMValueMetadataEntry;
    LLVMInstructionGetDebugLoc(inst: LLVMValueRef) -> LLVMMetadataRef;
    LLVMIntTypeInContext(c: LLVMContextRef, num_bits: c_uint) -> LLVMTypeRef;
    LLVMIsAConstant(val: LLVMValueRef) -> LLVMValueRef;
    LLVMIsAConstantDataArray(val: LLVMValueRef) -> LLVMValueRef;
    LLVMIsAConstantExpr(val: LLVMValueRef) -> LLVMValueRef;
    LLVMIsAConstantFP(val: LLVMValueRef) -> LLVMValueRef;
    LLVMIsAConstantInt(val: LLVMValueRef) -> LLVMValueRef;
    LLVMIsAFunction(val: LLVMValueRef) -> LLVMValueRef;
    LLVMIsAGlobalAlias(val: LLVMValueRef) -> LLVMValueRef;
    LLVMIsAGlobalValue(val: LLVMValueRef) -> LLVMValueRef;
    LLVMIsAGlobalVariable(val: LLVMValueRef) -> LLVMValueRef;
    LLVMIsAInlineAsm(val: LLVMValueRef) -> LLVMValueRef;
    LLVMIsAInstruction(val: LLVMValueRef) -> LLVMValueRef;
    LLVMIsAUndefValue(val: LLVMValueRef) -> LLVMValueRef;
    LLVMIsDeclaration(global: LLVMValueRef) -> LLVMBool;
    LLVMIsFunctionVarArg(function_ty: LLVMTypeRef) -> LLVMBool;
    LLVMIsGlobalConstant(global_var: LLVMValueRef) -> LLVMBool;
    LLVMIsThreadLocal(global_var: LLVMValueRef) -> LLVMBool;
    LLVMIsNull(val: LLVMValueRef) -> LLVMBool;
    LLVMIsStringAttribute(a: LLVMAttributeRef) -> LLVMBool;
    LLVMMetadataAsValue(c: LLVMContextRef, md: LLVMMetadataRef) -> LLVMValueRef;
    LLVMOffsetOfElement(td: LLVMTargetDataRef, struct_ty: LLVMTypeRef, element: c_uint) -> u64;
    LLVMParseCommandLineOptions(argc: c_int, argv: *const *const c_char, overview: *const c_char);
    LLVMParseIRInContext2(
        context_ref: LLVMContextRef, mem_buf: LLVMMemoryBufferRef,
        out_m: *mut LLVMModuleRef, out_message: *mut *mut c_char
    ) -> LLVMBool;
    LLVMPrintTypeToString(val: LLVMTypeRef) -> *mut c_char;
    LLVMPrintValueToString(val: LLVMValueRef) -> *mut c_char;
    LLVMSizeOfTypeInBits(td: LLVMTargetDataRef, ty: LLVMTypeRef) -> u64;
    LLVMStructGetTypeAtIndex(struct_ty: LLVMTypeRef, i: c_uint) -> LLVMTypeRef;
    LLVMTypeIsSized(ty: LLVMTypeRef) -> LLVMBool;
    LLVMTypeOf(val: LLVMValueRef) -> LLVMTypeRef;
    LLVMValueAsMetadata(val: LLVMValueRef) -> LLVMMetadataRef;
    LLVMValueMetadataEntriesGetKind(entries: *mut LLVMValueMetadataEntry, index: c_uint) -> c_uint;
    LLVMValueMetadataEntriesGetMetadata(
        entries: *mut LLVMValueMetadataEntry, index: c_uint
    ) -> LLVMMetadataRef;

    LLVMBasicBlockAsValue(bb: LLVMBasicBlockRef) -> LLVMValueRef;
    LLVMGetBasicBlockTerminator(bb: LLVMBasicBlockRef) -> LLVMValueRef;
    LLVMGetICmpSameSign(inst: LLVMValueRef) -> LLVMBool;
    LLVMGetModuleInlineAsm(m: LLVMModuleRef, len: *mut usize) -> *const c_char;
    LLVMGetOrdering(access: LLVMValueRef) -> c_uint;
    LLVMGetStructName(ty: LLVMTypeRef) -> *const c_char;
    LLVMGetUnnamedAddress(global: LLVMValueRef) -> c_uint;
    LLVMGetCmpXchgSuccessOrdering(exchange: LLVMValueRef) -> c_uint;
    LLVMGetCmpXchgFailureOrdering(exchange: LLVMValueRef) -> c_uint;
    LLVMIsAtomicSingleThread(atomic: LLVMValueRef) -> LLVMBool;
    LLVMGetVolatile(access: LLVMValueRef) -> LLVMBool;
    LLVMIsLiteralStruct(ty: LLVMTypeRef) -> LLVMBool;

    // For changing a function.
    LLVMBuildAlloca(b: LLVMBuilderRef, ty: LLVMTypeRef, name: *const c_char) -> LLVMValueRef;
    LLVMBuildBr(b: LLVMBuilderRef, dest: LLVMBasicBlockRef) -> LLVMValueRef;
    LLVMBuildCall2(
        b: LLVMBuilderRef, ty: LLVMTypeRef, callee: LLVMValueRef,
        args: *mut LLVMValueRef, count: c_uint, name: *const c_char
    ) -> LLVMValueRef;
    LLVMBuildLoad2(
        b: LLVMBuilderRef, ty: LLVMTypeRef, pointer: LLVMValueRef, name: *const c_char
    ) -> LLVMValueRef;
    LLVMBuildStore(b: LLVMBuilderRef, val: LLVMValueRef, pointer: LLVMValueRef) -> LLVMValueRef;
    LLVMConstInt(ty: LLVMTypeRef, n: u64, sign_extend: LLVMBool) -> LLVMValueRef;
    LLVMCreateBuilderInContext(c: LLVMContextRef) -> LLVMBuilderRef;
    LLVMDisposeBuilder(b: LLVMBuilderRef);
    LLVMInstructionEraseFromParent(inst: LLVMValueRef);
    LLVMPositionBuilderBefore(b: LLVMBuilderRef, inst: LLVMValueRef);
    LLVMSetAlignment(v: LLVMValueRef, bytes: c_uint);
    LLVMSetOperand(user: LLVMValueRef, index: c_uint, val: LLVMValueRef);
    LLVMVoidTypeInContext(c: LLVMContextRef) -> LLVMTypeRef;

    // Called by inkwell only.
    LLVMByteOrder(td: LLVMTargetDataRef) -> LLVMByteOrdering;
    LLVMContextCreate() -> LLVMContextRef;
    LLVMContextDispose(c: LLVMContextRef);
    LLVMCreateMemoryBufferWithMemoryRange(
        input_data: *const c_char, input_data_length: usize,
        buffer_name: *const c_char, requires_null_terminator: LLVMBool
    ) -> LLVMMemoryBufferRef;
    LLVMCreateMemoryBufferWithMemoryRangeCopy(
        input_data: *const c_char, input_data_length: usize, buffer_name: *const c_char
    ) -> LLVMMemoryBufferRef;
    LLVMCreateTargetData(string_rep: *const c_char) -> LLVMTargetDataRef;
    LLVMDisposeExecutionEngine(ee: LLVMExecutionEngineRef);
    LLVMDisposeMemoryBuffer(mem_buf: LLVMMemoryBufferRef);
    LLVMDisposeModule(m: LLVMModuleRef);
    LLVMDisposeTargetData(td: LLVMTargetDataRef);
    LLVMGetEnumAttributeKindForName(name: *const c_char, slen: usize) -> c_uint;
    LLVMGetMDKindIDInContext(c: LLVMContextRef, name: *const c_char, slen: c_uint) -> c_uint;
    LLVMModuleCreateWithNameInContext(module_id: *const c_char, c: LLVMContextRef) -> LLVMModuleRef;
    LLVMPointerSize(td: LLVMTargetDataRef) -> c_uint;
    LLVMPointerSizeForAS(td: LLVMTargetDataRef, space: c_uint) -> c_uint;
    LLVMVerifyModule(
        m: LLVMModuleRef, action: LLVMVerifierFailureAction, out_message: *mut *mut c_char
    ) -> LLVMBool;
}
