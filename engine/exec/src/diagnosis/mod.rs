//! Faults, doubts and assumptions as typed data, and the only place where they are put into words.

mod assumption;
mod doubt;
mod fault;
mod rule;
mod turns;
mod wording;

pub use assumption::Assumption;
pub use doubt::{Activity, Approximation, Doubt, Gap, Obstacle, Repetition};
pub use fault::{Access, Aliasing, Breach, Deed, Fault, Place, Race, Use};
pub use rule::Rule;
pub use turns::Happening;
pub use wording::Wording;
