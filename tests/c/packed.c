/* Members of packed structs and unions that look like numbers in a cast of an array. */
#include <membound.h>
#include <stdint.h>

static _Alignas(8) char shared[16];

union __attribute__((packed)) loose_word { uint32_t value; char bytes[4]; };
union word { uint32_t value; char bytes[4]; };
struct __attribute__((packed)) header { char kind; uint32_t lengths[2]; };
typedef uint64_t __attribute__((may_alias)) any_long;

static int below(int end) { return __VERIFIER_nondet_uchar() % end; }

// expect: proved
void member_of_a_packed_union(void) {
    char bytes[12];
    ((union loose_word *)(bytes + below(8)))->value = ((union loose_word *)(shared + 1))->value;
}

// expect: failed misaligned
void member_of_a_plain_union(void) {
    _Alignas(4) char bytes[12];
    ((union word *)(bytes + below(8)))->value = 1; // fails here
}

// expect: failed misaligned
void word_at_any_byte(void) { *(uint32_t *)&shared[below(8)] = 1; } // fails here

// expect: failed misaligned
void number_that_may_alias(void) { *(any_long *)&shared[below(8)] = 1; } // fails here

/* clang 23 gives the same code for the next two. Older ones prove the first up to its last line. */

// expect: inconclusive unsupported
void element_of_a_packed_member_in_a_static(void) {
    ((struct header *)shared)->lengths[0] = 1;
    void without_a_body(void);
    without_a_body();
}

// expect: not-proved
void word_of_a_static(void) { *(uint32_t *)&shared[1] = 1; }
