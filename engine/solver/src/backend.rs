//! What a complete decision procedure must offer.

use std::time::Instant;

use membound_term::Terms;

use crate::query::{Query, Solution};

/// Why a query has no answer.
#[derive(Debug)]
pub enum Stop {
    OutOfTime,
    /// In words for the user.
    Failed(String),
}

pub trait Backend {
    /// A solution, or none if there is none.
    fn check(
        &mut self,
        terms: &mut Terms,
        query: &Query,
        deadline: Instant,
    ) -> Result<Option<Solution>, Stop>;
}
