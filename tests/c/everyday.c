/* <math.h>, sscanf and devices. */
#include <assert.h>
#include <errno.h>
#include <math.h>
#include <membound.h>
#include <stdio.h>
#include <sys/time.h>

// expect: proved
void exact_math(void) {
    volatile double a = 2.25;
    int exponent;
    assert(sqrt(a) == 1.5 && floor(a) == 2 && fabs(-a) == a && lround(a) == 2 && fmod(a, 1) == .25);
    assert(ldexp(frexp(a, &exponent), 2) == a && exponent == 2 && fmaxf(a, NAN) == a && fma(a, 4, 1) == 10);
    assert(errno == 0 && isnan(sqrt(-a)) && errno == EDOM);
}

static int table[4];

// expect: failed out-of-bounds
void rounded_up_past_the_table(void) {
    float position = __VERIFIER_nondet_float();
    if (position >= 0 && position < 4) table[(int)roundf(position)] = 1; // fails here
}

// expect: proved
void rounded_down(void) {
    float position = __VERIFIER_nondet_float();
    if (position >= 0 && position < 4) table[(int)floorf(position)] = 1;
}

static void scan_any(const char *format, void *target) {
    char line[6] = {0};
    for (int i = 0; i < 5; i++) line[i] = __VERIFIER_nondet_char();
    sscanf(line, format, target);
}

// expect: failed out-of-bounds
void word_of_any_length(void) { scan_any("%s", (char[4]){0}); } // fails here

// expect: proved
void word_with_a_width(void) { scan_any("%3s", (char[4]){0}); }

// expect: failed arithmetic
void three_digits_into_a_byte(void) { scan_any("%3hhu", (char[1]){0}); } // fails here

// expect: proved
void two_digits_into_a_byte(void) { scan_any("%2hhu", (char[1]){0}); }

struct port {
    unsigned status, data[4];
};

#define PORT ((volatile struct port *)0x40001000)

// expect: failed out-of-bounds|pointer-arithmetic
void register_as_an_index(void) {
    membound_device(PORT, sizeof *PORT);
    table[PORT->data[PORT->status % 4] % 5] = 1; // fails here
}

// expect: proved
void register_masked(void) {
    membound_device(PORT, sizeof *PORT);
    table[PORT->data[PORT->status % 4] % 4] = 1;
}

// expect: proved
void registers_are_walked(void) {
    volatile unsigned *first = (void *)0x40001000, *at = first;
    membound_device(first, 4 * sizeof *first);
    while (at < first + 4) *at++ = 0;
    assert(at - first == 4);
}

// expect: failed out-of-bounds
void time_zone_has_no_room(void) {
    struct timeval now;
    int minutes_west;
    gettimeofday(&now, &minutes_west); // fails here
}

// expect: proved
void time_zone_is_written(void) {
    struct timeval now;
    int zone[2];
    gettimeofday(&now, zone);
    table[zone[1] & 3] = 1;
}

static void scan_float(const char *format) { sscanf("1.5", format, &(double){0}); }
static int print_float(const char *format) { return printf(format, 1.5); }

// expect: failed precondition
void float_scanned_with_the_length_of_an_integer(void) { scan_float("%llf"); } // fails here

// expect: failed precondition
void float_printed_with_the_length_of_an_integer(void) { print_float("%hf"); } // fails here

// expect: inconclusive unsupported
void float_printed_wider_than_is_counted(void) { assert(print_float("%70000f") < 65536); }

// expect: proved
void floats_with_their_own_length(void) {
    scan_float("%lf");
    print_float("%20.3lf");
}
