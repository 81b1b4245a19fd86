//! Visiting all that a term or condition is made of.

use rustc_hash::FxHashSet;

use crate::{Cond, Node, Term, Terms};

/// A term or a condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Term(Term),
    Cond(Cond),
}

impl Terms {
    /// The roots and everything below them, once each, and each after its own parts.
    /// A condition and its negation count as two.
    pub fn parts(&self, roots: impl IntoIterator<Item = Part>) -> Vec<Part> {
        self.new_parts(roots, |_| false)
    }

    /// The same, less the known parts and what is reached only through them.
    pub fn new_parts(
        &self,
        roots: impl IntoIterator<Item = Part>,
        is_known: impl Fn(Part) -> bool,
    ) -> Vec<Part> {
        enum Step {
            Enter(Part),
            Leave(Part),
        }
        let mut steps: Vec<Step> = roots.into_iter().map(Step::Enter).collect();
        let (mut seen, mut order) = (FxHashSet::default(), Vec::new());
        while let Some(step) = steps.pop() {
            match step {
                Step::Leave(part) => order.push(part),
                Step::Enter(part) if is_known(part) || !seen.insert(part) => {}
                Step::Enter(part) => {
                    steps.push(Step::Leave(part));
                    self.for_each_child(part, |child| steps.push(Step::Enter(child)));
                }
            }
        }
        order
    }

    /// Visits the parts directly below `part`.
    pub fn for_each_child(&self, part: Part, mut visit: impl FnMut(Part)) {
        match part {
            Part::Term(term) => {
                let node = self.node(term);
                node.operands().into_iter().map(Part::Term).for_each(&mut visit);
                node.conds().into_iter().map(Part::Cond).for_each(visit);
            }
            Part::Cond(cond) => {
                let Some(subject) = self.subject(cond) else { return };
                visit(Part::Term(subject));
                self.edges(cond).for_each(|edge| visit(Part::Cond(edge.target)));
            }
        }
    }

    /// The variables in `term`, oldest first.
    pub fn variables(&self, term: Term) -> Vec<Term> {
        self.variables_below(Part::Term(term))
    }

    /// The variables in `cond`, oldest first.
    pub fn variables_of(&self, cond: Cond) -> Vec<Term> {
        self.variables_below(Part::Cond(cond))
    }

    fn variables_below(&self, root: Part) -> Vec<Term> {
        let variable = |part| match part {
            Part::Term(term) if matches!(self.node(term), Node::Variable { .. }) => Some(term),
            _ => None,
        };
        let mut variables: Vec<Term> =
            self.parts([root]).into_iter().filter_map(variable).collect();
        variables.sort_unstable();
        variables
    }
}
