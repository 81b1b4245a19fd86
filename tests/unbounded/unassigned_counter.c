/* Whatever a counter holds at first, it falls in every round. */
// membound: --allow uninitialized --termination

// expect: proved
void counter_falls(void) {
    unsigned char left;
    while (left > 0) left--;
}

// expect: failed non-termination
void counter_stays(void) {
    unsigned char left;
    while (left > 0) left |= 1; // fails here
}
