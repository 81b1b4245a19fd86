//! Harnesses written for Kani, with known verdicts as in `tests/cases`.
#![cfg(kani)]
#![feature(proc_macro_hygiene, stmt_expr_attributes)]
#![allow(dead_code)]

mod attributes;
mod contracts;
mod derives;
mod inputs;
mod loops;
mod macros;
mod owned;
mod pointers;
mod statics;
mod stub_paths;
mod stubs;
mod validity;
