#include <stddef.h>

struct state { struct stream *owner; };
struct stream { unsigned total; struct state *state; };

void stream_step(struct stream *stream) { stream->state->owner->total += 1; }

void clamp_in_place(const int *values, size_t len) {
    for (size_t i = 0; i < len; i++)
        if (values[i] > 100)
            ((int *)values)[i] = 100;
}

void add_restricted(int *restrict to, const int *restrict from, size_t len) {
    for (size_t i = 0; i < len; i++)
        to[i] += from[i];
}

static unsigned *kept;

void keep(unsigned *counter) { kept = counter; }

void bump_kept(void) { *kept += 1; }
