//! Internal to membound: LLVM bitcode to the program form.
