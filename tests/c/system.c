/* Mappings, mutexes, the start and end of a program, and what has no model. */
#include <assert.h>
#include <membound.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

static char *map(size_t len) {
    return mmap(NULL, len, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

// expect: proved
void mapping_is_whole_zeroed_pages(void) {
    char *start = map(10);
    assert(start[__VERIFIER_nondet_uint() % 4096] == 0 && munmap(start, 10) == 0);
}

// expect: failed out-of-bounds
void access_past_the_last_page(void) { map(10)[4096] = 1; } // fails here

// expect: failed use-after-free
void access_after_munmap(void) {
    char *start = map(10);
    munmap(start, 10);
    *start = 1; // fails here
}

// expect: failed invalid-free
void mapping_given_to_free(void) { free(map(10)); } // fails here

// expect: failed invalid-free
void munmap_of_too_much(void) { munmap(map(10), 8192); } // fails here

// expect: inconclusive unsupported
void munmap_of_a_part(void) { munmap(map(8192), 4096); }

// expect: inconclusive unsupported
void mapping_of_a_file(void) { mmap(NULL, 10, PROT_READ, MAP_PRIVATE, 3, 0); }

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

// expect: proved
void mutex_locked_and_unlocked(void) {
    assert(pthread_mutex_lock(&mutex) == 0 && pthread_mutex_trylock(&mutex) != 0);
    assert(pthread_mutex_unlock(&mutex) == 0 && pthread_mutex_destroy(&mutex) == 0);
}

// expect: failed precondition
void mutex_locked_twice(void) { pthread_mutex_lock(&mutex), pthread_mutex_lock(&mutex); } // fails here

// expect: failed precondition
void mutex_unlocked_without_lock(void) { pthread_mutex_unlock(&mutex); } // fails here

// expect: failed precondition
void mutex_destroyed_while_locked(void) { pthread_mutex_lock(&mutex), pthread_mutex_destroy(&mutex); } // fails here

// expect: failed precondition
void mutex_used_after_destruction(void) { pthread_mutex_destroy(&mutex), pthread_mutex_lock(&mutex); } // fails here

// expect: failed uninitialized
void mutex_never_initialized(void) {
    pthread_mutex_t fresh;
    pthread_mutex_lock(&fresh); // fails here
}

static int calls;
static void count(void) { calls++; }

// expect: proved
void once_runs_once(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, count), pthread_once(&once, count);
    assert(calls == 1);
}

static bool constructed, destructor_fails;
__attribute__((constructor)) static void construct(void) { constructed = true; }
__attribute__((destructor)) static void destruct(void) { assert(!destructor_fails); } // fails here

// expect: proved
void constructor_has_run(void) { assert(constructed); }

// expect: failed assertion
void destructor_is_run(void) { destructor_fails = true; }

static void expect_one_call(void) { assert(calls == 1); }

// expect: proved
void handlers_run_newest_first(void) { atexit(expect_one_call), atexit(count); }

// expect: failed assertion
void exit_runs_handlers(void) { atexit(expect_one_call), exit(0); } // fails here

// expect: proved
void exit_at_once_runs_none(void) { atexit(expect_one_call), _Exit(0); }

// expect: failed panic
void abort_is_a_failure(void) { abort(); } // fails here

// expect: inconclusive unsupported
void function_without_a_model(void) { fopen("a", "r"); }

// expect: inconclusive vacuous
void nothing_is_assumed(void) { __VERIFIER_assume(0); }

// expect: failed assertion
void assumption_hides_no_earlier_failure(void) {
    int value = __VERIFIER_nondet_int();
    if (value == 1)
        reach_error(); // fails here
    __VERIFIER_assume(value != 1);
}
