//! Tests of the built command, as a user runs it. They are one executable, to link only once.

mod aliasing;
mod cache;
mod capture;
mod cases;
mod contracts;
mod errors;
mod files;
mod formats;
mod freshness;
mod heaps;
mod induction;
mod kani;
mod limits;
mod output;
mod partitions;
mod repeatable;
mod replay;
mod reports;
mod searches;
mod settings;
mod setup;
mod shapes;
mod support;
mod threads;
mod toolchains;
mod tutorial;
