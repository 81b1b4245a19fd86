// expect: proved
// CBMC needs a bound of 5.
#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

extern unsigned char __VERIFIER_nondet_uchar(void);
extern size_t __VERIFIER_nondet_size_t(void);
extern void __VERIFIER_assume(int);

#define MAX_INPUT 4
#define MAX_OUTPUT 4

/* A token below 0x80 is followed by token + 1 literal bytes. Any other token is a match of (token &
 * 0x7f) + 2 bytes and is followed by its distance less one. Returns the size of the output, or -1.
 */
static long lz_decompress(const uint8_t *in, size_t in_len, uint8_t *out, size_t capacity) {
    const uint8_t *ip = in, *in_end = in + in_len;
    uint8_t *op = out, *out_end = out + capacity;
    while (ip < in_end) {
        uint8_t token = *ip++;
        if (token < 0x80) {
            size_t n = (size_t)token + 1;
            if (n > (size_t)(in_end - ip) || n > (size_t)(out_end - op))
                return -1;
            memcpy(op, ip, n);
            ip += n;
            op += n;
            continue;
        }
        if (ip == in_end)
            return -1;
        size_t n = (size_t)(token & 0x7f) + 2;
        size_t distance = (size_t)*ip++ + 1;
        if (distance > (size_t)(op - out) || n > (size_t)(out_end - op))
            return -1;
        const uint8_t *match = op - distance;
        while (n-- > 0)
            *op++ = *match++;
    }
    return op - out;
}

static size_t any_size(size_t low, size_t high) {
    size_t n = __VERIFIER_nondet_size_t();
    __VERIFIER_assume(low <= n && n <= high);
    return n;
}

/* A block of the largest size; how much of it is in use is symbolic. */
static uint8_t *any_block(void) {
    uint8_t *p = malloc(MAX_INPUT);
    for (size_t i = 0; i < MAX_INPUT; i++)
        p[i] = __VERIFIER_nondet_uchar();
    return p;
}

int main(void) {
    size_t in_len = any_size(1, MAX_INPUT), capacity = any_size(1, MAX_OUTPUT);
    uint8_t *in = any_block(), *out = malloc(capacity);
    long n = lz_decompress(in, in_len, out, capacity);
    assert(n == -1 || (n > 0 && (size_t)n <= capacity));
    if (n > 0)
        assert(out[0] == in[1]);
    free(in);
    free(out);
    return 0;
}
