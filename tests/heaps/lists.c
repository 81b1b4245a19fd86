/* Singly linked lists of any length. A late fault needs 1000 nodes. The labels are model-labelled. */
#include <assert.h>
#include <membound.h>
#include <pthread.h>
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

static struct node *any_list(void) {
    struct node *head = NULL;
    while (more()) head = cons(any_int(), head);
    return head;
}

static void dispose(struct node *head) {
    for (struct node *next; head; head = next) next = head->next, free(head);
}

static void reverse(long lost) {
    struct node *rest = any_list(), *done = NULL;
    for (unsigned long count = 0; rest; count++) {
        struct node *next = rest->next;
        if (count != lost) rest->next = done, done = rest;
        rest = next;
    }
    dispose(done);
}

// expect: proved
void reversed(void) { reverse(-1); }

// expect: not-proved
void late_node_is_dropped(void) { reverse(1000); }

static void append_to_copy(int frees_original) {
    struct node *head = any_list(), *copy = NULL, **end = &copy;
    for (struct node *at = head; at; at = at->next) *end = cons(at->value, NULL), end = &(*end)->next;
    *end = head;
    dispose(copy);
    if (frees_original) dispose(head);
}

// expect: proved
void copied_and_joined(void) { append_to_copy(0); }

// expect: failed use-after-free|double-free
void joined_and_freed_twice(void) { append_to_copy(1); } // fails here

// expect: proved
void filtered(void) {
    struct node *head = any_list();
    for (struct node **link = &head, *at; (at = *link);) {
        if (at->value < 0) *link = at->next, free(at);
        else link = &at->next;
    }
    dispose(head);
}

// expect: proved
void sorted_by_insertion(void) {
    struct node *rest = any_list(), *sorted = NULL;
    while (rest) {
        struct node *node = rest, **link = &sorted;
        rest = rest->next;
        while (*link && (*link)->value < node->value) link = &(*link)->next;
        node->next = *link, *link = node;
    }
    dispose(sorted);
}

static void use_queue(int forgets_late) {
    struct node *head = NULL, *tail = NULL;
    for (unsigned pops = 0; more();) {
        if (more()) {
            struct node *node = cons(any_int(), NULL);
            tail = *(tail ? &tail->next : &head) = node;
        } else if (head) {
            struct node *gone = head;
            if (!(head = gone->next) && !(forgets_late && pops == 1000)) tail = NULL;
            free(gone), pops++;
        }
    }
    dispose(head);
}

// expect: proved
void queue(void) { use_queue(0); }

// expect: not-proved
void tail_goes_stale_late(void) { use_queue(1); }

static void hold_one_value(unsigned late) {
    struct node *head = NULL;
    for (unsigned count = 0; more(); count++) head = cons(late && count == late ? 8 : 7, head);
    for (struct node *at = head; at; at = at->next) assert(at->value == 7);
    dispose(head);
}

// expect: proved
void value_is_in_every_node(void) { hold_one_value(0); }

// expect: not-proved
void late_node_has_another_value(void) { hold_one_value(1000); }

static void set_values(unsigned late) {
    struct node *head = NULL;
    for (unsigned count = 0; more(); count++) {
        struct node *node = malloc(sizeof *node);
        if (!late || count != late) node->value = any_int();
        node->next = head, head = node;
    }
    for (struct node *at = head; at; at = at->next)
        if (at->value) at->value = 0;
    dispose(head);
}

// expect: proved
void all_values_are_set(void) { set_values(0); }

// expect: not-proved
void late_value_is_not_set(void) { set_values(1000); }

struct row { struct node *cells; struct row *below; };

static void build_table(unsigned late) {
    struct row *top = NULL;
    for (unsigned count = 0; more(); count++) {
        struct row *row = malloc(sizeof *row);
        row->cells = late && count == late ? top->cells : any_list();
        row->below = top, top = row;
    }
    for (struct row *below; top; top = below) below = top->below, dispose(top->cells), free(top);
}

// expect: proved
void list_of_lists(void) { build_table(0); }

// expect: not-proved
void late_rows_share_their_cells(void) { build_table(1000); }

static struct node *kept;

// expect: proved
void kept_in_a_static(void) { kept = any_list(); }

// expect: not-proved
void long_list_is_cut_off(void) {
    unsigned count = 0;
    kept = any_list();
    for (struct node *at = kept; at; at = at->next)
        if (++count == 1000) at->next = NULL;
}

// expect: proved
void any_list_is_a_list(void) {
    struct node *head = any_list();
    assert(membound_is_list(head, sizeof *head, offsetof(struct node, next)));
    dispose(head);
}

static void read_after_a_list(bool is_device) {
    unsigned cell = 0;
    unsigned long count = 0;
    struct node *head = NULL;
    if (is_device) membound_device(&cell, sizeof cell);
    for (; more(); count++) {
        struct node *new = malloc(sizeof *new);
        *new = (struct node){0, head};
        head = new;
    }
    for (struct node *next; head; head = next) next = head->next, free(head);
    assert(count != 1000 || *(volatile unsigned *)&cell == 0);
}

// expect: proved
void memory_keeps_its_value(void) { read_after_a_list(false); }

// expect: not-proved
void a_device_need_not(void) { read_after_a_list(true); }

struct guarded { struct guarded *next; pthread_mutex_t lock; };

// expect: proved
void nodes_whose_mutexes_were_locked(void) {
    struct guarded *head = NULL, *node;
    while (more()) {
        node = malloc(sizeof *node);
        node->next = head, head = node;
        pthread_mutex_init(&node->lock, NULL);
        pthread_mutex_lock(&node->lock);
        pthread_mutex_unlock(&node->lock);
    }
    for (; head; head = node) node = head->next, free(head);
}
