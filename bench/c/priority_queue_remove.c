// expect: failed assertion
// CBMC needs a bound of 8.
#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

extern unsigned char __VERIFIER_nondet_uchar(void);
extern size_t __VERIFIER_nondet_size_t(void);
extern void __VERIFIER_assume(int);

#define CAPACITY 7

/* A binary min-heap ordered by a caller's function. */
struct entry {
    uint8_t priority;
    uint8_t id;
};

struct heap {
    struct entry *items;
    size_t length, capacity;
    bool (*before)(const struct entry *, const struct entry *);
};

static void heap_swap(struct heap *h, size_t i, size_t j) {
    struct entry tmp = h->items[i];
    h->items[i] = h->items[j];
    h->items[j] = tmp;
}

static void sift_up(struct heap *h, size_t i) {
    while (i > 0 && h->before(&h->items[i], &h->items[(i - 1) / 2])) {
        heap_swap(h, i, (i - 1) / 2);
        i = (i - 1) / 2;
    }
}

static void sift_down(struct heap *h, size_t i) {
    for (size_t child = 2 * i + 1; child < h->length; i = child, child = 2 * i + 1) {
        if (child + 1 < h->length && h->before(&h->items[child + 1], &h->items[child]))
            child++;
        if (!h->before(&h->items[child], &h->items[i]))
            break;
        heap_swap(h, i, child);
    }
}

static bool by_priority(const struct entry *a, const struct entry *b) {
    return a->priority < b->priority;
}

static bool heap_remove(struct heap *h, uint8_t id, struct entry *out) {
    size_t i = 0;
    while (i < h->length && h->items[i].id != id)
        i++;
    if (i == h->length)
        return false;
    *out = h->items[i];
    h->length--;
    if (i < h->length) {
        h->items[i] = h->items[h->length];
        if (i > 0 && h->before(&h->items[i], &h->items[i / 2]))
            sift_up(h, i);
        else
            sift_down(h, i);
    }
    return true;
}

static size_t any_size(size_t low, size_t high) {
    size_t n = __VERIFIER_nondet_size_t();
    __VERIFIER_assume(low <= n && n <= high);
    return n;
}

static struct heap any_heap(void) {
    struct heap h = {malloc(CAPACITY * sizeof(struct entry)), any_size(0, CAPACITY), CAPACITY,
                     by_priority};
    for (size_t i = 0; i < h.length; i++) {
        h.items[i].priority = __VERIFIER_nondet_uchar();
        h.items[i].id = (uint8_t)i;
        if (i > 0)
            __VERIFIER_assume(h.items[(i - 1) / 2].priority <= h.items[i].priority);
    }
    return h;
}

static void check_heap(const struct heap *h) {
    assert(h->length <= h->capacity);
    for (size_t i = 1; i < h->length; i++)
        assert(h->items[(i - 1) / 2].priority <= h->items[i].priority);
}

int main(void) {
    struct heap h = any_heap();
    size_t length = h.length;
    uint8_t id = __VERIFIER_nondet_uchar();
    struct entry e;
    if (heap_remove(&h, id, &e))
        assert(e.id == id && h.length == length - 1);
    else
        assert(id >= length);
    check_heap(&h); // fails here
    free(h.items);
    return 0;
}
