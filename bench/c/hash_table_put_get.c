// expect: proved
// CBMC needs a bound of 5.
#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

extern unsigned char __VERIFIER_nondet_uchar(void);

#define PUTS 4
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

int main(void) {
    struct table t;
    table_init(&t, SLOTS);
    uint8_t watched = __VERIFIER_nondet_uchar();
    int expected = -1;
    for (int i = 0; i < PUTS; i++) {
        uint8_t key = __VERIFIER_nondet_uchar(), value = __VERIFIER_nondet_uchar();
        if (table_put(&t, key, value) && key == watched)
            expected = value;
    }
    assert(table_get(&t, watched) == expected);
    assert(t.count >= 1 && t.count <= PUTS);
    free(t.slots);
    return 0;
}
