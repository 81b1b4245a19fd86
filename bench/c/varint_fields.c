// expect: failed arithmetic
// CBMC needs a bound of 13.
#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

extern unsigned char __VERIFIER_nondet_uchar(void);
extern size_t __VERIFIER_nondet_size_t(void);
extern void __VERIFIER_assume(int);

#define MAX_BYTES 12
#define FIELDS 3

/* A borrowed view that is consumed from the front. */
struct cursor {
    const uint8_t *ptr;
    size_t len;
};

enum wire_type { VARINT = 0, FIXED64 = 1, BYTES = 2, FIXED32 = 5 };

static bool read_varint(struct cursor *c, uint64_t *out) {
    uint64_t value = 0;
    for (unsigned n = 0; n <= 10 && c->len > 0; n++) {
        uint8_t byte = *c->ptr++;
        c->len--;
        value |= (uint64_t)(byte & 0x7f) << 7 * n;
        if (byte < 0x80) {
            *out = value;
            return true;
        }
    }
    return false;
}

static bool skip(struct cursor *c, uint64_t n) {
    if (n > c->len)
        return false;
    c->ptr += n;
    c->len -= n;
    return true;
}

static bool skip_field(struct cursor *c) {
    uint64_t key, value;
    if (!read_varint(c, &key))
        return false;
    switch (key & 7) {
    case VARINT:
        return read_varint(c, &value);
    case FIXED64:
        return skip(c, 8);
    case BYTES:
        return read_varint(c, &value) && skip(c, value);
    case FIXED32:
        return skip(c, 4);
    default:
        return false;
    }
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
    struct cursor c = {data, size};
    for (int i = 0; i < FIELDS; i++) {
        size_t left = c.len;
        if (!skip_field(&c)) // fails here
            break;
        assert(c.len + 2 <= left);
    }
    assert(c.ptr + c.len == data + size);
    free(data);
    return 0;
}
