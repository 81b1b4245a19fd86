/* The checks that the models of `str*`, `mem*` and <ctype.h> make. */
#include <assert.h>
#include <ctype.h>
#include <membound.h>
#include <stdlib.h>
#include <string.h>

/* Any string of up to four bytes. */
#define ANY_STRING(name) char name[5]; __VERIFIER_nondet_memory(name, 4); name[4] = 0

// expect: failed out-of-bounds
void strlen_without_terminator(void) {
    char text[4];
    __VERIFIER_nondet_memory(text, 4);
    strlen(text); // fails here
}

// expect: proved
void strnlen_without_terminator(void) {
    char text[4];
    __VERIFIER_nondet_memory(text, 4);
    assert(strnlen(text, 4) <= 4);
}

// expect: failed uninitialized
void strlen_of_fresh_memory(void) {
    char text[4];
    text[3] = 0;
    strlen(text); // fails here
}

// expect: failed null-dereference
void strcmp_of_null(void) { strcmp("a", __VERIFIER_nondet_bool() ? "a" : NULL); } // fails here

// expect: failed assertion
void strcmp_taken_to_return_one(void) { assert(strcmp("b", "a") == 1); } // fails here

// expect: failed out-of-bounds
void strcpy_without_room_for_terminator(void) {
    ANY_STRING(text);
    char copy[4];
    strcpy(copy, text); // fails here
}

// expect: proved
void strcpy_with_room(void) {
    ANY_STRING(text);
    char copy[5];
    assert(strcmp(strcpy(copy, text), text) == 0);
}

// expect: failed overlapping-copy
void strcpy_onto_itself(void) {
    char text[] = "abc";
    strcpy(text, text + 1); // fails here
}

// expect: proved
void strcpy_within_one_buffer(void) {
    char text[6] = "ab";
    assert(strcmp(strcpy(text + 3, text), "ab") == 0);
}

// expect: failed read-only-write
void strtok_of_a_literal(void) { strtok((char *)"a b", " "); } // fails here

// expect: failed out-of-bounds
void strncpy_leaves_no_terminator(void) {
    ANY_STRING(text);
    char copy[4];
    strlen(strncpy(copy, text, sizeof copy)); // fails here
}

// expect: failed out-of-bounds
void strncat_given_the_size_of_the_buffer(void) {
    ANY_STRING(text);
    char both[5] = "a";
    strncat(both, text, sizeof both); // fails here
}

// expect: proved
void strncat_given_the_room_that_is_left(void) {
    ANY_STRING(text);
    char both[5] = "a";
    assert(strlen(strncat(both, text, sizeof both - 2)) <= 4);
}

// expect: failed overlapping-copy
void strcat_of_itself(void) {
    char text[8] = "ab";
    strcat(text, text); // fails here
}

// expect: failed leak
void strdup_never_freed(void) { strdup("a"); } // fails here

// expect: proved
void searches_agree(void) {
    ANY_STRING(text);
    char *copy = strdup(text), *comma = strchr(copy, ',');
    assert(comma == strstr(copy, ",") && comma == strpbrk(copy, ","));
    assert(comma ? comma - copy == strcspn(copy, ",") : !strrchr(copy, ','));
    free(copy);
}

// expect: failed overlapping-copy
void memcpy_between_overlapping_ranges(void) {
    char bytes[4] = {0};
    memcpy(bytes, bytes + 1, 2); // fails here
}

// expect: failed out-of-bounds
void memcmp_past_an_early_difference(void) { memcmp("a", "bcd", 4); } // fails here

// expect: failed precondition
void isspace_of_a_negative_char(void) { isspace((signed char)__VERIFIER_nondet_char()); } // fails here

// expect: proved
void classes_agree(void) {
    unsigned char c = __VERIFIER_nondet_uchar();
    assert(!isalnum(c) == !(isalpha(c) || isdigit(c)));
    assert(!isupper(tolower(c)));
}
