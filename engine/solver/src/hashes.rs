//! Hashes as unknown functions. What a table does with a hash is right for any value, as long as equal
//! keys have equal ones, and no back end can see through the rounds of a real hash.
//!
//! A query stays true with real values for the unknowns, so refuting it refutes the real one.

use membound_ops::{BinaryOp, Comparison};
use membound_term::{Cond, Node, Part, Substitution, Term, Terms};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::query::Query;

/// Each pair needs a condition. More than this are the states of a generator, and no keys.
const MOST_HASHES: usize = 32;

/// Of the leaves of choices, for two hashes.
const MOST_PAIRS: usize = 4096;

#[derive(Default)]
pub struct Hashes {
    unknowns: FxHashMap<Term, Term>,
    /// For two terms, a condition under which they are equal.
    likenesses: FxHashMap<(Term, Term), Cond>,
}

impl Hashes {
    /// The query's conditions with an unknown for each hash. None if it has none, or too many.
    pub fn hide(&mut self, terms: &mut Terms, query: &Query) -> Option<Vec<Cond>> {
        query.terms().find(|&term| terms.is_hash(term))?;
        let mut hashes: Vec<Term> = Vec::new();
        let is_hidden = |part| matches!(part, Part::Term(term) if terms.is_hash(term));
        for part in terms.new_parts(query.conds.iter().copied().map(Part::Cond), is_hidden) {
            terms.for_each_child(part, |child| match child {
                Part::Term(term) if is_hidden(child) => hashes.push(term),
                _ => {}
            });
        }
        hashes.sort_unstable();
        hashes.dedup();
        (hashes.len() <= MOST_HASHES).then_some(())?;
        let mut conds = query.conds.clone();
        for (index, &hash) in hashes.iter().enumerate() {
            self.unknowns.entry(hash).or_insert_with(|| terms.variable(terms.width(hash)));
            conds.extend(hashes[..index].iter().map(|&other| self.congruence(terms, other, hash)));
        }
        conds.retain(|&cond| cond != Cond::TRUE);
        let mut hiding = Substitution::new(hashes.iter().map(|hash| (*hash, self.unknowns[hash])));
        Some(conds.into_iter().map(|cond| hiding.cond(terms, cond)).collect())
    }

    fn congruence(&mut self, terms: &mut Terms, a: Term, b: Term) -> Cond {
        let are_alike = self.are_alike(terms, a, b, &mut { MOST_PAIRS });
        if are_alike == Cond::FALSE {
            return Cond::TRUE;
        }
        let are_equal = terms.compare(Comparison::Eq, self.unknowns[&a], self.unknowns[&b]);
        terms.or(!are_alike, are_equal)
    }

    /// When the two are computed in the same way from equal keys, and so are equal.
    fn are_alike(&mut self, terms: &mut Terms, a: Term, b: Term, pairs: &mut usize) -> Cond {
        if let Some(&known) = self.likenesses.get(&(a, b)) {
            return known;
        }
        let Some(keys) = self.differences(terms, a, b) else { return Cond::FALSE };
        let mut are_alike = Cond::TRUE;
        for (one, other) in keys {
            let agree = match is_mixed(terms, one) || is_mixed(terms, other) {
                true => self.choices_are_alike(terms, one, other, pairs),
                false => terms.compare(Comparison::Eq, one, other),
            };
            are_alike = terms.and(are_alike, agree);
        }
        self.likenesses.insert((a, b), are_alike);
        are_alike
    }

    /// After a string of any length, a hasher's state is a choice between one for each length.
    fn choices_are_alike(
        &mut self,
        terms: &mut Terms,
        a: Term,
        b: Term,
        pairs: &mut usize,
    ) -> Cond {
        let [ours, theirs] = [a, b].map(|it| terms.alternatives(it, Cond::TRUE));
        let Some(left) = pairs.checked_sub(ours.len() * theirs.len()) else { return Cond::FALSE };
        *pairs = left;
        let mut ways = Vec::new();
        for &(our_case, a) in &ours {
            for &(their_case, b) in &theirs {
                let (both, are_alike) =
                    (terms.and(our_case, their_case), self.are_alike(terms, a, b, pairs));
                ways.push(terms.and(both, are_alike));
            }
        }
        terms.any(&ways)
    }

    /// The pairs of parts in which alone the two differ. None if one of them is mixed, and neither is a choice.
    fn differences(&self, terms: &Terms, a: Term, b: Term) -> Option<Vec<(Term, Term)>> {
        let (mut pending, mut seen, mut keys) = (vec![(a, b)], FxHashSet::default(), Vec::new());
        while let Some((a, b)) = pending.pop() {
            if a == b || !seen.insert((a, b)) {
                continue;
            }
            (terms.width(a) == terms.width(b)).then_some(())?;
            if has_same_operator(terms, a, b) {
                pending.extend(paired_operands(terms.node(a), terms.node(b)));
            } else {
                let has_choice = [a, b].iter().any(|&it| matches!(terms.node(it), Node::Cases(_)));
                (has_choice || !is_mixed(terms, a) && !is_mixed(terms, b)).then_some(())?;
                keys.push((a, b));
            }
        }
        Some(keys)
    }
}

/// Whether it has been through more than one round, or is a choice with such a leaf.
fn is_mixed(terms: &Terms, term: Term) -> bool {
    let (mut pending, mut seen) = (vec![term], FxHashSet::default());
    while let Some(term) = pending.pop() {
        match terms.node(term) {
            Node::Cases(cases) if seen.insert(term) => pending.extend(cases.iter().map(|it| it.1)),
            _ if terms.rounds(term) > 1 => return true,
            _ => {}
        }
    }
    false
}

/// Where the order does not matter it follows the operands' age, so a seed may be first in one term
/// and last in the other.
fn paired_operands(a: &Node, b: &Node) -> Vec<(Term, Term)> {
    let (ours, theirs) = (a.operands(), b.operands());
    let commutes = matches!(a, Node::Xor(..) | Node::Binary(BinaryOp::Mul, ..));
    let (mut left, mut right) = (Vec::new(), theirs.to_vec());
    for &operand in ours.iter() {
        match right.iter().position(|&other| commutes && other == operand) {
            Some(shared) => _ = right.remove(shared),
            None => left.push(operand),
        }
    }
    left.into_iter().zip(right).collect()
}

/// Whether two terms of one width are equal if their operands are, in order.
fn has_same_operator(terms: &Terms, a: Term, b: Term) -> bool {
    match (terms.node(a), terms.node(b)) {
        (Node::Sum(a, left), Node::Sum(b, right)) => {
            a == b && left.iter().map(|it| it.1).eq(right.iter().map(|it| it.1))
        }
        (Node::Xor(a, left), Node::Xor(b, right)) => a == b && left.len() == right.len(),
        (Node::Binary(a, ..), Node::Binary(b, ..)) => a == b,
        (Node::Extract(left, a), Node::Extract(right, b)) => {
            a == b && terms.width(*left) == terms.width(*right)
        }
        (Node::Concat(left), Node::Concat(right)) => {
            let width = |&piece: &Term| terms.width(piece);
            left.iter().map(width).eq(right.iter().map(width))
        }
        _ => false,
    }
}
