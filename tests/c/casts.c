/* Numbers that are accessed through a cast of an array. */
#include <membound.h>
#include <stdint.h>

static _Alignas(8) char shared[16];

struct __attribute__((packed)) header {
    char kind;
    uint32_t lengths[2];
};

static int below(int end) { return __VERIFIER_nondet_uchar() % end; }

// expect: failed misaligned
void word_at_any_byte(void) {
    _Alignas(4) char bytes[12];
    *(uint32_t *)(bytes + below(8)) = 1; // fails here
}

// expect: failed misaligned
void word_of_a_static(void) { shared[0] = *(uint32_t *)&shared[1]; } // fails here

// expect: failed misaligned
void words_of_a_member(void) {
    struct { int64_t id; char kind, bytes[8]; } message;
    ((uint32_t *)message.bytes)[below(2)] = 1; // fails here
}

// expect: proved
void word_at_every_fourth_byte(void) {
    _Alignas(4) char bytes[12];
    *(uint32_t *)(bytes + 4 * below(3)) = *(uint32_t *)&shared[4];
}

// expect: proved
void packed_members_ask_for_nothing(void) {
    struct header header;
    header.lengths[below(2)] = ((struct header *)&shared[below(4)])->lengths[1];
}
