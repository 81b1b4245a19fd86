// expect: failed out-of-bounds
// CBMC needs a bound of 5.
#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

extern char __VERIFIER_nondet_char(void);
extern size_t __VERIFIER_nondet_size_t(void);
extern void __VERIFIER_assume(int);

#define MAX_LEN 4

static size_t escaped_size(const char *s) {
    size_t size = 1;
    for (; *s; s++) {
        unsigned char c = (unsigned char)*s;
        if (c == '"' || c == '\\' || c == '\n')
            size += 2;
        else if (c < 0x20 || c > 0x7f)
            size += 4;
        else
            size += 1;
    }
    return size;
}

/* Returns a new string fit to stand between double quotes. */
static char *string_escape(const char *s, size_t *len) {
    static const char hex[] = "0123456789abcdef";
    char *out = malloc(escaped_size(s));
    size_t n = 0;
    for (; *s; s++) {
        unsigned char c = (unsigned char)*s;
        if (c == '"' || c == '\\' || c == '\n') {
            out[n++] = '\\';
            out[n++] = c == '\n' ? 'n' : *s;
        } else if (c < 0x20 || c >= 0x7f) {
            out[n++] = '\\';
            out[n++] = 'x';
            out[n++] = hex[c >> 4];
            out[n++] = hex[c & 15];
        } else {
            out[n++] = *s;
        }
    }
    out[n] = 0;
    *len = n;
    return out;
}

static size_t any_size(size_t low, size_t high) {
    size_t n = __VERIFIER_nondet_size_t();
    __VERIFIER_assume(low <= n && n <= high);
    return n;
}

static char *any_string(size_t max_len) {
    size_t len = any_size(0, max_len);
    char *s = malloc(len + 1);
    for (size_t i = 0; i < len; i++) {
        s[i] = __VERIFIER_nondet_char();
        __VERIFIER_assume(s[i] != 0);
    }
    s[len] = 0;
    return s;
}

int main(void) {
    char *s = any_string(MAX_LEN);
    size_t len;
    char *escaped = string_escape(s, &len); // fails here
    size_t k = any_size(0, len);
    assert(k == len ? escaped[k] == 0 : escaped[k] >= 0x20);
    assert(len >= strlen(s));
    free(escaped);
    free(s);
    return 0;
}
