// expect: failed leak
// CBMC needs a bound of 8.
#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

extern unsigned char __VERIFIER_nondet_uchar(void);

#define KEYS 2

struct node {
    struct node *left, *right;
    uint8_t key;
};

static struct node **tree_slot(struct node **at, uint8_t key) {
    while (*at && (*at)->key != key)
        at = key < (*at)->key ? &(*at)->left : &(*at)->right;
    return at;
}

static bool tree_insert(struct node **root, uint8_t key) {
    struct node **at = tree_slot(root, key);
    if (*at)
        return false;
    struct node *n = malloc(sizeof *n);
    n->left = n->right = NULL;
    n->key = key;
    *at = n;
    return true;
}

/* Frees the nodes in key order without recursion, by rotating left children up. */
static size_t tree_destroy(struct node *n) {
    size_t count = 0;
    int last = -1;
    while (n) {
        struct node *next = n->left;
        if (next) {
            n->left = next->right;
            next->right = n;
        } else {
            assert(n->key > last);
            last = n->key;
            next = n->right;
            free(n);
            count++;
        }
        n = next;
    }
    return count;
}

static bool tree_remove(struct node **root, uint8_t key) {
    struct node **at = tree_slot(root, key), *n = *at;
    if (!n)
        return false;
    if (!n->left || !n->right) {
        *at = n->left ? n->left : n->right;
        free(n);
        return true;
    }
    struct node **least = &n->right;
    while ((*least)->left)
        least = &(*least)->left;
    struct node *successor = *least;
    n->key = successor->key;
    *least = successor->left;
    free(successor);
    return true;
}

int main(void) {
    struct node *root = NULL;
    tree_insert(&root, 64);
    tree_insert(&root, 32);
    for (int i = 0; i < KEYS; i++)
        tree_insert(&root, __VERIFIER_nondet_uchar()); // fails here
    uint8_t key = __VERIFIER_nondet_uchar();
    tree_remove(&root, key);
    assert(*tree_slot(&root, key) == NULL);
    tree_destroy(root);
    return 0;
}
