/* What `sprintf` and `sscanf` write must not be among what they read. */
#include <assert.h>
#include <stdio.h>
#include <string.h>

// expect: failed overlapping-copy
void format_is_the_buffer(void) {
    char text[8] = "abc";
    sprintf(text, text); // fails here
}

// expect: failed overlapping-copy
void empty_buffer_is_appended_to(void) {
    char text[8] = "";
    sprintf(text, "%s!", text); // fails here
}

// expect: failed overlapping-copy
void argument_is_overwritten_later(void) {
    char text[16] = "....ab";
    sprintf(text, "%s and more", text + 4); // fails here
}

// expect: failed overlapping-copy
void argument_is_overwritten_by_the_terminator(void) {
    char text[16] = "..ab";
    sprintf(text, "%s", text + 2); // fails here
}

// expect: failed overlapping-copy
void argument_is_printed_once_the_buffer_is_full(void) {
    char text[4] = "ab";
    snprintf(text, sizeof text, "path/%s", text); // fails here
}

// expect: failed overlapping-copy
void terminator_of_the_argument_is_overwritten(void) {
    char text[8] = "ab";
    sprintf(text + 2, "%s", text); // fails here
}

// expect: proved
void parts_of_one_buffer_are_apart(void) {
    char text[16] = "...ab\0%s";
    sprintf(text, text + 6, text + 3);
    sprintf(text + 2, "%.2s", text);
    assert(snprintf(text, 0, "%s", text) == 4 && !strcmp(text, "abab"));
}

// expect: failed overlapping-copy
void word_is_scanned_into_its_source(void) {
    char text[8] = " ab";
    sscanf(text, "%s", text); // fails here
}

// expect: failed overlapping-copy
void number_is_scanned_into_its_source(void) {
    union { char text[8]; int number; } both = {"12"};
    sscanf(both.text, "%d", &both.number); // fails here
}

// expect: failed overlapping-copy
void byte_is_scanned_into_the_format(void) {
    char format[] = "%c";
    sscanf("a", format, format); // fails here
}

// expect: proved
void word_is_scanned_beside_its_source(void) {
    char text[8] = "...ab";
    assert(sscanf(text + 3, "%s", text) == 1 && !strcmp(text, "ab"));
}
