/* A decoder that moves pointers, and copies from its own output eight bytes at a time. */
#include <assert.h>
#include <membound.h>
#include <stdlib.h>
#include <string.h>

enum { INPUT = 9, OUTPUT = 32 };

enum slip { NONE, NO_ROOM_FOR_A_WORD, DISTANCE_ZERO, LATE_OVERRUN };

/* A token has the number of literals in its top two bits, and the length of a match in its lowest
 * three. The literals follow, and then the match's distance. */
static long decode(const unsigned char *in, size_t len, unsigned char *start, enum slip slip) {
    const unsigned char *in_end = in + len;
    unsigned char *out = start, *end = start + OUTPUT;
    while (in < in_end) {
        size_t literals = *in >> 6, length = (*in & 7) + 1;
        in++;
        if (literals >= (size_t)(in_end - in) || literals > (size_t)(end - out)) return -1;
        memcpy(out, in, literals);
        in += literals;
        out += literals;
        size_t distance = *in++, spare = slip == NO_ROOM_FOR_A_WORD ? 6 : 7;
        if (slip == LATE_OVERRUN && in == in_end && out - start == 25) spare = 0;
        if (distance == 0 && slip != DISTANCE_ZERO) return -1;
        if (distance > (size_t)(out - start) || length + spare > (size_t)(end - out)) return -1;
        const unsigned char *match = out - distance;
        if (distance >= 8) {
            for (size_t done = 0; done < length; done += 8) memcpy(out + done, match + done, 8);
        } else if (distance <= 1) {
            memset(out, *match, length);
        } else {
            for (size_t done = 0; done < length; done++) out[done] = match[done];
        }
        out += length;
    }
    return out - start;
}

static long decode_any(unsigned char *output, enum slip slip) {
    unsigned char input[INPUT];
    for (int i = 0; i < INPUT; i++) input[i] = __VERIFIER_nondet_uchar();
    size_t len = __VERIFIER_nondet_uchar();
    __VERIFIER_assume(len <= INPUT);
    return decode(input, len, output, slip);
}

static void run(enum slip slip) {
    unsigned char output[OUTPUT];
    assert(decode_any(output, slip) <= OUTPUT);
}

// expect: proved
void stays_in_its_buffers(void) { run(NONE); }

// expect: failed out-of-bounds
void the_last_word_does_not_fit(void) { run(NO_ROOM_FOR_A_WORD); } // fails here

// expect: failed uninitialized
void a_run_repeats_the_byte_that_is_yet_to_come(void) { run(DISTANCE_ZERO); } // fails here

// expect: failed out-of-bounds
void only_one_pair_of_cursors_overruns(void) { run(LATE_OVERRUN); } // fails here

static volatile unsigned sum;

static void add_one_byte(long beyond) {
    unsigned char output[OUTPUT];
    long written = decode_any(output, NONE);
    if (written > 16 && written < 24) sum = output[written - 1 + beyond] + 1;
}

// expect: proved
void the_last_byte_written_is_initialized(void) { add_one_byte(0); }

// expect: failed uninitialized
void one_a_word_further_is_not(void) { add_one_byte(8); } // fails here
