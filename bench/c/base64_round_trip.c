// expect: proved
// CBMC needs a bound of 7.
#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

extern unsigned char __VERIFIER_nondet_uchar(void);
extern size_t __VERIFIER_nondet_size_t(void);
extern void __VERIFIER_assume(int);

#define MAX_BYTES 6

static const char ALPHABET[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

static size_t base64_encode(const uint8_t *in, size_t len, char *out) {
    size_t n = 0;
    for (size_t i = 0; i < len; i += 3) {
        uint32_t group = (uint32_t)in[i] << 16;
        if (i + 1 < len)
            group |= (uint32_t)in[i + 1] << 8;
        if (i + 2 < len)
            group |= in[i + 2];
        out[n++] = ALPHABET[group >> 18];
        out[n++] = ALPHABET[group >> 12 & 63];
        out[n++] = i + 1 < len ? ALPHABET[group >> 6 & 63] : '=';
        out[n++] = i + 2 < len ? ALPHABET[group & 63] : '=';
    }
    return n;
}

static int sextet(char c) {
    if (c >= 'A' && c <= 'Z')
        return c - 'A';
    if (c >= 'a' && c <= 'z')
        return c - 'a' + 26;
    if (c >= '0' && c <= '9')
        return c - '0' + 52;
    return c == '+' ? 62 : c == '/' ? 63 : -1;
}

static bool base64_decode(const char *in, size_t len, uint8_t *out, size_t *out_len) {
    size_t n = 0;
    if (len % 4 != 0)
        return false;
    for (size_t i = 0; i < len; i += 4) {
        int pad = i + 4 == len && in[i + 3] == '=' ? (in[i + 2] == '=' ? 2 : 1) : 0;
        int a = sextet(in[i]), b = sextet(in[i + 1]);
        int c = pad == 2 ? 0 : sextet(in[i + 2]);
        int d = pad >= 1 ? 0 : sextet(in[i + 3]);
        if (a < 0 || b < 0 || c < 0 || d < 0)
            return false;
        out[n++] = (uint8_t)(a << 2 | b >> 4);
        if (pad < 2)
            out[n++] = (uint8_t)(b << 4 | c >> 2);
        if (pad < 1)
            out[n++] = (uint8_t)(c << 6 | d);
    }
    *out_len = n;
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
    size_t len = any_size(1, MAX_BYTES), back_len = 0;
    uint8_t *data = any_bytes(len), *back = malloc(len);
    char *text = malloc((len + 2) / 3 * 4);
    bool ok = base64_decode(text, base64_encode(data, len, text), back, &back_len);
    size_t k = any_size(0, len - 1);
    assert(ok && back_len == len && back[k] == data[k]);
    free(text);
    free(back);
    free(data);
    return 0;
}
