// expect: proved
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

static int list_erase(struct array_list *l, size_t index, void *removed) {
    if (index >= l->length)
        return -1;
    uint8_t *slot = l->data + index * l->item_size;
    size_t tail = (l->length - index - 1) * l->item_size;
    memcpy(removed, slot, l->item_size);
    if (tail > 0)
        memmove(slot, slot + l->item_size, tail);
    memset(slot + tail, 0, l->item_size);
    l->length--;
    return 0;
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
    uint8_t *removed = malloc(l.item_size);
    size_t index = __VERIFIER_nondet_size_t();
    size_t length = l.length;
    size_t probe = any_size(0, l.bytes - 1);
    uint8_t before = l.data[probe];

    if (list_erase(&l, index, removed) == 0) {
        size_t start = index * l.item_size;
        assert(l.length == length - 1);
        if (probe < start)
            assert(l.data[probe] == before);
        else if (probe < start + l.item_size)
            assert(removed[probe - start] == before);
        else if (probe < length * l.item_size)
            assert(l.data[probe - l.item_size] == before);
    } else {
        assert(index >= length && l.length == length);
    }
    assert(list_is_valid(&l));
    free(removed);
    list_clean_up(&l);
    return 0;
}
