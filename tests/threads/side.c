#include <pthread.h>

struct call {
    void (*function)(void *);
    void *argument;
};

static void *run(void *call) {
    ((struct call *)call)->function(((struct call *)call)->argument); // fails here
    return 0;
}

/* Calls the function here, and at the same time in a thread of its own. */
void call_twice(void (*function)(void *), void *argument) {
    struct call call = {function, argument};
    pthread_t other;
    pthread_create(&other, 0, run, &call);
    function(argument);
    pthread_join(other, 0);
}
