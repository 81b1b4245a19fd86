/* Blocks, offsets and lengths without a bound. */
#include <assert.h>
#include <membound.h>
#include <stdlib.h>
#include <string.h>

struct arena {
    char *start, *top, *end;
};

static char *carve(struct arena *arena, size_t header, size_t body, size_t slack) {
    size_t room = arena->end - arena->top;
    if (header > room || body > room - header + slack) return NULL;
    char *piece = arena->top + header;
    arena->top = piece + body;
    return piece;
}

static void carve_thrice(size_t slack) {
    size_t size = __VERIFIER_nondet_size_t();
    char *block = malloc(size), *previous_end = block;
    if (!block) return;
    struct arena arena = {block, block, block + size};
    for (int i = 0; i < 3; i++) {
        size_t body = __VERIFIER_nondet_size_t();
        char *piece = carve(&arena, __VERIFIER_nondet_size_t(), body, slack);
        if (!piece) break;
        assert(previous_end <= piece && piece + body <= arena.end);
        previous_end = piece + body;
    }
    free(block);
}

// expect: proved
void pieces_stay_in_the_arena(void) { carve_thrice(0); }

// expect: failed pointer-arithmetic
void a_piece_is_one_byte_too_long(void) { carve_thrice(1); } // fails here

static void remove_record(size_t extra) {
    size_t count = __VERIFIER_nondet_size_t(), index = __VERIFIER_nondet_size_t();
    size_t width = __VERIFIER_nondet_size_t(), total;
    __VERIFIER_assume(width >= 1 && width <= 3 && index < count);
    if (__builtin_mul_overflow(count, width, &total)) return;
    char *records = malloc(total);
    if (!records) return;
    char *gap = records + index * width;
    memmove(gap, gap + width, (count - index - 1 + extra) * width);
    free(records);
}

// expect: proved
void the_tail_moves_up(void) { remove_record(0); }

// expect: failed out-of-bounds
void one_record_too_many_moves(void) { remove_record(1); } // fails here
