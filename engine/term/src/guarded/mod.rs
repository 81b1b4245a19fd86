//! Questions about a term where a guard holds. No answer here is cached without its guard.

mod enumerate;
mod narrow;
mod range;
