// Inline assembly whose outputs go through memory, or that only looks like a known one.
#include <assert.h>
#include <membound.h>

static void hide_both(int first, int second) {
    __asm__("" : "+g"(first), "+r"(second));
    assert(second < 4);
}

// expect: failed assertion
void a_tie_after_an_output_through_memory(void) { hide_both(0, 4); } // fails here

// expect: proved
void each_tie_keeps_its_own_value(void) { hide_both(4, 0); }

static void copy_to(int *to, int value) {
    __asm__("" : "=g"(*to) : "0"(value));
}

// expect: failed null-dereference
void an_output_through_null(void) { copy_to(0, 1); } // fails here

// expect: proved
void an_output_gets_its_tied_input(void) {
    int to = 0;
    copy_to(&to, 7);
    assert(to == 7);
}

// expect: proved
void barriers_leave_memory_as_it_is(void) {
    int number = 3;
    struct { long words[4]; } block = {{1}};
    __asm__ volatile("" : "+m,r"(number), "+m,r"(block) : : "memory");
    __asm__ volatile("" : "+m"(block));
    assert(number == 3 && block.words[0] == 1);
}

// expect: inconclusive unsupported
void cpuid_stores_to_memory(void) {
    unsigned leaf = 0, vendor = 0;
    __asm__("cpuid; movl %%ebx, %1" : "+a"(leaf), "=m"(vendor) : : "ebx", "ecx", "edx");
    assert(vendor == 0);
}

// expect: inconclusive unsupported
void cpuid_leaves_another_register_alone(void) {
    unsigned leaf = 0, kept = 5;
    __asm__("cpuid" : "+a"(leaf), "+S"(kept) : : "ebx", "ecx", "edx");
    assert(kept == 5);
}

// expect: inconclusive unsupported
void a_line_comment_hides_no_instruction(void) {
    int number = 0;
    __asm__("# as in arch/*.S\n addl $8, %0" : "+r"(number));
    assert(number == 0);
}

// expect: inconclusive unsupported
void only_cpuid_comes_between_moves(void) {
    unsigned long number = 0;
    __asm__("bswapq %0; movq %%rbx, %0" : "+r"(number));
    assert(number == 0);
}
