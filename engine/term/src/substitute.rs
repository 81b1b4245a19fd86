//! Replacing variables by terms.

use membound_ops::{BinaryOp, Comparison, Signedness};
use rustc_hash::FxHashMap;

use crate::{Cond, Node, Part, Term, Terms};

/// Replaces all its variables at once. Each replacement must lie within its variable's bounds.
pub struct Substitution {
    terms: FxHashMap<Term, Term>,
    conds: FxHashMap<Cond, Cond>,
}

impl Substitution {
    pub fn new(replacements: impl IntoIterator<Item = (Term, Term)>) -> Substitution {
        Substitution { terms: replacements.into_iter().collect(), conds: FxHashMap::default() }
    }

    /// For a term that it [has](Self::has) not met. The replacement need not be a variable's.
    pub fn add(&mut self, term: Term, replacement: Term) {
        self.terms.insert(term, replacement);
    }

    pub fn has(&self, part: Part) -> bool {
        self.is_changed(part).is_some()
    }

    pub fn term(&mut self, terms: &mut Terms, term: Term) -> Term {
        self.rebuild(terms, Part::Term(term), usize::MAX);
        self.terms[&term]
    }

    pub fn cond(&mut self, terms: &mut Terms, cond: Cond) -> Cond {
        self.rebuild(terms, Part::Cond(cond), usize::MAX);
        self.conds[&cond]
    }

    /// None if that makes more than `most` terms, as a diagram whose subjects change order may.
    pub fn cond_within(&mut self, terms: &mut Terms, cond: Cond, most: usize) -> Option<Cond> {
        self.rebuild(terms, Part::Cond(cond), most);
        self.conds.get(&cond).copied()
    }

    fn rebuild(&mut self, terms: &mut Terms, root: Part, most: usize) {
        let limit = terms.size().saturating_add(most);
        for part in terms.new_parts([root], |part| self.has(part)) {
            if terms.size() > limit {
                return;
            }
            let mut changes = false;
            terms.for_each_child(part, |child| changes |= self.is_changed(child) == Some(true));
            match part {
                Part::Term(term) => {
                    let image = if changes { self.rebuild_term(terms, term) } else { term };
                    self.terms.insert(term, image);
                }
                Part::Cond(cond) => {
                    let image = if changes { self.rebuild_cond(terms, cond) } else { cond };
                    self.conds.insert(cond, image);
                }
            }
        }
    }

    /// Absent if the part has not been visited.
    fn is_changed(&self, part: Part) -> Option<bool> {
        match part {
            Part::Term(term) => self.terms.get(&term).map(|&image| image != term),
            Part::Cond(cond) => self.conds.get(&cond).map(|&image| image != cond),
        }
    }

    fn rebuild_cond(&self, terms: &mut Terms, cond: Cond) -> Cond {
        let subject = self.terms[&terms.subject(cond).expect("a constant has no parts to change")];
        let edges: Vec<_> = terms.edges(cond).collect();
        edges.into_iter().fold(Cond::FALSE, |earlier, edge| {
            let taken = terms.within(subject, edge.low.into(), edge.high.into());
            let holds = terms.and(taken, self.conds[&edge.target]);
            terms.or(earlier, holds)
        })
    }

    fn rebuild_term(&self, terms: &mut Terms, term: Term) -> Term {
        let (width, image) = (terms.width(term), |term: Term| self.terms[&term]);
        match terms.node(term).clone() {
            Node::Constant(_) | Node::Variable { .. } => term,
            Node::Select(array, index) => terms.select(array, image(index)),
            Node::Lookup(table, index) => terms.lookup(&table, image(index)),
            Node::Sum(constant, addends) => {
                addends.iter().fold(terms.constant(width, constant), |sum, &(addend, factor)| {
                    let factor = terms.constant(width, factor);
                    let product = terms.binary(BinaryOp::Mul, image(addend), factor);
                    terms.add(sum, product)
                })
            }
            Node::Xor(constant, operands) => {
                operands.iter().fold(terms.constant(width, constant), |all, &operand| {
                    terms.binary(BinaryOp::Xor, all, image(operand))
                })
            }
            Node::Binary(op, a, b) => terms.binary(op, image(a), image(b)),
            Node::Unary(op, a) => terms.unary(op, image(a)),
            Node::Extract(a, low) => terms.extract(image(a), low, width),
            Node::Concat(pieces) => (pieces[1..].iter())
                .fold(image(pieces[0]), |low, &high| terms.concat(image(high), low)),
            Node::SignExtend(a) => terms.sign_extend(image(a), width),
            Node::Float(op, operands) => {
                terms.float(op, &operands.iter().copied().map(image).collect::<Vec<Term>>())
            }
            Node::Cases(cases) => {
                let cases = cases.iter().map(|&(cond, leaf)| (self.conds[&cond], image(leaf)));
                terms.cases(&cases.collect::<Vec<(Cond, Term)>>())
            }
            Node::Order(signedness, a, b) => order(terms, signedness, image(a), image(b)),
            Node::Overflows(op, a, b) => {
                let overflows = terms.overflows(op, image(a), image(b));
                terms.bit(overflows)
            }
            Node::Holds(cond) => terms.bit(self.conds[&cond]),
        }
    }
}

/// The value of [`Node::Order`], from comparisons that are simplified as any others are.
fn order(terms: &mut Terms, signedness: Signedness, a: Term, b: Term) -> Term {
    let less = if signedness == Signedness::Signed { Comparison::SLt } else { Comparison::ULt };
    let (below, above) = (terms.compare(less, a, b), terms.compare(less, b, a));
    let [zero, one, two] = [0, 1, 2].map(|value| terms.constant(2, value));
    let otherwise = terms.ite(above, two, one);
    terms.ite(below, zero, otherwise)
}
