/* What membound gives to C and C++. Where SV-COMP has a name, it is used.
 *
 * membound puts this file on the include path and defines __MEMBOUND__.
 */
#ifndef MEMBOUND_H
#define MEMBOUND_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Each call returns every value of its type. */
bool __VERIFIER_nondet_bool(void);
char __VERIFIER_nondet_char(void);
unsigned char __VERIFIER_nondet_uchar(void);
short __VERIFIER_nondet_short(void);
unsigned short __VERIFIER_nondet_ushort(void);
int __VERIFIER_nondet_int(void);
unsigned __VERIFIER_nondet_uint(void);
long __VERIFIER_nondet_long(void);
unsigned long __VERIFIER_nondet_ulong(void);
long long __VERIFIER_nondet_longlong(void);
unsigned long long __VERIFIER_nondet_ulonglong(void);
size_t __VERIFIER_nondet_size_t(void);
float __VERIFIER_nondet_float(void);
double __VERIFIER_nondet_double(void);

/* Gives the bytes arbitrary, initialized values, at the same cost for any size. */
void __VERIFIER_nondet_memory(void *start, size_t size);

/* Drops the runs in which the condition is zero. It never hides an earlier failure. */
void __VERIFIER_assume(int condition);

/* Reaching a call is a failed assertion. */
void reach_error(void);

/* Questions about a pointer. Asking is never a fault. A pointer belongs to the allocation that it
 * was derived from. */

/* Whether the bytes lie in the pointer's live allocation, initialized or not. True of no bytes. */
bool membound_can_read(const void *start, size_t size);
/* The same, and the allocation is not a constant. */
bool membound_can_write(const void *start, size_t size);
/* Whether the pointer has an allocation that is neither freed nor out of scope. */
bool membound_is_live(const void *pointer);
/* Whether both point into one live allocation, or at its end. */
bool membound_same_allocation(const void *first, const void *second);
/* Makes membound_is_modified false for the pointer's whole allocation. */
void membound_reset_modified(const void *pointer);
/* Whether the allocation was written or ended since then. Before the first reset it is true,
 * except of a constant and of a pointer without an allocation. */
bool membound_is_modified(const void *pointer);

/* Declares the bytes to be a device's registers: each volatile read gives a new arbitrary value.
 * `start` may be a bare address. */
void membound_device(const volatile void *start, size_t size);

/* Questions about linked nodes of `size` bytes. A link is a pointer to the start of a node, or null,
 * and is given by its offset. */

#define MEMBOUND_LINK(node, offset) (*(const void *const *)((const char *)(node) + (offset)))

/* Whether the link leads from `from` to `to`, through live nodes. */
static inline bool membound_is_segment(const void *from, const void *to, size_t size, size_t next) {
    /* In a cycle, one that goes at half the pace is caught up with. */
    const void *behind = from;
    bool is_its_turn = false;
    for (; from != to; is_its_turn = !is_its_turn) {
        if (!membound_can_read(from, size)) return false;
        from = MEMBOUND_LINK(from, next);
        if (is_its_turn) behind = MEMBOUND_LINK(behind, next);
        if (from == behind) return false;
    }
    return true;
}

static inline bool membound_is_list(const void *head, size_t size, size_t next) {
    return membound_is_segment(head, NULL, size, next);
}

struct membound_path {
    const void *node;
    const struct membound_path *above;
};

static inline bool membound_is_dag_below(const struct membound_path *above, const void *node, size_t size,
                                         size_t left, size_t right) {
    const struct membound_path path = {node, above};
    if (!node) return true;
    for (; above; above = above->above)
        if (above->node == node) return false;
    return membound_can_read(node, size) &&
           membound_is_dag_below(&path, MEMBOUND_LINK(node, left), size, left, right) &&
           membound_is_dag_below(&path, MEMBOUND_LINK(node, right), size, left, right);
}

/* Whether the two links lead to live nodes only, and from none of them back to itself. */
static inline bool membound_is_dag(const void *root, size_t size, size_t left, size_t right) {
    return membound_is_dag_below(NULL, root, size, left, right);
}

static inline size_t membound_ways_to(const void *node, const void *from, size_t left, size_t right) {
    if (!from || from == node) return from != NULL;
    return membound_ways_to(node, MEMBOUND_LINK(from, left), left, right) +
           membound_ways_to(node, MEMBOUND_LINK(from, right), left, right);
}

static inline bool membound_is_unshared(const void *node, const void *root, size_t left, size_t right) {
    return !node || (membound_ways_to(node, root, left, right) == 1 &&
                     membound_is_unshared(MEMBOUND_LINK(node, left), root, left, right) &&
                     membound_is_unshared(MEMBOUND_LINK(node, right), root, left, right));
}

/* The same, and to each by one way. */
static inline bool membound_is_tree(const void *root, size_t size, size_t left, size_t right) {
    return membound_is_dag(root, size, left, right) && membound_is_unshared(root, root, left, right);
}

#define membound_havoc __VERIFIER_nondet_memory

#ifdef __cplusplus
}
#endif

#endif
