// expect: failed out-of-bounds
// CBMC needs a bound of 11.
#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

extern unsigned char __VERIFIER_nondet_uchar(void);
extern size_t __VERIFIER_nondet_size_t(void);
extern void __VERIFIER_assume(int);

#define FRAMES 3
#define MAX_BYTES 32
#define MAX_PAYLOAD 10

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

static void put_u8(struct byte_buf *b, uint8_t value) {
    b->data[b->len++] = value;
}

/* A frame is a tag, a length of one byte (below 8) or two, and the payload. */
static bool buf_write_frame(struct byte_buf *b, uint8_t tag, struct cursor payload) {
    if (payload.len > 0x7fff)
        return false;
    size_t header = payload.len <= 8 ? 2 : 3;
    if (b->capacity - b->len < header + payload.len)
        return false;
    put_u8(b, tag);
    if (payload.len >= 8)
        put_u8(b, (uint8_t)(0x80 | payload.len >> 8));
    put_u8(b, (uint8_t)payload.len);
    if (payload.len > 0)
        memcpy(b->data + b->len, payload.ptr, payload.len);
    b->len += payload.len;
    return true;
}

static size_t any_size(size_t low, size_t high) {
    size_t n = __VERIFIER_nondet_size_t();
    __VERIFIER_assume(low <= n && n <= high);
    return n;
}

int main(void) {
    uint8_t source[MAX_PAYLOAD];
    for (size_t i = 0; i < sizeof source; i++)
        source[i] = __VERIFIER_nondet_uchar();
    size_t capacity = any_size(1, MAX_BYTES);
    struct byte_buf out = {malloc(capacity), 0, capacity};
    for (int i = 0; i < FRAMES; i++) {
        struct cursor payload = {source, any_size(0, sizeof source)};
        uint8_t tag = __VERIFIER_nondet_uchar();
        size_t mark = out.len;
        if (buf_write_frame(&out, tag, payload)) // fails here
            assert(out.data[mark] == tag);
        else
            assert(out.len == mark);
    }
    free(out.data);
    return 0;
}
