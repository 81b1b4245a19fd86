// expect: proved
// CBMC needs a bound of 19.
#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

extern unsigned char __VERIFIER_nondet_uchar(void);
extern size_t __VERIFIER_nondet_size_t(void);
extern void __VERIFIER_assume(int);

#define MAX_ITEMS 3
#define MAX_ITEM_SIZE 6
#define SLICE 4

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

/* Swaps through a small fixed buffer, so that no allocation is needed. */
static void swap_bytes(uint8_t *a, uint8_t *b, size_t size) {
    uint8_t tmp[SLICE];
    for (; size >= SLICE; size -= SLICE, a += SLICE, b += SLICE) {
        memcpy(tmp, a, SLICE);
        memcpy(a, b, SLICE);
        memcpy(b, tmp, SLICE);
    }
    if (size > 0) {
        memcpy(tmp, a, size);
        memcpy(a, b, size);
        memcpy(b, tmp, size);
    }
}

static int list_swap(struct array_list *l, size_t i, size_t j) {
    if (i >= l->length || j >= l->length)
        return -1;
    if (i != j)
        swap_bytes(l->data + i * l->item_size, l->data + j * l->item_size, l->item_size);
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
    size_t i = any_size(0, MAX_ITEMS), j = any_size(0, MAX_ITEMS);
    size_t k = any_size(0, l.item_size - 1);
    if (i < l.length && j < l.length) {
        uint8_t at_i = l.data[i * l.item_size + k];
        uint8_t at_j = l.data[j * l.item_size + k];
        int rc = list_swap(&l, i, j);
        assert(rc == 0);
        assert(l.data[i * l.item_size + k] == at_j);
        assert(l.data[j * l.item_size + k] == at_i);
    } else {
        int rc = list_swap(&l, i, j);
        assert(rc == -1);
    }
    assert(list_is_valid(&l));
    list_clean_up(&l);
    return 0;
}
