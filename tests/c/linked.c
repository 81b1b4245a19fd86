/* Questions about linked nodes. */
#include <assert.h>
#include <membound.h>

struct node { struct node *left, *right; };
#define LINKS sizeof(struct node), offsetof(struct node, left), offsetof(struct node, right)

// expect: proved
void shared_node_makes_a_dag_and_no_tree(void) {
    struct node leaf = {0}, other = {0}, tree = {&leaf, &other}, dag = {&leaf, &leaf};
    assert(membound_is_tree(&tree, LINKS) && membound_is_dag(&dag, LINKS) && !membound_is_tree(&dag, LINKS));
    assert(membound_is_list(&tree, sizeof tree, 0) && !membound_is_segment(&tree, &other, sizeof tree, 0));
}

// expect: proved
void cycle_makes_neither_a_list_nor_a_dag(void) {
    struct node first = {0}, second = {&first};
    first.left = &second;
    assert(!membound_is_list(&first, sizeof first, 0) && !membound_is_dag(&first, LINKS));
}

// expect: failed assertion
void node_has_ended(void) {
    struct node root = {0};
    {
        struct node gone = {0};
        root.right = &gone;
    }
    assert(membound_is_tree(&root, LINKS)); // fails here
}
