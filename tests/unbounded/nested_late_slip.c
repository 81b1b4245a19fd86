// expect: not-proved
// membound: --termination
// The inner loop is one ahead in a single, late round.
#include <membound.h>
#include <stdlib.h>

int main(void) {
    size_t n = __VERIFIER_nondet_size_t();
    __VERIFIER_assume(1 <= n && n <= (size_t)1 << 32);
    unsigned char *bytes = calloc(n, 1);
    for (size_t end = 0; end < n; end++)
        for (size_t at = 0; at <= end; at++)
            bytes[at + (at == 1 << 30)] ^= 1;
    free(bytes);
}
