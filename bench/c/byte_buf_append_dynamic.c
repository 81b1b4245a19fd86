// expect: proved
// CBMC needs a bound of 17.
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

#define MAX_BYTES 16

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

/* `from` may point into `to`: the old block is freed only after the copy. */
static int buf_append_dynamic(struct byte_buf *to, struct cursor from) {
    if (from.len == 0)
        return 0;
    if (to->capacity - to->len >= from.len) {
        memcpy(to->data + to->len, from.ptr, from.len);
    } else {
        if (from.len > SIZE_MAX - to->len)
            return -1;
        size_t need = to->len + from.len;
        size_t capacity = to->capacity * 2 > need ? to->capacity * 2 : need;
        uint8_t *data = malloc(capacity);
        if (to->len > 0)
            memcpy(data, to->data, to->len);
        memcpy(data + to->len, from.ptr, from.len);
        free(to->data);
        to->data = data;
        to->capacity = capacity;
    }
    to->len += from.len;
    return 0;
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

static struct byte_buf any_buf(void) {
    struct byte_buf b;
    b.capacity = any_size(1, MAX_BYTES);
    b.len = any_size(0, b.capacity);
    b.data = any_block();
    return b;
}

int main(void) {
    struct byte_buf to = any_buf(), other = any_buf();
    const struct byte_buf *source = __VERIFIER_nondet_bool() ? &to : &other;
    __VERIFIER_assume(source->len > 0);
    size_t start = any_size(0, source->len - 1);
    struct cursor from = {source->data + start, source->len - start};
    size_t k = any_size(0, from.len - 1);
    uint8_t expected = from.ptr[k];
    size_t len = to.len;

    int rc = buf_append_dynamic(&to, from);
    assert(rc == 0);
    assert(to.len == len + from.len && to.len <= to.capacity);
    assert(to.data[len + k] == expected);
    free(to.data);
    free(other.data);
    return 0;
}
