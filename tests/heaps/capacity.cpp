// Where a vector's elements end is kept through any number of pushes.
#include <membound.h>
#include <vector>

static void write_before_the_end(int distance) {
    std::vector<char> bytes;
    while (__VERIFIER_nondet_bool() && bytes.size() < 100000) bytes.push_back(1);
    if (bytes.size() > 5000 && bytes.size() < bytes.capacity()) *(bytes.end() - distance) = 2;
}

// expect: not-proved
void spare_capacity_is_written() { write_before_the_end(0); }

// expect: proved
void last_element_is_written() { write_before_the_end(1); }
