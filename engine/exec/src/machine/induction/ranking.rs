//! Termination of a summarised loop.
//!
//! A measure is any term of the form's variables, read as unsigned. There are finitely many of its
//! values, so one that falls in every round, wrapping included, ends the loop.

use membound_ops::Comparison;
use membound_term::{Cond, Substitution, Term};

use super::Subject;
use super::form::Form;
use super::guesses::{Guess, Statement};
use crate::machine::{Machine, Step};

/// The distance from the first term up to the second.
pub type Measure = (Term, Term);

const MOST_COMPONENTS: usize = 4;

impl Machine<'_> {
    /// Measures that fall lexicographically in each of `runs`, which come back to the head.
    pub(super) fn ranking(
        &mut self,
        subject: &Subject,
        form: &Form,
        guesses: &[Guess],
        mut runs: Cond,
        next: &mut Substitution,
    ) -> Step<Option<Vec<Measure>>> {
        let mut candidates = Vec::new();
        let (names, mut measures) = (self.names(subject, form), self.measures(form, guesses));
        measures.sort_by_cached_key(|&measure| {
            names.measure(self.terms(), measure).map_or(usize::MAX, |text| text.len())
        });
        for measure in measures {
            let before = self.terms().sub(measure.1, measure.0);
            let after = next.term(self.terms(), before);
            let falls = self.terms().compare(Comparison::ULt, after, before);
            let rises = self.terms().compare(Comparison::ULt, before, after);
            candidates.push((measure, falls, rises));
        }
        let mut ranking = Vec::new();
        while ranking.len() < MOST_COMPONENTS {
            for &(measure, falls, _) in &candidates {
                let stays = self.terms().and(runs, !falls);
                if !self.may_happen(stays)? {
                    ranking.push(measure);
                    return Ok(Some(ranking));
                }
            }
            let Some((measure, falls)) = self.partial_measure(&candidates, runs)? else { break };
            ranking.push(measure);
            runs = self.terms().and(runs, !falls);
        }
        Ok(None)
    }

    /// One that falls in some of the runs and rises in none.
    fn partial_measure(
        &mut self,
        candidates: &[(Measure, Cond, Cond)],
        runs: Cond,
    ) -> Step<Option<(Measure, Cond)>> {
        for &(measure, falls, rises) in candidates {
            let [falling, rising] = [falls, rises].map(|cond| self.terms().and(runs, cond));
            if !self.may_happen(rising)? && self.may_happen(falling)? {
                return Ok(Some((measure, falls)));
            }
        }
        Ok(None)
    }

    /// The gaps that the invariant speaks of, then each scalar's distance from either end.
    fn measures(&mut self, form: &Form, guesses: &[Guess]) -> Vec<Measure> {
        let gap = |guess: &Guess| match guess.statement {
            Statement::Order(_, low, high) => Some((low, high)),
            Statement::Stride(..) | Statement::Hint(_) => None,
        };
        let mut measures: Vec<Measure> = guesses.iter().filter_map(gap).collect();
        for scalar in form.scalars.iter().filter(|scalar| scalar.width <= 64) {
            let Some(bits) = form.bits(self.terms(), scalar) else { continue };
            let (zero, sign) =
                (self.terms().constant(scalar.width, 0), self.values.sign_bit(scalar.width));
            for least in [zero, sign] {
                let greatest = self.terms().not(least);
                measures.extend([(least, bits), (bits, greatest)]);
            }
        }
        let mut seen = rustc_hash::FxHashSet::default();
        measures.retain(|&measure| seen.insert(measure));
        measures
    }
}
