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

#define MAX_BYTES 4

/* Decodes one scalar value. Returns the bytes used, or 0 if they are not UTF-8. */
static size_t utf8_decode(const uint8_t *s, size_t len, uint32_t *out) {
    static const uint32_t SMALLEST[] = {0, 0, 0x80, 0x800, 0x10000};
    if (s[0] < 0x80) {
        *out = s[0];
        return 1;
    }
    size_t n = s[0] < 0xc0 ? 0 : s[0] < 0xe0 ? 2 : s[0] < 0xf0 ? 3 : s[0] < 0xf8 ? 4 : 0;
    if (n == 0 || n > len)
        return 0;
    uint32_t c = s[0] & 0x7fu >> n;
    for (size_t i = 1; i < n; i++) {
        if ((s[i] & 0xc0) != 0x80)
            return 0;
        c = c << 6 | (s[i] & 0x3f);
    }
    if (c < SMALLEST[n] || c > 0x10ffff || (c >= 0xd800 && c <= 0xdfff))
        return 0;
    *out = c;
    return n;
}

static size_t utf8_encode(uint32_t c, uint8_t out[4]) {
    static const uint8_t LEAD[] = {0, 0, 0xc0, 0xe0, 0xf0};
    size_t n = c < 0x80 ? 1 : c < 0x800 ? 2 : c < 0x10000 ? 3 : 4;
    for (size_t i = n - 1; i > 0; i--) {
        out[i] = 0x80 | (c & 0x3f);
        c >>= 6;
    }
    out[0] = (uint8_t)(LEAD[n] | c);
    return n;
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
    size_t len = any_size(1, MAX_BYTES), at = 0;
    uint8_t *text = any_bytes(len);
    while (at < len) {
        uint32_t c;
        uint8_t again[4];
        size_t n = utf8_decode(text + at, len - at, &c);
        if (n == 0)
            break;
        size_t m = utf8_encode(c, again);
        assert(m == n && memcmp(again, text + at, n) == 0);
        at += n;
    }
    assert(at <= len);
    free(text);
    return 0;
}
