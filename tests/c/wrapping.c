/* What a flag defines is no fault. */
// membound: -- -fwrapv
#include <assert.h>
#include <limits.h>

// expect: proved
void signed_sum_wraps(void) {
    int top = INT_MAX;
    assert(top + 1 == INT_MIN);
}
