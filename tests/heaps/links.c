/* Doubly linked lists, rings and trees of any size. A late fault needs 1000 nodes. The labels are model-labelled. */
#include <assert.h>
#include <membound.h>
#include <stddef.h>
#include <stdlib.h>

#define more __VERIFIER_nondet_bool
#define any_int __VERIFIER_nondet_int

struct node { struct node *next, *prev; int value; };

static void remove_zeros(unsigned late) {
    struct node *first = NULL, *last = NULL;
    while (more()) {
        struct node *node = malloc(sizeof *node);
        *node = (struct node){NULL, last, any_int()};
        last = *(last ? &last->next : &first) = node;
    }
    unsigned count = 0;
    for (struct node *at = first, *next; at; at = next) {
        next = at->next;
        if (at->value) continue;
        *(at->prev ? &at->prev->next : &first) = next;
        if (!late || ++count != late) *(next ? &next->prev : &last) = at->prev;
        free(at);
    }
    for (struct node *prev; last; last = prev) prev = last->prev, free(last);
}

// expect: proved
void freed_backwards(void) { remove_zeros(0); }

// expect: not-proved
void late_link_back_goes_stale(void) { remove_zeros(1000); }

struct link { struct link *next, *prev; };
struct job { int id; struct link link; char *name; };

static void run_jobs(int keeps_a_name) {
    struct link ring = {&ring, &ring};
    while (more()) {
        struct job *job = malloc(sizeof *job);
        *job = (struct job){any_int(), {&ring, ring.prev}, calloc(8, 1)};
        ring.prev = ring.prev->next = &job->link;
    }
    while (ring.next != &ring) {
        struct job *job = (struct job *)((char *)ring.next - offsetof(struct job, link));
        ring.next = job->link.next, ring.next->prev = &ring;
        job->name[7] = 1;
        if (!keeps_a_name || job->id != 7) free(job->name);
        free(job);
    }
}

// expect: proved
void intrusive_ring(void) { run_jobs(0); }

// expect: failed leak
void name_of_one_job_is_kept(void) { run_jobs(1); } // fails here

struct tree { int key; struct tree *left, *right, *parent; };

static struct tree *any_tree(int has_parents) {
    struct tree *root = NULL;
    while (more()) {
        struct tree **at = &root, *parent = NULL;
        int key = any_int();
        while (*at) parent = has_parents ? *at : NULL, at = key < (*at)->key ? &(*at)->left : &(*at)->right;
        *at = malloc(sizeof **at);
        **at = (struct tree){key, NULL, NULL, parent};
    }
    return root;
}

static void clear(struct tree *tree) {
    if (tree) clear(tree->left), clear(tree->right), free(tree);
}

// expect: proved
void tree_is_cleared(void) { clear(any_tree(0)); }

static void clear_down_to(struct tree *tree, unsigned depth) {
    if (tree && depth) clear_down_to(tree->left, depth - 1), clear_down_to(tree->right, depth - 1), free(tree);
}

// expect: not-proved
void deep_nodes_are_left(void) { clear_down_to(any_tree(0), 1000); }

// expect: proved
void tree_is_cleared_through_its_parents(void) {
    for (struct tree *at = any_tree(1), *parent; at;) {
        if (at->left || at->right) {
            at = at->left ? at->left : at->right;
            continue;
        }
        if ((parent = at->parent)) *(parent->left == at ? &parent->left : &parent->right) = NULL;
        free(at), at = parent;
    }
}

struct vertex { int mark; struct vertex *left, *right, *older; };

static struct vertex *any_from(struct vertex *at) {
    while (at && more()) at = at->older;
    return at;
}

static struct vertex *any_dag(unsigned *count) {
    struct vertex *newest = NULL;
    for (; more(); ++*count) {
        struct vertex *vertex = malloc(sizeof *vertex);
        *vertex = (struct vertex){0, any_from(newest), any_from(newest), newest};
        newest = vertex;
    }
    return newest;
}

static void mark(struct vertex *at) {
    if (at && !at->mark) at->mark = 1, mark(at->left), mark(at->right);
}

enum slip { NO_SLIP, FREES_SECOND, EXPECTS_NO_MARK };

