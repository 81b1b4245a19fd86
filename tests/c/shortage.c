// membound: --malloc-may-fail
#include <assert.h>
#include <errno.h>
#include <membound.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

// expect: failed null-dereference
void malloc_unchecked(void) {
    char *block = malloc(1);
    *block = 0; // fails here
    free(block);
}

// expect: proved
void malloc_checked(void) {
    char *block = calloc(1, 1);
    assert(block ? *block == 0 : errno == ENOMEM);
    free(block);
}

// expect: failed leak
void first_block_lost_when_the_second_fails(void) {
    char *first = strdup("a"), *second = strdup("b"); // fails here
    if (first && second)
        free(first), free(second);
}

// expect: failed leak
void realloc_overwrites_the_only_pointer(void) {
    char *block = malloc(1); // fails here
    block = realloc(block, 2);
    free(block);
}

// expect: proved
void failed_realloc_keeps_the_block(void) {
    char *block = strdup("a");
    if (!block)
        return;
    char *moved = realloc(block, 8);
    block = moved ? moved : block;
    assert(*block == 'a');
    free(block);
}

static void grow_in_vain(size_t offset) {
    char *block = malloc(2);
    if (block)
        assert(!realloc(block + offset, (size_t)-1) && errno == ENOMEM);
    free(block);
}

// expect: failed invalid-free
void refused_realloc_of_an_inner_pointer(void) {
    grow_in_vain(1); // fails here
}

// expect: proved
void refused_realloc_of_a_block(void) { grow_in_vain(0); }

// expect: failed out-of-bounds
void mmap_compared_with_null(void) {
    char *start = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start)
        *start = 1, munmap(start, 1); // fails here
}
