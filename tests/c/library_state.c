/* Calls that are wrong because of an earlier one. */
#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static void exit_again(void) { exit(1); } // fails here
static void exit_at_once(void) { _Exit(1); }

// expect: failed precondition
void handler_exits_after_exit(void) {
    atexit(exit_again);
    exit(0); // fails here
}

// expect: failed precondition
void handler_exits_after_return(void) { atexit(exit_again); }

// expect: proved
void handler_exits_at_once(void) {
    atexit(exit_at_once);
    exit(0);
}

// expect: failed precondition
void locked_mutex_is_initialized(void) {
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&mutex);
    pthread_mutex_init(&mutex, NULL); // fails here
}

// expect: proved
void copy_of_a_locked_mutex_is_initialized(void) {
    pthread_mutex_t mutex, copy;
    pthread_mutex_init(&mutex, NULL);
    pthread_mutex_lock(&mutex);
    memcpy(&copy, &mutex, sizeof copy);
    pthread_mutex_init(&copy, NULL);
    pthread_mutex_unlock(&mutex);
    pthread_mutex_destroy(&mutex);
    pthread_mutex_init(&mutex, NULL);
}

// expect: failed use-after-free
void text_of_an_unknown_error_is_kept(void) {
    const char *first = strerror(1000);
    strerror(1001);
    strlen(first); // fails here
}

// expect: proved
void text_of_a_known_error_is_kept(void) {
    char buffer[32];
    const char *known = strerror(2), *unknown = strerror(1000);
    strerror(3);
    strerror_r(1001, buffer, sizeof buffer);
    assert(*known == 'N' && !strcmp(unknown, "Unknown error 1000"));
}
