// expect: proved
// CBMC needs a bound of 4.
#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

extern unsigned char __VERIFIER_nondet_uchar(void);

#define PUTS 3
#define SLOTS 8

/* Open addressing with linear probing; a hash of zero marks a free slot. */
struct slot {
    uint32_t hash;
    uint8_t key;
    uint8_t value;
};

struct table {
    struct slot *slots;
    size_t mask, count;
};

static uint32_t hash_key(uint8_t key) {
    return 0x100u | (key ^ key >> 4);
}

static void table_init(struct table *t, size_t size) {
    t->slots = calloc(size, sizeof *t->slots);
    t->mask = size - 1;
    t->count = 0;
}

/* The slot that holds `key`, or the free one where it belongs. One slot is always free. */
static size_t table_probe(const struct table *t, uint8_t key) {
    size_t i = hash_key(key) & t->mask;
    while (t->slots[i].hash != 0 && t->slots[i].key != key)
        i = (i + 1) & t->mask;
    return i;
}

static bool table_put(struct table *t, uint8_t key, uint8_t value) {
    struct slot *s = &t->slots[table_probe(t, key)];
    if (s->hash == 0) {
        if (t->count == t->mask)
            return false;
        s->hash = hash_key(key);
        s->key = key;
        t->count++;
    }
    s->value = value;
    return true;
}

static int table_get(const struct table *t, uint8_t key) {
    const struct slot *s = &t->slots[table_probe(t, key)];
    return s->hash != 0 ? s->value : -1;
}

/* Closes the gap by shifting later entries back, so no tombstones are needed. */
static bool table_remove(struct table *t, uint8_t key) {
    size_t gap = table_probe(t, key);
    if (t->slots[gap].hash == 0)
        return false;
    for (size_t i = (gap + 1) & t->mask; t->slots[i].hash != 0; i = (i + 1) & t->mask) {
        size_t from_home = (i - t->slots[i].hash) & t->mask;
        if (from_home >= ((i - gap) & t->mask)) {
            t->slots[gap] = t->slots[i];
            gap = i;
        }
    }
    t->slots[gap].hash = 0;
    t->count--;
    return true;
}

int main(void) {
    struct table t;
    table_init(&t, SLOTS);
    for (int i = 0; i < PUTS; i++)
        table_put(&t, __VERIFIER_nondet_uchar(), (uint8_t)i);
    uint8_t gone = __VERIFIER_nondet_uchar(), watched = __VERIFIER_nondet_uchar();
    int before = table_get(&t, watched);
    table_remove(&t, gone);
    assert(table_get(&t, watched) == (watched == gone ? -1 : before));
    free(t.slots);
    return 0;
}
