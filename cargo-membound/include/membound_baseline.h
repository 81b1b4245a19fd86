/* Is put before every file. This function has no `target` attribute, so its features in the bitcode
   are those of the command line. */
#pragma clang system_header
#if defined __x86_64__ || defined __i386__
__attribute__((__used__, __nodebug__)) static void __membound_baseline(void) __asm__("membound.baseline");
static void __membound_baseline(void) {}
#endif
