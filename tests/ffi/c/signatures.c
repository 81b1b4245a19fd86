#include <stddef.h>
#include <stdint.h>

uint8_t last_byte(const uint8_t *bytes, int len) {
    return bytes[len - 1];
}

int is_letter(unsigned char byte) {
    static const int letters[256] = {['a'] = 1};
    return letters[byte];
}

struct slice { const uint8_t *start; size_t len; };
struct tagged { uint64_t value; uint8_t tag; };
struct point { float x, y, z; };
struct colour { uint8_t red, green, blue; };

int after_point(struct point p, signed char shift) { return shift; }

struct slice slice_tail(struct slice s) {
    return (struct slice){s.start + 1, s.len - 1};
}

struct tagged tagged_swap(struct tagged t) {
    return (struct tagged){t.tag, (uint8_t)t.value};
}

struct point point_rotate(struct point p) {
    return (struct point){p.y, p.z, p.x};
}

struct colour colour_rotate(struct colour c) {
    return (struct colour){c.green, c.blue, c.red};
}

uint32_t counters[2] = {5, 6};

static int constructed;

__attribute__((constructor)) static void construct(void) {
    constructed = 1;
}

int was_constructed(void) {
    return constructed;
}

/* Defined in Rust. */
uint32_t rust_double(uint16_t value);
uint32_t rust_halve(uint32_t value);
extern uint32_t RUST_LIMIT;

uint32_t double_limit(void) {
    return rust_double(RUST_LIMIT);
}

uint32_t halve_limit(void) {
    return rust_halve(RUST_LIMIT);
}
