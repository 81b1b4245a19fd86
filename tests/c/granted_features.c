/* What a whole file is compiled for needs no test. */
// membound: -- -mavx

__attribute__((target("avx2"))) static void wider(void) {}
__attribute__((target("sse4.2"))) static void narrower(void) {}

// expect: proved
void implied_feature_is_used(void) { narrower(); }

// expect: failed invalid-call
void further_feature_is_used(void) { wider(); } // fails here

__attribute__((target("no-avx"))) static void without(void) {}

// expect: proved
void one_function_does_without(void) { without(); }
