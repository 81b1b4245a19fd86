/* Functions that need an extension of the processor. */
#include <assert.h>
#include <cpuid.h>
#include <immintrin.h>

__attribute__((target("avx2"))) static int wide(void) { return _mm_popcnt_u32(5); }
__attribute__((target("gfni"))) static int affine(void) { return 1; }

// expect: failed invalid-call
void called_without_a_test(void) { wide(); } // fails here

// expect: failed invalid-call
void called_after_a_weaker_test(void) {
    if (__builtin_cpu_supports("avx")) wide(); // fails here
}

// expect: proved
void called_after_its_test(void) {
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx2")) assert(wide() == 2);
    if (__builtin_cpu_supports("avx512f")) wide();
    if (__builtin_cpu_supports("gfni")) affine();
}

// expect: proved
void called_after_cpuid(void) {
    unsigned a, b, c, d;
    if (__get_cpuid_count(7, 0, &a, &b, &c, &d) && b & bit_AVX2) wide();
}

__attribute__((target("arch=nehalem"))) static void for_a_model(void) {}

// expect: failed invalid-call
void model_is_used_after_a_weaker_test(void) {
    if (__builtin_cpu_supports("sse4.1")) for_a_model(); // fails here
}

// expect: proved
void model_is_used_after_its_test(void) {
    if (__builtin_cpu_supports("sse4.2")) for_a_model();
}
