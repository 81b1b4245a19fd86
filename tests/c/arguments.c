/* The arguments of `main`. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

// expect: failed null-dereference
int first_argument_taken_for_granted(int argc, char **argv) { return argv[1][0]; }

// expect: failed out-of-bounds
int argument_copied_to_a_short_buffer(int argc, char **argv) {
    char copy[8];
    if (argc > 2)
        strcpy(copy, argv[2]);
    return 0;
}

// expect: failed invalid-free
int argument_freed(int argc, char **argv) {
    if (argc > 1)
        free(argv[1]);
    return 0;
}

// expect: proved
int main(int argc, char **argv, char **envp) {
    assert(argc >= 1 && argv[argc] == NULL && envp[0] == NULL);
    for (int i = 1; i < argc; i++) {
        assert(strlen(argv[i]) <= 8);
        argv[i] = NULL;
    }
    return 0;
}
