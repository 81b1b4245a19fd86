/* A search of a constant table, whose results are worked out once. */
#include <assert.h>
#include <membound.h>

#define FOUR(at) (at) * (at), (at + 1) * (at + 1), (at + 2) * (at + 2), (at + 3) * (at + 3)
#define SIXTEEN(at) FOUR(at), FOUR(at + 4), FOUR(at + 8), FOUR(at + 12)

static const unsigned squares[64] = {SIXTEEN(1), SIXTEEN(17), SIXTEEN(33), SIXTEEN(49)};

static int root(unsigned number) {
    int found = 0;
    while (squares[found] <= number)
        found++;
    return found;
}

// expect: proved
void root_within_the_table(void) {
    unsigned number = __VERIFIER_nondet_uint();
    __VERIFIER_assume(number < 64 * 64);
    unsigned found = root(number);
    assert(found * found <= number && number < (found + 1) * (found + 1));
}

// expect: failed out-of-bounds
void root_past_the_table(void) {
    unsigned number = __VERIFIER_nondet_uint();
    __VERIFIER_assume(number <= 64 * 64);
    root(number); // fails here
}
