/* A program's own `reach_error` may return. */
#include <assert.h>
#include <membound.h>

static int errors;

void reach_error(void) { errors++; }

static int count_error(void) {
    int input = __VERIFIER_nondet_int();
    if (input == 7) reach_error();
    return input;
}

// expect: proved
void it_is_no_failure(void) {
    int input = count_error();
    assert(errors == (input == 7));
}

// expect: failed assertion
void the_run_goes_on_after_it(void) {
    count_error();
    assert(errors == 0); // fails here
}
