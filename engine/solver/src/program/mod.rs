//! A query compiled to straight-line code, to be run on many inputs.

mod columns;

use membound_ops::Bits;
use membound_term::{Array, Cond, Model, Node, Part, Term, Terms};
use rustc_hash::FxHashMap;

use crate::query::{Query, Setting, Solution};
pub use columns::Columns;

/// An index into a program's values.
pub type Slot = usize;

/// The distance of `FALSE`: more than any path is long.
const UNREACHABLE: u128 = 1 << 40;
/// A float operation in software costs about this many integer ones.
const FLOAT_COST: usize = 16;

/// A variable or an array read, whose value the program's user chooses.
pub struct Input {
    pub term: Term,
    pub slot: Slot,
    /// Ascending intervals, outside which the query is false.
    pub domain: Vec<(u128, u128)>,
}

impl Input {
    /// The value in the domain that is nearest to `value`.
    pub fn nearest(&self, value: u128) -> u128 {
        let candidates = self.domain.iter().map(|&(low, high)| value.clamp(low, high));
        candidates.min_by_key(|candidate| candidate.abs_diff(value)).expect("no domain is empty")
    }

    /// Saturates.
    pub fn size(&self) -> u128 {
        let lengths = self.domain.iter().map(|&(low, high)| (high - low).saturating_add(1));
        lengths.fold(0, u128::saturating_add)
    }
}

enum Step {
    Apply(Term, Box<[Slot]>),
    /// A read at a symbolic index gives what an earlier read there gave, else its own input.
    Read {
        array: Array,
        index: Slot,
        earlier: usize,
        input: Slot,
    },
    /// Conditions and leaves.
    Cases(Box<[(Slot, Slot)]>),
    Holds(Slot),
    /// A condition's value is its distance: how few tests must come out otherwise for it to hold.
    Decide(Slot, Box<[(u64, u64, Slot)]>),
}

pub struct Program {
    pub inputs: Vec<Input>,
    pub values: Vec<u128>,
    /// Of one run, roughly in operands read.
    pub cost: usize,
    slots: FxHashMap<Part, Slot>,
    steps: Vec<(Slot, Step)>,
    /// Each array's reads as index and byte, those at constant indices first.
    reads: FxHashMap<Array, Vec<(Slot, Slot)>>,
    roots: Vec<Slot>,
    suits_columns: bool,
}

impl Program {
    /// None if the query involves values over 128 bits wide.
    pub fn compile(terms: &mut Terms, query: &Query) -> Option<Self> {
        if query.terms().any(|term| terms.involves_wide(term)) {
            return None;
        }
        let slots: FxHashMap<Part, Slot> = query.parts.iter().copied().zip(0..).collect();
        let mut program = Self {
            inputs: Vec::new(),
            values: vec![0; slots.len()],
            cost: 1,
            roots: query.conds.iter().map(|&cond| slots[&Part::Cond(cond)]).collect(),
            slots,
            steps: Vec::new(),
            reads: FxHashMap::default(),
            suits_columns: query.terms().all(|term| match terms.node(term) {
                Node::Select(..) => terms.is_input(term),
                Node::Float(..) => false,
                _ => terms.width(term) <= u64::BITS,
            }),
        };
        for term in query.terms() {
            if terms.is_input(term) {
                program.add_input(terms, query, term, program.slot(term));
            }
        }
        for (slot, &part) in query.parts.iter().enumerate() {
            let step = match part {
                Part::Term(term) => program.term_step(terms, query, term),
                Part::Cond(cond) => program.cond_step(terms, cond),
            };
            program.steps.extend(step.map(|step| (slot, step)));
        }
        Some(program)
    }

    /// Whether it computes only with integers of at most 64 bits, and reads no array at a computed index.
    pub fn suits_columns(&self) -> bool {
        self.suits_columns
    }

    /// Moves on to the next inputs, as an odometer does. False once it is back at the first.
    pub fn advance(&mut self) -> bool {
        self.inputs.iter().any(|input| {
            let value = &mut self.values[input.slot];
            let next = input.domain.get(input.domain.partition_point(|&(_, high)| high <= *value));
            *value = next.map_or(input.domain[0].0, |&(low, _)| low.max(*value + 1));
            next.is_some()
        })
    }

    pub fn slot(&self, term: Term) -> Slot {
        self.slots[&Part::Term(term)]
    }

    fn cond_slot(&self, cond: Cond) -> Slot {
        self.slots[&Part::Cond(cond)]
    }

