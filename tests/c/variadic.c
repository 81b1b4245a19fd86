/* The classes and alignments of variadic arguments. */
#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

struct wide { _Alignas(32) long a; long b, c; };
struct pair { _Alignas(16) long a; long b; };
struct mixed { long count; double share; };

/* Each letter of `kinds` names the type of one argument. */
static long total(const char *kinds, ...) {
    va_list list;
    long sum = 0;
    va_start(list, kinds);
    for (; *kinds; kinds++) {
        switch (*kinds) {
        case 'l': sum += va_arg(list, long); break;
        case 's': sum += !va_arg(list, char *); break;
        case 'd': sum += va_arg(list, double); break;
        case 'w': sum += va_arg(list, struct wide).c; break;
        case 'p': sum += va_arg(list, struct pair).b; break;
        case 'm': sum += va_arg(list, struct mixed).share; break;
        }
    }
    va_end(list);
    return sum;
}

// expect: proved
void each_is_read_as_it_was_passed(void) {
    struct pair pair = {0, 1};
    assert(total("ldm", 1L, 2.0, (struct mixed){0, 4}) == 7);
    assert(total("lwl", 1L, (struct wide){1, 2, 3}, 1L) == 5);
    assert(total("lpppl", 1L, pair, pair, pair, 1L) == 5);
}

// expect: failed invalid-call
void double_is_read_as_a_long(void) { total("l", 0.0); } // fails here

// expect: failed invalid-call
void long_is_read_as_a_double(void) { total("d", 0L); } // fails here

// expect: failed invalid-call
void double_is_printed_as_a_long(void) { printf("%lu %s", 1.5, "name"); } // fails here

// expect: failed invalid-call
void long_is_printed_as_a_double(void) { printf("%f", 1L); } // fails here

// expect: proved
void each_is_printed_as_it_was_passed(void) { printf("%lu %f %s", 1UL, 1.5, "name"); }

static int first_of(int ends_early, ...) {
    va_list list;
    va_start(list, ends_early);
    if (ends_early) va_end(list);
    int first = va_arg(list, int);
    va_end(list);
    return first;
}

// expect: failed uninitialized
void read_after_the_end(void) { first_of(1, 7); } // fails here

// expect: proved
void read_before_the_end(void) { first_of(0, 7); }

// expect: failed invalid-call
void long_is_printed_as_an_int(void) { printf("%d", 1L); } // fails here

// expect: failed invalid-call
void int_is_printed_as_a_long(void) { printf("%ld", 1); } // fails here

// expect: failed invalid-call
void pointer_is_printed_as_an_int(void) { printf("%d", "name"); } // fails here

// expect: failed invalid-call
void pointer_is_printed_as_a_long(void) { printf("%lx", "name"); } // fails here

// expect: failed invalid-call
void long_is_printed_as_a_pointer(void) { printf("%p", 1L); } // fails here

// expect: failed invalid-call
void long_is_printed_as_a_string(void) { printf("%s", (long)"name"); } // fails here

// expect: failed invalid-call
void int_is_printed_as_a_string(void) { printf("%s", 1); } // fails here

// expect: failed invalid-call
void size_is_given_as_a_precision(void) { printf("%.*s", sizeof "name", "name"); } // fails here

// expect: failed invalid-call
void long_double_is_printed_as_a_double(void) { printf("%f", 1.5L); } // fails here

// expect: failed invalid-call
void long_is_scanned_into(void) {
    int number;
    sscanf("1", "%d", (long)&number); // fails here
}

// expect: proved
void what_is_passed_alike_is_printed_alike(void) {
    printf("%u %d %hhd %hx %c %lu %zd", 1, 1U, (char)1, (short)1, 'a', 1L, sizeof 1);
    printf("%p %s %.*s %f", "name", (void *)"name", 2, "name", 1.5f);
    /* That is C++'s `NULL`, and an argument to spare. */
    printf("%p", 0L, 1);
}

// expect: failed invalid-call
void int_after_structs_is_read_as_a_long(void) {
    total("wmdl", (struct wide){1, 2, 3}, (struct mixed){0, 4}, 1.0, 1); // fails here
}

// expect: failed invalid-call
void long_is_read_as_an_int(void) { first_of(0, 7L); } // fails here

// expect: failed invalid-call
void pointer_is_read_as_an_int(void) { first_of(0, "name"); } // fails here

// expect: proved
void unsigned_is_read_as_an_int(void) { first_of(0, 7U); }

// expect: failed invalid-call
void pointer_is_read_as_a_long(void) { total("l", "name"); } // fails here

// expect: failed invalid-call
void long_is_read_as_a_pointer(void) { total("s", 1L); } // fails here

// expect: failed invalid-call
void zero_int_is_read_as_a_pointer(void) { total("s", 0); } // fails here

// expect: proved
void zero_long_is_read_as_a_pointer(void) { assert(total("sls", "name", 1L, 0L) == 2); }
