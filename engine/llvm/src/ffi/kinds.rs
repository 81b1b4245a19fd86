//! LLVM's enums. A newer library may answer with a value that the bindings lack, which would be
//! undefined behaviour in a Rust enum, so the entry points return plain numbers.

use std::ffi::c_uint;

macro_rules! kinds {
    ($name:ident from $source:ident {
        $($variant:ident = $($value:ident)|+ $(or $later:pat)?),* $(,)?
    }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum $name {
            $($variant,)*
            Other,
        }

        impl From<c_uint> for $name {
            fn from(raw: c_uint) -> $name {
                $(if $(raw == llvm_sys::$source::$value as c_uint)||+ $(|| matches!(raw, $later))? {
                    return $name::$variant;
                })*
                $name::Other
            }
        }
    };
}

// LLVM 23 has `LLVMUncondBr` and `LLVMCondBr` in place of `LLVMBr`.
kinds!(Opcode from LLVMOpcode {
    Ret = LLVMRet, Br = LLVMBr or 70 | 71, Switch = LLVMSwitch, Invoke = LLVMInvoke, Resume = LLVMResume,
    Unreachable = LLVMUnreachable, LandingPad = LLVMLandingPad, Phi = LLVMPHI, Call = LLVMCall,
    Add = LLVMAdd, Sub = LLVMSub, Mul = LLVMMul, UDiv = LLVMUDiv, SDiv = LLVMSDiv,
    URem = LLVMURem, SRem = LLVMSRem, Shl = LLVMShl, LShr = LLVMLShr, AShr = LLVMAShr,
    And = LLVMAnd, Or = LLVMOr, Xor = LLVMXor, ICmp = LLVMICmp, Select = LLVMSelect,
    FNeg = LLVMFNeg, FAdd = LLVMFAdd, FSub = LLVMFSub, FMul = LLVMFMul, FDiv = LLVMFDiv,
    FRem = LLVMFRem, FCmp = LLVMFCmp, FPToUI = LLVMFPToUI, FPToSI = LLVMFPToSI,
    UIToFP = LLVMUIToFP, SIToFP = LLVMSIToFP, FPResize = LLVMFPTrunc | LLVMFPExt,
    Trunc = LLVMTrunc, ZExt = LLVMZExt, SExt = LLVMSExt, PtrToInt = LLVMPtrToInt | LLVMPtrToAddr,
    IntToPtr = LLVMIntToPtr, BitCast = LLVMBitCast | LLVMAddrSpaceCast, Freeze = LLVMFreeze,
    Alloca = LLVMAlloca, Load = LLVMLoad, Store = LLVMStore, GetElementPtr = LLVMGetElementPtr,
    Fence = LLVMFence, CmpXchg = LLVMAtomicCmpXchg, AtomicRmw = LLVMAtomicRMW,
    ExtractElement = LLVMExtractElement, InsertElement = LLVMInsertElement,
    ShuffleVector = LLVMShuffleVector, ExtractValue = LLVMExtractValue,
    InsertValue = LLVMInsertValue,
});

kinds!(TypeKind from LLVMTypeKind {
    Void = LLVMVoidTypeKind,
    Integer = LLVMIntegerTypeKind,
    Pointer = LLVMPointerTypeKind,
    IeeeFloat = LLVMHalfTypeKind | LLVMFloatTypeKind | LLVMDoubleTypeKind | LLVMFP128TypeKind,
    OtherFloat = LLVMX86_FP80TypeKind | LLVMPPC_FP128TypeKind | LLVMBFloatTypeKind,
    Struct = LLVMStructTypeKind,
    Array = LLVMArrayTypeKind,
    Vector = LLVMVectorTypeKind,
    Function = LLVMFunctionTypeKind,
});

kinds!(Linkage from LLVMLinkage {
    Strong = LLVMExternalLinkage,
    Weak = LLVMLinkOnceAnyLinkage | LLVMLinkOnceODRLinkage | LLVMWeakAnyLinkage
        | LLVMWeakODRLinkage | LLVMCommonLinkage,
    AvailableExternally = LLVMAvailableExternallyLinkage,
    Local = LLVMInternalLinkage | LLVMPrivateLinkage,
    ExternWeak = LLVMExternalWeakLinkage,
});
