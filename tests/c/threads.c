/* POSIX and C11 threads. The labels are model-labelled. */
#include <assert.h>
#include <errno.h>
#include <membound.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <threads.h>

static int count;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER, other_lock = PTHREAD_MUTEX_INITIALIZER;

static void both(void *(*first)(void *), void *(*second)(void *)) {
    pthread_t thread;
    pthread_create(&thread, NULL, first, NULL);
    second(NULL);
    pthread_join(thread, NULL);
}

static void *idle(void *unused) { return unused; }

static void *bump(void *unused) {
    count++; // fails here
    return unused;
}

static void *bump_locked(void *unused) {
    pthread_mutex_lock(&lock);
    count++;
    pthread_mutex_unlock(&lock);
    return unused;
}

// expect: failed data-race
void unlocked(void) { both(bump, bump_locked); }

// expect: proved
void locked(void) {
    both(bump_locked, bump_locked);
    assert(count == 2);
}

static void hold_both(pthread_mutex_t *first, pthread_mutex_t *second) {
    pthread_mutex_lock(first);
    pthread_mutex_lock(second);
    pthread_mutex_unlock(second);
    pthread_mutex_unlock(first);
}

static void *forwards(void *unused) { return hold_both(&lock, &other_lock), unused; }
static void *backwards(void *unused) { return hold_both(&other_lock, &lock), unused; }

// expect: failed deadlock
void opposite_orders(void) { both(forwards, backwards); } // fails here

// expect: proved
void one_order(void) { both(forwards, forwards); }

static void *unlock(void *unused) { return pthread_mutex_unlock(&lock), unused; } // fails here

// expect: failed precondition
void unlocked_by_another(void) {
    pthread_mutex_lock(&lock);
    both(unlock, idle);
}

static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

static void *announce(void *unused) {
    bump_locked(NULL);
    pthread_cond_signal(&changed);
    return unused;
}

static void *await_count(void *unused) {
    pthread_mutex_lock(&lock);
    while (!count) pthread_cond_wait(&changed, &lock);
    return unlock(unused);
}

static void *wait_once(void *unused) {
    pthread_mutex_lock(&lock);
    if (!count) pthread_cond_wait(&changed, &lock);
    assert(count);
    return unlock(unused);
}

// expect: proved
void signalled(void) {
    both(announce, await_count);
    pthread_cond_destroy(&changed);
}

// expect: failed deadlock
void never_signalled(void) { both(bump_locked, await_count); } // fails here

// expect: failed assertion
void woken_spuriously(void) { both(announce, wait_once); } // fails here

static atomic_int flag;

static void *publish(void *unused) {
    count = 1;
    atomic_store_explicit(&flag, 1, memory_order_release);
    return unused;
}

static void *acquire(void *unused) {
    while (!atomic_load_explicit(&flag, memory_order_acquire)) {}
    return bump(unused);
}

static void *glance(void *unused) {
    while (!atomic_load_explicit(&flag, memory_order_relaxed)) {}
    return bump(unused);
}

// expect: proved
void acquired(void) { both(publish, acquire); }

// expect: failed data-race
void not_acquired(void) { both(publish, glance); } // fails here

static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;

static void *bump_as_reader(void *unused) {
    pthread_rwlock_rdlock(&rwlock);
    count++; // fails here
    return pthread_rwlock_unlock(&rwlock), unused;
}

static void *bump_as_writer(void *unused) {
    pthread_rwlock_wrlock(&rwlock);
    count++;
    return pthread_rwlock_unlock(&rwlock), unused;
}

// expect: failed data-race
void two_readers_write(void) { both(bump_as_reader, bump_as_reader); }

// expect: proved
void a_reader_and_a_writer(void) { both(bump_as_reader, bump_as_writer); }

static sem_t permits;

static void *bump_with_permit(void *unused) {
    sem_wait(&permits);
    count++; // fails here
    return sem_post(&permits), unused;
}

// expect: proved
void one_permit(void) {
    sem_init(&permits, 0, 1);
    both(bump_with_permit, bump_with_permit);
}

// expect: failed data-race
void two_permits(void) {
    sem_init(&permits, 0, 2);
    both(bump_with_permit, bump_with_permit);
}

static pthread_barrier_t barrier;

static void *bump_before(void *unused) { return count++, pthread_barrier_wait(&barrier), unused; }
static void *bump_after(void *unused) { return pthread_barrier_wait(&barrier), count++, unused; }

// expect: proved
void on_each_side_of_a_barrier(void) {
    pthread_barrier_init(&barrier, NULL, 2);
    both(bump_before, bump_after);
}

// expect: failed data-race
void on_one_side_of_a_barrier(void) {
    pthread_barrier_init(&barrier, NULL, 2);
    both(bump_after, bump_after); // fails here
}

static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_key_t key;
static void (*destructor)(void *);
static _Thread_local int local;

static void make_key(void) { pthread_key_create(&key, destructor); }

static void *keep_block(void *unused) {
    pthread_once(&once, make_key);
    pthread_setspecific(key, malloc(1)); // fails here
    errno = ++local;
    assert(errno == 1);
    return unused;
}

// expect: proved
void values_are_destroyed(void) {
    destructor = free;
    both(keep_block, keep_block);
}

// expect: failed leak
void values_are_lost(void) { both(keep_block, keep_block); }

// expect: failed precondition
void joined_twice(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, idle, NULL);
    pthread_join(thread, NULL);
    pthread_join(thread, NULL); // fails here
}

static int bump_c11(void *mutex) {
    if (mutex) mtx_lock(mutex);
    int seen = ++count; // fails here
    if (mutex) mtx_unlock(mutex);
    return seen;
}

static void both_c11(mtx_t *mutex) {
    thrd_t thread;
    int theirs;
    thrd_create(&thread, bump_c11, mutex);
    int ours = bump_c11(mutex);
    thrd_join(thread, &theirs);
    assert(ours + theirs == 3);
}

// expect: failed data-race
void unlocked_c11(void) { both_c11(NULL); }

// expect: proved
void locked_c11(void) {
    mtx_t mutex;
    mtx_init(&mutex, mtx_plain);
    both_c11(&mutex);
    mtx_destroy(&mutex);
}
