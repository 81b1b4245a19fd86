// What a summary does not know of a value must not switch off the checks that it is an operand of.
#include <membound.h>
#include <stdlib.h>

int result;
char small[4], large[1000], *position;

// expect: not-proved
void sum_of_a_value_set_late(void) {
    int n = __VERIFIER_nondet_int(), last;
    for (int i = 0; i < n; i++) {
        if (i >= 3) result = last + 2000000000;
        if (i >= 2) last = i;
    }
}

// expect: proved
void sum_of_a_value_set_at_once(void) {
    int n = __VERIFIER_nondet_int(), last = 0;
    for (int i = 0; i < n; i++) {
        result = last + 1;
        last = i;
    }
}

// expect: not-proved
void shift_by_a_value_set_late(void) {
    int n = __VERIFIER_nondet_int();
    unsigned by;
    for (int i = 0; i < n; i++) {
        if (i >= 3) result = 1u << by & 1;
        if (i >= 2) by = i >> 20;
    }
}

// expect: not-proved
void offset_of_a_pointer_that_changes_object(void) {
    int n = __VERIFIER_nondet_int();
    char *p = large;
    for (int i = 0; i < n; i++) {
        position = p + 500;
        position = 0;
        p = i == 100000000 ? small : large;
    }
}

// expect: not-proved
void count_in_padded_elements(void) {
    size_t n = __VERIFIER_nondet_size_t();
    __VERIFIER_assume(2 < n && n < (size_t)1 << 40);
    struct { char tag; int count; } *items = malloc(n * sizeof *items);
    items[0].count = 0;
    for (size_t i = 1; i < n; i++) {
        items[i].tag = 0;
        items[i].count = items[i - 1].count + 1;
    }
    free(items);
}
