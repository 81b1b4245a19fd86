//! Running a counterexample again on its concrete inputs. That confirms it, and only this run
//! gathers what a report needs. Addresses stay symbolic, as no input chooses them.

mod finding;
mod replay;
mod schedule;
mod simpler;

pub use replay::{confirm_failure, has_real_run, is_same};
