//! Tests of the built command, as a user runs it. They are one executable, to link only once.

mod capture;
mod cases;
mod errors;
mod files;
mod limits;
mod output;
mod reports;
mod setup;
mod shapes;
mod support;
