/* C's undefined arithmetic, and the models that read, print and sort numbers. */
#include <assert.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <membound.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// expect: failed arithmetic
int signed_overflow(void) { return __VERIFIER_nondet_int() + 1; } // fails here

// expect: proved
int unsigned_wraps(void) { return __VERIFIER_nondet_uint() + 1 == 0; }

// expect: failed arithmetic
int division_by_zero(void) { return 1 / __VERIFIER_nondet_uchar(); } // fails here

// expect: failed arithmetic
int division_overflows(void) { return __VERIFIER_nondet_int() / -1; } // fails here

// expect: failed arithmetic
unsigned shift_by_the_width(void) { return 1u << __VERIFIER_nondet_uint() % 33; } // fails here

// expect: failed arithmetic
int shift_into_the_sign(void) { return __VERIFIER_nondet_uchar() << 24; } // fails here

// expect: proved
int shift_below_the_sign(void) { return __VERIFIER_nondet_uchar() << 23; }

// expect: failed arithmetic
int float_too_large_for_int(void) { return (int)__VERIFIER_nondet_double(); } // fails here

// expect: failed arithmetic
int abs_of_the_minimum(void) { return abs(__VERIFIER_nondet_int()); } // fails here

// expect: failed arithmetic
int atoi_overflows(void) { return atoi("2147483648"); } // fails here

// expect: failed out-of-bounds
void strtol_without_terminator(void) {
    char digits[2] = {'1', '2'};
    strtol(digits, NULL, 10); // fails here
}

// expect: proved
void strtol_of_any_short_text(void) {
    char text[3] = {__VERIFIER_nondet_char(), __VERIFIER_nondet_char(), 0}, *end;
    errno = 0;
    long value = strtol(text, &end, 10);
    assert(-9 <= value && value <= 99 && end <= text + 2 && errno == 0);
    assert(strtol("99999999999999999999", NULL, 10) == LONG_MAX && errno == ERANGE);
}

// expect: proved
void floats_are_read_and_printed(void) {
    char text[24];
    snprintf(text, sizeof text, "%.2f %g", strtod("1.125x", NULL), 1e10);
    assert(strcmp(text, "1.12 1e+10") == 0);
}

// expect: failed out-of-bounds
void sprintf_without_room_for_the_sign(void) {
    char text[4];
    sprintf(text, "%d", (signed char)__VERIFIER_nondet_char()); // fails here
}

// expect: proved
void sprintf_round_trip(void) {
    char text[5];
    int value = (signed char)__VERIFIER_nondet_char();
    sprintf(text, "%d", value);
    assert(atoi(text) == value);
}

// expect: failed overlapping-copy
void sprintf_appends_to_itself(void) {
    char text[8] = "ab";
    sprintf(text, "%s!", text); // fails here
}

// expect: failed use-after-free
void printf_of_a_freed_string(void) {
    char *text = strdup("a");
    free(text);
    printf("%s\n", text); // fails here
}

// expect: failed out-of-bounds
void printf_with_too_few_arguments(void) { printf("%d %d\n", 1); } // fails here

// expect: failed invalid-call
void printf_of_an_int_as_a_string(void) { fprintf(stderr, "%s\n", 1); } // fails here

// expect: failed precondition
void printf_with_an_unknown_conversion(void) { printf("100%"); } // fails here

// expect: proved
void printing_any_values(void) {
    char bytes[2] = {'a', 'b'};
    printf("%5ld %p %f %.2s\n", __VERIFIER_nondet_long(), bytes, __VERIFIER_nondet_double(), bytes);
    puts("a"), putchar('b'), fputs("c", stderr), fwrite(bytes, 1, 2, stdout), fflush(stdout);
}

static char *formatted(bool copies_the_list, const char *format, ...) {
    va_list list, copy;
    va_start(list, format);
    va_copy(copy, list);
    char *text = malloc(vsnprintf(NULL, 0, format, list) + 1);
    vsprintf(text, format, copies_the_list ? copy : list);
    va_end(copy);
    va_end(list);
    return text;
}

// expect: failed uninitialized
void va_list_used_twice(void) { free(formatted(false, "%d", 12)); } // fails here

// expect: proved
void va_list_copied(void) {
    char *text = formatted(true, "%d-%s", 12, "a");
    assert(strcmp(text, "12-a") == 0);
    free(text);
}

struct pair { float x, y; };
struct mixed { double real; int whole; };
struct large { long parts[3]; };

static double sum(int unused, ...) {
    va_list list;
    va_start(list, unused);
    struct pair pair = va_arg(list, struct pair);
    struct mixed mixed = va_arg(list, struct mixed);
    struct large large = va_arg(list, struct large);
    return pair.x + pair.y + mixed.real + mixed.whole + large.parts[2] + va_arg(list, double);
}

// expect: proved
void structs_as_variadic_arguments(void) {
    assert(sum(0, (struct pair){1, 2}, (struct mixed){4, 8}, (struct large){{0, 0, 16}}, 32.0) == 63);
}

static int by_difference(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

static int by_value(const void *a, const void *b) {
    return (*(const int *)a > *(const int *)b) - (*(const int *)a < *(const int *)b);
}

// expect: failed arithmetic
void qsort_by_difference(void) {
    int items[2] = {__VERIFIER_nondet_int(), __VERIFIER_nondet_int()};
    qsort(items, 2, sizeof(int), by_difference); // fails here
}

// expect: proved
void bsearch_finds_what_qsort_sorted(void) {
    int key = __VERIFIER_nondet_uchar(), items[3] = {__VERIFIER_nondet_uchar(), key, 7};
    qsort(items, 3, sizeof(int), by_value);
    assert(*(int *)bsearch(&key, items, 3, sizeof(int), by_value) == key);
}

// expect: failed out-of-bounds
void bsearch_with_too_large_a_count(void) {
    int items[3] = {1, 2, 3};
    bsearch(&items[2], items, 4, sizeof(int), by_value); // fails here
}

static double least_beside_one(unsigned long long bits) {
    double number;
    memcpy(&number, &bits, sizeof number);
    return fmin(number, 1);
}

// expect: proved
void fmin_ignores_a_quiet_nan(void) { assert(least_beside_one(0x7ff8000000000001) == 1); }

// expect: failed assertion
void fmin_may_keep_a_signalling_nan(void) { assert(least_beside_one(0x7ff0000000000001) == 1); } // fails here
