/* The flags of -ffast-math. */
// membound: -- -ffast-math
#include <assert.h>
#include <membound.h>

static int is_nan(float x) { return x != x; }

// expect: failed arithmetic
int test_for_nan(void) {
    union { unsigned bits; float value; } any = {__VERIFIER_nondet_uint()};
    return is_nan(any.value); // fails here
}

// expect: proved
int test_of_a_number(void) { return is_nan(__VERIFIER_nondet_uchar()); }

// expect: inconclusive unsupported
void sum_may_be_regrouped(void) {
    float one = 1, large = 16777216;
    assert(one + large - large == 0);
}
