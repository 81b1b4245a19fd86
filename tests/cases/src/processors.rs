//! A processor may have any extensions, and code that needs one must test for it.

use std::arch::x86_64::*;
use std::hint::black_box;

use membound::any;

#[target_feature(enable = "avx2")]
unsafe fn doubled(lanes: [i32; 8]) -> [i32; 8] {
    unsafe {
        let lanes = _mm256_loadu_si256(lanes.as_ptr().cast());
        std::mem::transmute(_mm256_add_epi32(lanes, lanes))
    }
}

/// expect: failed invalid-call
#[membound::proof]
fn without_a_test() {
    black_box(unsafe { doubled(any()) }); // fails here
}

/// expect: failed invalid-call
#[membound::proof]
fn after_a_weaker_test() {
    if is_x86_feature_detected!("avx") {
        let through_a_pointer = black_box(doubled as unsafe fn(_) -> _);
        black_box(unsafe { through_a_pointer(any()) }); // fails here
    }
}

/// expect: proved
#[membound::proof]
fn after_its_test_or_a_stronger_one() {
    if is_x86_feature_detected!("avx512f") || is_x86_feature_detected!("avx2") {
        black_box(unsafe { doubled(any()) });
    }
}

/// expect: proved
#[membound::proof]
fn after_asking_cpuid() {
    if __cpuid_count(7, 0).ebx & 1 << 5 != 0 {
        assert!(is_x86_feature_detected!("sse4.1"));
        black_box(unsafe { doubled(any()) });
    }
}

/// expect: proved
#[membound::proof]
fn cpuid_through_a_named_register() {
    let features: u64;
    unsafe {
        std::arch::asm!("mov r8, rbx", "cpuid", "xchg r8, rbx", out("r8") features,
            inout("eax") 7 => _, inout("ecx") 0 => _, out("edx") _);
    }
    if features & 1 << 5 != 0 {
        black_box(unsafe { doubled(any()) });
    }
}

/// expect: failed out-of-bounds
#[membound::proof]
fn middle_tier_overreads() {
    let bytes = Box::new([0u8; 12]);
    if !is_x86_feature_detected!("avx2") && is_x86_feature_detected!("ssse3") {
        black_box(unsafe { _mm_loadu_si128(bytes.as_ptr().cast()) }); // fails here
    }
}

/// expect: failed assertion
#[membound::proof]
fn top_tier_is_reached() {
    assert!(!is_x86_feature_detected!("avx512bw")); // fails here
}
