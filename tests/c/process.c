/* What runs before `main` and after it, what is lost by then, and what the linker adds. */
#include <assert.h>
#include <membound.h>
#include <stdlib.h>
#include <string.h>

static char order[16];
static bool expects_nothing;

#define STEP(name, letter) static void name(void) { order[strlen(order)] = letter; }
#define IN(where, name) __attribute__((used, section(where))) static void (*name##_entry)(void) = name;

STEP(very_first, 'a') IN(".preinit_array", very_first)
__attribute__((constructor(200))) STEP(early, 'b')
STEP(old_style, 'c') IN(".ctors.65235", old_style)
STEP(handler, 'e')
__attribute__((constructor)) static void late(void) { order[3] = 'd', atexit(handler); }
__attribute__((destructor)) STEP(first_destructor, 'f')
STEP(in_section, 'g') IN(".fini_array.00300", in_section)

__attribute__((destructor(200))) static void last_destructor(void) {
    assert(strcmp(order, expects_nothing ? "" : "abcdefg") == 0);
}

// expect: proved
void steps_run_in_the_order_of_glibc(void) {}

// expect: failed assertion
void last_step_runs_after_exit(void) { expects_nothing = true, exit(0); } // fails here

static char *line;

static void give_up(void) { exit(1); }

// expect: failed leak
void block_is_lost_before_exit(void) {
    for (int i = 0; i < 2; i++) line = malloc(8); // fails here
    exit(0);
}

// expect: failed leak
void local_is_overwritten_before_exit(void) {
    char *block = malloc(8); // fails here
    block = NULL;
    give_up();
}

static unsigned long masked;

static void mask_address(bool may_clear) {
    masked = (unsigned long)malloc(8);
    if (may_clear && __VERIFIER_nondet_uint() == 123456789) masked = 0;
    masked ^= __VERIFIER_nondet_ulong();
}

// expect: proved
void masked_address_is_kept(void) { mask_address(false); }

// expect: failed leak
void address_is_cleared_before_it_is_masked(void) { mask_address(true); } // fails here

static union slot {
    struct { long kind; void *block; };
    unsigned __int128 whole;
} kept;

static void keep_whole(bool is_stored) {
    union slot slot;
    void *block = malloc(1);
    slot.kind = 0;
    if (is_stored) slot.block = block;
    kept.whole = slot.whole;
}

// expect: proved
void address_is_kept_in_a_wide_integer(void) { keep_whole(true); }

// expect: failed leak
void its_half_of_the_integer_is_uninitialized(void) { keep_whole(__VERIFIER_nondet_bool()); } // fails here

static void draw_by_address(bool may_lose) {
    _Alignas(2) char local[2];
    line = malloc(2);
    if ((char *)((size_t)local >> 1 << 1) == line) __VERIFIER_nondet_bool();
    if (__VERIFIER_nondet_bool() && may_lose) line = NULL;
}

// expect: proved
void input_is_drawn_at_some_addresses(void) { draw_by_address(false); }

// expect: failed leak
void next_input_decides_a_leak(void) { draw_by_address(true); } // fails here

static char *allocate_or_give_up(void) {
    if (__VERIFIER_nondet_bool()) give_up();
    return malloc(1);
}

static void free_both(char *first, char *second) { free(first), free(second); }

// expect: proved
void callers_still_hold_their_blocks_at_exit(void) {
    char **outer = malloc(sizeof *outer);
    *outer = malloc(1);
    free_both(allocate_or_give_up(), allocate_or_give_up());
    give_up();
}

extern int getloadavg(double *, int) __attribute__((weak));
extern double erfc(double) __attribute__((weak));
extern void hook_of_nobody(void) __attribute__((weak));
extern const int __start_numbers[] __attribute__((weak)), __stop_numbers[] __attribute__((weak));
extern const int __start_nothing[] __attribute__((weak));
__attribute__((used, section("numbers"))) static const int number = 1;

// expect: inconclusive unsupported
void weak_name_that_libc_defines(void) {
    double load;
    if (getloadavg) getloadavg(&load, 1);
}

// expect: inconclusive unsupported
void weak_bounds_of_a_section(void) {
    for (const int *each = __start_numbers; each < __stop_numbers; each++) line++;
    assert(line);
}

// expect: inconclusive unsupported
void weak_name_of_a_library_that_may_not_be_linked(void) { assert(erfc); }

// expect: proved
void weak_names_that_nothing_defines(void) { assert(!hook_of_nobody && !__start_nothing); }

__attribute__((weak)) void replaced(void) {}
__asm__(".ifdef ELSEWHERE\nreplaced: ud2\n.endif");

// expect: inconclusive unsupported
void weak_function_that_assembly_may_replace(void) { replaced(); }

// expect: failed non-termination
void loop_waits_for_what_nothing_changes(void) {
    while (!expects_nothing) {} // fails here
}
