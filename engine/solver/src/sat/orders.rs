//! Transitivity, as clauses. It follows from the comparators' gates, but a SAT solver finds that out
//! bit by bit, and again for every three values.

use std::collections::BTreeMap;

use membound_ops::Signedness;
use membound_term::Term;
use rustc_hash::FxHashSet;

use super::comparisons::Question;
use super::gates::{Circuit, Wire};
use super::words::{Word, Words, biased};
use crate::sets::Sets;

/// The clauses grow with the cube of this. The comparators grow with its square, so it is larger where
/// most of those are made already.
const MOST_COMPARED: usize = 16;
const MOST_COMPARED_DENSELY: usize = 48;

/// Terms that are compared with one another, directly or not.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Family {
    /// None if they are only tested for equality.
    order: Option<Signedness>,
    members: Vec<Term>,
}

/// Those in which a comparison may follow from others, which takes a cycle.
pub fn families(questions: &[Question]) -> Vec<Family> {
    let mut pairs: Vec<[Term; 2]> = questions.iter().map(|it| it.operands()).collect();
    pairs.sort_unstable();
    pairs.dedup();
    let mut compared: Vec<Term> = pairs.concat();
    compared.sort_unstable();
    compared.dedup();
    let index = |term: Term| compared.partition_point(|&other| other < term);

    let mut sets = Sets::singletons(compared.len());
    let mut in_cycles = pairs.clone();
    in_cycles.retain(|&[a, b]| !sets.unite(index(a), index(b)));
    let mut members: BTreeMap<usize, Vec<Term>> =
        in_cycles.iter().map(|pair| (sets.find(index(pair[0])), Vec::new())).collect();
    for (index, &term) in compared.iter().enumerate() {
        members.entry(sets.find(index)).and_modify(|members| members.push(term));
    }
    members.retain(|_, members| {
        let is_among = |pair: &&[Term; 2]| members.binary_search(&pair[0]).is_ok();
        let is_dense = || pairs.iter().filter(is_among).count() * 4 >= members.len().pow(2);
        members.len() <= MOST_COMPARED || members.len() <= MOST_COMPARED_DENSELY && is_dense()
    });

    let order_of = |question: &Question| match *question {
        Question::Less(signedness, a, _) => Some((sets.find(index(a)), signedness)),
        _ => None,
    };
    let orders: FxHashSet<(usize, Signedness)> = questions.iter().filter_map(order_of).collect();
    let mut families = Vec::new();
    for (set, members) in members {
        let is_used = |&order: &Signedness| orders.contains(&(set, order));
        let used = [Signedness::Unsigned, Signedness::Signed].into_iter().filter(is_used);
        let used: Vec<Option<Signedness>> = used.map(Some).collect();
        let used = if used.is_empty() { vec![None] } else { used };
        families.extend(used.into_iter().map(|order| Family { order, members: members.clone() }));
    }
    families
}

impl Family {
    /// The clauses for each two and each three of the members.
    pub fn lemmas(&self, circuit: &mut Circuit, words: &Words) -> Vec<[Wire; 3]> {
        let word = |term| match self.order {
            Some(Signedness::Signed) => biased(&words[term]),
            _ => words[term].to_vec(),
        };
        let words: Vec<Word> = self.members.iter().map(word).collect();
        let mut table = |relation: fn(&mut Circuit, &[Wire], &[Wire]) -> Wire| -> Vec<Vec<Wire>> {
            let row = |a: &Word| words.iter().map(|b| relation(circuit, a, b)).collect();
            words.iter().map(row).collect()
        };
        let equal = table(Circuit::equal);
        let less = self.order.map(|_| table(Circuit::less));
        let mut clauses = Vec::new();
        for a in 0..words.len() {
            for b in (0..words.len()).filter(|&b| b != a) {
                let others = (0..words.len()).filter(|&c| c != a && c != b);
                match &less {
                    Some(less) => {
                        clauses.push([equal[a][b], less[a][b], less[b][a]]);
                        clauses.push([!equal[a][b], !less[a][b], Wire::FALSE]);
                        clauses.push([!less[b][a], !less[a][b], Wire::FALSE]);
                        clauses.extend(others.map(|c| [!less[a][b], less[a][c], less[c][b]]));
                    }
                    None if a < b => {
                        clauses.extend(others.map(|c| [equal[a][b], !equal[a][c], !equal[b][c]]))
                    }
                    None => {}
                }
            }
        }
        clauses
    }
}
