//! Questions about a term where a guard holds. No answer here is cached without its guard.

mod combinations;
mod enumerate;
mod equality;
mod narrow;
mod range;
