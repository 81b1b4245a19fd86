/* Ways of seeing a pointer that a shape has replaced. Each fault needs a million rounds. The labels are model-labelled. */
#include <assert.h>
#include <membound.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define more __VERIFIER_nondet_bool

struct node { struct node *next; void *owner; };

typedef unsigned __int128 __attribute__((aligned(8), may_alias)) both_words;

static int is_late(void) {
    unsigned rounds = 0;
    // Every run stays long enough to have its nodes folded.
    while (rounds < 100) rounds++;
    while (more()) rounds++;
    return rounds == 1000000;
}

static struct node *push(struct node *next, void *owner) {
    struct node *node = malloc(sizeof *node);
    *node = (struct node){next, owner};
    return node;
}

static void free_all(struct node *head) {
    for (struct node *next; head; head = next) next = head->next, free(head);
}

static both_words bits_of(struct node *node, int is_wide) {
    return is_wide ? *(both_words *)node : (size_t)node->next;
}

static void compare_link(int is_wide) {
    struct node *head = NULL;
    while (more()) head = push(head, NULL);
    if (is_late() && head) {
        both_words before = bits_of(head, is_wide);
        if (head->next) assert(is_wide != (before == bits_of(head, is_wide)));
    }
    free_all(head);
}

// expect: proved
void link_is_read_as_a_word(void) { compare_link(0); }

// expect: not-proved
void link_is_read_in_a_wider_integer(void) { compare_link(1); }

static void compare_owners(int are_freed, int are_two) {
    void *first = malloc(1), *second = malloc(1), *other = are_two ? second : first;
    struct node *head = push(push(push(push(push(NULL, first), first), other), other), NULL);
    is_late();
    if (are_freed) free(first), free(second);
    if (is_late()) assert(head->next->next->owner == head->next->next->next->owner);
    if (!are_freed) free(first), free(second);
    free_all(head);
}

// expect: proved
void nodes_have_one_owner(void) { compare_owners(0, 0); }

// expect: not-proved
void nodes_had_two_owners(void) { compare_owners(1, 1); }

// expect: not-proved
void local_outlives_an_array_of_variable_length(void) {
    int kept = 0, len = 4, *volatile pointer = &kept;
    unsigned rounds = 0;
    {
        int array[len];
        for (array[0] = 1; more();) rounds += array[0];
    }
    if (rounds == 1000000) assert(!membound_is_live(pointer));
}

struct counted { struct counted *next; int key; long seen[256]; };

static void compare_bytes_of_link(int is_hidden) {
    struct counted *head = NULL;
    size_t len = 0;
    for (; more(); len++) {
        struct counted *next = head;
        head = malloc(sizeof *head), head->next = next;
        if (is_hidden) head->key = 0;
    }
    if (len > 1000000 && head && is_hidden) {
        head->seen[__VERIFIER_nondet_uchar()] = 1;
        struct counted *second = head->next;
        const char *kept = (char *)&head->next, *loaded = (char *)&second;
        int are_equal = 1;
        for (size_t at = 0; at < sizeof second; at++) are_equal &= kept[at] == loaded[at];
        assert(!are_equal);
        free(head), head = second;
    }
    for (struct counted *next; head; head = next) next = head->next, free(head);
}

// expect: proved
void nodes_have_nothing_but_a_link_initialized(void) { compare_bytes_of_link(0); }

// expect: not-proved
void link_is_read_by_bytes_after_a_write_at_any_index(void) { compare_bytes_of_link(1); }

static struct { pthread_mutex_t lock; int counts[256]; } totals;

static void initialize_late(pthread_mutex_t *mutex) {
    pthread_mutex_init(&totals.lock, NULL);
    pthread_mutex_lock(&totals.lock);
    totals.counts[__VERIFIER_nondet_uchar()] = 1;
    struct node *head = NULL;
    while (more()) head = push(head, NULL);
    pthread_mutex_t fresh;
    if (is_late()) pthread_mutex_init(mutex ? mutex : memset(&fresh, 0, sizeof fresh), NULL);
    free_all(head);
}

// expect: proved
void another_mutex_is_initialized(void) { initialize_late(NULL); }

// expect: not-proved
void locked_mutex_beside_a_table_is_initialized(void) { initialize_late(&totals.lock); }
