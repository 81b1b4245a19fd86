/* A cast to a type that asks for no alignment. */
#include <membound.h>
#include <stdint.h>

typedef uint32_t __attribute__((aligned(1))) loose_word;

// expect: proved
void loose_word_at_any_byte(void) {
    char bytes[12];
    *(loose_word *)(bytes + __VERIFIER_nondet_uchar() % 8) = 1;
}

// expect: failed misaligned
void short_at_any_byte_of_an_int(void) {
    int number;
    char *bytes = (char *)&number;
    *(uint16_t *)(bytes + __VERIFIER_nondet_bool()) = 1; // fails here
}
