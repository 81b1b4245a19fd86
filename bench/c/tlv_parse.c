// expect: proved
// CBMC needs a bound of 9.
#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

extern unsigned char __VERIFIER_nondet_uchar(void);
extern size_t __VERIFIER_nondet_size_t(void);
extern void __VERIFIER_assume(int);

#define MAX_BYTES 8

struct reader {
    const uint8_t *at, *end;
};

struct record {
    uint32_t tag;
    const uint8_t *value;
    size_t len;
};

/* Little-endian base 128, at most 32 bits. */
static bool read_varint(struct reader *r, uint32_t *out) {
    uint32_t value = 0;
    for (unsigned shift = 0; shift < 32; shift += 7) {
        if (r->at == r->end)
            return false;
        uint8_t byte = *r->at++;
        if (shift == 28 && byte > 0x0f)
            return false;
        value |= (uint32_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            *out = value;
            return true;
        }
    }
    return false;
}

static bool read_record(struct reader *r, struct record *out) {
    uint32_t len;
    if (!read_varint(r, &out->tag) || !read_varint(r, &len))
        return false;
    if (len > (size_t)(r->end - r->at))
        return false;
    out->value = r->at;
    out->len = len;
    r->at += len;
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
    struct reader r = {data, data + size};
    struct record rec;
    size_t records = 0;
    uint8_t name[4];
    while (read_record(&r, &rec)) {
        records++;
        assert(rec.value >= data + 2 && rec.value + rec.len == r.at);
        if (rec.tag == 1 && rec.len > 0 && rec.len <= sizeof name) {
            memcpy(name, rec.value, rec.len);
            assert(name[rec.len - 1] == r.at[-1]);
        }
    }
    assert(2 * records <= size && r.at <= r.end);
    free(data);
    return 0;
}
