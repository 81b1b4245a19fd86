/* Structs that are copied whole through a cast of an array. */
#include <membound.h>
#include <stdint.h>

static _Alignas(8) char shared[32];

/* These four have the same size. */
struct record { uint32_t length, kind; };
struct __attribute__((packed)) header { uint8_t kind; uint32_t length; uint16_t id; uint8_t flags; };
struct __attribute__((packed)) ports { uint16_t from, to, length, sum; };
union message { struct header header; uint64_t bits; };

static int below(int end) { return __VERIFIER_nondet_uchar() % end; }

// expect: failed misaligned
void struct_copied_from_any_byte(void) {
    _Alignas(4) char bytes[16] = {0};
    struct record record = *(struct record *)(bytes + below(8)); // fails here
}

// expect: failed misaligned
void struct_copied_to_any_byte(void) {
    _Alignas(4) char bytes[16];
    struct record record = {1, 2}, *pointer = &record;
    *(struct record *)&bytes[below(8)] = *pointer; // fails here
}

// expect: failed misaligned
void literal_copied_to_any_byte(void) {
    _Alignas(4) char bytes[16];
    *(struct record *)(bytes + below(8)) = (struct record){1, 2}; // fails here
}

// expect: failed misaligned
void struct_copied_between_two_casts(void) {
    _Alignas(4) char bytes[16];
    *(struct record *)&bytes[below(8)] = *(struct record *)shared; // fails here
}

struct flags { unsigned low : 4, high : 12; };

// expect: failed misaligned
void bit_fields_copied_from_any_byte(void) {
    struct flags flags = *(struct flags *)&shared[below(8)]; // fails here
}

static uint32_t kind_of(struct record record) { return record.kind; }
static uint32_t length_of(struct header header) { return header.length; }

// expect: failed misaligned
void struct_passed_from_any_byte(void) { kind_of(*(struct record *)&shared[below(8)]); } // fails here

// expect: proved
void copies_that_are_aligned(void) {
    _Alignas(4) char bytes[16];
    struct record record = *(struct record *)(shared + 4 * below(3));
    *(struct record *)(bytes + 4 * below(3)) = *(struct record *)(shared + 4);
    __builtin_memcpy(bytes + below(8), &record, sizeof record);
    kind_of(*(struct record *)(shared + 4));
}

// expect: proved
void copies_that_are_packed(void) {
    char bytes[16];
    struct { int64_t id; struct header header; struct ports ports; } holder;
    struct ports ports = *(struct ports *)(shared + below(8));
    holder.header = *(struct header *)(shared + below(8));
    holder.ports = *(struct ports *)(shared + below(8));
    *(struct ports *)(bytes + below(8)) = *(struct ports *)(shared + 3);
    length_of(*(struct header *)(shared + below(8)));
}

// expect: proved
void other_side_lies_in_an_aligned_object(void) {
    char bytes[16];
    union message message = {.bits = 1}, *pointer = &message;
    struct record record = {1, 2};
    *(struct header *)(bytes + below(8)) = message.header;
    pointer->header = *(struct header *)(shared + below(8));
    *(struct header *)(bytes + below(8)) = *(struct header *)&record;
}

struct link { uint8_t to[6], from[6]; uint16_t kind; };
static struct __attribute__((packed)) { uint8_t tag[3]; struct link link; } frame;

// expect: proved
void member_of_a_packed_static(void) {
    struct link link = *(struct link *)shared;
    frame.link = link;
    link = frame.link;
}

struct triple { uint32_t first, second, third; };

// expect: inconclusive unsupported
void no_variable_tells_whether_it_is_packed(void) {
    _Alignas(4) char bytes[32];
    *(struct triple *)&bytes[below(8)] = *(struct triple *)shared;
}

struct counts { uint16_t good, bad, lost; };
struct __attribute__((packed)) loose_counts { uint16_t good, bad, lost; };

// expect: inconclusive unsupported
void a_packed_struct_has_the_same_members(void) {
    struct loose_counts loose = *(struct loose_counts *)&shared[below(8)];
    struct counts counts = *(struct counts *)&shared[below(8)];
}
