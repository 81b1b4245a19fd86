//! Symbolic terms and conditions, simplified as they are built. `docs/terms.md` explains the design.
//!
//! This crate is internal to membound: its API may change in any release.

mod columns;
mod cond;
mod evaluate;
mod facts;
mod guarded;
mod manager;
mod memo;
mod mixing;
mod model;
mod node;
mod opaque;
mod rewrite;
mod substitute;
mod table;
mod transfer;
mod verbatim;
mod walk;

pub use columns::{Column, ROWS};
pub use cond::{Budgets, Cond, Edge, Order};
pub use guarded::Link;
pub use manager::{ManagerId, Terms};
pub use model::Model;
pub use node::{Array, Node, Term};
pub use rewrite::Rule;
pub use substitute::Substitution;
pub use table::Table;
pub use walk::Part;
