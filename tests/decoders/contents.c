/* Copies within a buffer whose bytes turn out to matter, so that forgetting them must be undone. */
#include <assert.h>
#include <membound.h>
#include <string.h>

enum { SIZE = 12, COPIES = 3 };

static void shuffle(unsigned char *bytes) {
    for (int i = 0; i < COPIES; i++) {
        unsigned to = __VERIFIER_nondet_uchar(), from = __VERIFIER_nondet_uchar();
        unsigned len = __VERIFIER_nondet_uchar();
        if (from + len <= to && to + len <= SIZE) memcpy(bytes + to, bytes + from, len);
    }
}

static unsigned char last_byte(void) {
    unsigned char bytes[SIZE];
    for (int i = 0; i < SIZE; i++) bytes[i] = i;
    shuffle(bytes);
    return bytes[SIZE - 1];
}

// expect: proved
void no_new_byte_appears(void) { assert(last_byte() < SIZE); }

// expect: failed assertion
void the_first_byte_can_reach_the_end(void) { assert(last_byte() != 0); } // fails here

static const int table[SIZE];
static volatile int found;

// expect: proved
void each_byte_is_an_index(void) { found = table[last_byte()]; }

// expect: failed out-of-bounds
void the_next_index_is_not(void) { found = table[last_byte() + 1]; } // fails here
