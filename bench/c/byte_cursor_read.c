// expect: proved
// CBMC needs a bound of 13.
#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

extern _Bool __VERIFIER_nondet_bool(void);
extern unsigned char __VERIFIER_nondet_uchar(void);
extern size_t __VERIFIER_nondet_size_t(void);
extern void __VERIFIER_assume(int);

#define MAX_BYTES 12
#define READS 4

/* A borrowed view that is consumed from the front. */
struct cursor {
    const uint8_t *ptr;
    size_t len;
};

static bool cursor_read(struct cursor *c, void *out, size_t n) {
    if (n > c->len)
        return false;
    memcpy(out, c->ptr, n);
    c->ptr += n;
    c->len -= n;
    return true;
}

static bool cursor_read_be16(struct cursor *c, uint32_t *value) {
    uint8_t b[2];
    if (!cursor_read(c, b, sizeof b))
        return false;
    *value = (uint32_t)b[0] << 8 | b[1];
    return true;
}

static bool cursor_read_be32(struct cursor *c, uint32_t *value) {
    uint8_t b[4];
    if (!cursor_read(c, b, sizeof b))
        return false;
    *value = (uint32_t)b[0] << 24 | (uint32_t)b[1] << 16 | (uint32_t)b[2] << 8 | b[3];
    return true;
}

/* Reads a length-prefixed field; on failure the cursor does not move. */
static bool cursor_read_field(struct cursor *c, bool wide, struct cursor *field) {
    struct cursor rest = *c;
    uint32_t n;
    if (!(wide ? cursor_read_be32(&rest, &n) : cursor_read_be16(&rest, &n)) || n > rest.len)
        return false;
    field->ptr = rest.ptr;
    field->len = n;
    c->ptr = rest.ptr + n;
    c->len = rest.len - n;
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
    struct cursor c = {data, size};
    for (int i = 0; i < READS; i++) {
        struct cursor field;
        size_t left = c.len;
        if (cursor_read_field(&c, __VERIFIER_nondet_bool(), &field)) {
            assert(field.ptr[-1] == (uint8_t)field.len);
            assert(field.ptr + field.len == c.ptr);
        } else {
            assert(c.len == left);
        }
        assert(c.ptr + c.len == data + size);
    }
    free(data);
    return 0;
}
