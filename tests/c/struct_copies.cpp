// Classes that are copied whole through a cast of an array.
#include <cstdint>
#include <membound.h>

struct Tag { char letters[4]; };
struct Chunk : Tag { std::uint32_t length; };
struct Range { std::uint32_t start, end; };

// expect: proved
void base_of_an_aligned_class_is_copied() {
    char bytes[16];
    const Chunk chunk{};
    *reinterpret_cast<Tag *>(bytes + __VERIFIER_nondet_uchar() % 8) = chunk;
}

// expect: failed misaligned
void class_copied_to_any_byte() {
    alignas(4) char bytes[16];
    Range range{1, 2};
    reinterpret_cast<Range &>(bytes[__VERIFIER_nondet_uchar() % 8]) = range; // fails here
}
