/* Numbers and structs that are accessed through a cast of an array. */
#include <membound.h>
#include <stdint.h>

static _Alignas(8) char shared[16];

struct __attribute__((packed)) header {
    char kind;
    uint16_t lengths[2];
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

struct record { uint32_t length, kind; };
struct __attribute__((packed)) loose_record { uint32_t length, kind; };

// expect: failed misaligned
void struct_at_any_byte(void) {
    _Alignas(4) char bytes[16];
    ((struct record *)(bytes + below(8)))->kind = 1; // fails here
}

// expect: failed misaligned
void struct_in_a_static(void) { ((struct record *)(shared + 1))->length = 1; } // fails here

// expect: failed misaligned
void struct_in_a_member(void) {
    struct { int64_t id; char kind, bytes[8]; } message, *pointer = &message;
    ((struct record *)pointer->bytes)->length = 1; // fails here
}

// expect: proved
void structs_that_are_aligned_or_packed(void) {
    _Alignas(4) char bytes[16];
    ((struct record *)(bytes + 4 * below(3)))->kind = ((struct record *)(shared + 4))->kind;
    ((struct loose_record *)(bytes + below(8)))->kind = ((struct loose_record *)(shared + 1))->kind;
}

static struct message { int64_t id; char kind, bytes[15]; } messages[3];

// expect: failed misaligned
void word_in_a_static_array_of_structs(void) { *(uint32_t *)(messages[1].bytes + 1) = 1; } // fails here

// expect: proved
void aligned_word_in_a_static_array_of_structs(void) { *(uint32_t *)(messages[1].bytes + 3) = 1; }

// expect: proved
void bit_fields_of_a_packed_struct_ask_for_nothing(void) {
    static struct __attribute__((packed)) { char kind; unsigned low : 12, high : 12; } bits;
    bits.high = bits.low + 1;
}
