// expect: failed out-of-bounds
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

#define MAX_INPUT 8
#define MAX_OUTPUT 12

struct decoder {
    const uint8_t *in;
    size_t in_len, in_pos;
    uint8_t *out;
    size_t capacity, out_pos;
};

/* One byte: the distance less one in the high six bits, the length less two in the low two. */
static bool copy_match(struct decoder *d, uint8_t code) {
    size_t distance = (size_t)(code >> 2) + 1, len = (size_t)(code & 3) + 2;
    if (distance > d->out_pos || len > d->capacity - d->out_pos)
        return false;
    if (distance >= 4 && len == 3) {
        /* A whole word is quicker than three bytes; the extra byte is overwritten later. */
        memcpy(d->out + d->out_pos, d->out + (d->out_pos - distance), 4);
    } else {
        for (size_t i = 0; i < len; i++)
            d->out[d->out_pos + i] = d->out[d->out_pos - distance + i];
    }
    d->out_pos += len;
    return true;
}

/* Each flag byte says, lowest bit first, which of the next eight items are matches. */
static bool lzss_decode(struct decoder *d) {
    unsigned flags = 1;
    while (d->in_pos < d->in_len) {
        uint8_t byte = d->in[d->in_pos++];
        if (flags == 1) {
            flags = 0x100u | byte;
            continue;
        }
        if (flags & 1) {
            if (!copy_match(d, byte))
                return false;
        } else {
            if (d->out_pos == d->capacity)
                return false;
            d->out[d->out_pos++] = byte;
        }
        flags >>= 1;
    }
    return true;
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
    struct decoder d = {0};
    d.in_len = any_size(1, MAX_INPUT);
    d.capacity = any_size(1, MAX_OUTPUT);
    uint8_t *in = any_bytes(d.in_len);
    d.in = in;
    d.out = malloc(d.capacity);
    if (lzss_decode(&d)) // fails here
        assert(d.in_pos == d.in_len);
    assert(d.out_pos <= d.capacity);
    free(d.out);
    free(in);
    return 0;
}
