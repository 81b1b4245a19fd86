// expect: proved
// CBMC needs a bound of 5.
#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

extern _Bool __VERIFIER_nondet_bool(void);
extern size_t __VERIFIER_nondet_size_t(void);
extern void __VERIFIER_assume(int);

#define STEPS 4
#define MAX_BYTES 64

/* Lends contiguous slices of one block; they come back in the order lent. */
struct ring {
    uint8_t *begin, *end;
    uint8_t *head, *tail;
};

struct slice {
    uint8_t *ptr;
    size_t len;
};

static bool ring_acquire(struct ring *r, size_t n, struct slice *out) {
    uint8_t *at;
    if (r->head == r->tail)
        r->head = r->tail = r->begin;
    if (r->tail > r->head) {
        if (n >= (size_t)(r->tail - r->head))
            return false;
        at = r->head;
    } else if (n <= (size_t)(r->end - r->head)) {
        at = r->head;
    } else if (n < (size_t)(r->tail - r->begin)) {
        at = r->begin;
    } else {
        return false;
    }
    r->head = at + n;
    out->ptr = at;
    out->len = n;
    return true;
}

static void ring_release(struct ring *r, struct slice s) {
    r->tail = s.ptr + s.len;
}

static size_t any_size(size_t low, size_t high) {
    size_t n = __VERIFIER_nondet_size_t();
    __VERIFIER_assume(low <= n && n <= high);
    return n;
}

int main(void) {
    size_t size = any_size(1, MAX_BYTES);
    uint8_t *block = malloc(size);
    struct ring r = {block, block + size, block, block};
    struct slice lent[STEPS];
    size_t first = 0, count = 0;
    for (int step = 0; step < STEPS; step++) {
        struct slice s;
        if (first < count && __VERIFIER_nondet_bool()) {
            s = lent[first];
            assert(s.ptr[0] == first && s.ptr[s.len - 1] == first);
            ring_release(&r, s);
            first++;
        } else if (ring_acquire(&r, any_size(1, MAX_BYTES), &s)) {
            s.ptr[0] = s.ptr[s.len - 1] = (uint8_t)count;
            for (size_t i = first; i < count; i++)
                assert(s.ptr + s.len <= lent[i].ptr || lent[i].ptr + lent[i].len <= s.ptr);
            lent[count++] = s;
        }
    }
    free(block);
    return 0;
}
