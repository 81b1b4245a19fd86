/* A feature is not granted by every function's having it. */
#define WIDE __attribute__((target("avx2")))

// expect: failed invalid-call
WIDE void every_function_needs_it(void) {} // fails here
