// membound: --allow uninitialized --termination
#include <membound.h>

static void scan(unsigned unterminated_from) {
    unsigned size = __VERIFIER_nondet_uint();
    __VERIFIER_assume(size > 0 && size < 1 << 30);
    char line[size];
    if (size < unterminated_from) line[size - 1] = 0;
    for (const char *at = line; *at; at++) {}
}

// expect: proved
void last_byte_stops_the_scan(void) { scan(-1); }

// expect: not-proved
void long_line_has_no_end(void) { scan(100000); }
