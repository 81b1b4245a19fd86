//! What the processor says of itself: an x86 with any extensions beyond those of the build.

#[allow(dead_code, reason = "the rest serves the importer and the reports")]
mod x86_features;

use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use x86_features::{EAX, ECX, EDX, FEATURES, WITNESSES, position};

use crate::engine::*;

unsafe extern "C" {
    safe fn membound_nondet_u32(tag: u32) -> u32;
    /// The least processor that the target and the user's flags allow.
    safe fn membound_least_processor() -> u64;
    /// Whether this is the proof of a contract without a harness, which is yet to call its function.
    safe fn membound_contract_is_making_call() -> bool;
}

const fn witnesses(name: &str) -> u64 {
    WITNESSES[position(name).unwrap()]
}

/// The same in all of a run.
fn processor() -> u64 {
    static mut IS_CHOSEN: bool = false;
    static mut PROCESSOR: u64 = 0;
    // SAFETY: threads switch only at atomic accesses.
    unsafe {
        if !IS_CHOSEN && membound_is_test() {
            note_assumption(
                "a test's processor has only the extensions that the build takes for granted",
            );
            (IS_CHOSEN, PROCESSOR) = (true, membound_least_processor());
        } else if !IS_CHOSEN {
            (IS_CHOSEN, PROCESSOR) = (true, any_processor() | membound_least_processor());
        }
        PROCESSOR
    }
}

models! {
    /// A report lists a model with such a name as an input. A native run does not draw it.
    "membound.any_processor" =>
    pub fn any_processor() -> u64 {
        membound_nondet_u64(tag::PROCESSOR)
    }

    "membound.has_feature" =>
    pub extern "C" fn has_feature(witnesses: u64) -> bool {
        membound_least_processor() & witnesses != 0 || processor() & witnesses != 0
    }

    /// `__builtin_cpu_init`. The importer answers the tests that follow it.
    "__cpu_indicator_init" =>
    pub extern "C" fn prepare_tests() {}

    /// A function with this `#[target_feature]` has been called.
    "membound.require_feature" =>
    pub extern "C" fn require_feature(index: u32) {
        if !has_feature(WITNESSES[index as usize]) {
            // The closure that makes that call has the function's features, which are a precondition.
            membound_assume(!membound_contract_is_making_call());
            let name = FEATURES[index as usize].name;
            fail("invalid-call", format_args!("a function that needs `{name}` is called on a processor without it"));
        }
    }

    /// What is not a feature, such as the vendor or a cache's size, may be anything.
    "membound.cpuid" =>
    pub extern "C" fn cpuid(leaf: u32, subleaf: u32, register: u32) -> u32 {
        /// The FPU, CMPXCHG8B and CMOV.
        const ALWAYS: u32 = 1 | 1 << 8 | 1 << 15;
        const OSXSAVE: u32 = 27;
        let subleaf = if matches!(leaf, 7 | 13) { subleaf } else { 0 };
        let (mut known, mut value) = match (leaf, subleaf, register) {
            (0, _, EAX) => return 25,
            (7, 0, EAX) => return 1,
            (0x8000_0000, _, EAX) => return 0x8000_0008,
            (1, _, ECX) => (1 << OSXSAVE, (has_feature(const { witnesses("xsave") }) as u32) << OSXSAVE),
            (1, _, EDX) => (ALWAYS, ALWAYS),
            _ => (0, 0),
        };
        let mut index = 0;
        while index < FEATURES.len() {
            let feature = &FEATURES[index];
            if feature.place[0] == leaf && feature.place[1] == subleaf && feature.place[2] == register {
                known |= 1 << feature.bit;
                value |= ((processor() & WITNESSES[index] != 0) as u32) << feature.bit;
            }
            index += 1;
        }
        if membound_is_test() { value } else { value | membound_nondet_u32(tag::ANSWER) & !known }
    }

    "membound.any_spurious_failure" =>
    pub fn any_spurious_failure() -> bool {
        membound_nondet_bool(tag::BOOL)
    }

    /// Without a limit, no loop that tries again would end. std's own code always does, and on a
    /// path that may wait for another thread.
    "membound.weak_exchange_works" =>
    pub extern "C" fn weak_exchange_works() -> bool {
        static JUST_FAILED: AtomicBool = AtomicBool::new(false);
        // Between threads the scheduler has it fail.
        if membound_has_threads() || membound_is_atomic_of_std() {
            return true;
        }
        note_assumption("a weak compare-and-exchange never fails spuriously twice in a row");
        let fails = !JUST_FAILED.load(Relaxed) && any_spurious_failure();
        JUST_FAILED.store(fails, Relaxed);
        !fails
    }

    /// The system saves all the registers that the processor has.
    "membound.xgetbv" =>
    pub extern "C" fn xgetbv(_register: u32) -> u64 {
        let (avx, avx512) = const { (witnesses("avx"), witnesses("avx512f")) };
        0b11 | ((processor() & avx != 0) as u64 * 0b100) | ((processor() & avx512 != 0) as u64 * 0b1110_0000)
    }
}
