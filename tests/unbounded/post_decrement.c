// membound: --termination
#include <membound.h>
#include <stdlib.h>

static void wipe_front(int excess_from) {
    int size = __VERIFIER_nondet_int(), used = __VERIFIER_nondet_int();
    if (size < 1) size = 1;
    if (used < 1) used = 1;
    if (used > size) return;
    unsigned char *key = malloc(size), *at = key;
    for (size_t n = (size_t)used + (used > excess_from); n--;) *at++ = 0;
    free(key);
}

// expect: proved
void front_is_wiped(void) { wipe_front(__INT_MAX__); }

// expect: not-proved
void one_more_of_a_long_key_is_wiped(void) { wipe_front(100000); }
