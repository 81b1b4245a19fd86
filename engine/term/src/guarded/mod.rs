//! Questions about a term where a guard holds. No answer here is cached without its guard.

mod combinations;
mod enumerate;
mod equality;
mod extremes;
mod narrow;
mod positions;
mod range;
mod slack;

pub(crate) use extremes::Extreme;
pub use positions::Link;
