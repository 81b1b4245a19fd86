#include <membound.h>
#include <pthread.h>

static void lock_in_rounds(int keeps_one_locked) {
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    unsigned long rounds = __VERIFIER_nondet_ulong();
    for (unsigned long round = 0; round < rounds; round++) {
        pthread_mutex_init(&mutex, NULL);
        pthread_mutex_lock(&mutex);
        if (!keeps_one_locked || round != 5000000) pthread_mutex_unlock(&mutex);
    }
}

// expect: proved
void unlocked_in_every_round(void) { lock_in_rounds(0); }

// expect: not-proved
void initialized_while_locked_in_a_late_round(void) { lock_in_rounds(1); }
