/* Shapes lose track of a pointer, and the pass that unrolls to make that good is cut short. */
#include <membound.h>
#include <string.h>

static unsigned char bytes[1024];
static volatile int found;

static unsigned char any_byte(void) { return __VERIFIER_nondet_uchar(); }

static void fill(int *restrict a, int *restrict b, unsigned long count, unsigned long key) {
    int *p = a;
    for (unsigned long i = 0; i < count; i++) {
        *p = 1;
        if (i == 2 && key * 0x9e3779b97f4a7c15 == 0x123456789) p = b;
    }
}

// expect: not-proved
void the_fourth_iteration_breaks_restrict(void) {
    __VERIFIER_nondet_memory(bytes, sizeof bytes);
    for (unsigned long rounds = __VERIFIER_nondet_ulong(); rounds; rounds--)
        for (int i = 0; i < 5; i++) memmove(bytes + any_byte(), bytes + any_byte(), any_byte());
    if (bytes[any_byte()] == 7) found = 1;
    int cell;
    fill(&cell, &cell, __VERIFIER_nondet_ulong(), __VERIFIER_nondet_ulong());
}
