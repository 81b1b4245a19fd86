/* The lifetimes that clang does not mark, and `const` locals. */
#include <assert.h>
#include <membound.h>
#include <string.h>

struct size {
    int width, height;
};

int kept;

// expect: failed use-after-free
void literal_used_after_its_block(void) {
    const struct size *size = &(struct size){80, 24};
    if (__VERIFIER_nondet_bool()) {
        size = &(struct size){132, 43};
    }
    kept = size->width; // fails here
}

// expect: proved
void literals_used_within_their_blocks(void) {
    for (const int *each = (int[]){1, 2, 0}; *each; each++) {
        struct size *size = &(struct size){*each, 1};
        if (size->width == 1) continue;
        { kept += size->width; }
    }
    assert(kept == 2);
}

// expect: failed use-after-free
void literal_of_an_earlier_iteration(void) {
    int *previous = 0;
    for (int i = 0; i < 2; i++) {
        int *current = &(int){i};
        if (previous) kept = *previous; // fails here
        previous = current;
    }
}

// expect: failed use-after-free
void local_after_a_label_used_after_its_block(void) {
    const char *message = "none";
    if (__VERIFIER_nondet_bool()) {
    again:;
        char text[4] = "bad";
        message = text;
    }
    kept = message[0]; // fails here
}

// expect: proved
void local_after_a_label_outlives_a_jump_within_its_block(void) {
    int *first = 0;
    {
    start:
    again:;
        int count = 5;
        if (!first) {
            first = &count;
            goto start;
        }
        assert(first == &count && *first == 5);
    }
}

// expect: failed use-after-free
void local_of_a_switch_used_after_it(void) {
    int *chosen = &kept;
    switch (__VERIFIER_nondet_int()) {
    case 0:;
        int own = 1;
        chosen = &own;
    case 1:
        kept = *chosen;
    }
    kept = *chosen; // fails here
}

// expect: proved
void local_of_a_switch_outlives_a_case(void) {
    int *chosen = &kept;
    switch (__VERIFIER_nondet_int()) {
    case 0:;
        int own = 1;
        chosen = &own;
    case 1:
        own = 2;
        kept = *chosen + own;
    }
}

// expect: failed uninitialized
void local_after_a_label_keeps_nothing_from_an_earlier_iteration(void) {
    for (int i = 0; i < 2; i++) {
    next:;
        int last[1];
        if (i == 1 && last[0] == 7) kept = 1; // fails here
        last[0] = 7;
    }
}

static void clear(int **pointer) { **pointer = 0; }

// expect: proved
void cleanup_reads_a_literal_of_its_block(void) {
    if (__VERIFIER_nondet_bool()) {
        __attribute__((cleanup(clear))) int *pointer = &(int){1};
    }
}

static int last_of_second_array(bool reads_late) {
    int count = __VERIFIER_nondet_uchar() % 2 + 1, early;
    const int *last;
    {
        int keys[count];
        for (int i = 0; i < count; i++) keys[i] = i;
        int scores[count];
        for (int i = 0; i < count; i++) scores[i] = 2 * keys[i];
        last = &scores[count - 1];
        early = *last;
    }
    return reads_late ? *last : early;
}

// expect: failed use-after-free
void second_variable_array_used_after_its_block(void) { last_of_second_array(true); } // fails here

// expect: proved
void second_variable_array_used_within_its_block(void) { last_of_second_array(false); }

struct parser {
    char buffer[32], *cursor;
};

static struct parser new_parser(void) {
    struct parser parser;
    parser.cursor = strcpy(parser.buffer, "abc");
    return parser;
}

// expect: failed use-after-free
void returned_struct_points_into_the_callee(void) {
    struct parser parser = new_parser();
    kept = *parser.cursor; // fails here
}

// expect: proved
void returned_struct_is_copied(void) {
    struct parser parser = new_parser();
    assert(parser.buffer[0] == 'a');
}

static void capitalize(char *text) { text[0] &= ~0x20; }
static struct size square(int side) { return (struct size){side, side}; }
static int area(const struct size *size) { return size->width * size->height; }

// expect: failed read-only-write
void const_array_written_by_a_callee(void) {
    const char name[] = {__VERIFIER_nondet_char(), 'b', 0};
    capitalize((char *)name); // fails here
}

// expect: failed read-only-write
void const_scalar_written_through_a_cast(void) {
    const int limit = __VERIFIER_nondet_int();
    *(int *)&limit = 1; // fails here
}

// expect: failed read-only-write
void const_array_written_through_a_cast(void) {
    const int limits[2] = {1, 2};
    ((int *)limits)[1] = 3; // fails here
}

// expect: failed read-only-write
void const_struct_written_through_a_cast(void) {
    typedef const struct size fixed;
    fixed size = {__VERIFIER_nondet_int(), 1};
    ((struct size *)&size)->height = 2; // fails here
}

// expect: proved
void const_locals_are_initialized_in_many_ways(void) {
    for (int i = 1; i < 3; i++) {
        const struct size listed = {i, kept}, made = i > 1 ? square(i) : square(1), copied = made;
        const struct parser parser = new_parser(), own = {.cursor = (char *)own.buffer};
        const char text[40] = {i, i}, *const start = text;
        const struct { unsigned low : 3, high : 5; } bits = {i, i};
        const struct { int unused[20], list[2]; struct size size; } nested = {.list = {i}, square(i)};
        assert(area(&nested.size) > 0);
        char *const writable = (char[]){"a"};
        capitalize(writable);
        assert(area(&listed) == 0 && area(&made) == area(&copied) && strlen(start) == 2);
        assert(strlen(parser.buffer) == 3 && !*own.cursor && memcmp(&start, &start, 1) == 0);
    }
}

// expect: failed read-only-write
void constant_is_chosen_and_written(void) {
    const int fixed = 5;
    int other;
    *(__VERIFIER_nondet_bool() ? (int *)&fixed : &other) = 1; // fails here
}

// expect: proved
void constant_is_chosen_and_read(void) {
    const int fixed = 5;
    int other = 6;
    kept = *(__VERIFIER_nondet_bool() ? (int *)&fixed : &other);
}

// expect: failed use-after-free
void variable_array_of_one_used_after_its_block(void) {
    int count = 1, *start;
    {
        int items[count];
        start = items;
    }
    *start = 1; // fails here
}

// expect: proved
void variable_array_of_one_used_within_its_block(void) {
    int count = 1;
    int items[count], *start = items;
    *start = 1;
}

// expect: failed use-after-free
void local_before_the_first_case_used_after_its_switch(void) {
    int *chosen = &kept;
    switch (__VERIFIER_nondet_int()) {
        int own;
    case 0:
        own = 1;
        chosen = &own;
    }
    kept = *chosen; // fails here
}

// expect: proved
void local_before_the_first_case_outlives_an_inner_switch(void) {
    int *chosen = &kept;
    switch (__VERIFIER_nondet_int()) {
        int own;
    case 0:
        switch (__VERIFIER_nondet_int()) {
        case 0: {
            own = 1;
            chosen = &own;
        }
        }
    case 1:
        kept = *chosen;
    }
}

// expect: proved
void local_that_a_jump_passes_outlives_a_switch(void) {
    int *chosen = &kept;
    goto choose;
    int own;
choose:
    switch (__VERIFIER_nondet_int()) {
    case 0:
        own = 1;
        chosen = &own;
    }
    kept = *chosen;
}
