/* Ways of seeing a pointer that a shape has replaced. Each fault needs a million rounds. The labels are model-labelled. */
#include <assert.h>
#include <membound.h>
#include <stdlib.h>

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
