// expect: proved
// CBMC needs a bound of 3.
#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

extern size_t __VERIFIER_nondet_size_t(void);
extern void __VERIFIER_assume(int);

#define STEPS 2
#define UNITS 4

/* First fit over an address-ordered free list, with splitting and coalescing. */
struct block {
    struct block *next;
    size_t units;
};

struct pool {
    struct block *free;
};

static struct block *pool_take(struct pool *p, size_t units) {
    for (struct block **at = &p->free; *at; at = &(*at)->next) {
        struct block *b = *at;
        if (b->units < units)
            continue;
        if (b->units == units) {
            *at = b->next;
        } else {
            b->units -= units;
            b += b->units;
            b->units = units;
        }
        return b;
    }
    return NULL;
}

static void pool_give(struct pool *p, struct block *b) {
    struct block *prev = NULL, *next = p->free;
    while (next && next < b) {
        prev = next;
        next = next->next;
    }
    b->next = next;
    if (next && b + b->units == next) {
        b->units += next->units;
        b->next = next->next;
    }
    if (!prev) {
        p->free = b;
    } else if (prev + prev->units == b) {
        prev->units += b->units;
        prev->next = b->next;
    } else {
        prev->next = b;
    }
}

static size_t any_size(size_t low, size_t high) {
    size_t n = __VERIFIER_nondet_size_t();
    __VERIFIER_assume(low <= n && n <= high);
    return n;
}

int main(void) {
    struct block memory[UNITS];
    memory[0] = (struct block){NULL, UNITS};
    struct pool p = {memory};
    struct block *held[2] = {NULL, NULL};
    for (int step = 0; step < STEPS; step++) {
        size_t i = any_size(0, 1);
        if (held[i]) {
            pool_give(&p, held[i]);
            held[i] = NULL;
        } else {
            held[i] = pool_take(&p, any_size(1, UNITS));
        }
        if (held[0] && held[1])
            assert(held[0] + held[0]->units <= held[1] || held[1] + held[1]->units <= held[0]);
    }
    if (held[0])
        pool_give(&p, held[0]);
    if (held[1])
        pool_give(&p, held[1]);
    assert(p.free == memory && p.free->units == UNITS && p.free->next == NULL);
    return 0;
}
