/* Overflow from one member or row into the next. */
#include <membound.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct user {
    char name[8];
    int is_admin;
    char tag[4];
};

static struct user known, users[2];

static size_t up_to(size_t most) {
    size_t number = __VERIFIER_nondet_uchar();
    __VERIFIER_assume(number <= most);
    return number;
}

static void fill(char *start, size_t count) {
    while (count--) *start++ = 'x';
}

// expect: failed out-of-bounds
void index_past_a_member(void) { known.name[up_to(8)] = 'x'; } // fails here

// expect: proved
void index_within_a_member(void) { known.name[up_to(7)] = 'x'; }

// expect: failed out-of-bounds
void element_past_a_member_is_incremented(void) { known.name[up_to(8)]++; } // fails here

// expect: failed out-of-bounds
void constant_element_past_a_member_is_incremented(void) { known.name[8]++; } // fails here

// expect: proved
void end_of_a_member_is_pointed_to(void) { fill(&known.name[up_to(8)], 0), fill(&known.name[8], 0); }

// expect: failed out-of-bounds
void index_before_a_member(void) { known.tag[(int)up_to(1) - 1] = 'x'; } // fails here

// expect: failed out-of-bounds
void index_far_past_a_variable(void) {
    static int counts[4];
    counts[up_to(1) * 100]++; // fails here
}

// expect: failed out-of-bounds
void column_past_its_row(void) {
    int grid[3][4];
    grid[up_to(1)][up_to(4)] = 1; // fails here
}

// expect: failed out-of-bounds
void string_copied_past_a_member(void) {
    struct user *user = calloc(1, sizeof *user);
    strcpy(user->name, __VERIFIER_nondet_bool() ? "eight ch" : "seven c"); // fails here
    free(user);
}

// expect: proved
void string_copied_into_a_member(void) {
    struct user *user = calloc(1, sizeof *user);
    strcpy(user->name, "seven c");
    free(user);
}

// expect: failed out-of-bounds
void string_copied_past_the_first_member_of_a_static(void) { strcpy(known.name, "eight ch"); } // fails here

// expect: failed out-of-bounds
void string_printed_past_the_last_member_of_an_element(void) {
    sprintf(users[up_to(0)].tag, "%d", 1000); // fails here
}

// expect: failed out-of-bounds
void string_printed_past_the_last_member_of_the_first_element(void) {
    sprintf(users[0].tag, "%d", 1000); // fails here
}

// expect: failed out-of-bounds
void member_without_terminator_is_measured(void) {
    struct user user = {"eight ch"};
    strlen(user.name); // fails here
}

// expect: failed out-of-bounds
void bytes_copied_past_a_member(void) {
    struct user user;
    memcpy(&user.name, "long enough", up_to(9)); // fails here
}

// expect: failed out-of-bounds
void callee_walks_past_a_member(void) {
    struct user user;
    fill(user.name, up_to(9)); // fails here
}

// expect: proved
void callee_walks_to_the_end_of_a_member(void) {
    struct user user[2];
    fill(user[up_to(1)].name, up_to(8));
}

// expect: failed out-of-bounds
void number_is_cleared_with_too_many_bytes(void) {
    struct user user;
    memset(&user.is_admin, 0, sizeof(long)); // fails here
}

// expect: failed out-of-bounds
void callee_walks_past_the_first_row(void) {
    char grid[3][4];
    fill(grid[0], 5); // fails here
}

// expect: failed out-of-bounds
void string_copied_past_a_row(void) {
    char names[3][4];
    strcpy(names[up_to(1)], "four"); // fails here
}

// expect: failed out-of-bounds
void string_copied_past_a_row_of_a_static(void) {
    static char names[3][4];
    strcpy(names[1], "four"); // fails here
}

// expect: proved
void whole_objects_are_cleared_and_walked(void) {
    char grid[3][4];
    struct user user;
    memset(&user, 0, sizeof user), memset(&known, 0, sizeof known);
    memset(grid[0], 0, sizeof grid), fill(&grid[0][0], sizeof grid);
    for (char (*row)[4] = &grid[1]; row < grid + 3; row++) (*row)[3] = 0;
}

#define USER_OF(pointer, member) ((struct user *)((char *)(pointer) - offsetof(struct user, member)))

// expect: proved
void struct_is_found_from_its_member(void) {
    struct user *user = calloc(1, sizeof *user);
    char *name = user->name, *tag = user->tag;
    USER_OF(name, name)->is_admin = USER_OF(tag, tag)->is_admin + USER_OF(tag, tag)->name[0];
    struct user copy = *USER_OF(&user->is_admin, is_admin);
    free(USER_OF(tag, tag));
}

