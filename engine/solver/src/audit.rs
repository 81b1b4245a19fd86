//! Checks on the solver itself: a second opinion from cvc5, and queries saved for other tools.

use std::cell::Cell;
use std::hash::BuildHasher;
use std::path::PathBuf;
use std::time::Instant;

use membound_term::{Cond, Terms};

use crate::backend::{Backend, Stop};
use crate::cvc5::Cvc5;
use crate::query::Query;
use crate::work::{Budget, Limit, Work};

/// None of this counts as work, so it leaves the course of a search alone.
#[derive(Clone, Default)]
pub struct Audit {
    /// Whether cvc5 has to agree with each "unsatisfiable".
    pub cross_check: bool,
    /// A directory that gets each query as an SMT-LIB script.
    pub dump: Option<PathBuf>,
}

impl Audit {
    pub(crate) fn dump(
        &self,
        cvc5: &mut Cvc5,
        terms: &mut Terms,
        cond: Cond,
    ) -> Result<(), String> {
        let Some(directory) = &self.dump else { return Ok(()) };
        let script = terms.unmetered(|terms| {
            let query = Query::new(terms, vec![cond]);
            cvc5.script(terms, &query)
        })?;
        // Named by its contents, as several searches often ask the same.
        let path =
            directory.join(format!("{:016x}.smt2", rustc_hash::FxBuildHasher.hash_one(&script)));
        tracing::debug!(path = %path.display(), "query");
        std::fs::create_dir_all(directory)
            .and_then(|()| std::fs::write(&path, script))
            .map_err(|error| format!("cannot write {}: {error}", path.display()))
    }

    pub(crate) fn confirm(
        &self,
        cvc5: &mut Cvc5,
        terms: &mut Terms,
        cond: Cond,
        deadline: Instant,
    ) -> Result<(), Stop> {
        if !self.cross_check {
            return Ok(());
        }
        let meter = Cell::new(Work::NONE);
        let budget = Budget::new(&meter, Limit::of(Work::UNLIMITED, deadline));
        let solution = terms.unmetered(|terms| {
            let query = Query::new(terms, vec![cond]);
            cvc5.check(terms, &query, budget)
        })?;
        let disagreement = "cvc5 has a solution for a query that was answered as unsatisfiable";
        solution.map_or(Ok(()), |_| Err(Stop::Failed(disagreement.to_owned())))
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    /// If cvc5 is resumed after an interruption, it finds a solution to this and then aborts.
    #[test]
    fn no_limit_makes_cvc5_solve_what_has_no_solution() {
        use membound_ops::{BinaryOp, Comparison};
        let (mut terms, mut cvc5) = (Terms::new(), Cvc5::new(None));
        let (low, high, one) = (terms.variable(32), terms.variable(32), terms.constant(32, 1));
        let distance = terms.sub(high, low);
        let half = terms.binary(BinaryOp::LShr, distance, one);
        let middle = terms.add(low, half);
        let wraps = terms.compare(Comparison::ULt, middle, low);
        let in_order = terms.compare(Comparison::ULe, low, high);
        let query = Query::new(&terms, vec![in_order, wraps]);
        let deadline = Instant::now() + Duration::from_secs(3600);
        let answers = [1, 4, 16, 32, 64, 128, 100_000].map(|millis| {
            let meter = Cell::new(Work::NONE);
            let budget = Budget::new(&meter, Limit::of(Work::millis(millis), deadline));
            cvc5.check(&mut terms, &query, budget)
        });
        assert!(answers.iter().all(|it| matches!(it, Ok(None) | Err(Stop::Exhausted))));
        assert!(matches!(answers, [Err(_), .., Ok(None)]));
    }

    #[test]
    fn cvc5_objects_to_a_wrong_refutation_only() {
        let (mut terms, mut cvc5) = (Terms::new(), Cvc5::new(None));
        let number = terms.variable(32);
        let square = terms.binary(membound_ops::BinaryOp::Mul, number, number);
        let deadline = Instant::now() + Duration::from_secs(3600);
        let audit = Audit { cross_check: true, dump: None };
        for (value, is_square) in [(49, true), (3, false)] {
            let cond = terms.within(square, value, value);
            let objection = audit.confirm(&mut cvc5, &mut terms, cond, deadline);
            assert_eq!(format!("{objection:?}").contains("has a solution"), is_square);
            assert_eq!(objection.is_ok(), !is_square);
        }
    }
}
