/* A loop without side effects must end, unless its condition is a constant. */
#include <membound.h>
#include <stdio.h>

// expect: inconclusive bound-reached
void count_steps_over_its_end(void) {
    unsigned end = __VERIFIER_nondet_uint();
    for (unsigned i = 0; i != end; i += 2) {}
}

// expect: proved
void count_stops_at_its_end(void) {
    unsigned end = __VERIFIER_nondet_uint() / 2;
    for (unsigned i = 0; i < end; i += 2) {}
}

// expect: proved
void endless_loop_prints(void) {
    unsigned end = __VERIFIER_nondet_uint();
    for (unsigned i = 0; i != end; i += 2) putchar('.');
}

// expect: proved
void endless_loop_reads_input(void) {
    while (__VERIFIER_nondet_bool()) {}
}

// expect: proved
void endless_loop_has_a_constant_condition(void) {
    unsigned end = __VERIFIER_nondet_uint();
    for (unsigned i = 0;; i += 2)
        if (i == end) break;
}
