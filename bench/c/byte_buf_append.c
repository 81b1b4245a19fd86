// expect: proved
// CBMC needs a bound of 7.
#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

extern unsigned char __VERIFIER_nondet_uchar(void);
extern size_t __VERIFIER_nondet_size_t(void);
extern void __VERIFIER_assume(int);

#define MAX_BYTES 6

/* An owned buffer with a fill level. */
struct byte_buf {
    uint8_t *data;
    size_t len;
    size_t capacity;
};

/* A borrowed view that is consumed from the front. */
struct cursor {
    const uint8_t *ptr;
    size_t len;
};

static int buf_append(struct byte_buf *to, struct cursor from) {
    if (to->capacity - to->len < from.len)
        return -1;
    if (from.len > 0)
        memcpy(to->data + to->len, from.ptr, from.len);
    to->len += from.len;
    return 0;
}

/* Appends both parts or neither. */
static int buf_append_pair(struct byte_buf *to, struct cursor a, struct cursor b) {
    size_t mark = to->len;
    if (buf_append(to, a) != 0 || buf_append(to, b) != 0) {
        to->len = mark;
        return -1;
    }
    return 0;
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

static struct byte_buf any_buf(void) {
    struct byte_buf b;
    b.capacity = any_size(1, MAX_BYTES);
    b.len = any_size(0, b.capacity);
    b.data = any_bytes(b.capacity);
    return b;
}

int main(void) {
    struct byte_buf to = any_buf(), from = any_buf();
    size_t cut = any_size(0, from.len);
    struct cursor head = {from.data, cut}, tail = {from.data + cut, from.len - cut};
    size_t len = to.len;
    size_t probe = any_size(0, to.capacity - 1);
    uint8_t before = to.data[probe];

    if (buf_append_pair(&to, head, tail) == 0) {
        assert(to.len == len + from.len);
        if (probe >= len && probe < to.len)
            assert(to.data[probe] == from.data[probe - len]);
    } else {
        assert(to.len == len && len + from.len > to.capacity);
    }
    if (probe < len)
        assert(to.data[probe] == before);
    assert(to.len <= to.capacity);
    free(to.data);
    free(from.data);
    return 0;
}
