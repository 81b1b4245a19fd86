/* `const` members and parameters. */
#include <assert.h>
#include <membound.h>
#include <string.h>

struct account {
    const int id;
    int balance;
    const char code[4];
};

struct ledger {
    int count;
    struct account accounts[2];
};

struct large {
    long words[3];
};

static struct account shared = {1, 2, "abc"};

static void set(const int *number) { *(int *)number = 9; }
static struct account opened(int id) { return (struct account){id, 0, "new"}; }

// expect: failed read-only-write
void member_written_through_a_cast(void) {
    struct account account = {__VERIFIER_nondet_int(), 2};
    *(int *)&account.id = 3; // fails here
}

// expect: failed read-only-write
void member_written_by_a_callee(void) {
    struct account account = opened(1);
    set(__VERIFIER_nondet_bool() ? &account.id : &account.balance); // fails here
}

// expect: failed read-only-write
void struct_is_cleared(void) {
    struct account account = {1, 2, "abc"};
    memset(&account, 0, sizeof account); // fails here
}

// expect: failed read-only-write
void nested_member_is_written(void) {
    struct ledger ledger = {0};
    set(&ledger.accounts[1].id); // fails here
}

// expect: failed read-only-write
void member_of_a_static_is_written(void) { set(&shared.id); } // fails here

// expect: proved
void other_members_are_written(void) {
    for (int i = 0; i < 2; i++) {
    again:;
        struct account listed = {i, i, {i}}, made = opened(i), copied = made;
        struct ledger ledger = {1, {opened(i), {i, 2}}};
        listed.balance = 1;
        set(&made.balance), set(&copied.balance), set(&ledger.count), set(&shared.balance);
        set(&ledger.accounts[__VERIFIER_nondet_bool()].balance);
        assert(listed.id + made.id + copied.id + ledger.accounts[1].id == 4 * i);
        if (i++ == 0) goto again;
    }
}

// expect: proved
void union_has_a_member_that_is_not_const(void) {
    union { const int fixed; int open; } either = {1};
    either.open = 2;
    set(&either.open);
}

static void change_scalar(const int number) { set(&number); }
static void change_large(const struct large large) { set((int *)large.words); }
static void change_account(struct account account, int is_id) {
    set(is_id ? &account.id : &account.balance);
}
static long first_word(const struct large large) { return *(long *)memchr(&large, 0, 1); }

// expect: failed read-only-write
void scalar_parameter_is_written(void) { change_scalar(1); } // fails here

// expect: failed read-only-write
void large_parameter_is_written(void) { change_large((struct large){0}); } // fails here

// expect: failed read-only-write
void member_of_a_parameter_is_written(void) { change_account(shared, 1); } // fails here

// expect: proved
void parameters_are_copies(void) {
    struct large large = {0};
    large.words[1] = first_word(large);
    change_account(shared, 0);
}

// expect: failed read-only-write
void start_of_a_struct_is_written(void) {
    const struct large large = {{1, 2, 3}};
    *(long *)&large = 4; // fails here
}

// expect: failed read-only-write
void struct_is_assigned_through_a_cast(void) {
    struct large other = {0};
    const struct large large = {{1, 2, 3}};
    *(struct large *)&large = other; // fails here
}

// expect: failed read-only-write
void element_is_written_through_a_cast(void) {
    const int numbers[3] = {1, __VERIFIER_nondet_int()};
    *((int *)numbers + 1) = 4; // fails here
}

// expect: failed read-only-write
void array_is_written_at_its_start(void) {
    const int numbers[3] = {1, __VERIFIER_nondet_int()};
    *(int *)numbers = 4; // fails here
}

union fixed { const int number; const short halves[2]; };

// expect: failed read-only-write
void union_has_only_const_members(void) {
    union fixed fixed = {1};
    set(&fixed.number); // fails here
}

static struct ledger ledgers[1000];

// expect: failed read-only-write
void member_far_into_an_array_is_written(void) {
    set(&ledgers[900 + __VERIFIER_nondet_bool()].accounts[1].id); // fails here
}

// expect: failed read-only-write
void write_runs_on_into_the_next_element(void) {
    struct { int open; const int fixed; int more; } rows[300] = {0};
    memset((char *)rows + 290 * sizeof *rows + 8, 0, 8 + __VERIFIER_nondet_bool()); // fails here
}

// expect: proved
void gaps_between_const_members_are_written(void) {
    struct { int open; const int fixed; int more; } rows[300] = {0};
    memset((char *)rows + 290 * sizeof *rows + 8, 0, 8);
    set(&ledgers[900 + __VERIFIER_nondet_bool()].count), set(&ledgers[999].accounts[1].balance);
}

struct version { const unsigned major : 4, minor : 8; int count; };

// expect: failed read-only-write
void bit_fields_are_cleared(void) {
    struct version version = {1, __VERIFIER_nondet_uchar(), 2};
    memset(&version, 0, sizeof version); // fails here
}

// expect: proved
void neighbours_of_bit_fields_are_written(void) {
    for (int i = 0; i < 2; i++) {
        struct version version = {1, __VERIFIER_nondet_uchar()}, last = {.minor = i}, copy = last;
        struct { const unsigned fixed : 4; unsigned open : 4; } mixed = {1, i};
        struct { int count; const _Bool set : 1; const unsigned wide : 31; } late = {i, i, i};
        mixed.open = 3;
        set(&version.count), set(&last.count), set(&copy.count), set(&late.count);
    }
}
