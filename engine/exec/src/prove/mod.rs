//! Putting the ledger's conditions to the solver. No state is looked at here.

mod discharge;
mod layout;
mod shorten;

pub use discharge::{Discharge, failing_runs};
pub use layout::find_run;