    fn add_input(&mut self, terms: &mut Terms, query: &Query, term: Term, slot: Slot) {
        let direct = terms.is_input(term);
        let allowed =
            query.conds.iter().filter(|_| direct).find_map(|&cond| terms.allowed(term, cond));
        let domain = match allowed {
            Some(allowed) => allowed.iter().map(|&(low, high)| (low.into(), high.into())).collect(),
            None => vec![terms.range(term, Cond::TRUE)],
        };
        self.values[slot] = domain[0].0;
        self.inputs.push(Input { term, slot, domain });
        if let Node::Select(array, index) = *terms.node(term) {
            let read = (self.slot(index), self.slot(term));
            self.reads.entry(array).or_default().push(read);
        }
    }

    fn term_step(&mut self, terms: &mut Terms, query: &Query, term: Term) -> Option<Step> {
        let node = terms.node(term);
        let (step, cost) = match *node {
            _ if terms.is_input(term) => return None,
            Node::Constant(ref bits) => {
                let slot = self.slot(term);
                self.values[slot] = bits.low_u128();
                return None;
            }
            Node::Select(array, index) => {
                let (input, earlier) =
                    (self.values.len(), self.reads.get(&array).map_or(0, Vec::len));
                self.values.push(0);
                self.add_input(terms, query, term, input);
                (Step::Read { array, index: self.slot(index), earlier, input }, earlier)
            }
            Node::Cases(ref cases) => {
                let slots =
                    cases.iter().map(|&(cond, leaf)| (self.cond_slot(cond), self.slot(leaf)));
                (Step::Cases(slots.collect()), cases.len() / 4)
            }
            Node::Holds(cond) => (Step::Holds(self.cond_slot(cond)), 0),
            _ => {
                let operands: Box<[Slot]> = node.operands().iter().map(|&a| self.slot(a)).collect();
                let cost =
                    if matches!(node, Node::Float(..)) { FLOAT_COST } else { operands.len() / 2 };
                (Step::Apply(term, operands), cost)
            }
        };
        self.cost += 1 + cost;
        Some(step)
    }

    fn cond_step(&mut self, terms: &Terms, cond: Cond) -> Option<Step> {
        let Some(subject) = terms.subject(cond) else {
            let slot = self.cond_slot(cond);
            self.values[slot] = if cond == Cond::TRUE { 0 } else { UNREACHABLE };
            return None;
        };
        let open = terms.edges(cond).filter(|edge| edge.target != Cond::FALSE);
        let edges: Box<[_]> =
            open.map(|edge| (edge.low, edge.high, self.cond_slot(edge.target))).collect();
        self.cost += 1 + edges.len() / 4;
        Some(Step::Decide(self.slot(subject), edges))
    }

    /// Computes all values from the inputs'. Returns the query's distance, which is 0 if it holds.
    pub fn run(&mut self, terms: &Terms) -> u128 {
        let values = &mut self.values[..];
        for (slot, step) in &self.steps {
            values[*slot] = match *step {
                Step::Apply(term, ref operands) => {
                    terms.apply(term, |index| values[operands[index]])
                }
                Step::Read { array, index, earlier, input } => {
                    let earlier = &self.reads[&array][..earlier];
                    let same = earlier.iter().find(|read| values[read.0] == values[index]);
                    values[same.map_or(input, |read| read.1)]
                }
                Step::Cases(ref cases) => {
                    values[cases.iter().find(|case| values[case.0] == 0).unwrap_or(&cases[0]).1]
                }
                Step::Holds(cond) => (values[cond] == 0).into(),
                Step::Decide(subject, ref edges) => {
                    let value = values[subject] as u64;
                    edges.iter().fold(UNREACHABLE, |least, &(low, high, target)| {
                        least.min(values[target] + u128::from(value < low || value > high))
                    })
                }
            };
        }
        self.roots.iter().map(|&root| values[root]).sum()
    }

    /// `cond`'s distance in the latest run.
    pub fn distance(&self, cond: Cond) -> u128 {
        self.values[self.cond_slot(cond)]
    }

    /// Takes the inputs from `model`, as far as their domains allow.
    pub fn load(&mut self, terms: &Terms, model: &mut Model) {
        for input in &self.inputs {
            self.values[input.slot] = input.nearest(model.value(terms, input.term));
        }
    }

    /// The inputs of the latest run.
    pub fn solution(&self, terms: &Terms) -> Solution {
        let value = |term| self.values[self.slot(term)];
        let setting = |&Input { term, .. }: &Input| match *terms.node(term) {
            Node::Select(array, index) => {
                Setting::Byte(array, value(index) as u64, value(term) as u8)
            }
            _ => Setting::Variable(term, Bits::new(terms.width(term), value(term))),
        };
        self.inputs.iter().map(setting).collect()
    }
}
