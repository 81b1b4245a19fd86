//! Conjunctions, cut into parts that share no input, and their solutions.

use std::rc::Rc;

use membound_ops::Bits;
use membound_term::{Array, Cond, Model, Node, Part, Term, Terms};
use rustc_hash::FxHashMap;

use crate::sets::Sets;

/// Conditions that must all hold.
pub struct Query {
    pub conds: Vec<Cond>,
    /// All that they are made of, operands first.
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug)]
pub enum Setting {
    Variable(Term, Bits),
    Byte(Array, u64, u8),
}

/// Values for all that one query depends on.
#[derive(Clone, Debug)]
pub struct Solution(Rc<[Setting]>);

impl FromIterator<Setting> for Solution {
    fn from_iter<I: IntoIterator<Item = Setting>>(settings: I) -> Self {
        Self(settings.into_iter().collect())
    }
}

impl Solution {
    pub fn add_to(&self, terms: &Terms, model: &mut Model) {
        for setting in self.0.iter() {
            match *setting {
                Setting::Variable(variable, ref bits) => {
                    model.set_bits(terms, variable, bits.clone())
                }
                Setting::Byte(array, index, byte) => model.set_byte(array, index, byte),
            }
        }
    }

    pub fn to_model(&self, terms: &Terms) -> Model {
        let mut model = Model::default();
        self.add_to(terms, &mut model);
        model
    }
}

impl Query {
    pub fn new(terms: &Terms, conds: Vec<Cond>) -> Self {
        let parts = terms.parts(conds.iter().copied().map(Part::Cond));
        Self { conds, parts }
    }

    pub fn terms(&self) -> impl Iterator<Item = Term> + '_ {
        self.parts.iter().filter_map(|part| match *part {
            Part::Term(term) => Some(term),
            Part::Cond(_) => None,
        })
    }

    /// The part of `model` that this query depends on, if the model satisfies it.
    pub fn solution_in(&self, terms: &Terms, model: &mut Model) -> Option<Solution> {
        self.conds.iter().all(|&cond| model.holds(terms, cond)).then_some(())?;
        let setting = |term| match *terms.node(term) {
            Node::Variable { .. } => Some(Setting::Variable(term, model.bits(terms, term))),
            Node::Select(array, index) => {
                let (index, byte) = (model.value(terms, index), model.value(terms, term));
                Some(Setting::Byte(array, index as u64, byte as u8))
            }
            _ => None,
        };
        Some(self.terms().filter_map(setting).collect())
    }
}

/// Groups of conditions whose conjunction is `cond`, and of which no two share an input.
pub fn independent_groups(terms: &mut Terms, cond: Cond) -> Vec<Vec<Cond>> {
    let conjuncts = terms.conjuncts(cond);
    if conjuncts.len() == 1 {
        return vec![conjuncts];
    }
    let mut sets = Sets::singletons(conjuncts.len());
    let mut owners: FxHashMap<Part, usize> = FxHashMap::default();
    let mut reads: Vec<(Array, usize)> = Vec::new();
    let mut aliased: FxHashMap<Array, usize> = FxHashMap::default();
    for (index, &conjunct) in conjuncts.iter().enumerate() {
        let mut pending = vec![Part::Cond(conjunct)];
        while let Some(part) = pending.pop() {
            if let Some(&owner) = owners.get(&part) {
                sets.unite(owner, index);
                continue;
            }
            match part {
                Part::Term(term) if terms.is_constant(term) => continue,
                Part::Cond(cond) if cond.is_constant() => continue,
                Part::Term(term) => {
                    if let Node::Select(array, _) = *terms.node(term) {
                        reads.push((array, index));
                        if !terms.is_input(term) {
                            aliased.insert(array, index);
                        }
                    }
                }
                Part::Cond(_) => {}
            }
            owners.insert(part, index);
            terms.for_each_child(part, |child| pending.push(child));
        }
    }
    // A read at a symbolic index may meet any other read of its array.
    for (array, index) in reads {
        if let Some(&other) = aliased.get(&array) {
            sets.unite(other, index);
        }
    }
    let mut groups = vec![Vec::new(); conjuncts.len()];
    for (index, conjunct) in conjuncts.into_iter().enumerate() {
        groups[sets.find(index)].push(conjunct);
    }
    groups.retain(|group| !group.is_empty());
    groups
}
