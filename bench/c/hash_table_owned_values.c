// expect: failed leak
// CBMC needs a bound of 9.
#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

extern _Bool __VERIFIER_nondet_bool(void);
extern unsigned char __VERIFIER_nondet_uchar(void);

#define STEPS 3
#define SLOTS 8

/* Open addressing with tombstones; the table owns its values. */
enum state { FREE, USED, DELETED };

struct slot {
    enum state state;
    uint8_t key;
    int *value;
};

struct table {
    struct slot slots[SLOTS];
    void (*destroy)(void *);
};

static struct slot *table_find(struct table *t, uint8_t key) {
    for (size_t n = 0; n < SLOTS; n++) {
        struct slot *s = &t->slots[(key + n) % SLOTS];
        if (s->state == FREE)
            break;
        if (s->state == USED && s->key == key)
            return s;
    }
    return NULL;
}

static void table_put(struct table *t, uint8_t key, int *value) {
    struct slot *s = table_find(t, key);
    if (s) {
        t->destroy(s->value);
        s->value = value;
        return;
    }
    for (size_t n = 0; n < SLOTS; n++) {
        s = &t->slots[(key + n) % SLOTS];
        if (s->state != USED) {
            *s = (struct slot){USED, key, value};
            return;
        }
    }
    t->destroy(value);
}

static void table_remove(struct table *t, uint8_t key) {
    struct slot *s = table_find(t, key);
    if (!s)
        return;
    t->destroy(s->value);
    s->value = NULL;
    s->state = DELETED;
}

static void table_clear(struct table *t) {
    for (size_t i = 0; i < SLOTS; i++) {
        struct slot *s = &t->slots[i];
        if (s->state == DELETED)
            break;
        if (s->state == USED)
            t->destroy(s->value);
        s->state = FREE;
    }
}

static void free_value(void *value) {
    free(value);
}

int main(void) {
    struct table t = {.destroy = free_value};
    for (int step = 0; step < STEPS; step++) {
        uint8_t key = __VERIFIER_nondet_uchar();
        if (__VERIFIER_nondet_bool()) {
            int *value = malloc(sizeof *value); // fails here
            *value = step;
            table_put(&t, key, value);
            assert(*table_find(&t, key)->value == step);
        } else {
            table_remove(&t, key);
        }
    }
    table_clear(&t);
    return 0;
}
