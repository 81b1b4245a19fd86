// expect: failed use-after-free
// CBMC needs a bound of 10.
#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

extern _Bool __VERIFIER_nondet_bool(void);
extern unsigned char __VERIFIER_nondet_uchar(void);

#define STEPS 9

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

/* A FIFO queue with a tail pointer. */
struct queue {
    struct node *head, *tail;
};

static void queue_push(struct queue *q, uint8_t key) {
    struct node *n = list_cons(key, NULL);
    if (q->head)
        q->tail->next = n;
    else
        q->head = n;
    q->tail = n;
}

/* Removes the oldest node with this key. */
static bool queue_cancel(struct queue *q, uint8_t key) {
    struct node *prev = NULL;
    for (struct node *n = q->head; n; prev = n, n = n->next) {
        if (n->key != key)
            continue;
        if (prev)
            prev->next = n->next;
        else
            q->head = n->next;
        if (!q->head)
            q->tail = prev;
        free(n);
        return true;
    }
    return false;
}

int main(void) {
    struct queue q = {NULL, NULL};
    uint8_t watched = __VERIFIER_nondet_uchar();
    size_t count = 0;
    for (int step = 0; step < STEPS; step++) {
        uint8_t key = __VERIFIER_nondet_uchar();
        if (__VERIFIER_nondet_bool()) {
            queue_push(&q, key); // fails here
            count += key == watched;
        } else if (queue_cancel(&q, key)) {
            count -= key == watched;
        }
    }
    assert(list_count(q.head, watched) == count);
    list_free(q.head);
    return 0;
}
