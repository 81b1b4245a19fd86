//! What the processor says of itself: an x86-64 with either no extension, or those up to AVX2.

use core::sync::atomic::{AtomicBool, AtomicU8, Ordering::Relaxed};

use crate::engine::*;

/// What the harness library calls a `bool`.
const BOOL_TAG: u32 = 2;

/// SSE3, SSSE3, FMA, CMPXCHG16B, SSE4.1, SSE4.2, MOVBE, POPCNT, XSAVE, OSXSAVE, AVX and F16C.
const LEAF_1_ECX: u32 =
    1 | 1 << 9 | 1 << 12 | 1 << 13 | 1 << 19 | 1 << 20 | 1 << 22 | 1 << 23 | 0b1111 << 26;
/// The FPU, TSC, CMPXCHG8B, CMOV, MMX, FXSR, SSE and SSE2, which every x86-64 has.
const LEAF_1_EDX: u32 = 1 | 1 << 4 | 1 << 8 | 1 << 15 | 0b1111 << 23;
/// BMI1, AVX2 and BMI2.
const LEAF_7_EBX: u32 = 1 << 3 | 1 << 5 | 1 << 8;
/// LAHF and LZCNT.
const EXTENDED_ECX: u32 = 1 | 1 << 5;

models! {
    /// A report lists a model with such a name as an input. A native run does not draw it.
    "membound.any_avx2_support" =>
    pub fn any_avx2_support() -> bool {
        membound_nondet_bool(BOOL_TAG)
    }

    /// `register` is 0 to 3 for `eax`, `ebx`, `ecx` and `edx`.
    "membound.cpuid" =>
    pub extern "C" fn cpuid(leaf: u32, subleaf: u32, register: u32) -> u32 {
        static LEVEL: AtomicU8 = AtomicU8::new(0);
        if LEVEL.load(Relaxed) == 0 {
            note_assumption("the processor is a plain x86-64, or has the extensions up to AVX2");
            LEVEL.store(1 + u8::from(any_avx2_support()), Relaxed);
        }
        let if_extended = |bits: u32| if LEVEL.load(Relaxed) == 2 { bits } else { 0 };
        match (leaf, subleaf, register) {
            (0, _, 0) => 7,
            (1, _, 2) => if_extended(LEAF_1_ECX),
            (1, _, 3) => LEAF_1_EDX,
            (7, 0, 1) => if_extended(LEAF_7_EBX),
            (0x8000_0000, _, 0) => 0x8000_0001,
            (0x8000_0001, _, 2) => if_extended(EXTENDED_ECX),
            _ => 0,
        }
    }

    "membound.any_spurious_failure" =>
    pub fn any_spurious_failure() -> bool {
        membound_nondet_bool(BOOL_TAG)
    }

    /// Without a limit, no loop that tries again would end. std's own code always does, and on a
    /// path that may wait for another thread.
    "membound.weak_exchange_works" =>
    pub extern "C" fn weak_exchange_works() -> bool {
        static JUST_FAILED: AtomicBool = AtomicBool::new(false);
        if membound_is_atomic_of_std() {
            return true;
        }
        note_assumption("a weak compare-and-exchange never fails spuriously twice in a row");
        let fails = !JUST_FAILED.load(Relaxed) && any_spurious_failure();
        JUST_FAILED.store(fails, Relaxed);
        !fails
    }

    /// The system saves the x87, SSE and AVX registers.
    "membound.xgetbv" =>
    pub extern "C" fn xgetbv(_register: u32) -> u64 {
        0b111
    }
}
