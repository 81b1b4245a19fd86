/* POSIX and C11 threads. The labels are model-labelled. */
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <membound.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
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

static atomic_int *beside;

static void *free_and_publish(void *unused) { return free(beside), publish(unused); } // fails here

static void *look_beside(void *unused) {
    while (!atomic_load(&flag)) atomic_load(beside); // fails here
    return unused;
}

// expect: failed data-race|use-after-free
void freed_while_it_is_polled(void) {
    if ((beside = calloc(1, sizeof *beside))) both(look_beside, free_and_publish);
}

// expect: proved
void freed_after_it_is_polled(void) {
    if ((beside = calloc(1, sizeof *beside))) both(look_beside, publish);
    free(beside);
}

static void *swap_until_set(void *unused) {
    while (!atomic_exchange(&flag, 0)) {} // fails here
    return unused;
}

static void *peek_and_publish(void *unused) {
    volatile int seen = *(int *)&flag; // fails here
    return (void)seen, publish(unused);
}

// expect: failed data-race
void read_plainly_while_it_is_swapped(void) { both(peek_and_publish, swap_until_set); }

// expect: proved
void set_while_it_is_swapped(void) { both(publish, swap_until_set); }

static int *first_seen;

static int poll_once(int uses_first) {
    int own = 0;
    if (!first_seen) first_seen = &own;
    if (!atomic_load(&flag)) return 0;
    return 1 + *(uses_first ? first_seen : &own);
}

static void *poll_with_first(void *unused) {
    while (!poll_once(1)) {}
    return unused;
}

static void *poll_with_own(void *unused) {
    while (!poll_once(0)) {}
    return unused;
}

// expect: failed use-after-free
void local_of_an_earlier_iteration(void) { both(publish, poll_with_first); } // fails here

// expect: proved
void local_of_the_last_iteration(void) { both(publish, poll_with_own); }

static void *back_off(void *first) {
    pthread_mutex_t *own = first ? &lock : &other_lock, *wanted = first ? &other_lock : &lock;
    pthread_mutex_lock(own);
    while (pthread_mutex_trylock(wanted)) {
        pthread_mutex_unlock(own);
        pthread_mutex_lock(own);
    }
    pthread_mutex_unlock(wanted);
    return pthread_mutex_unlock(own), NULL;
}

static void *back_off_first(void *unused) { return back_off(&unused); }

// expect: proved
void opposite_orders_with_backing_off(void) { both(back_off_first, back_off); }

static void *await_with_limit(void *unused) {
    struct timespec limit = {0};
    pthread_mutex_lock(&lock);
    while (!count) pthread_cond_timedwait(&changed, &lock, &limit);
    return unlock(unused);
}

// expect: proved
void signalled_within_a_limit(void) { both(announce, await_with_limit); }

static void *destroy_condition(void *unused) {
    pthread_mutex_lock(&lock);
    count = 1;
    pthread_cond_destroy(&changed);
    return unlock(unused);
}

static void *wake_and_destroy(void *unused) {
    bump_locked(NULL);
    pthread_cond_broadcast(&changed);
    return pthread_cond_destroy(&changed), unused;
}

// expect: failed precondition
void destroyed_under_a_waiter(void) { both(destroy_condition, await_count); } // fails here

static void *renew_condition(void *unused) {
    pthread_mutex_lock(&lock);
    count = 1;
    pthread_cond_init(&changed, NULL);
    pthread_cond_broadcast(&changed);
    return unlock(unused);
}

// expect: failed precondition
void initialized_under_a_waiter(void) { both(renew_condition, await_count); } // fails here

// expect: inconclusive unsupported
void a_lock_that_prefers_writers(void) {
    pthread_rwlock_t prefers_writers = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
    pthread_rwlock_rdlock(&prefers_writers);
}

// expect: proved
void destroyed_after_waking(void) { both(wake_and_destroy, await_count); }

static void *meet_and_free(void *shared) {
    if (pthread_barrier_wait(shared) == PTHREAD_BARRIER_SERIAL_THREAD) {
        pthread_barrier_destroy(shared);
        free(shared);
    }
    return NULL;
}

// expect: proved
void barrier_freed_by_the_serial_thread(void) {
    pthread_t thread;
    pthread_barrier_t *shared = malloc(sizeof *shared);
    if (!shared) return;
    pthread_barrier_init(shared, NULL, 2);
    pthread_create(&thread, NULL, meet_and_free, shared);
    meet_and_free(shared);
    pthread_join(thread, NULL);
}

