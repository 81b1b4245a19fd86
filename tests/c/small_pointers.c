// membound: --target i686-unknown-linux-gnu
#include <membound.h>
#include <stdint.h>

// expect: proved
void pointers_have_four_bytes(void) {
    struct { char *first, *second; } pair;
    char byte;
    pair.second = &byte;
    if ((char *)&pair.second - (char *)&pair != 4 || (uint64_t)(uintptr_t)pair.second >> 32)
        reach_error();
}

// expect: failed out-of-bounds|pointer-arithmetic
void length_check_wraps_at_32_bits(void) {
    char bytes[8];
    size_t start = __VERIFIER_nondet_uint();
    if (start + 4 <= sizeof bytes)
        bytes[start] = 0; // fails here
}
