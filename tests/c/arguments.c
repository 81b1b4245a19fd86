/* The arguments of `main`, and the environment. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int counted;

__attribute__((constructor)) static void count(int argc, char **argv) { counted = argv[0] ? argc : 0; }

// expect: failed null-dereference
int first_argument_taken_for_granted(int argc, char **argv) { return argv[1][0]; } // fails here

// expect: failed out-of-bounds
int argument_copied_unchecked(int argc, char **argv) {
    char copy[1000];
    if (argc > 2) strcpy(copy, argv[2]); // fails here
    return 0;
}

// expect: proved
int argument_copied_if_it_fits(int argc, char **argv) {
    char copy[16];
    if (argc > 2 && strlen(argv[2]) < sizeof copy) strcpy(copy, argv[2]);
    return 0;
}

// expect: failed out-of-bounds
int name_printed_into_a_buffer(int argc, char **argv) {
    char usage[32];
    return sprintf(usage, "usage: %s FILE", argv[0]); // fails here
}

// expect: failed assertion
int arguments_taken_to_be_few(int argc, char **argv) { assert(argc < 1000); } // fails here

// expect: failed assertion
int argument_is_shorter_once_it_is_cut(int argc, char **argv) {
    size_t len = strlen(argv[0]);
    argv[0][0] = 0;
    assert(strlen(argv[0]) == len); // fails here
}

// expect: inconclusive unsupported
int last_of_any_number_of_arguments(int argc, char **argv) { return argv[argc - 1][0]; }

// expect: inconclusive unsupported
int whole_environment(int argc, char **argv, char **envp) { return envp[0] == NULL; }

// expect: failed invalid-free
int argument_freed(int argc, char **argv) {
    if (argc > 1) free(argv[1]); // fails here
    return 0;
}

// expect: failed out-of-bounds
void variable_copied_unchecked(void) {
    char path[16], *home = getenv("HOME");
    if (home) strcpy(path, home); // fails here
}

// expect: failed null-dereference
void variable_taken_for_granted(void) { strlen(getenv("HOME")); } // fails here

// expect: proved
void variable_stays_as_it_is(void) {
    char path[16], *home = getenv("HOME");
    getenv("PATH");
    if (home) snprintf(path, sizeof path, "%s", getenv("HOME"));
}

// expect: proved
int main(int argc, char **argv, char **envp) {
    assert(argc >= 1 && argc == counted && argv[argc] == NULL && envp);
    if (argc > 1 && strcmp(argv[1], "-v") == 0) assert(strlen(argv[1]) == 2);
    argv[0] = malloc(1);
    return 0;
}
