/* Is put before every file. */
#pragma clang system_header

/* Some undefined behaviour shows only in a sanitizer's checks, so no function may go without them. */
#define no_sanitize(...) no_sanitize("address")
#define __no_sanitize__(...) __no_sanitize__("address")

/* This function has no `target` attribute, so its features in the bitcode are those of the command line. */
#if defined __x86_64__ || defined __i386__
__attribute__((__used__, __nodebug__)) static void __membound_baseline(void) __asm__("membound.baseline");
static void __membound_baseline(void) {}
#endif
