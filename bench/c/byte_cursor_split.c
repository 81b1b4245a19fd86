// expect: proved
// CBMC needs a bound of 6.
#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

extern unsigned char __VERIFIER_nondet_uchar(void);
extern size_t __VERIFIER_nondet_size_t(void);
extern void __VERIFIER_assume(int);

#define MAX_BYTES 4

/* A borrowed view that is consumed from the front. */
struct cursor {
    const uint8_t *ptr;
    size_t len;
};

struct splitter {
    struct cursor rest;
    uint8_t separator;
    bool done;
};

static size_t cursor_find(struct cursor c, uint8_t byte) {
    size_t i = 0;
    while (i < c.len && c.ptr[i] != byte)
        i++;
    return i;
}

/* Yields every field, the empty ones too: n separators give n + 1 fields. */
static bool split_next(struct splitter *s, struct cursor *field) {
    if (s->done)
        return false;
    size_t at = cursor_find(s->rest, s->separator);
    field->ptr = s->rest.ptr;
    field->len = at;
    if (at == s->rest.len) {
        s->done = true;
    } else {
        s->rest.ptr += at + 1;
        s->rest.len -= at + 1;
    }
    return true;
}

static size_t any_size(size_t low, size_t high) {
    size_t n = __VERIFIER_nondet_size_t();
    __VERIFIER_assume(low <= n && n <= high);
    return n;
}

/* A block of the largest size; how much of it is in use is symbolic. */
static uint8_t *any_block(void) {
    uint8_t *p = malloc(MAX_BYTES);
    for (size_t i = 0; i < MAX_BYTES; i++)
        p[i] = __VERIFIER_nondet_uchar();
    return p;
}

int main(void) {
    size_t size = any_size(1, MAX_BYTES);
    uint8_t *data = any_block();
    struct splitter s = {{data, size}, __VERIFIER_nondet_uchar(), false};
    size_t separators = 0;
    for (size_t i = 0; i < size; i++)
        separators += data[i] == s.separator;

    struct cursor field;
    size_t fields = 0, bytes = 0;
    size_t probe = any_size(0, MAX_BYTES);
    while (split_next(&s, &field)) {
        if (probe < field.len)
            assert(field.ptr[probe] != s.separator);
        fields++;
        bytes += field.len;
    }
    assert(fields == separators + 1);
    assert(bytes + separators == size);
    free(data);
    return 0;
}
