//! Turns a condition on computed terms into one on the inputs alone, where that is small.
//!
//! A scan of eight bytes in one word, or of a vector by masks and shuffles, only says something
//! simple of each byte. In that form it keeps the guard exact, and later branches need no solver.
//! The way there is through a binary diagram in which the bits of each input lie together.

use membound_ops::BinaryOp;
use membound_term::{Cond, ManagerId, Node, Part, Term, Terms};
use rustc_hash::FxHashMap;

use super::functions::Functions;
use super::nodes::{Exhausted, Function, Level};
use crate::query::Query;
use crate::sat::{Blaster, Word};
use crate::work::{Budget, Work};

/// The levels that each input has to itself.
const INPUT_BITS: Level = 64;

/// The most tests of one input that a result may have, and the most intervals in each.
const MOST_TESTS: usize = 32;
const MOST_INTERVALS: usize = 64;

/// An input with more values is wide.
const BYTE: u128 = 256;

/// A try cannot be paused, so it is not begun if it needs more gates than this.
const MOST_NEW_GATES: u64 = 400_000;
const MOST_IN_PRODUCTS: u64 = 2_000;
/// The circuit is forgotten at this size, to bound its memory.
const MOST_GATES: usize = 2_000_000;

const MAKING_GATE: Work = Work::nanos(400);
const SPLITTING: Work = Work::nanos(15);
/// What the diagram of one gate may take at the most, and on average.
const DEAREST_GATE: Work = Work::nanos(1_000_000);
const USUAL_GATE: Work = Work::nanos(20_000);

/// Which wide inputs a term is computed from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Breadth {
    Narrow,
    Wide(Term),
    /// They are only chosen between, or put side by side.
    Several,
    /// Its diagram would be large.
    Hopeless,
}

impl Breadth {
    fn join(self, other: Breadth) -> Breadth {
        match (self, other) {
            (Breadth::Hopeless, _) | (_, Breadth::Hopeless) => Breadth::Hopeless,
            (Breadth::Narrow, only) | (only, Breadth::Narrow) => only,
            _ if self == other => self,
            _ => Breadth::Several,
        }
    }
}

#[derive(Default)]
pub struct ExactForms {
    manager: Option<ManagerId>,
    blaster: Blaster,
    functions: Functions,
    /// By their place in the order of subjects.
    inputs: FxHashMap<u32, Term>,
    breadths: FxHashMap<Part, Breadth>,
    results: FxHashMap<Cond, Option<Cond>>,
}

impl ExactForms {
    /// What an earlier try at this condition gave.
    pub fn known(&self, terms: &Terms, cond: Cond) -> Option<Option<Cond>> {
        self.results.get(&cond).copied().filter(|_| self.manager == Some(terms.id()))
    }

    /// An exact condition that holds of just the same inputs.
    pub fn of(&mut self, terms: &mut Terms, cond: Cond, budget: Budget) -> Option<Cond> {
        if self.manager != Some(terms.id()) || self.blaster.circuit.gates.len() > MOST_GATES {
            *self = ExactForms { manager: Some(terms.id()), ..ExactForms::default() };
        }
        let exact = self.function(terms, cond, budget).and_then(|function| {
            let (done, tests) = Default::default();
            Reading { forms: self, terms, budget, done, tests }.cond(function)
        });
        self.results.extend([(cond, exact), (!cond, exact.map(|it| !it))]);
        exact
    }

    fn function(&mut self, terms: &mut Terms, cond: Cond, budget: Budget) -> Option<Function> {
        let root = Part::Cond(cond);
        for part in terms.new_parts([root], |part| self.breadths.contains_key(&part)) {
            let breadth = self.breadth(terms, part);
            self.breadths.insert(part, breadth);
        }
        if self.breadths[&root] == Breadth::Hopeless {
            return None;
        }
        let parts = terms.new_parts([root], |part| self.blaster.has(part));
        let costs = parts.iter().map(|&part| gates_of(terms, part));
        let [simple, in_products] = costs.fold([0; 2], |[a, b], [c, d]| [a + c, b + d]);
        if simple > MOST_NEW_GATES || in_products > MOST_IN_PRODUCTS {
            return None;
        }
        let (query, made) = (Query { conds: vec![cond], parts }, self.blaster.circuit.gates.len());
        let mut inputs: Vec<Term> = query.terms().filter(|&term| terms.is_input(term)).collect();
        inputs.sort_unstable();
        let mut words: FxHashMap<Term, Word> =
            inputs.into_iter().map(|input| (input, self.place(terms, input))).collect();
        let (goals, _) =
            self.blaster.blast_with(terms, &query, &mut |_, _, term| words.remove(&term))?;

        let gates = (self.blaster.circuit.gates.len() - made) as u64;
        budget.spend(MAKING_GATE * gates);
        let budget = budget.at_most(DEAREST_GATE * 2 + USUAL_GATE * gates);
        match self.functions.of(&self.blaster.circuit, goals[0], DEAREST_GATE, budget) {
            Ok(function) => return Some(function),
            Err(Exhausted::Budget) => {}
            Err(Exhausted::Room) => self.manager = None,
        }
        None
    }

    /// Its bits get the levels that its place among the subjects has.
    fn place(&mut self, terms: &mut Terms, input: Term) -> Word {
        let rank = terms.rank(input);
        self.inputs.insert(rank, input);
        let bit = |index: Level| {
            let wire = self.blaster.circuit.input();
            self.functions.levels.insert(wire.gate(), rank * INPUT_BITS + index);
            wire
        };
        (0..terms.width(input)).map(bit).collect()
    }

