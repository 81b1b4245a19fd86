/* No access in this file has a tag for alias analysis, and clang keeps these fields in three bytes. */
struct flags {
    char kind;
    unsigned low : 4, high : 20;
};

// expect: proved
void bit_field_at_an_odd_offset(void) {
    struct flags flags = {0};
    flags.low = 1;
}
