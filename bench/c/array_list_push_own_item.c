// expect: failed use-after-free
// CBMC needs a bound of 9.
#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

extern unsigned char __VERIFIER_nondet_uchar(void);
extern size_t __VERIFIER_nondet_size_t(void);
extern void __VERIFIER_assume(int);

#define MAX_ITEMS 4
#define MAX_ITEM_SIZE 2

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

static void list_reserve(struct array_list *l, size_t items) {
    size_t need = items * l->item_size;
    if (need <= l->bytes)
        return;
    size_t bytes = l->bytes * 2 > need ? l->bytes * 2 : need;
    uint8_t *data = malloc(bytes);
    memcpy(data, l->data, l->length * l->item_size);
    free(l->data);
    l->data = data;
    l->bytes = bytes;
}

static void list_push_back(struct array_list *l, const void *item) {
    list_reserve(l, l->length + 1);
    memcpy(l->data + l->length * l->item_size, item, l->item_size);
    l->length++;
}

/* Appends a copy of the item at `index`. */
static int list_duplicate(struct array_list *l, size_t index) {
    if (index >= l->length)
        return -1;
    list_push_back(l, l->data + index * l->item_size);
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
    size_t index = __VERIFIER_nondet_size_t();
    size_t k = any_size(0, l.item_size - 1);

    if (list_duplicate(&l, index) == 0) // fails here
        assert(l.data[(l.length - 1) * l.item_size + k] == l.data[index * l.item_size + k]);
    assert(list_is_valid(&l));
    list_clean_up(&l);
    return 0;
}
