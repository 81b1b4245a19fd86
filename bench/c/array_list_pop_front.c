// expect: failed overlapping-copy
// CBMC needs a bound of 25.
#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

extern unsigned char __VERIFIER_nondet_uchar(void);
extern size_t __VERIFIER_nondet_size_t(void);
extern void __VERIFIER_assume(int);

#define MAX_ITEMS 6
#define MAX_ITEM_SIZE 4

/* A growable array of equally sized items; the item size is chosen at run time. */
struct array_list {
    uint8_t *data;
    size_t bytes;
    size_t length;
    size_t item_size;
};

static bool list_is_valid(const struct array_list *l) {
    return l->data != NULL && l->item_size > 0 && l->length * l->item_size <= l->bytes;
}

static void list_clean_up(struct array_list *l) {
    free(l->data);
    memset(l, 0, sizeof *l);
}

static void list_pop_front_n(struct array_list *l, size_t n) {
    if (n >= l->length) {
        l->length = 0;
        return;
    }
    if (n == 0)
        return;
    size_t dropped = n * l->item_size;
    size_t kept = (l->length - n) * l->item_size;
    /* Short tails take the cheaper copy. */
    if (kept <= dropped + 1)
        memcpy(l->data, l->data + dropped, kept);
    else
        memmove(l->data, l->data + dropped, kept);
    l->length -= n;
}

static const uint8_t *list_at(const struct array_list *l, size_t index) {
    return index < l->length ? l->data + index * l->item_size : NULL;
}

static size_t any_size(size_t low, size_t high) {
    size_t n = __VERIFIER_nondet_size_t();
    __VERIFIER_assume(low <= n && n <= high);
    return n;
}

/* A block of the largest size; how much of it is in use is symbolic. */
static uint8_t *any_block(void) {
    uint8_t *p = malloc(MAX_ITEMS * MAX_ITEM_SIZE);
    for (size_t i = 0; i < MAX_ITEMS * MAX_ITEM_SIZE; i++)
        p[i] = __VERIFIER_nondet_uchar();
    return p;
}

static struct array_list any_list(void) {
    struct array_list l;
    size_t capacity = any_size(1, MAX_ITEMS);
    l.item_size = any_size(1, MAX_ITEM_SIZE);
    l.length = any_size(0, capacity);
    l.bytes = capacity * l.item_size;
    l.data = any_block();
    return l;
}

int main(void) {
    struct array_list l = any_list();
    size_t n = __VERIFIER_nondet_size_t();
    size_t k = any_size(0, l.item_size - 1);
    const uint8_t *next = list_at(&l, n);
    bool some_left = next != NULL;
    uint8_t expected = some_left ? next[k] : 0;

    list_pop_front_n(&l, n); // fails here
    const uint8_t *front = list_at(&l, 0);
    assert((front != NULL) == some_left);
    if (front)
        assert(front[k] == expected);
    assert(list_is_valid(&l));
    list_clean_up(&l);
    return 0;
}
