// Where a vector's elements end is kept through any number of pops.
#include <membound.h>
#include <vector>

static void pop_down_to(unsigned least) {
    std::vector<char> bytes(100000);
    char *tenth = &bytes[9];
    while (__VERIFIER_nondet_bool() && bytes.size() > least) bytes.pop_back();
    *tenth = 1;
}

// expect: not-proved
void element_is_popped() { pop_down_to(9); }

// expect: proved
void element_stays() { pop_down_to(10); }