// expect: proved
void flexible_members(void) {
    struct { int len; char bytes[1]; } *old = malloc(sizeof *old + 8);
    struct { int len; char bytes[]; } *new = malloc(sizeof *new + 8);
    old->bytes[up_to(7)] = new->bytes[up_to(7)] = 'x';
    fill(old->bytes, 8), fill(new->bytes, 8);
    free(old), free(new);
}

// expect: proved
void first_member_of_the_next_element_is_incremented(void) {
    static struct { int count; char tail[4]; } entries[2];
    static char cells[2][4];
    entries[1].count++, cells[1][0]++;
    memset(&entries[1], 0, up_to(sizeof entries[1])), memset(cells[1], 0, up_to(4));
}

static char *name_by_handle(void) {
    size_t handle = (size_t)&known >> 2;
    return ((struct user *)(handle << 2))->name;
}

// expect: failed out-of-bounds
void past_a_member_at_a_computed_address(void) { name_by_handle()[up_to(8)] = 'x'; } // fails here

// expect: proved
void within_a_member_at_a_computed_address(void) { name_by_handle()[up_to(7)] = 'x'; }

struct point { int x, y; };
struct box { long sides[4]; };
struct drawing { struct point corners[2], centre; struct box boxes[2], frame; };

static int x_of(struct point point) { return point.x; }
static long side_of(struct box box) { return box.sides[0]; }

// expect: failed out-of-bounds
void struct_stored_past_a_member(void) {
    struct drawing drawing = {0};
    drawing.corners[up_to(2)] = (struct point){1, 2}; // fails here
}

// expect: failed out-of-bounds
void struct_loaded_past_a_member(void) {
    struct drawing drawing = {0};
    struct point point = drawing.corners[2]; // fails here
}

// expect: failed out-of-bounds
void small_struct_passed_from_past_a_member(void) {
    struct drawing drawing = {0};
    x_of(drawing.corners[up_to(2)]); // fails here
}

// expect: failed out-of-bounds
void large_struct_passed_from_past_a_member(void) {
    struct drawing drawing = {0};
    side_of(drawing.boxes[up_to(2)]); // fails here
}

// expect: failed out-of-bounds
void member_through_the_address_past_a_member(void) {
    struct drawing drawing = {0};
    (&drawing.corners[up_to(2)])->y = 1; // fails here
}

// expect: proved
void structs_copied_within_a_member(void) {
    struct drawing drawing = {0};
    drawing.corners[up_to(1)] = drawing.corners[1];
    (&drawing.corners[up_to(1)])->y = x_of(drawing.corners[up_to(1)]) + side_of(drawing.boxes[up_to(1)]);
    drawing.centre = (&drawing.corners[2])[-1];
    memcpy(&drawing.corners[2], &drawing.centre, 0);
}

static struct drawing sketch;

// expect: failed out-of-bounds
void struct_loaded_past_a_member_of_a_static(void) {
    struct point point = sketch.corners[2]; // fails here
}

// expect: failed out-of-bounds
void struct_stored_past_a_member_of_a_static(void) {
    sketch.corners[2] = sketch.corners[up_to(1)]; // fails here
}

/* From version 23 on, clang gives the end of the array and the next member as the same constant. */
#define PAST_THE_BOXES (__clang_major__ < 23 ? 2 : 3)

// expect: failed out-of-bounds
void struct_passed_from_past_a_member_of_a_static(void) {
    side_of(sketch.boxes[PAST_THE_BOXES]); // fails here
}

// expect: failed out-of-bounds
void sum_points_past_a_member_of_a_static(void) {
    struct box box = *(sketch.boxes + PAST_THE_BOXES); // fails here
}

// expect: proved
void structs_copied_within_the_members_of_a_static(void) {
    struct point *end = &sketch.corners[2];
    sketch.corners[1] = end[-2];
    sketch.boxes[0] = *(sketch.boxes + 1);
    side_of(sketch.boxes[1]);
}

static struct { unsigned char to[6], from[6]; } link;

// expect: proved
void bytes_of_a_static_past_its_first_member(void) {
    unsigned char from[6];
    ((unsigned char *)&link)[6] = 1;
    __builtin_memcpy(from, (unsigned char *)&link + 6, sizeof from);
}

// expect: failed out-of-bounds
void index_past_the_first_member_of_a_static(void) { link.to[6] = 1; } // fails here

// expect: failed out-of-bounds
void long_name_for_a_later_user_in_a_static(void) { strcpy(users[1].name, "too long"); } // fails here

// expect: failed out-of-bounds
void unterminated_first_member_of_a_static_is_parsed(void) {
    memcpy(users, "00000001", 8);
    atoi(users[0].name); // fails here
}

// expect: proved
void short_name_for_a_later_user_in_a_static(void) {
    strcpy(users[1].name, "0000001");
    atoi(users[1].name);
}
