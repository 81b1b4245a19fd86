//! Tests of the executor alone, with no compiler, model or command around it.

mod borrows;
mod layers;
mod programs;
mod threads;
