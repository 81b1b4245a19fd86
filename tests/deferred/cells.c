/* Cells that are merged long before they are read. */
#include <assert.h>
#include <membound.h>
#include <pthread.h>
#include <stdatomic.h>

static int first, second, *chosen;
static atomic_int flag;

static void *set_flag(void *unused) {
    flag = 1;
    return unused;
}

static void clear(int *restrict p) { *p = 0; }

static void make_many_tags(void) {
    int local;
    for (int i = 0; i < 200; i++) clear(&local);
}

/* The pointer is first read on one schedule, and again after the scheduler has gone back. */
static void write_to_either(int *restrict a, int *restrict b) {
    if (__VERIFIER_nondet_bool()) chosen = a; else chosen = b;
    pthread_t thread;
    pthread_create(&thread, 0, set_flag, 0);
    int seen = flag;
    pthread_join(thread, 0);
    make_many_tags();
    *chosen = seen;
    make_many_tags();
}

// expect: proved
void a_pointer_is_read_on_each_schedule(void) { write_to_either(&first, &second); }

// expect: failed assertion
void one_schedule_writes_through_it(void) {
    write_to_either(&first, &second);
    assert(second == 0); // fails here
}

static int last_parity(void) {
    for (int i = 0; i < 25000; i++)
        if (__VERIFIER_nondet_bool()) first = i & 1;
    return first;
}

// expect: proved
void a_long_chain_is_merged(void) { assert(last_parity() < 2); }

// expect: failed assertion
void a_long_chain_keeps_both_values(void) { assert(last_parity() < 1); } // fails here
