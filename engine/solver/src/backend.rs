//! What a decision procedure must offer.

use membound_term::Terms;

use crate::query::{Query, Solution};
use crate::work::Budget;

/// The back ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Procedure {
    BitBlasting,
    Linear,
    Diagrams,
    Cvc5,
}

/// Why a query has no answer.
#[derive(Debug)]
pub enum Stop {
    /// The turn is over.
    Paused,
    /// The budget or the time is used up.
    Exhausted,
    /// In words for the user.
    Failed(String),
}

/// A solution, or none if there is none.
pub type Decision = Result<Option<Solution>, Stop>;

pub trait Backend {
    fn check(&mut self, terms: &mut Terms, query: &Query, budget: Budget) -> Decision;
}
