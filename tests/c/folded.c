/* Undefined arithmetic that clang's front end folds or truncates, and some that it only seems to. */
#include <assert.h>
#include <membound.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define GIB (1024 * 1024 * 1024)
#define WORKERS 0

long kept;

// expect: failed arithmetic
void constants_overflow(void) { kept = 4 * GIB; } // fails here

// expect: proved
void constants_are_widened_first(void) { kept = 4L * GIB; }

// expect: failed arithmetic
void const_locals_overflow(void) {
    const int days = 30, day = 24 * 60 * 60 * 1000;
    kept = days * day; // fails here
}

// expect: failed arithmetic
void constant_is_divided_by_zero(void) { kept = 100 / WORKERS; } // fails here

// expect: failed arithmetic
void least_int_is_negated(void) { kept = -INT32_MIN; } // fails here

// expect: failed arithmetic
void constant_float_does_not_fit(void) { kept = (int)1e30; } // fails here

// expect: failed arithmetic
void constant_is_shifted_too_far(void) { kept |= 1u << 40; } // fails here

// expect: failed arithmetic
void wide_count_is_tested_in_part(void) {
    unsigned long count = __VERIFIER_nondet_ulong();
    if ((unsigned)count < 32) kept = 1u << count; // fails here
}

// expect: proved
void wide_count_is_tested_whole(void) {
    unsigned long count = __VERIFIER_nondet_ulong();
    if (count < 32) kept = 1u << count;
}

static char moved_back(size_t least) {
    char window[16] = {0}, *cursor = window + 8;
    size_t used = least + __VERIFIER_nondet_uchar() % 4, keep = 4;
    cursor -= used - keep;
    return *cursor;
}

// expect: failed pointer-arithmetic
void unsigned_distance_wraps(void) { moved_back(3); } // fails here

// expect: proved
void unsigned_distance_is_small(void) { moved_back(4); }

// expect: failed pointer-arithmetic
void unsigned_index_stands_for_minus_one(void) {
    char bytes[2] = {0}, *second = bytes + 1;
    size_t index = __VERIFIER_nondet_bool() ? 0 : SIZE_MAX;
    kept = second[index]; // fails here
}

// expect: proved
void signed_distances_go_both_ways(void) {
    char bytes[4] = {0}, *middle = bytes + 2;
    long step = __VERIFIER_nondet_bool() ? 1 : -1;
    kept = *(middle - step) + middle[step];
    middle--;
}

// expect: proved
void first_set_bit_of_zero(void) {
    int bits = __VERIFIER_nondet_int();
    assert((__builtin_ffs(bits) == 0) == (bits == 0) && __builtin_ffsl(bits) <= 64);
}

// expect: failed arithmetic
void trailing_zeros_of_zero(void) { kept = __builtin_ctz(__VERIFIER_nondet_uint()); } // fails here

#define OWNS(pool, p) ((uintptr_t)(p) - (uintptr_t)(pool) < sizeof(pool))
#define DISTANCE(a, b) ((a) - (b))

static char pool[16];

// expect: proved
void addresses_are_subtracted_in_a_macro(void) {
    char *block = malloc(1);
    if (!OWNS(pool, block)) free(block);
}

// expect: failed pointer-arithmetic
void pointers_are_subtracted_in_a_macro(void) {
    char local[1], *start = local;
    kept = DISTANCE(start, pool); // fails here
}

// expect: failed arithmetic
void array_of_no_elements(void) { char none[__VERIFIER_nondet_uchar() % 2]; } // fails here

// expect: failed null-dereference
void nothing_is_copied_from_null(void) { memcpy(pool, NULL, 0); } // fails here

__attribute__((no_sanitize("shift"))) static int to_top(unsigned char byte) { return byte << 24; }

// expect: failed arithmetic
void shift_where_the_sanitizer_is_turned_off(void) { kept = to_top(200); } // fails here

// expect: proved
void small_shift_where_the_sanitizer_is_turned_off(void) { kept = to_top(100); }
