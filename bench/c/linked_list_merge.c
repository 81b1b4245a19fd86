// expect: proved
// CBMC needs a bound of 5.
#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

extern _Bool __VERIFIER_nondet_bool(void);
extern unsigned char __VERIFIER_nondet_uchar(void);

#define MAX_NODES 2

struct node {
    struct node *next;
    uint8_t key;
};

static struct node *list_cons(uint8_t key, struct node *next) {
    struct node *n = malloc(sizeof *n);
    n->key = key;
    n->next = next;
    return n;
}

static void list_free(struct node *n) {
    while (n) {
        struct node *next = n->next;
        free(n);
        n = next;
    }
}

static size_t list_count(const struct node *n, uint8_t key) {
    size_t count = 0;
    for (; n; n = n->next)
        count += n->key == key;
    return count;
}

static struct node *list_insert_sorted(struct node *head, uint8_t key) {
    struct node **at = &head;
    while (*at && (*at)->key < key)
        at = &(*at)->next;
    *at = list_cons(key, *at);
    return head;
}

static struct node *list_merge(struct node *a, struct node *b) {
    struct node *head = NULL, **tail = &head;
    while (a && b) {
        if (a->key <= b->key) {
            *tail = a;
            a = a->next;
        } else {
            *tail = b;
            b = b->next;
        }
        tail = &(*tail)->next;
    }
    *tail = a ? a : b;
    return head;
}

static struct node *any_sorted_list(void) {
    struct node *head = NULL;
    for (int i = 0; i < MAX_NODES; i++)
        if (__VERIFIER_nondet_bool())
            head = list_insert_sorted(head, __VERIFIER_nondet_uchar());
    return head;
}

int main(void) {
    struct node *a = any_sorted_list(), *b = any_sorted_list();
    uint8_t key = __VERIFIER_nondet_uchar();
    size_t count = list_count(a, key) + list_count(b, key);
    struct node *merged = list_merge(a, b);
    for (const struct node *n = merged; n && n->next; n = n->next)
        assert(n->key <= n->next->key);
    assert(list_count(merged, key) == count);
    list_free(merged);
    return 0;
}