static void mark_and_free(enum slip slip) {
    unsigned count = 0;
    struct vertex *newest = any_dag(&count), *second = newest ? newest->older : NULL;
    int is_late = slip != NO_SLIP && count >= 1000 && second;
    if (slip == FREES_SECOND && is_late) newest->older = second->older, free(second);
    mark(newest);
    for (struct vertex *older; newest; newest = older) {
        older = newest->older;
        assert(!(slip == EXPECTS_NO_MARK && is_late && !older && newest->mark));
        free(newest);
    }
}

// expect: proved
void dag_is_marked(void) { mark_and_free(NO_SLIP); }

// expect: not-proved
void vertex_of_a_large_dag_is_freed_first(void) { mark_and_free(FREES_SECOND); }

// expect: not-proved
void oldest_of_a_large_dag_is_never_marked(void) { mark_and_free(EXPECTS_NO_MARK); }

// Until a pass has learnt that vertices are shared, it does not get past this.
static int is_far(struct vertex *at) {
    struct vertex *right = at->right, *older = at->older;
    return right && older && older->older && right != older && right != older->older;
}

enum look { AS_POINTERS, AS_BYTES, BY_EXCHANGE };

static void look_at_edges(enum look look) {
    unsigned count = 0;
    struct vertex *at = any_dag(&count), *tag = (struct vertex *)8;
    if (count == 1000 && at && is_far(at) && is_far(at->older) && is_far(at->older->older)) {
        if (look == AS_BYTES) assert(((char *)&at->left)[1] == ((char *)&at->right)[1]);
        if (look == BY_EXCHANGE) __sync_val_compare_and_swap(&at->left, NULL, tag);
        if (at->left == tag) abort();
        exit(0);
    }
    for (struct vertex *older; at; at = older) older = at->older, free(at);
}

// expect: proved
void edges_are_read_as_pointers(void) { look_at_edges(AS_POINTERS); }

// expect: not-proved
void edges_are_read_as_bytes(void) { look_at_edges(AS_BYTES); }

// expect: not-proved
void null_edge_is_exchanged(void) { look_at_edges(BY_EXCHANGE); }

struct keyed { struct keyed *next; char *key; };

static void compare_keys(int are_freed) {
    static char shared;
    struct keyed *head = NULL;
    while (more()) {
        struct keyed *node = malloc(sizeof *node);
        *node = (struct keyed){head, are_freed ? malloc(1) : &shared};
        if (are_freed) free(node->key);
        head = node;
    }
    unsigned count = 0;
    for (struct keyed *next; head; head = next) {
        next = head->next;
        assert(++count != 1000 || !next || head->key == next->key);
        free(head);
    }
}

// expect: proved
void keys_are_one(void) { compare_keys(0); }

// expect: not-proved
void freed_keys_are_not_one(void) { compare_keys(1); }

static unsigned descend(unsigned depth) { return depth ? descend(depth - 1) : 0; }

static int **row_of_one(void) {
    unsigned size = __VERIFIER_nondet_uint();
    __VERIFIER_assume(size > 0);
    int **row = malloc(size * sizeof *row);
    return row[0] = malloc(sizeof **row), row;
}

// expect: proved
void row_outlasts_a_recursion(void) {
    int **row = row_of_one();
    descend(__VERIFIER_nondet_uint());
    free(row[0]), free(row);
}

// expect: not-proved
void block_of_a_row_is_freed_twice(void) {
    int **row = row_of_one(), *only = row[0];
    unsigned depth = __VERIFIER_nondet_uint();
    descend(depth);
    free(row[0]), free(row);
    if (depth > 1000) free(only);
}

static void fill_row(int **row, unsigned done, unsigned size) {
    if (done < size) row[done] = malloc(sizeof **row), fill_row(row, done + 1, size);
}

// expect: not-proved
void row_on_the_stack_is_lost(void) {
    unsigned size = __VERIFIER_nondet_uint();
    __VERIFIER_assume(1000 <= size && size <= 2000);
    fill_row(__builtin_alloca(size * sizeof(int *)), 0, size);
}

static int gets_deep(unsigned depth) {
    return depth == 1000 || (more() && gets_deep(depth + 1));
}

// expect: not-proved
void address_outlasts_a_recursion(void) {
    char block[8];
    size_t guess = __VERIFIER_nondet_size_t();
    if (guess == (size_t)block && gets_deep(0)) assert(guess != (size_t)block);
}
