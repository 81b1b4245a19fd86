// expect: proved
// CBMC needs a bound of 5.
#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

extern size_t __VERIFIER_nondet_size_t(void);
extern void __VERIFIER_assume(int);

#define REQUESTS 4
#define CHUNK_BYTES 32
#define MAX_REQUEST 40

/* An arena: a list of chunks, of which the newest is being filled. */
struct chunk {
    struct chunk *older;
    uint8_t *bytes;
    size_t size, used;
};

struct arena {
    struct chunk *top;
};

static void *arena_alloc(struct arena *a, size_t size, size_t align) {
    struct chunk *c = a->top;
    size_t start = c ? (c->used + align - 1) & ~(align - 1) : 0;
    if (!c || start > c->size || size > c->size - start) {
        c = malloc(sizeof *c);
        c->size = size > CHUNK_BYTES ? size : CHUNK_BYTES;
        c->bytes = malloc(c->size);
        c->older = a->top;
        a->top = c;
        start = 0;
    }
    c->used = start + size;
    return c->bytes + start;
}

static void arena_destroy(struct arena *a) {
    while (a->top) {
        struct chunk *c = a->top;
        a->top = c->older;
        free(c->bytes);
        free(c);
    }
}

static size_t any_size(size_t low, size_t high) {
    size_t n = __VERIFIER_nondet_size_t();
    __VERIFIER_assume(low <= n && n <= high);
    return n;
}

int main(void) {
    struct arena a = {NULL};
    uint8_t *blocks[REQUESTS];
    size_t sizes[REQUESTS];
    for (int i = 0; i < REQUESTS; i++) {
        sizes[i] = any_size(1, MAX_REQUEST);
        blocks[i] = arena_alloc(&a, sizes[i], (size_t)1 << any_size(0, 3));
        blocks[i][0] = blocks[i][sizes[i] - 1] = (uint8_t)i;
    }
    for (int i = 0; i < REQUESTS; i++)
        assert(blocks[i][0] == i && blocks[i][sizes[i] - 1] == i);
    arena_destroy(&a);
    return 0;
}
