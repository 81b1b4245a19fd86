// membound: --termination
/* Lists whose lengths are known, and loops over them that must end. The labels are model-labelled. */
#include <assert.h>
#include <membound.h>
#include <stddef.h>
#include <stdlib.h>

#define more __VERIFIER_nondet_bool
#define any_int __VERIFIER_nondet_int

struct node { int value; struct node *next; };

static struct node *cons(int value, struct node *next) {
    struct node *node = malloc(sizeof *node);
    node->value = value, node->next = next;
    return node;
}

static void dispose(struct node *head) {
    for (struct node *next; head; head = next) next = head->next, free(head);
}

static struct node *list_of(size_t len) {
    struct node *head = NULL;
    for (size_t i = 0; i < len; i++) head = cons(any_int(), head);
    return head;
}

static void free_by_count(size_t extra_from) {
    size_t len = __VERIFIER_nondet_size_t();
    struct node *head = list_of(len);
    for (size_t left = len + (len > extra_from); left > 0; left--) {
        struct node *next = head->next;
        free(head), head = next;
    }
    assert(!head);
}

// expect: proved
void count_is_trusted(void) { free_by_count(-1); }

// expect: not-proved
void count_of_a_long_list_is_too_high(void) { free_by_count(1000); }

static size_t length(const struct node *head) { return head ? 1 + length(head->next) : 0; }

// expect: proved
void measured_by_recursion(void) {
    size_t len = __VERIFIER_nondet_size_t();
    struct node *head = list_of(len);
    assert(length(head) == len);
    dispose(head);
}

// expect: not-proved
void no_list_is_long(void) {
    struct node *head = list_of(__VERIFIER_nondet_size_t());
    assert(length(head) != 1000);
    dispose(head);
}

static void walk(size_t ring_from) {
    size_t len = __VERIFIER_nondet_size_t();
    struct node *head = list_of(len), *last = head;
    while (last && last->next) last = last->next;
    if (len > ring_from) last->next = head;
    for (struct node *at = head; at; at = at->next) {}
    dispose(head);
}

// expect: proved
void walk_ends(void) { walk(-1); }

// expect: not-proved
void long_list_is_a_ring(void) { walk(1000); }

static void take_turns(unsigned step) {
    unsigned mine = __VERIFIER_nondet_uint(), theirs = __VERIFIER_nondet_uint();
    while (mine > 0) {
        unsigned rest = mine - (mine == 1000 ? step : 1);
        mine = theirs, theirs = rest;
    }
}

// expect: proved
void sum_falls(void) { take_turns(1); }

// expect: not-proved
void sum_may_stand_still(void) { take_turns(0); }