    fn breadth(&self, terms: &mut Terms, part: Part) -> Breadth {
        let (mut of_terms, mut is_hopeless) = (Breadth::Narrow, false);
        terms.for_each_child(part, |child| {
            is_hopeless |= self.breadths[&child] == Breadth::Hopeless;
            if matches!(child, Part::Term(_)) {
                of_terms = of_terms.join(self.breadths[&child]);
            }
        });
        let term = match part {
            _ if is_hopeless => return Breadth::Hopeless,
            Part::Cond(_) => return Breadth::Narrow,
            Part::Term(term) if terms.is_constant(term) => return Breadth::Narrow,
            Part::Term(term) if terms.involves_wide(term) || terms.is_hash(term) => {
                return Breadth::Hopeless;
            }
            Part::Term(term) => term,
        };
        if terms.is_input(term) {
            return match values(terms, term) {
                _ if terms.width(term) > INPUT_BITS => Breadth::Hopeless,
                ..=BYTE => Breadth::Narrow,
                _ => Breadth::Wide(term),
            };
        }
        let operands = terms.node(term).operands();
        let varying = operands.iter().filter(|&&operand| !terms.is_constant(operand)).count();
        let is_hopeless = match *terms.node(term) {
            Node::Float(..) | Node::Select(..) | Node::Lookup(..) => true,
            Node::Cases(_) | Node::Concat(_) => false,
            Node::Binary(op, ..) if multiplies(op) => of_terms != Breadth::Narrow,
            Node::Overflows(..) => of_terms != Breadth::Narrow,
            Node::Order(_, a, b) if terms.is_input(a) && terms.is_input(b) => {
                values(terms, a).min(values(terms, b)) > MOST_TESTS as u128
            }
            _ => varying > 1 && of_terms == Breadth::Several,
        };
        if is_hopeless { Breadth::Hopeless } else { of_terms }
    }
}

/// Roughly how many it takes: outside products and quotients, and in those.
fn gates_of(terms: &Terms, part: Part) -> [u64; 2] {
    let Part::Term(term) = part else { return [1, 0] };
    let size = u64::from(terms.signed_size(term));
    match *terms.node(term) {
        Node::Binary(op, a, b) if multiplies(op) => {
            [0, u64::from(terms.signed_size(a)) * u64::from(terms.signed_size(b))]
        }
        Node::Overflows(_, a, _) => [0, u64::from(terms.signed_size(a)).pow(2)],
        Node::Sum(_, ref addends) => {
            let changes = |factor: u128| u64::from((factor ^ factor >> 1).count_ones());
            let rows: u64 = addends.iter().map(|addend| changes(addend.1).saturating_sub(2)).sum();
            [size * addends.len() as u64, size * rows]
        }
        _ => [size, 0],
    }
}

fn multiplies(op: BinaryOp) -> bool {
    use BinaryOp::{Mul, SDiv, SRem, UDiv, URem};
    matches!(op, Mul | UDiv | SDiv | URem | SRem)
}

fn values(terms: &mut Terms, input: Term) -> u128 {
    let (low, high) = terms.range(input, Cond::TRUE);
    (high - low).saturating_add(1)
}

/// Reads one binary diagram off as a condition.
struct Reading<'a> {
    forms: &'a ExactForms,
    terms: &'a mut Terms,
    budget: Budget<'a>,
    done: FxHashMap<Function, Cond>,
    /// How many there are so far, by the rank of the input.
    tests: FxHashMap<u32, usize>,
}

impl Reading<'_> {
    fn cond(&mut self, function: Function) -> Option<Cond> {
        let rank = self.forms.functions.nodes.level(function) / INPUT_BITS;
        if rank == 0 {
            return Some((function == Function::TRUE).into());
        }
        if let Some(&cond) = self.done.get(&function) {
            return Some(cond);
        }
        let tests = self.tests.entry(rank).or_default();
        *tests += 1;
        (*tests <= MOST_TESTS).then_some(())?;
        let input = self.forms.inputs[&rank];
        let intervals = self.intervals(function, input, rank * INPUT_BITS)?;
        let edges = intervals.into_iter().map(|(last, rest)| Some((last, self.cond(rest)?)));
        let edges: Vec<(u64, Cond)> = edges.collect::<Option<_>>()?;
        let cond = self.terms.by_intervals(input, &edges);
        self.done.extend([(function, cond), (!function, !cond)]);
        Some(cond)
    }

    /// The last value of each interval of the input's range, and what is left of `function` there.
    fn intervals(
        &mut self,
        function: Function,
        input: Term,
        lowest: Level,
    ) -> Option<Vec<(u64, Function)>> {
        let (nodes, (low, high)) =
            (&self.forms.functions.nodes, self.terms.range(input, Cond::TRUE));
        let mut intervals: Vec<(u64, Function)> = Vec::new();
        let mut pending = vec![(function, 0u128, self.terms.width(input))];
        while let Some((rest, first, open_bits)) = pending.pop() {
            self.budget.spend(SPLITTING);
            let last = first | membound_ops::mask(open_bits);
            if last < low || high < first {
                continue;
            }
            if nodes.level(rest) >= lowest {
                let bit = open_bits - 1;
                let [clear, set] = nodes.cofactors(rest, lowest + bit);
                pending.extend([(set, first | 1 << bit, bit), (clear, first, bit)]);
                continue;
            }
            intervals.pop_if(|earlier| earlier.1 == rest);
            intervals.push((last.min(high) as u64, rest));
            (intervals.len() <= MOST_INTERVALS).then_some(())?;
        }
        Some(intervals)
    }
}
