//! Proving contracts, and using them.

mod callers;
mod clauses;
mod footprints;
mod initialization;
mod methods;
mod recursion;
mod results;
mod signatures;
mod stand_ins;
mod unsound;
mod unwinding;
mod writes;

use crate::*;
use membound::{any_slice, mem};
use std::ptr;
