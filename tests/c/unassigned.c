/* Uninitialized values that are computed with, passed on or written out. */
#include <assert.h>
#include <membound.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct record {
    char kind;
    int value;
};

unsigned kept;

// expect: failed uninitialized
int main(void) { // fails here
    struct record result;
    if (__VERIFIER_nondet_bool()) result.value = 0;
    return result.value;
}

// expect: failed uninitialized
void variable_is_stored_before_it_is_assigned(void) {
    unsigned value;
    if (__VERIFIER_nondet_bool()) value = 1;
    kept = value; // fails here
}

// expect: proved
void variable_is_stored_only_if_it_is_assigned(void) {
    unsigned value, unused;
    bool is_set = __VERIFIER_nondet_bool();
    (void)unused;
    if (is_set) value = 1;
    if (is_set) kept = value;
}

// expect: failed uninitialized
void fresh_memory_is_summed(void) {
    unsigned *values = malloc(2 * sizeof *values);
    values[0] = 1;
    kept = values[0] + values[1]; // fails here
    free(values);
}

// expect: failed uninitialized
void fresh_memory_is_compared(void) {
    struct record record;
    kept = record.value == 1; // fails here
}

// expect: failed uninitialized
void fresh_float_is_scaled(void) {
    double values[2];
    static double scaled;
    scaled = values[1] * 2; // fails here
}

// expect: proved
void padding_is_swapped_and_bit_fields_are_set(void) {
    struct record a, b;
    struct { unsigned low : 3, high : 5; } bits;
    a.kind = a.value = 1, b.kind = b.value = 2, bits.high = 1;
    for (size_t i = 0; i < sizeof a; i++) {
        unsigned char *left = (unsigned char *)&a + i, *right = (unsigned char *)&b + i, old;
        old = *left, *left = *right, *right = old;
    }
    assert(a.value == 2 && ++bits.high == 2);
}

static void echo(size_t most) {
    char *block = malloc(1 << 20);
    memset(block, 'a', 5000);
    size_t claimed = __VERIFIER_nondet_size_t();
    if (claimed <= most) write(1, block, claimed);
    free(block);
}

// expect: failed uninitialized
void more_is_written_than_was_received(void) { echo(5001); } // fails here

// expect: proved
void what_was_received_is_written(void) { echo(5000); }

// expect: failed uninitialized
void padding_is_written(void) {
    struct record record;
    record.kind = record.value = 1;
    fwrite(&record, sizeof record, 1, stdout); // fails here
}
