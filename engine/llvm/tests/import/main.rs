//! Tests of the importer, in one binary so that it is linked once.

mod bad_input;
mod globals;
mod interpreter;
mod linking;
mod listings;
mod random_programs;
mod runs;
mod support;
mod toolchain;
