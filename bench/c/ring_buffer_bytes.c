// expect: proved
// CBMC needs a bound of 4.
#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

extern unsigned char __VERIFIER_nondet_uchar(void);
extern size_t __VERIFIER_nondet_size_t(void);
extern void __VERIFIER_assume(int);

#define MAX_BYTES 3

/* A byte FIFO; a transfer that crosses the end is done in two copies. */
struct ring {
    uint8_t *data;
    size_t capacity, head, used;
};

static size_t min_size(size_t a, size_t b) {
    return a < b ? a : b;
}

static size_t ring_wrap(const struct ring *r, size_t i) {
    return i >= r->capacity ? i - r->capacity : i;
}

static size_t ring_write(struct ring *r, const uint8_t *from, size_t n) {
    n = min_size(n, r->capacity - r->used);
    size_t tail = ring_wrap(r, r->head + r->used);
    size_t first = min_size(n, r->capacity - tail);
    if (first > 0)
        memcpy(r->data + tail, from, first);
    if (n > first)
        memcpy(r->data, from + first, n - first);
    r->used += n;
    return n;
}

static size_t ring_read(struct ring *r, uint8_t *to, size_t n) {
    n = min_size(n, r->used);
    size_t first = min_size(n, r->capacity - r->head);
    if (first > 0)
        memcpy(to, r->data + r->head, first);
    if (n > first)
        memcpy(to + first, r->data, n - first);
    r->head = ring_wrap(r, r->head + n);
    r->used -= n;
    return n;
}

static size_t any_size(size_t low, size_t high) {
    size_t n = __VERIFIER_nondet_size_t();
    __VERIFIER_assume(low <= n && n <= high);
    return n;
}

static uint8_t *any_bytes(size_t size) {
    uint8_t *p = malloc(size);
    for (size_t i = 0; i < size; i++)
        p[i] = __VERIFIER_nondet_uchar();
    return p;
}

int main(void) {
    struct ring r;
    r.capacity = any_size(1, MAX_BYTES);
    r.head = any_size(0, r.capacity - 1);
    r.used = any_size(0, r.capacity);
    r.data = any_bytes(r.capacity);
    size_t size = any_size(1, MAX_BYTES), queued = r.used;
    uint8_t *in = any_bytes(size);
    uint8_t out[MAX_BYTES];

    size_t written = ring_write(&r, in, size);
    size_t got = ring_read(&r, out, sizeof out);
    assert(got == queued + written && r.used == 0 && r.head < r.capacity);
    size_t k = any_size(0, MAX_BYTES);
    if (k < written)
        assert(out[queued + k] == in[k]);
    free(in);
    free(r.data);
    return 0;
}
