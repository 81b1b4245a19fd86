/* A function that takes a string needs its terminator, even where it could stop earlier. */
#include <assert.h>
#include <membound.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char word[4] = {'1', '2', ' ', 'x'};

// expect: failed out-of-bounds
void compared(void) { strcmp("a", word); } // fails here

// expect: failed out-of-bounds
void compared_without_case(void) { strcasecmp(word, "a"); } // fails here

// expect: failed out-of-bounds
void searched_for_a_byte(void) { strchr(word, '2'); } // fails here

// expect: failed out-of-bounds
void searched_for_a_set(void) { strpbrk(word, " "); } // fails here

// expect: failed out-of-bounds
void searched_for_a_string(void) { strstr(word, "2"); } // fails here

// expect: failed out-of-bounds
void spanned(void) { strspn(word, "1"); } // fails here

// expect: failed out-of-bounds
void parsed_as_an_integer(void) { atoi(word); } // fails here

// expect: failed out-of-bounds
void parsed_as_a_float(void) { atof(word); } // fails here

// expect: proved
void bounded_functions_stop_early(void) {
    assert(strncmp(word, "a", 9) < 0 && strncasecmp(word, "a", 9) < 0);
    assert(memchr(word, '2', 9) == word + 1 && strnlen(word, 4) == 4);
    printf("%.4s", word);
}

static int is_quit(size_t most) {
    char line[8];
    size_t len = __VERIFIER_nondet_uchar();
    __VERIFIER_assume(len <= most);
    memset(line, 'a', sizeof line);
    if (len < sizeof line) line[len] = 0;
    return !strcmp(line, "quit");
}

// expect: failed out-of-bounds
void line_may_fill_its_buffer(void) { is_quit(8); } // fails here

// expect: proved
void line_leaves_room(void) { is_quit(7); }

// expect: failed out-of-bounds
void rest_is_uninitialized(void) {
    char line[8];
    line[0] = 'a';
    strcmp(line, "quit"); // fails here
}

// expect: failed out-of-bounds
void terminator_is_before_the_start(void) {
    char line[4] = {'a', 0, 'b', 'c'};
    strcmp(line + 2 * __VERIFIER_nondet_bool(), "quit"); // fails here
}

// expect: failed out-of-bounds
void terminator_is_in_the_next_member(void) {
    struct { int id; char tag[4]; int size; } chunk = {1, "RIFF", 0};
    strcmp(chunk.tag, "data"); // fails here
}

// expect: failed out-of-bounds
void large_block_is_full(void) {
    char *line = malloc(2000);
    memset(line, 'a', 2000);
    strcmp(line, "quit"); // fails here
    free(line);
}

// expect: proved
void block_of_any_size_ends_with_zero(void) {
    size_t len = __VERIFIER_nondet_uint();
    char *line = malloc(len + 1);
    __VERIFIER_nondet_memory(line, len);
    line[len] = 0;
    strcmp(line, "quit");
    free(line);
}

// expect: proved
void large_buffer_has_a_zero_somewhere(void) {
    char line[1 << 16];
    size_t len = __VERIFIER_nondet_ushort();
    __VERIFIER_nondet_memory(line, len);
    line[len] = 0;
    strcmp(line, "quit");
}

// expect: proved
void given_string_and_its_copy(void) {
    static char copy[1 << 18];
    char *home = getenv("HOME");
    if (home && strcmp(home, "/")) {
        char *block = malloc(sizeof copy);
        strcmp(strcpy(copy, home), "/root");
        strcmp(strcpy(block, home), "/root");
        free(block);
    }
}
