/* A decoder that counts positions, and whose output starts as zeros. */
#include <assert.h>
#include <membound.h>
#include <string.h>

enum { INPUT = 10, OUTPUT = 16 };

/* A byte below 128 is a literal. Any other gives a length, and the next byte a distance. */
static int decode(const unsigned char *in, int len, unsigned char *out, int slack) {
    int from = 0, to = 0;
    while (from < len && to < OUTPUT) {
        int token = in[from++];
        if (token < 128) {
            out[to++] = token;
            continue;
        }
        if (from == len) return -1;
        int length = (token & 15) + 2, distance = in[from++];
        if (distance < length || distance > to || to + length > OUTPUT + slack) return -1;
        memcpy(out + to, out + to - distance, length);
        to += length;
    }
    return to;
}

static void run(int slack) {
    unsigned char input[INPUT], output[OUTPUT] = {0};
    for (int i = 0; i < INPUT; i++) input[i] = __VERIFIER_nondet_uchar();
    assert(decode(input, sizeof input, output, slack) <= OUTPUT + slack);
}

// expect: proved
void stays_in_its_buffers(void) { run(0); }

// expect: failed out-of-bounds
void the_last_match_is_too_long(void) { run(1); } // fails here
