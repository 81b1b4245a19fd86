// expect: proved
// CBMC needs a bound of 7.
#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

extern char __VERIFIER_nondet_char(void);
extern size_t __VERIFIER_nondet_size_t(void);
extern void __VERIFIER_assume(int);

#define MAX_LEN 3

/* An immutable string stored behind its length, always terminated. */
struct string {
    size_t len;
    char bytes[];
};

static struct string *string_alloc(size_t len) {
    struct string *s = malloc(sizeof *s + len + 1);
    s->len = len;
    s->bytes[len] = 0;
    return s;
}

static struct string *string_from_c(const char *text) {
    struct string *s = string_alloc(strlen(text));
    memcpy(s->bytes, text, s->len);
    return s;
}

static struct string *string_concat(const struct string *a, const struct string *b) {
    struct string *s = string_alloc(a->len + b->len);
    memcpy(s->bytes, a->bytes, a->len);
    memcpy(s->bytes + a->len, b->bytes, b->len + 1);
    return s;
}

static int string_compare(const struct string *a, const struct string *b) {
    int order = memcmp(a->bytes, b->bytes, a->len < b->len ? a->len : b->len);
    if (order != 0)
        return order < 0 ? -1 : 1;
    return (a->len > b->len) - (a->len < b->len);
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
    char *x = any_string(MAX_LEN), *y = any_string(MAX_LEN);
    struct string *a = string_from_c(x), *b = string_from_c(y);
    struct string *both = string_concat(a, b);
    assert((string_compare(a, b) == 0) == (strcmp(x, y) == 0));
    assert(string_compare(a, both) == (b->len > 0 ? -1 : 0));
    assert(strlen(both->bytes) == both->len);
    free(both);
    free(a);
    free(b);
    free(x);
    free(y);
    return 0;
}