// expect: proved
void barrier_initialized_again(void) {
    for (int round = 0; round < 2; round++) {
        on_each_side_of_a_barrier();
        pthread_barrier_destroy(&barrier);
    }
}

static void *stop_reading(void *unused) { return pthread_rwlock_unlock(&rwlock), unused; } // fails here

// expect: failed precondition
void reading_ended_by_another(void) {
    pthread_rwlock_rdlock(&rwlock);
    both(stop_reading, idle);
}

static void *split(void *unused) {
    char text[] = "a b";
    return strtok(text, " "), unused; // fails here
}

static void *split_apart(void *unused) {
    char text[] = "a b", *rest;
    return strtok_r(text, " ", &rest), unused;
}

// expect: failed data-race
void strtok_in_two_threads(void) { both(split, split); }

// expect: proved
void strtok_in_one_thread(void) { both(split, split_apart); }

static void *use_key(void *unused) { return pthread_getspecific(key), unused; } // fails here
static void *delete_key(void *unused) { return pthread_key_delete(key), unused; } // fails here

// expect: failed data-race
void key_deleted_while_in_use(void) {
    make_key();
    both(delete_key, use_key);
}

// expect: proved
void key_deleted_after_use(void) {
    make_key();
    both(use_key, use_key);
    delete_key(NULL);
}

static void fail_at_exit(void) { assert(0); }
static void *register_handler(void *unused) { return atexit(fail_at_exit), unused; }

// expect: not-proved
void handler_of_a_detached_thread(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, register_handler, NULL);
    pthread_detach(thread);
}

static int wait_until(const struct timespec *limit) {
    static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
    pthread_mutex_lock(&lock);
    int error = pthread_cond_timedwait(&changed, &lock, limit);
    pthread_mutex_unlock(&lock);
    return error;
}

// expect: failed uninitialized
void limit_without_nanoseconds(void) {
    struct timespec limit;
    limit.tv_sec = 1;
    wait_until(&limit); // fails here
}

// expect: proved
void limit_must_be_below_a_second(void) {
    assert(wait_until(&(struct timespec){1, 1000000000}) == EINVAL);
    assert(wait_until(&(struct timespec){1, 999999999}) != EINVAL);
}

// expect: failed out-of-bounds
void semaphore_in_the_room_of_a_pointer(void) { sem_init(malloc(sizeof(sem_t *)), 0, 1); } // fails here

// expect: failed out-of-bounds
void attributes_in_the_room_of_a_pointer(void) { pthread_attr_init(malloc(sizeof(void *))); } // fails here

// expect: failed precondition
void semaphore_destroyed_twice(void) {
    sem_t count;
    sem_init(&count, 0, 1), sem_destroy(&count);
    sem_destroy(&count); // fails here
}

// expect: failed uninitialized
void kind_of_attributes_that_were_not_initialized(void) {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE); // fails here
}

static void *set_variable(void *unused) { return setenv("A", "1", 1), unused; } // fails here
static void *get_variable(void *unused) { return getenv("B"), unused; } // fails here

// expect: failed data-race
void environment_changed_while_it_is_read(void) { both(set_variable, get_variable); }

// expect: proved
void environment_read_twice(void) { set_variable(NULL), both(get_variable, get_variable); }

static void *read_number(void *number) { return count = *(int *)number, NULL; } // fails here

static void leave_to_reader(int *number) {
    pthread_t thread;
    pthread_create(&thread, NULL, read_number, number);
    pthread_exit(NULL); // fails here
}

// expect: failed use-after-free|data-race
void local_of_the_first_thread_after_its_exit(void) { leave_to_reader(&(int){1}); }

// expect: proved
void static_after_the_exit_of_the_first_thread(void) { leave_to_reader(&count); }

static void lock_and_move(int is_moved_first) {
    pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER, second;
    if (is_moved_first) second = first;
    pthread_mutex_lock(is_moved_first ? &second : &first);
    if (!is_moved_first) second = first;
    pthread_mutex_unlock(&second);
}

// expect: failed precondition
void moved_while_locked(void) { lock_and_move(0); } // fails here

// expect: proved
void moved_before_it_is_locked(void) { lock_and_move(1); }

static sem_t zeroed;

// expect: failed precondition
void semaphore_without_init(void) { sem_post(&zeroed); } // fails here

// expect: proved
void semaphore_with_init(void) { sem_init(&zeroed, 0, 0), sem_post(&zeroed); }
