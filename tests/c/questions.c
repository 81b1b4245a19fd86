/* The questions about a pointer in membound.h. */
#include <assert.h>
#include <membound.h>
#include <stdlib.h>
#include <string.h>

// expect: proved
void answers_follow_the_block(void) {
    size_t size = __VERIFIER_nondet_uchar(), len = __VERIFIER_nondet_size_t();
    char *block = malloc(size), other;
    assert(membound_can_write(block, len) == (len <= size));
    assert(membound_same_allocation(block, block + size) && !membound_same_allocation(block, &other));
    assert(membound_can_read("text", 5) && !membound_can_write("text", 1));
    free(block);
    assert(!membound_is_live(block) && membound_can_read(block, len) == (len == 0));
}

// expect: failed assertion
void libc_modifies_its_target(void) {
    char name[4];
    membound_reset_modified(name);
    strcpy(name, "ab");
    assert(!membound_is_modified(name)); // fails here
}

// expect: proved
void libc_leaves_its_source(void) {
    char name[4], copy[4];
    membound_havoc(name, 3);
    name[3] = 0;
    membound_reset_modified(name);
    strcpy(copy, name);
    assert(!membound_is_modified(name));
}
