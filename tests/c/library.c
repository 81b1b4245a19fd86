/* What C leaves to its library, and what glibc makes of that. */
#include <assert.h>
#include <errno.h>
#include <malloc.h>
#include <math.h>
#include <membound.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

// expect: failed assertion
void comparison_taken_never_to_return_minus_one(void) { assert(strcmp("a", "b") != -1); } // fails here

// expect: failed assertion
void comparison_taken_never_to_return_the_difference(void) { assert(memcmp("c", "a", 1) != 2); } // fails here

// expect: failed assertion
void comparison_kept_in_a_byte(void) { assert((char)strcasecmp("b", "A") != 0); } // fails here

// expect: proved
void comparison_has_its_sign(void) {
    char key[2] = {__VERIFIER_nondet_char(), 0};
    assert((strcmp(key, "b") < 0) == ((unsigned char)*key < 'b') && -strcmp("a", "b") > 0);
}

struct job {
    int priority, id;
};

static int by_priority(const void *a, const void *b) {
    int left = ((const struct job *)a)->priority, right = ((const struct job *)b)->priority;
    return (left > right) - (left < right);
}

static int is_later(const void *a, const void *b) { return by_priority(a, b) > 0; }

static struct job jobs[] = {{1, 0}, {1, 1}, {0, 2}};

// expect: failed assertion
void sort_taken_to_be_stable(void) {
    qsort(jobs, 3, sizeof *jobs, by_priority);
    assert(jobs[1].id == 0); // fails here
}

// expect: failed assertion
void sort_taken_to_reverse_ties(void) {
    qsort(jobs, 3, sizeof *jobs, by_priority);
    assert(jobs[1].id == 1); // fails here
}

// expect: proved
void sort_orders_any_priorities(void) {
    for (int i = 0; i < 3; i++) jobs[i].priority = __VERIFIER_nondet_int();
    qsort(jobs, 3, sizeof *jobs, by_priority);
    assert(jobs[0].priority <= jobs[1].priority && jobs[1].priority <= jobs[2].priority);
}

// expect: failed precondition
void comparator_is_never_negative(void) { qsort(jobs, 3, sizeof *jobs, is_later); } // fails here

// expect: failed precondition
void comparator_of_many_is_never_negative(void) {
    struct job many[9] = {{1}};
    qsort(many, 9, sizeof *many, is_later); // fails here
}

static int unless_close(const void *a, const void *b) {
    int distance = ((const struct job *)a)->priority - ((const struct job *)b)->priority;
    return abs(distance) <= 1 ? 0 : distance;
}

// expect: failed precondition
void ties_of_a_comparator_are_not_transitive(void) {
    jobs[0].priority = 2;
    qsort(jobs, 3, sizeof *jobs, unless_close); // fails here
}

static struct job *find(int priority, size_t count) {
    return bsearch(&(struct job){priority}, jobs, count, sizeof *jobs, by_priority);
}

// expect: failed assertion
void search_taken_to_find_the_later_tie(void) { assert(find(1, 2)->id == 1); } // fails here

// expect: proved
void search_finds_a_tie(void) { assert(find(1, 2)->priority == 1 && !find(2, 2)); }

// expect: failed precondition
void search_of_unsorted_jobs(void) { find(1, 3); } // fails here

static int error_of(double (*function)(double), double operand) {
    errno = 0;
    function(operand);
    return errno;
}

// expect: proved
void libm_sets_errno(void) {
    assert(error_of(log, -1) == EDOM && error_of(log, 0) == ERANGE && error_of(log, 1) == 0);
    assert(error_of(exp, 1000) == ERANGE && error_of(exp, -1000) == ERANGE);
    assert(error_of(exp, -INFINITY) == 0 && error_of(sin, INFINITY) == EDOM);
    assert(error_of(acos, NAN) == 0);
}

// expect: failed assertion
void libm_taken_to_leave_errno_alone(void) {
    assert(error_of(log, __VERIFIER_nondet_bool() ? -1 : -2) == 0); // fails here
}

// expect: failed out-of-bounds
void text_of_an_error_is_too_long(void) {
    char message[24];
    strcpy(message, strerror(ENOTCONN)); // fails here
}

// expect: proved
void texts_of_errors_fit(void) {
    char message[64];
    strcpy(message, strerror(__VERIFIER_nondet_bool() ? ENOTCONN : EILSEQ));
    assert(strcmp(strerror(-7), "Unknown error -7") == 0);
}

// expect: proved
void memalign_rounds_the_alignment_up(void) {
    char *block = memalign(24, 8);
    assert(block && (uintptr_t)block % 32 == 0);
    free(block);
}

// expect: failed null-dereference
void aligned_alloc_may_refuse_such_an_alignment(void) {
    char *block = aligned_alloc(24, 48);
    *block = 1; // fails here
    free(block);
}

static void touch_up_to(size_t most) {
    size_t size = __VERIFIER_nondet_size_t();
    __VERIFIER_assume(0 < size && size <= most);
    char *block = malloc(size);
    *block = 1;
    free(block);
}

// expect: failed null-dereference
void request_beyond_the_address_space(void) { touch_up_to(1ul << 47); } // fails here

// expect: proved
void request_within_the_address_space(void) { touch_up_to((1ul << 47) - 1); }

static const struct job sorted_jobs[] = {{0, 0}, {1, 1}};

// expect: failed read-only-write
void sort_of_a_constant_that_is_in_order(void) { qsort((void *)sorted_jobs, 2, sizeof *jobs, by_priority); } // fails here

// expect: proved
void sort_of_a_copy_of_a_constant(void) {
    struct job copy[2];
    qsort(memcpy(copy, sorted_jobs, sizeof copy), 2, sizeof *jobs, by_priority);
}
