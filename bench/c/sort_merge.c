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

#define MAX_ITEMS 6

struct item {
    uint8_t key;
    uint8_t position;
};

static void merge(const struct item *from, struct item *to, size_t low, size_t mid, size_t high) {
    size_t i = low, j = mid;
    for (size_t k = low; k < high; k++) {
        if (i < mid && (j == high || from[i].key <= from[j].key))
            to[k] = from[i++];
        else
            to[k] = from[j++];
    }
}

/* Bottom-up and stable; the passes alternate between the items and a scratch block. */
static void merge_sort(struct item *items, size_t n) {
    struct item *scratch = malloc(MAX_ITEMS * sizeof *scratch);
    struct item *from = items, *to = scratch;
    for (size_t width = 1; width < MAX_ITEMS && width < n; width *= 2) {
        for (size_t low = 0; low < MAX_ITEMS && low < n; low += 2 * width) {
            size_t mid = low + width < n ? low + width : n;
            size_t high = mid + width < n ? mid + width : n;
            merge(from, to, low, mid, high);
        }
        struct item *tmp = from;
        from = to;
        to = tmp;
    }
    if (from != items)
        for (size_t i = 0; i < n; i++)
            items[i] = from[i];
    free(scratch);
}

static size_t any_size(size_t low, size_t high) {
    size_t n = __VERIFIER_nondet_size_t();
    __VERIFIER_assume(low <= n && n <= high);
    return n;
}

int main(void) {
    struct item items[MAX_ITEMS];
    size_t n = any_size(1, MAX_ITEMS);
    for (size_t i = 0; i < n; i++)
        items[i] = (struct item){__VERIFIER_nondet_uchar(), (uint8_t)i};
    merge_sort(items, n);
    for (size_t i = 1; i < n; i++) {
        assert(items[i - 1].key <= items[i].key);
        if (items[i - 1].key == items[i].key)
            assert(items[i - 1].position < items[i].position);
    }
    return 0;
}
