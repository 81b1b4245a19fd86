// membound: --target powerpc64-unknown-linux-gnu
#include <membound.h>
#include <stdint.h>

union word { uint32_t whole; uint8_t bytes[4]; };

// expect: proved
void high_byte_comes_first(void) {
    static union word constant = {0x01020304};
    union word drawn = {__VERIFIER_nondet_uint()}, filled;
    __VERIFIER_nondet_memory(&filled, sizeof filled);
    unsigned index = __VERIFIER_nondet_uint() % 4;
    if (constant.bytes[index] != index + 1 || drawn.bytes[0] != drawn.whole >> 24)
        reach_error();
    if (filled.bytes[3] != (uint8_t)filled.whole)
        reach_error();
}

// expect: failed assertion
void low_byte_taken_to_come_first(void) {
    union word word = {__VERIFIER_nondet_uint()};
    if (word.bytes[0] != (uint8_t)word.whole)
        reach_error(); // fails here
}
