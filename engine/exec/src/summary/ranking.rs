//! Termination of a summarised loop.
//!
//! A measure is any term of the summary's variables, read as unsigned. There are finitely many of its
//! values, so one that falls in every iteration, wrapping included, ends the loop.

use membound_ops::Comparison;
use membound_term::{Cond, Substitution, Term};

use super::guesses::{Guess, Statement};
use super::shape::*;
use super::wording::names;
use super::{Subject, may_happen};
use crate::context::{Context, Step};

/// The distance from the first term up to the second.
pub(super) type Measure = (Term, Term);

const MOST_COMPONENTS: usize = 4;

/// Measures that fall lexicographically in each of `runs`, which come back to the head.
pub(super) async fn ranking(
    cx: &mut Context<'_>,
    subject: &Subject,
    summary: &Summary,
    guesses: &[Guess],
    mut runs: Cond,
    next: &mut Substitution,
) -> Step<Option<Vec<Measure>>> {
    let mut candidates = Vec::new();
    let (names, mut measures) = (names(cx, subject, summary), measures(cx, summary, guesses));
    measures.sort_by_cached_key(|&measure| {
        names.measure(cx.terms(), measure).map_or(usize::MAX, |text| text.len())
    });
    for measure in measures {
        let before = cx.terms().sub(measure.1, measure.0);
        let after = next.term(cx.terms(), before);
        let falls = cx.terms().compare(Comparison::ULt, after, before);
        let rises = cx.terms().compare(Comparison::ULt, before, after);
        candidates.push((measure, falls, rises));
    }
    let mut ranking = Vec::new();
    while ranking.len() < MOST_COMPONENTS {
        for &(measure, falls, _) in &candidates {
            let stays = cx.terms().and(runs, !falls);
            if !may_happen(cx, stays).await? {
                ranking.push(measure);
                return Ok(Some(ranking));
            }
        }
        let Some((measure, falls)) = partial_measure(cx, &candidates, runs).await? else { break };
        ranking.push(measure);
        runs = cx.terms().and(runs, !falls);
    }
    Ok(None)
}

/// One that falls in some of the runs and rises in none.
async fn partial_measure(
    cx: &mut Context<'_>,
    candidates: &[(Measure, Cond, Cond)],
    runs: Cond,
) -> Step<Option<(Measure, Cond)>> {
    for &(measure, falls, rises) in candidates {
        let [falling, rising] = [falls, rises].map(|cond| cx.terms().and(runs, cond));
        if !may_happen(cx, rising).await? && may_happen(cx, falling).await? {
            return Ok(Some((measure, falls)));
        }
    }
    Ok(None)
}

/// The gaps that the invariant speaks of, then each scalar's distance from either end.
fn measures(cx: &mut Context, summary: &Summary, guesses: &[Guess]) -> Vec<Measure> {
    let gap = |guess: &Guess| match guess.statement {
        Statement::Order(_, low, high) => Some((low, high)),
        Statement::Stride(..) | Statement::Among(..) | Statement::Hint(_) => None,
    };
    let mut measures: Vec<Measure> = guesses.iter().filter_map(gap).collect();
    for scalar in summary.scalars.iter().filter(|scalar| scalar.width <= 64) {
        let Some(bits) = summary.bits(cx.terms(), scalar) else { continue };
        let (zero, sign) =
            (cx.terms().constant(scalar.width, 0), cx.values().sign_bit(scalar.width));
        for least in [zero, sign] {
            let greatest = cx.terms().not(least);
            measures.extend([(least, bits), (bits, greatest)]);
        }
    }
    let mut seen = rustc_hash::FxHashSet::default();
    measures.retain(|&measure| seen.insert(measure));
    measures
}
