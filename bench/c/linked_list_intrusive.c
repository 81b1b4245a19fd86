// expect: proved
// CBMC needs a bound of 5.
#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

extern _Bool __VERIFIER_nondet_bool(void);

#define STEPS 4

/* A circular doubly linked list whose links are embedded in their owners. */
struct link {
    struct link *next, *prev;
};

struct job {
    int id;
    struct link link;
};

#define JOB_OF(l) ((struct job *)((char *)(l) - offsetof(struct job, link)))

static void list_init(struct link *head) {
    head->next = head->prev = head;
}

static bool list_empty(const struct link *head) {
    return head->next == head;
}

static void link_after(struct link *at, struct link *node) {
    node->prev = at;
    node->next = at->next;
    at->next->prev = node;
    at->next = node;
}

static void link_remove(struct link *node) {
    node->prev->next = node->next;
    node->next->prev = node->prev;
    node->next = node->prev = NULL;
}

static struct job *job_new(int id) {
    struct job *job = malloc(sizeof *job);
    job->id = id;
    return job;
}

static int job_finish(struct link *node) {
    struct job *job = JOB_OF(node);
    int id = job->id;
    link_remove(node);
    free(job);
    return id;
}

int main(void) {
    struct link queue;
    list_init(&queue);
    unsigned live = 0;
    for (int step = 0; step < STEPS; step++) {
        bool front = __VERIFIER_nondet_bool();
        if (list_empty(&queue) || __VERIFIER_nondet_bool()) {
            link_after(front ? &queue : queue.prev, &job_new(step)->link);
            live |= 1u << step;
        } else {
            int id = job_finish(front ? queue.next : queue.prev);
            assert(live & 1u << id);
            live &= ~(1u << id);
        }
    }
    while (!list_empty(&queue)) {
        assert(queue.next->prev == &queue);
        live ^= 1u << job_finish(queue.next);
    }
    assert(live == 0);
    return 0;
}
