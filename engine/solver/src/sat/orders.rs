//! Transitivity, as clauses. It follows from the comparators' gates, but a SAT solver finds that out
//! bit by bit, and again for every three values.

use membound_ops::Signedness;
use membound_term::{Node, Term, Terms};
use rustc_hash::FxHashSet;

use super::blast::Blaster;
use super::gates::Wire;
use super::words::biased;
use crate::query::Query;

/// The clauses grow with the cube of this.
const MOST_COMPARED: usize = 14;

/// Sorted sets of terms that the query compares with one another, directly or not.
pub fn compared_sets(terms: &Terms, query: &Query) -> Vec<(Signedness, Vec<Term>)> {
    let mut sets: Vec<(Signedness, Vec<Term>, usize)> = Vec::new();
    for term in query.terms() {
        let Node::Order(signedness, a, b) = *terms.node(term) else { continue };
        let (mut members, mut comparisons) = (vec![a, b], 1);
        let meets = |set: &mut (Signedness, Vec<Term>, usize)| {
            set.0 == signedness
                && (set.1.binary_search(&a).is_ok() || set.1.binary_search(&b).is_ok())
        };
        for (_, others, count) in sets.extract_if(.., meets) {
            members.extend(others);
            comparisons += count;
        }
        members.sort_unstable();
        members.dedup();
        sets.push((signedness, members, comparisons));
    }
    // Without a cycle, no comparison follows from the others.
    sets.retain(|(_, members, comparisons)| {
        (members.len()..).contains(comparisons) && members.len() <= MOST_COMPARED
    });
    sets.into_iter().map(|(signedness, members, _)| (signedness, members)).collect()
}

/// The clauses for each pair and each three of the members that are not yet in `done`.
pub fn lemmas(
    blaster: &mut Blaster,
    signedness: Signedness,
    members: &[Term],
    done: &mut FxHashSet<[Wire; 3]>,
) -> Vec<[Wire; 3]> {
    let word = |term| match signedness {
        Signedness::Unsigned => blaster.words[term].to_vec(),
        Signedness::Signed => biased(&blaster.words[term]),
    };
    let words: Vec<Vec<Wire>> = members.iter().map(word).collect();
    let circuit = &mut blaster.circuit;
    let less: Vec<Vec<Wire>> = words
        .iter()
        .map(|a| {
            words.iter().map(|b| if a == b { Wire::FALSE } else { circuit.less(a, b) }).collect()
        })
        .collect();
    let mut clauses = Vec::new();
    for a in 0..words.len() {
        for b in (0..words.len()).filter(|&b| b != a) {
            let equal = circuit.equal(&words[a], &words[b]);
            clauses.push([equal, less[a][b], less[b][a]]);
            clauses.push([!equal, !less[a][b], Wire::FALSE]);
            clauses.push([!less[b][a], !less[a][b], Wire::FALSE]);
            let others = (0..words.len()).filter(|&c| c != a && c != b);
            clauses.extend(others.map(|c| [!less[a][b], less[a][c], less[c][b]]));
        }
    }
    clauses.retain(|&clause| done.insert(clause));
    clauses
}
