//! An assignment to variables and arrays, and the values that terms take under it.

use std::cell::RefCell;
use std::rc::Rc;

use membound_ops::Bits;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Array, Cond, Node, Term, Terms};

/// Total: a variable that it does not mention has its hint, and such an array byte is zero.
/// Cloning is cheap, and clones share what they have computed until one is changed.
#[derive(Clone, Debug, Default)]
pub struct Model {
    assignment: Rc<Assignment>,
    computed: Rc<RefCell<Computed>>,
}

#[derive(Clone, Debug, Default)]
struct Assignment {
    variables: FxHashMap<Term, Bits>,
    bytes: FxHashMap<(Array, u64), u8>,
}

#[derive(Debug, Default)]
struct Computed {
    values: FxHashMap<Term, u128>,
    wide_values: FxHashMap<Term, Bits>,
    conds: FxHashMap<Cond, bool>,
}

impl Model {
    /// The value of a term of at most 128 bits.
    pub fn value(&mut self, terms: &Terms, term: Term) -> u128 {
        self.evaluate(terms, |evaluation| evaluation.value(term))
    }

    /// The value of a term of any width.
    pub fn bits(&mut self, terms: &Terms, term: Term) -> Bits {
        self.evaluate(terms, |evaluation| evaluation.bits(term))
    }

    pub fn holds(&mut self, terms: &Terms, cond: Cond) -> bool {
        self.evaluate(terms, |evaluation| evaluation.holds(cond))
    }

    /// The bytes of `array` that are not zero, by ascending index.
    pub fn bytes(&self, array: Array) -> Vec<(u64, u8)> {
        let all = self.assignment.bytes.iter();
        let wanted = all.filter(|&(&(owner, _), &byte)| owner == array && byte != 0);
        let mut bytes: Vec<_> = wanted.map(|(&(_, index), &byte)| (index, byte)).collect();
        bytes.sort_unstable();
        bytes
    }

    /// Sets a variable, within its bounds, or the byte that an array read now refers to.
    pub fn set(&mut self, terms: &Terms, input: Term, value: u128) {
        self.set_bits(terms, input, Bits::new(terms.width(input), value));
    }

    pub fn set_bits(&mut self, terms: &Terms, input: Term, value: Bits) {
        if let Node::Select(array, index) = *terms.node(input) {
            let index = self.value(terms, index) as u64;
            return self.set_byte(array, index, value.low_u128() as u8);
        }
        debug_assert!(matches!(terms.node(input), Node::Variable { .. }));
        debug_assert!(
            (terms.facts(input).low..=terms.facts(input).high).contains(&value.low_u128())
        );
        self.change().variables.insert(input, value);
    }

    pub fn set_byte(&mut self, array: Array, index: u64, byte: u8) {
        self.change().bytes.insert((array, index), byte);
    }

    fn change(&mut self) -> &mut Assignment {
        match Rc::get_mut(&mut self.computed) {
            Some(computed) => *computed = RefCell::default(),
            None => self.computed = Rc::default(),
        }
        Rc::make_mut(&mut self.assignment)
    }

    fn evaluate<T>(&self, terms: &Terms, question: impl FnOnce(&mut Evaluation) -> T) -> T {
        let computed = &mut self.computed.borrow_mut();
        question(&mut Evaluation { terms, assignment: &self.assignment, computed })
    }
}

struct Evaluation<'a> {
    terms: &'a Terms,
    assignment: &'a Assignment,
    computed: &'a mut Computed,
}

impl Evaluation<'_> {
    fn value(&mut self, term: Term) -> u128 {
        let terms = self.terms;
        let node = terms.node(term);
        match *node {
            Node::Constant(ref bits) => return bits.low_u128(),
            Node::Variable { hint } => {
                return self.assignment.variables.get(&term).map_or(hint.into(), Bits::low_u128);
            }
            _ if terms.involves_wide(term) => return self.bits(term).low_u128(),
            _ => {}
        }
        if let Some(&value) = self.computed.values.get(&term) {
            return value;
        }
        let value = match *node {
            Node::Select(array, index) => {
                let index = self.value(index) as u64;
                self.assignment.bytes.get(&(array, index)).map_or(0, |&byte| byte.into())
            }
            Node::Cases(ref cases) => {
                let leaf = self.chosen(cases);
                self.value(leaf)
            }
            Node::Holds(cond) => self.holds(cond).into(),
            _ => {
                let operands = node.operands().into_iter().map(|operand| self.value(operand));
                let operands: SmallVec<[u128; 4]> = operands.collect();
                terms.apply(term, |index| operands[index])
            }
        };
        self.computed.values.insert(term, value);
        value
    }

    fn bits(&mut self, term: Term) -> Bits {
        let terms = self.terms;
        if !terms.involves_wide(term) {
            return Bits::new(terms.width(term), self.value(term));
        }
        if let Some(bits) = self.computed.wide_values.get(&term) {
            return bits.clone();
        }
        let bits = match terms.node(term) {
            Node::Variable { .. } => {
                let assigned = self.assignment.variables.get(&term).cloned();
                assigned.unwrap_or_else(|| Bits::new(terms.width(term), 0))
            }
            Node::Cases(cases) => {
                let leaf = self.chosen(cases);
                self.bits(leaf)
            }
            node => {
                let operands: Vec<_> = node.operands().into_iter().map(|a| self.bits(a)).collect();
                terms.apply_wide(term, &operands)
            }
        };
        self.computed.wide_values.insert(term, bits.clone());
        bits
    }

    fn chosen(&mut self, cases: &[(Cond, Term)]) -> Term {
        let (last, others) = cases.split_last().expect("cases are never empty");
        others.iter().find(|&&(cond, _)| self.holds(cond)).unwrap_or(last).1
    }

    fn holds(&mut self, root: Cond) -> bool {
        let mut cond = root;
        let holds = loop {
            let Some(subject) = self.terms.subject(cond) else { break cond == Cond::TRUE };
            if let Some(&holds) = self.computed.conds.get(&cond) {
                break holds;
            }
            cond = self.terms.follow(cond, self.value(subject) as u64);
        };
        if cond != root {
            self.computed.conds.insert(root, holds);
        }
        holds
    }
}
